"""All that the commands know of a game. Both protocols are optional."""

import inspect
import pkgutil
import sys
from collections.abc import Iterable
from typing import Final, Protocol, runtime_checkable

from modhost import CallbackList, ModError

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
    """Calls `package.module:factory`. The module may also lie in the current folder."""
    if factory != DEFAULT_GAME and "" not in sys.path:
        sys.path.append("")
    try:
        make = pkgutil.resolve_name(factory)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModError(f"--game {factory}: {error}. Give it as package.module:factory.") from None
    try:
        inspect.signature(make).bind()
    except TypeError:
        problem = "cannot be called with no arguments. Name a class or a function that can."
        raise ModError(f"--game {factory} {problem}") from None
    return make()
