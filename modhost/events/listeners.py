"""The list of listeners behind chains and signals."""

from collections.abc import Callable, Iterable
from typing import Any

from modhost.core.dispatch.callbacks import Callback, CallbackList
from modhost.core.errors import ModError
from modhost.core.ownership.owner import current_owner


class Listeners(CallbackList):
    """A `CallbackList` that can refuse to be fired by mods."""

    game_only = False

    def check_sender(self) -> None:
        if self.game_only and current_owner().is_mod:
            raise ModError(
                f"only the game can send its '{self.name}'. Send your own with mod.events.emit."
            )


def remove_listener(listeners: Iterable[Callback], fn: Callable[..., Any]) -> bool:
    """Remove `fn`, and return whether it was there. A mod can remove only what it added."""
    owner = current_owner()
    found = [
        each
        for each in listeners
        if each.function == fn and (each.owner is owner or not owner.is_mod)
    ]
    for listener in found:
        listener.cancel()
    return bool(found)
