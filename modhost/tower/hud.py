"""What mods draw on the floor, and the window's events.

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
    Event,
    Events,
    FixedLimit,
    ModError,
    Owner,
    Registration,
    Resource,
    ResourcePath,
    Ui,
    checked_colour,
    current_owner,
    expose,
    resource,
)

ARROWS: Final = ("up", "down", "left", "right")
SHAPES: Final = FixedLimit(2_000, "shapes drawn in one frame", "Draw only near the hero.")

_SHOWN_LENGTH: Final = 200
_MAX_DISTANCE: Final = 1e6
_ShapeKind = Literal["sprite", "text", "tint"]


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
    def sprite(self, path: ResourcePath, x: float, y: float) -> None:
        """Draw one of the mod's images, one cell in size."""
        self._add("sprite", x, y, file=resource(path))

    @expose
    def text(self, text: str, x: float, y: float, colour: str = "white") -> None:
        """Draw a short text, centred on a cell."""
        self._add("text", x, y, text=str(text)[:_SHOWN_LENGTH], colour=checked_colour(colour))

    @expose
    def tint(self, x: float, y: float, colour: str) -> None:
        """Tint a cell with a colour."""
        self._add("tint", x, y, colour=checked_colour(colour))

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


class Hud:
    """The side panel's lines, the key bindings and the drawings. Each is removed with its mod."""

    def __init__(self) -> None:
        self.events: Events | None = None
        self.ui: Ui | None = None
        self._canvas = Canvas()

    @expose
    def add_line(
        self, fn: Callable[[], object], *, icon: ResourcePath | None = None, colour: str = "white"
    ) -> Registration:
        """Add a line to the side panel, as `mod.ui.add_line` does."""
        assert self.ui is not None
        return self.ui.add_line(fn, icon=icon, colour=colour)

    @expose
    def bind_key(
        self, key: str, fn: Callable[[], object], help: str = "", *, id: str | None = None
    ) -> Registration:
        """Run `fn` when a key is pressed, as `mod.ui.bind_key` does."""
        assert self.ui is not None
        return self.ui.bind_key(key, fn, help, id=id)

    @property
    def shapes(self) -> list[CanvasShape]:
        return [each for each in self._canvas.shapes if (owner := each.owner()) and owner.alive]

    def has_listener(self, event: str) -> bool:
        return self.events is not None and self.events.has(event)

    def allows(self, event: Event) -> bool:
        """Send a client event, and return whether no listener prevented it."""
        return self.events is None or not self.events.emit(event).prevented

    def refresh(self) -> None:
        self._canvas.shapes.clear()
        if self.events is not None and self.events.has("draw"):
            self.events.emit(Draw(canvas=self._canvas))
