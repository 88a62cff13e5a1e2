"""All that the host and its tools ask of a game. Every part is optional."""

import contextlib
import functools
import os
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Final, Protocol

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.exposure.introspection import annotations_of, hints_of, signature_of
from modhost.core.state.referents import GameObjects
from modhost.core.text import shorten
from modhost.host.context import GameContext
from modhost.loader.manifests.game_requirement import UNVERSIONED
from modhost.loader.manifests.versions import Version

DEFAULT_GAME: Final = "modhost.tower:Tower"


class SupportsAttach(Protocol):
    """A game that adds commands, services or scripts of its own."""

    def attach(self, context: GameContext) -> None:
        """Called when the host is entered, before any mod loads."""


class SupportsSerialize(Protocol):
    """A game with state to save."""

    def serialize(self) -> Any:
        """Return the game's state as JSON data."""


class SupportsDeserialize(Protocol):
    """A game that can return to a saved state."""

    def deserialize(self, data: Any) -> None:
        """Restore what `serialize` returned, or raise and change nothing."""


class SupportsCheckSave(Protocol):
    """A game that can refuse a save without trying to load it."""

    def check_save(self, data: Any) -> None:
        """Raise if `deserialize` would refuse `data`, and change nothing."""


class SupportsKeyOf(Protocol):
    """A game whose objects mods can keep in a save file."""

    def key_of(self, obj: Any) -> Any:
        """Return JSON data that identifies a game object, or None for anything else."""


class SupportsObjectFor(Protocol):
    """A game that can find its objects again after a restore."""

    def object_for(self, key: Any) -> Any:
        """Return the object that `key_of` gave this key, or None if there is none."""


class HasSaveName(Protocol):
    """A game whose saves and recordings use another name than that of its class."""

    save_name: str
    """The name that identifies the game in those files."""


class HasApiVersion(Protocol):
    """A game whose mods can say which of its versions they run on."""

    api_version: str
    """The version of what it offers to mods, such as "1.4". Without one it is 0."""


class HasHostOptions(Protocol):
    """A game that tells `modhost` commands and tests how it sets up its own host."""

    host_options: Mapping[str, Any]
    """Its `limits`, `entry_points`, `in_game` and `index`."""


class SupportsProblems(Protocol):
    """A game that has something to add to `modhost check`."""

    def problems(self) -> Iterable[str]:
        """Return one line for each conflict between mods."""


class SupportsAssetPaths(Protocol):
    """A game whose files `modhost check` compares the mods' overrides with."""

    def asset_paths(self) -> Iterable[str]:
        """Return the path of each file that a mod can override."""


class SupportsView(Protocol):
    """A game that the console can draw."""

    def view(self) -> Iterable[tuple[str, str]]:
        """Return what the player sees as pieces of (colour, text), and change nothing.

        The colours are red, green, yellow, blue, magenta, cyan, white and grey. Any other is plain.
        """


class HasTips(Protocol):
    """A game with messages for the console to show."""

    on_tip: CallbackList
    """Fired with each line that the player should read."""


class GameWindow(Protocol):
    """What `open_window` returns."""

    def show(self, text: str, colour: str = "") -> None:
        """Show what a console would print. Red is a problem, and green is the host's news."""

    async def play(self, host: Any) -> None:
        """Tick the `Host` until the player leaves."""

    async def watch(self, replay: Any) -> None:
        """Advance the `Replay` until the viewer leaves."""

    def close(self) -> None:
        """Close the window."""


class SupportsWindow(Protocol):
    """A game that `modhost run` and `modhost replay` can show in a window."""

    def open_window(self) -> GameWindow:
        """Open the window, or raise `ModError` with the reason."""


class SupportsStartOn(Protocol):
    """A game that `modhost run --map` works with."""

    def start_on(self, file: Path) -> None:
        """Begin the game on this map file. Called before the host is made."""


def find_member(game: object, protocol: type) -> Any:
    """Return the game's one member of a protocol, or None. Refuse a method that cannot fit."""
    name, parameters = _shape(protocol)
    member = getattr(game, name, None)
    if member is not None and parameters is not None:
        try:
            signature_of(member).bind(*parameters)
        except TypeError:
            raise ModError(
                f"the host calls the game's {name}({', '.join(parameters)}), and "
                f"{type(game).__name__}.{name} cannot be called like that. If it is meant for "
                "something else, rename it, or give the host an object that holds the game."
            ) from None
    return member


