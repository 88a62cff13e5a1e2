"""The hooks, callbacks and repeating sounds that a mod added in play, which no save holds."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from modhost.content.patches import Patch
from modhost.core.dispatch.callbacks import Callback
from modhost.core.dispatch.live_collection import WATCHER_NAME
from modhost.core.owner import Owner
from modhost.hooks.controller import HookController
from modhost.ui.sound import Playback

_CALLED_AGAIN: Final = (WATCHER_NAME, "on_mod_loaded")
"""A restart calls these callbacks again, so what they added comes back."""


class Added(NamedTuple):
    """A hook, a callback or a repeating sound of a mod's."""

    what: str
    where: str
    """The line that added it."""
    defined_at: str
    """The line of its function, which tells whether start-up has added it again."""
    comes_back: bool


def added_by(owner: Owner) -> Iterator[Added]:
    for each in owner.registrations:
        comes_back = each.is_from_start or each.made_in in _CALLED_AGAIN
        if isinstance(each, HookController):
            if each.attached and each.callbacks:
                first = min(each.callbacks, key=lambda callback: callback.name)
                yield Added(f"the hook {first.name}", each.added_at, first.where, comes_back)
        elif isinstance(each, Patch):
            yield Added(each.name, each.added_at, "" if each.fixed else each.where, comes_back)
        elif isinstance(each, Playback) and each.loop:
            yield Added(f"the sound {each.file.name}", each.where, "", comes_back)
        elif isinstance(each, Callback):
            yield Added(f"the function for {each.name}", each.where, each.where, comes_back)
