"""Stalls, effects and zones. A mod's leave with it; the game's are saved with their map."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Final

from modhost import Registration, expose
from modhost.world.maps.geometry import Cell, Rect, checked_extra

if TYPE_CHECKING:
    from modhost.world.navigation.occupancy import OccupancyIndex


def _setting(name: str, doc: str) -> Any:
    def get(mark: Mark) -> Any:
        return mark.settings[name]

    def set(mark: Mark, value: Any) -> None:
        mark.change(**{name: checked_extra(value, "a cost") if name == "cost" else bool(value)})

    get.__annotations__["return"] = float if name == "cost" else bool
    return expose(property(get, set, doc=doc))


class Mark(Registration, ABC):
    """Something with no body that the dynamic layer counts."""

    def __init__(self, layer: OccupancyIndex, **settings: Any) -> None:
        super().__init__()
        self._layer: Final = layer
        self.settings: Final = settings
        """All that there is to save of it."""
        layer.map.check_present()
        self.hold()
        layer.marks[self] = None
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
        """Puts it on another cell."""
        x, y = self._layer.map.checked_cell(x, y)
        self.change(x=x, y=y)

    @expose
    def remove(self) -> None:
        """Takes it off the map. Asking again does nothing."""
        self.cancel()

    def change(self, **settings: Any) -> None:
        if self.active:
            self._leave()
            self.settings.update(settings)
            self._enter()

    def release(self) -> None:
        self._leave()
        del self._layer.marks[self]

    @abstractmethod
    def _enter(self) -> None: ...

    @abstractmethod
    def _leave(self) -> None: ...


class CellMark(Mark):
    @property
    def cell(self) -> Cell:
        return self.x, self.y

    def _enter(self) -> None:
        self._layer.placed.add(self.cell, self)

    def _leave(self) -> None:
        self._layer.placed.discard(self.cell, self)


class Stall(CellMark):
    """An open one blocks its cell, but three or more turn the cell soft."""

    __noun__ = "stall"

    open: bool = _setting("open", "A closed stall is no obstacle.")


class Effect(CellMark):
    """A fire wall, a puddle or a halo."""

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
        """In cells."""
        return int(self.settings["width"])

    @property
    @expose
    def height(self) -> int:
        """In cells."""
        return int(self.settings["height"])

    @expose
    def resize(self, width: int, height: int) -> None:
        """Changes its size. It may reach past the map's edge."""
        height, width = Rect.checked(self.x, self.y, width, height).shape
        self.change(width=width, height=height)

    def _enter(self) -> None:
        if self.soft:
            self._layer.soft_areas[self] = Rect.checked(self.x, self.y, self.width, self.height)
        self._layer.touch_all()

    def _leave(self) -> None:
        self._layer.soft_areas.pop(self, None)
        self._layer.touch_all()
