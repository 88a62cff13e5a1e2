"""All that the commands know of a game. Both protocols are optional."""

import pkgutil
from collections.abc import Iterable
from typing import Final, Protocol, runtime_checkable

from modhost import CallbackList

DEFAULT_GAME: Final = "modhost.tower:Tower"


@runtime_checkable
class Viewable(Protocol):
    def view(self) -> Iterable[tuple[str, str]]:
        """What the player sees, as pieces of (colour, text), with no escapes. It changes nothing.

        The colours are red, green, yellow, blue, magenta, cyan, white and grey. Any other is plain.
        """


@runtime_checkable
class Tipping(Protocol):
    @property
    def on_tip(self) -> CallbackList:
        """Fired with each line that the player should read."""


def make_game(factory: str = DEFAULT_GAME) -> object:
    """Calls `package.module:factory`."""
    return pkgutil.resolve_name(factory)()
