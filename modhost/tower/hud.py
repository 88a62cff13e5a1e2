"""What mods add to the window: panel lines, key bindings and drawings.

None of it needs a window. Their functions run on game time or inside a recorded command, so
whatever they do, a game goes the same way whether or not anyone is looking.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable
from typing import Any, Final, Literal, NamedTuple

from pydantic import ConfigDict, InstanceOf

from modhost import (
    Callback,
    CallbackList,
    Event,
    Events,
    ModError,
    Owner,
    Registration,
    Resource,
    current_owner,
    did_you_mean,
    expose,
    resource,
)

REFRESH_SECONDS: Final = 0.05
COLOURS: Final = ("red", "green", "yellow", "blue", "magenta", "cyan", "white", "grey")
ARROWS: Final = ("up", "down", "left", "right")

_NAMED_KEYS: Final = (
    *ARROWS,
    *("space", "return", "home", "end", "insert", "delete", "page_up", "page_down"),
    *(f"f{n}" for n in (2, 3, 4, 6, 7, 8, 10, 11, 12)),
)
_LONGEST_TEXT: Final = 200
_MOST_SHAPES: Final = 2_000
_FARTHEST: Final = 1e6


def is_free_key(key: str) -> bool:
    """Whether mods may hear it. The window keeps the others for itself."""
    return key in _NAMED_KEYS or (len(key) == 1 and key.isprintable() and key not in "` ")


class Shape(NamedTuple):
    kind: Literal["sprite", "text", "tint"]
    x: float
    y: float
    owner: weakref.ref[Owner]
    text: str = ""
    colour: str = ""
    file: Resource | None = None


class Canvas:
    """What a `draw` event carries. Places are in cells of the hero's floor, fractions too."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []

    @expose
    def sprite(self, path: str, x: float, y: float) -> None:
        """Draws a picture of the mod's own, one cell in size."""
        self._add("sprite", x, y, file=resource(path))

    @expose
    def text(self, text: str, x: float, y: float, colour: str = "white") -> None:
        """Writes a few words, centred on a cell."""
        self._add("text", x, y, text=str(text)[:_LONGEST_TEXT], colour=_checked_colour(colour))

    @expose
    def tint(self, x: float, y: float, colour: str) -> None:
        """Washes a cell with a colour."""
        self._add("tint", x, y, colour=_checked_colour(colour))

    def _add(
        self, kind: Literal["sprite", "text", "tint"], x: float, y: float, **look: Any
    ) -> None:
        if not math.hypot(x, y) < _FARTHEST:
            raise ModError(f"({x}, {y}) is no place on a floor. Give it in cells.")
        if len(self.shapes) >= _MOST_SHAPES:
            raise ModError(f"a frame holds {_MOST_SHAPES:,} shapes. Draw only near the hero.")
        self.shapes.append(Shape(kind, x, y, weakref.ref(current_owner()), **look))


class KeyPressed(Event, name="key"):
    """A client event. If it is prevented, the key's binding or step does not follow."""

    model_config = ConfigDict(frozen=True)

    key: str


class CellClicked(Event, name="click"):
    """A client event. If it is prevented, the hero does not walk there."""

    model_config = ConfigDict(frozen=True)

    x: int
    y: int


class Draw(Event, name="draw"):
    """A client event, 20 times a second. What is drawn stays until the next one."""

    model_config = ConfigDict(frozen=True)

    canvas: InstanceOf[Canvas]


class PanelLine(Callback):
    __slots__ = ("colour", "icon", "text")

    def __init__(self, fn: Callable[[], object], icon: str | None, colour: str) -> None:
        super().__init__(fn, "a panel line", adapt=_as_text)
        self.icon: Final = None if icon is None else resource(icon)
        self.colour: Final = _checked_colour(colour)
        self.text = ""


class KeyBinding(Callback):
    __slots__ = ("help", "key")

    def __init__(self, key: str, fn: Callable[[], object], help: str) -> None:
        self.key: Final = checked_key(key)
        self.help: Final = str(help)[:_LONGEST_TEXT]
        super().__init__(fn, f"the key {self.key}", waits=True)


class Hud:
    """`tower.hud`. What a mod adds here goes when the mod does."""

    def __init__(self) -> None:
        self.events: Events | None = None
        self._lines = CallbackList("a panel line")
        self._bindings = CallbackList("a key binding")
        self._canvas = Canvas()

    @expose
    def add_line(
        self, fn: Callable[[], object], *, icon: str | None = None, colour: str = "white"
    ) -> Registration:
        """Adds a line to the side panel. `fn` gives its text, or none to hide it."""
        line = PanelLine(fn, icon, colour)
        line.hold()
        self._lines.insert(line)
        return line

    @expose
    def bind_key(self, key: str, fn: Callable[[], object], help: str = "") -> Registration:
        """Runs `fn` when a key is pressed. It may wait, and what it returns is shown."""
        binding = KeyBinding(key, fn, help)
        binding.hold()
        self._bindings.insert(binding)
        return binding

    @property
    def lines(self) -> list[PanelLine]:
        return [each for each in self._lines if isinstance(each, PanelLine) and each.text]

    @property
    def bindings(self) -> dict[str, KeyBinding]:
        """Of two mods with one key, the later-loaded has it."""
        return {each.key: each for each in self._bindings if isinstance(each, KeyBinding)}

    @property
    def shapes(self) -> list[Shape]:
        return [each for each in self._canvas.shapes if (owner := each.owner()) and owner.alive]

    def is_heard(self, event: str) -> bool:
        return self.events is not None and self.events.has(event)

    def allows(self, event: Event) -> bool:
        """Sends a client event, and tells whether no listener prevented it."""
        return self.events is None or not self.events.emit(event).prevented

    def refresh(self) -> None:
        for line in self._lines:
            if isinstance(line, PanelLine):
                line.text = line() or ""
        self._canvas.shapes.clear()
        if self.events is not None and self.events.has("draw"):
            self.events.emit(Draw(canvas=self._canvas))


def checked_key(key: str) -> str:
    name = str(key)[:20].lower()
    if not is_free_key(name):
        raise ModError(
            f"{name!r} is no key for a mod. Use one character, or: {', '.join(_NAMED_KEYS)}."
        )
    return name


def _checked_colour(colour: str) -> str:
    if colour not in COLOURS:
        name = str(colour)[:20]
        hint = did_you_mean(name, COLOURS) or f" Use one of: {', '.join(COLOURS)}."
        raise ModError(f"there is no colour {name!r}.{hint}")
    return colour


def _as_text(fn: Callable[..., Any]) -> Callable[[], str]:
    """Inside the callback, so that a value which cannot be written is the mod's fault."""
    return lambda: "" if (text := fn()) is None or text is False else str(text)[:_LONGEST_TEXT]
