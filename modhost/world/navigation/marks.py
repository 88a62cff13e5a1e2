"""Stalls, effects and zones. A mod's are removed with it; the game's are saved with their map."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Final

from modhost import Registration, expose
from modhost.world.checks import checked_extra
from modhost.world.maps.geometry import ByCell, Cell, Rect
from modhost.world.maps.tile_map import TileMap


class MapMarks:
    """All marks of one map."""

    def __init__(self, map: TileMap[Any]) -> None:
        self.map: Final = map
        self.all: Final[dict[Mark, None]] = {}
        self.placed: Final[ByCell[CellMark]] = ByCell()
        self.soft_areas: Final[dict[Mark, Rect]] = {}

    def shift(self, dx: int, dy: int) -> None:
        """Move every mark, and remove those that are then off the map."""
        for mark in list(self.all):
            if not self.map.contains(mark.x + dx, mark.y + dy):
                mark.remove()
            elif dx or dy:
                mark.change(x=mark.x + dx, y=mark.y + dy)


def _setting(name: str, doc: str) -> Any:
    def get(mark: Mark) -> Any:
        return mark.settings[name]

    def set(mark: Mark, value: Any) -> None:
        mark.change(**{name: checked_extra(value, "a cost") if name == "cost" else bool(value)})

    get.__annotations__["return"] = float if name == "cost" else bool
    return expose(property(get, set, doc=doc))


class Mark(Registration, ABC):
    """A dynamic obstacle that has no body: a stall, an effect or a zone."""

    def __init__(self, marks: MapMarks, **settings: Any) -> None:
        super().__init__()
        self._marks: Final = marks
        self.settings: Final = settings
        """Its whole saved state."""
        marks.map.check_present()
        self.hold()
        marks.all[self] = None
        self._enter()

    @property
    @expose
    def x(self) -> int:
        """The column, from 0 at the left."""
        return int(self.settings["x"])

    @property
    @expose
    def y(self) -> int:
        """The row, from 0 at the top."""
        return int(self.settings["y"])

    @expose
    def set_pos(self, x: int, y: int) -> None:
        """Put it on another cell."""
        x, y = self._marks.map.checked_cell(x, y)
        self.change(x=x, y=y)

    @expose
    def remove(self) -> None:
        """Remove it from the map. Calling this again does nothing."""
        self.cancel()

    def change(self, **settings: Any) -> None:
        if self.active:
            self._leave()
            self.settings.update(settings)
            self._enter()

    def release(self) -> None:
        self._leave()
        del self._marks.all[self]

    @abstractmethod
    def _enter(self) -> None: ...

    @abstractmethod
    def _leave(self) -> None: ...


class CellMark(Mark):
    """A mark on a single cell."""

    @property
    def cell(self) -> Cell:
        return self.x, self.y

    def _enter(self) -> None:
        self._marks.placed.add(self.cell, self)

    def _leave(self) -> None:
        self._marks.placed.discard(self.cell, self)


class Stall(CellMark):
    """A stall. An open one blocks its cell, but three or more turn the cell soft."""

    __noun__ = "stall"

    open: bool = _setting("open", "Whether it is open. A closed stall is not an obstacle.")


class Effect(CellMark):
    """Something on a cell that blocks it or adds to its cost, such as a fire wall or a puddle."""

    __noun__ = "effect"

    blocking: bool = _setting("blocking", "Whether it blocks its cell.")
    cost: float = _setting("cost", "The steps that it adds to its cell.")


class Zone(Mark):
    """A rectangle whose top left cell is (x, y)."""

    __noun__ = "zone"

    soft: bool = _setting("soft", "Whether every dynamic obstacle in it is soft.")

    @property
    @expose
    def width(self) -> int:
        """The width in cells."""
        return int(self.settings["width"])

    @property
    @expose
    def height(self) -> int:
        """The height in cells."""
        return int(self.settings["height"])

    @expose
    def resize(self, width: int, height: int) -> None:
        """Change its size. It may extend past the map's edge."""
        height, width = Rect.checked(self.x, self.y, width, height).shape
        self.change(width=width, height=height)

    def _enter(self) -> None:
        if self.soft:
            self._marks.soft_areas[self] = Rect.checked(self.x, self.y, self.width, self.height)
        self._marks.placed.mark_all_changed()

    def _leave(self) -> None:
        self._marks.soft_areas.pop(self, None)
        self._marks.placed.mark_all_changed()
