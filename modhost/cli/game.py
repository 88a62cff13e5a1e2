"""All that the commands know of a game. Every protocol is optional."""

import pkgutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final, Protocol, runtime_checkable

from modhost import CallbackList, Host, ModError, Replay
from modhost.core.introspection import signature_of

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


class Window(Protocol):
    def show(self, text: str, colour: str = "") -> None:
        """Takes what a console would print. Red is a problem, and green is the host's news."""

    async def play(self, host: Host[Any]) -> None:
        """Ticks the host until the player leaves."""

    async def watch(self, replay: Replay) -> None:
        """Advances the replay until the viewer leaves."""

    def close(self) -> None: ...


@runtime_checkable
class Windowed(Protocol):
    def open_window(self) -> Window:
        """Raises `ModError` with the reason if it cannot."""


@runtime_checkable
class Mappable(Protocol):
    def start_on(self, file: Path) -> None:
        """Begins the game on this map file. It is called before the host is made."""


def open_window(game: object) -> Window:
    if not isinstance(game, Windowed):
        raise ModError("this game has no window. Leave out --window.")
    return game.open_window()


def make_game(factory: str = DEFAULT_GAME) -> object:
    """Calls `package.module:factory`. The module may also lie in the current folder."""
    if factory != DEFAULT_GAME and "" not in sys.path:
        sys.path.append("")
    try:
        make = pkgutil.resolve_name(factory)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModError(f"--game {factory}: {error}. Give it as package.module:factory.") from None
    try:
        signature_of(make).bind()
    except TypeError:
        problem = "cannot be called with no arguments. Name a class or a function that can."
        raise ModError(f"--game {factory} {problem}") from None
    return make()


def host_options(game: object) -> dict[str, Any]:
    """What a game asks of its host, in an optional mapping `host_options`."""
    options = getattr(game, "host_options", {})
    return {name: options[name] for name in ("limits", "entry_points") if name in options}
