"""What mods add to the window: panel lines, key bindings and drawings.

None of it needs a window. The functions run on game time or inside a recorded command, so a game
plays the same with or without one.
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
from modhost.tower.limits import SHAPES

REFRESH_SECONDS: Final = 0.05
COLOURS: Final = ("red", "green", "yellow", "blue", "magenta", "cyan", "white", "grey")
ARROWS: Final = ("up", "down", "left", "right")

_NAMED_KEYS: Final = (
    *ARROWS,
    *("space", "return", "home", "end", "insert", "delete", "page_up", "page_down"),
    *(f"f{n}" for n in (2, 3, 4, 6, 7, 8, 10, 11, 12)),
)
_SHOWN_LENGTH: Final = 200
_MAX_DISTANCE: Final = 1e6
_ShapeKind = Literal["sprite", "text", "tint"]


def is_free_key(key: str) -> bool:
    """Return whether mods may use this key. The window reserves the others."""
    return key in _NAMED_KEYS or (len(key) == 1 and key.isprintable() and key not in "` ")


class CanvasShape(NamedTuple):
    """A sprite, text or tint that a mod has drawn."""

    kind: _ShapeKind
    x: float
    y: float
    owner: weakref.ref[Owner]
    text: str = ""
    colour: str = ""
    file: Resource | None = None


class Canvas:
    """The drawing surface of a `draw` event. Positions are in cells, and may be fractions."""

    def __init__(self) -> None:
        self.shapes: list[CanvasShape] = []

    @expose
    def sprite(self, path: str, x: float, y: float) -> None:
        """Draw one of the mod's images, one cell in size."""
        self._add("sprite", x, y, file=resource(path))

    @expose
    def text(self, text: str, x: float, y: float, colour: str = "white") -> None:
        """Draw a short text, centred on a cell."""
        self._add("text", x, y, text=str(text)[:_SHOWN_LENGTH], colour=_checked_colour(colour))

    @expose
    def tint(self, x: float, y: float, colour: str) -> None:
        """Tint a cell with a colour."""
        self._add("tint", x, y, colour=_checked_colour(colour))

    def _add(self, kind: _ShapeKind, x: float, y: float, **fields: Any) -> None:
        if not math.hypot(x, y) < _MAX_DISTANCE:
            raise ModError(f"({x}, {y}) is not a valid position. Give it in cells.")
        SHAPES.check(len(self.shapes) + 1)
        self.shapes.append(CanvasShape(kind, x, y, weakref.ref(current_owner()), **fields))


class KeyPressed(Event, name="key"):
    """A client event for a key press. Preventing it skips the key's binding or step."""

    model_config = ConfigDict(frozen=True)

    key: str


class CellClicked(Event, name="click"):
    """A client event for a click on a cell. Preventing it skips the walk there."""

    model_config = ConfigDict(frozen=True)

    x: int
    y: int


class Draw(Event, name="draw"):
    """A client event, sent 20 times a second. What is drawn stays until the next one."""

    model_config = ConfigDict(frozen=True)

    canvas: InstanceOf[Canvas]


class PanelLine(Callback):
    """A mod's line in the side panel, with its latest text."""

    __slots__ = ("colour", "icon", "text")

    def __init__(self, fn: Callable[[], object], icon: str | None, colour: str) -> None:
        super().__init__(fn, "a panel line", adapt=_as_text)
        self.icon: Final = None if icon is None else resource(icon)
        self.colour: Final = _checked_colour(colour)
        self.text = ""


class KeyBinding(Callback):
    """A mod's function for one key."""

    __slots__ = ("help", "key")

    def __init__(self, key: str, fn: Callable[[], object], help: str) -> None:
        self.key: Final = checked_key(key)
        self.help: Final = str(help)[:_SHOWN_LENGTH]
        super().__init__(fn, f"the key {self.key}", waits=True)


class Hud:
    """The side panel's lines, the key bindings and the drawings. Each is removed with its mod."""

    def __init__(self) -> None:
        self.events: Events | None = None
        self._lines = CallbackList("a panel line")
        self._bindings = CallbackList("a key binding")
        self._canvas = Canvas()

    @expose
    def add_line(
        self, fn: Callable[[], object], *, icon: str | None = None, colour: str = "white"
    ) -> Registration:
        """Add a line to the side panel. `fn` returns its text, or nothing to hide it."""
        line = PanelLine(fn, icon, colour)
        line.hold()
        self._lines.insert(line)
        return line

    @expose
    def bind_key(self, key: str, fn: Callable[[], object], help: str = "") -> Registration:
        """Run `fn` when a key is pressed. It may wait, and what it returns is shown."""
        binding = KeyBinding(key, fn, help)
        binding.hold()
        self._bindings.insert(binding)
        return binding

    @property
    def lines(self) -> list[PanelLine]:
        return [each for each in self._lines if isinstance(each, PanelLine) and each.text]

    @property
    def bindings(self) -> dict[str, KeyBinding]:
        """The binding of each key. If two mods bind one key, the one loaded later wins."""
        return {each.key: each for each in self._bindings if isinstance(each, KeyBinding)}

    @property
    def shapes(self) -> list[CanvasShape]:
        return [each for each in self._canvas.shapes if (owner := each.owner()) and owner.alive]

    def has_listener(self, event: str) -> bool:
        return self.events is not None and self.events.has(event)

    def allows(self, event: Event) -> bool:
        """Send a client event, and return whether no listener prevented it."""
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
        named = ", ".join(_NAMED_KEYS)
        raise ModError(f"{name!r} is not a valid key for a mod. Use one character, or: {named}.")
    return name


def _checked_colour(colour: str) -> str:
    if colour not in COLOURS:
        name = str(colour)[:20]
        hint = did_you_mean(name, COLOURS) or f" Use one of: {', '.join(COLOURS)}."
        raise ModError(f"there is no colour {name!r}.{hint}")
    return colour


def _as_text(fn: Callable[..., Any]) -> Callable[[], str]:
    """Convert the result inside the callback, so that a failure to do so is the mod's fault."""
    return lambda: "" if (text := fn()) is None or text is False else str(text)[:_SHOWN_LENGTH]