@functools.cache
def _shape(protocol: type) -> tuple[str, list[str] | None]:
    """Return the name of a protocol's member and, if that is a method, its parameters."""
    [name] = [each for each in (*vars(protocol), *annotations_of(protocol)) if each[0] != "_"]
    method = vars(protocol).get(name)
    return name, None if method is None else list(signature_of(method).parameters)[1:]


def game_name(game: object) -> str:
    """Return the name that identifies a game's saves and recordings."""
    return find_member(game, HasSaveName) or type(game).__name__


def game_version(game: object) -> Version:
    """Return the `api_version` of a game or of its class, or raise `ModError`."""
    if (stated := find_member(game, HasApiVersion)) is None:
        return UNVERSIONED
    if isinstance(stated, str):
        with contextlib.suppress(ValueError):
            return Version.parse(stated)
    name = (game if isinstance(game, type) else type(game)).__name__
    why = ": as a number, 1.10 would be 1.1" * isinstance(stated, float)
    raise ModError(
        f"{name}.api_version is {shorten(repr(stated), 60)}, and must be a version in quotes, "
        f'such as "1.4"{why}. If it is meant for something else, rename it.'
    )


def game_objects(game: object) -> GameObjects:
    """Return the game's way of naming its objects, or one that names none."""
    key_of, object_for = find_member(game, SupportsKeyOf), find_member(game, SupportsObjectFor)
    return GameObjects(key_of, object_for) if key_of and object_for else GameObjects()


def host_options(game: object) -> dict[str, Any]:
    """Return the arguments that the game gives its own host, as far as tools need them."""
    options = find_member(game, HasHostOptions) or {}
    return {name: options[name] for name in ("limits", "entry_points") if name in options}


def default_indexes(game: object) -> list[str]:
    """Return the addresses that the game gives its own host as `index`."""
    return as_addresses((find_member(game, HasHostOptions) or {}).get("index", ()))


def as_addresses(index: str | os.PathLike[str] | Iterable[str]) -> list[str]:
    return (
        [os.fspath(index)] if isinstance(index, str | os.PathLike) else list(map(os.fspath, index))
    )


def starts_at_title(game: object) -> bool:
    """Return whether the game makes its host with `in_game=False`."""
    return not (find_member(game, HasHostOptions) or {}).get("in_game", True)


def open_window(game: object) -> GameWindow:
    """Return the game's window, or raise `ModError` with the reason."""
    if (opener := find_member(game, SupportsWindow)) is None:
        raise ModError("this game has no window. Leave out --window.")
    window: GameWindow = opener()
    return window


def game_class(factory: str = DEFAULT_GAME) -> type:
    """Return the game's class. A factory is called only if its annotation does not name that."""
    make = _import(factory, "--game")
    cls = make if isinstance(make, type) else hints_of(make).get("return")
    return cls if isinstance(cls, type) else type(make_game(factory))


def class_version(cls: type, factory: str) -> Version:
    """Return a game's `api_version`. The factory is called only if instances set their own."""
    constructors = (getattr(vars(each).get("__init__"), "__code__", None) for each in cls.__mro__)
    is_assigned = any("api_version" in each.co_names for each in constructors if each)
    is_computed = hasattr(getattr(cls, "api_version", None), "__get__")
    return game_version(make_game(factory) if is_assigned or is_computed else cls)


def _import(factory: str, option: str) -> Any:
    if factory != DEFAULT_GAME and "" not in sys.path:
        sys.path.append("")
    try:
        return pkgutil.resolve_name(factory)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModError(f"{option} {factory}: {error}. Give it as package.module:factory.") from None


def make_game(factory: str = DEFAULT_GAME, *, option: str = "--game") -> object:
    """Call `package.module:factory`, as given to `option`. It may be in the current folder."""
    make = _import(factory, option)
    try:
        signature_of(make).bind()
    except TypeError:
        problem = "cannot be called with no arguments. Name a class or a function that can."
        raise ModError(f"{option} {factory} {problem}") from None
    return make()
