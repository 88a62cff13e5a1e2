"""The dynamic obstacles on each cell of a map."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, Final, NamedTuple, Protocol

from modhost.world.maps.geometry import ByCell, Cell, Rect
from modhost.world.navigation.marks import Effect, MapMarks, Stall

SOFT_COST: Final = 1.4
"""The steps that a soft obstacle adds."""

_CROWD: Final = 3
"""This many stalls turn a cell soft."""
_CHUNK: Final = 16
_NO_CELLS: Final[set[Cell]] = set()
_NOWHERE: Final = Rect(0, 0, 0, 0)


class Occupant(Protocol):
    """Something that stands on a cell and can move."""

    def obstructs(self, mover: object, *, planning: bool) -> bool: ...


class CellContents(NamedTuple):
    """The dynamic obstacles on one cell."""

    occupants: list[Occupant]
    blocked: bool = False
    """Whether a stall or an effect blocks it."""
    crowded: bool = False
    softened: bool = False
    """Whether it is in a soft zone."""
    cost: float = 0

    def extra(self, mover: object, *, planning: bool) -> float | None:
        """Return the steps that they add, or None if they block the cell."""
        hard = self.blocked
        for occupant in self.occupants:
            hard = hard or occupant.obstructs(mover, planning=planning)
        if hard and not self.softened:
            return None
        return self.cost + SOFT_COST * (hard or self.crowded)


class OccupancyIndex:
    """The contents of each cell in view. A query rebuilds only the cells that have changed."""

    def __init__(
        self, marks: MapMarks, occupants: ByCell[Any], view_centre: Callable[[], Cell | None]
    ) -> None:
        self.marks: Final = marks
        self.occupants, self._view_centre = occupants, view_centre
        self.enabled = True
        self.view_range: int | None = None
        self.rebuilds = 0
        self._built_view: Rect | None = None
        self._chunks: dict[Cell, dict[Cell, CellContents]] = {}

    @property
    def dirty(self) -> bool:
        unchanged = self.occupants.changed == self.marks.placed.changed == _NO_CELLS
        return not unchanged or self._view() != self._built_view

    def refresh(self) -> None:
        if self.enabled and self.dirty:
            self._rebuild()

    def at(self, x: int, y: int) -> CellContents | None:
        self.refresh()
        chunk = self._chunks.get((x // _CHUNK, y // _CHUNK))
        return chunk.get((x, y)) if chunk and self.enabled else None

    def within(self, area: Rect) -> Iterator[tuple[Cell, CellContents]]:
        self.refresh()
        if not (self.enabled and self._chunks):
            return
        columns = range(area.left // _CHUNK, (area.right - 1) // _CHUNK + 1)
        rows = range(area.top // _CHUNK, (area.bottom - 1) // _CHUNK + 1)
        for chunk in filter(None, map(self._chunks.get, itertools.product(columns, rows))):
            yield from (each for each in chunk.items() if area.contains(*each[0]))

    def clear(self) -> None:
        for mark in list(self.marks.all):
            mark.remove()
        self._chunks.clear()

    def _view(self) -> Rect | None:
        if self.view_range is None:
            return None
        centre = self._view_centre()
        return _NOWHERE if centre is None else Rect.around(centre, centre, self.view_range)

    def _rebuild(self) -> None:
        bodies, placed, view = self.occupants, self.marks.placed, self._view()
        if bodies.changed is None or placed.changed is None or view != self._built_view:
            self._chunks.clear()
            cells = bodies.cells.keys() | placed.cells.keys()
        else:
            cells = bodies.changed | placed.changed
        for x, y in cells:
            key = x // _CHUNK, y // _CHUNK
            chunk = self._chunks.setdefault(key, {})
            if (view is None or view.contains(x, y)) and (contents := self._contents(x, y)):
                chunk[x, y] = contents
            else:
                chunk.pop((x, y), None)
            if not chunk:
                del self._chunks[key]
        bodies.changed, placed.changed, self._built_view = set(), set(), view
        self.rebuilds += 1

    def _contents(self, x: int, y: int) -> CellContents | None:
        bodies, marks = self.occupants.at(x, y), self.marks.placed.at(x, y)
        if not (bodies or marks):
            return None
        if not (marks or self.marks.soft_areas):
            return CellContents(bodies)
        stalls = sum(isinstance(mark, Stall) and mark.open for mark in marks)
        effects = [mark for mark in marks if isinstance(mark, Effect)]
        return CellContents(
            bodies,
            blocked=0 < stalls < _CROWD or any(effect.blocking for effect in effects),
            crowded=stalls >= _CROWD,
            softened=any(area.contains(x, y) for area in self.marks.soft_areas.values()),
            cost=sum(sorted(effect.cost for effect in effects)),
        )
