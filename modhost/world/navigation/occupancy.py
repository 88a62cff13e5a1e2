"""The dynamic layer: what is on each cell just now, rebuilt only when somebody needs to know."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final, Generic, NamedTuple, TypeVar

from modhost.world.maps.geometry import SOFT, Cell, Rect
from modhost.world.navigation.marks import CellMark, Effect, Mark, Stall

if TYPE_CHECKING:
    from modhost.world.movement.body import Body
    from modhost.world.movement.mover import Mover
    from modhost.world.scene.game_map import GameMap

T = TypeVar("T")

_CROWD: Final = 3
"""So many stalls turn a cell soft."""
_CHUNK: Final = 16
_NO_CELLS: Final[set[Cell]] = set()
_NOWHERE: Final = Rect(0, 0, 0, 0)


class ByCell(Generic[T]):
    """Things by cell, in order of arrival, and the cells that have changed."""

    def __init__(self) -> None:
        self.cells: Final[dict[Cell, dict[T, None]]] = {}
        self.changed: set[Cell] | None = set()
        """None once so many have that it is cheaper to visit all."""

    def at(self, x: int, y: int) -> list[T]:
        return list(self.cells.get((x, y), ()))

    def add(self, cell: Cell, thing: T) -> None:
        self.cells.setdefault(cell, {})[thing] = None
        self._mark(cell)

    def discard(self, cell: Cell, thing: T) -> None:
        del self.cells[cell][thing]
        if not self.cells[cell]:
            del self.cells[cell]
        self._mark(cell)

    def _mark(self, cell: Cell) -> None:
        if self.changed is not None:
            self.changed.add(cell)
            if len(self.changed) > 2 * len(self.cells) + _CHUNK**2:
                self.changed = None


class Spot(NamedTuple):
    """A cell in view with something on it."""

    bodies: list[Body]
    blocked: bool = False
    """By a stall or an effect."""
    crowded: bool = False
    softened: bool = False
    """By a zone."""
    cost: float = 0

    def extra(self, asker: Mover | None, *, planning: bool) -> float | None:
        """The steps that it adds, or None if it blocks."""
        hard = self.blocked
        for body in self.bodies:
            if body.mover is not asker and not (planning and body.mover.walking):
                hard = hard or body.in_the_way
        if hard and not self.softened:
            return None
        return self.cost + SOFT * (hard or self.crowded)


class OccupancyIndex:
    """A change only marks its cell, and a rebuild visits only the marked cells."""

    def __init__(self, map: GameMap) -> None:
        self.map: Final = map
        self.marks: Final[dict[Mark, None]] = {}
        self.placed: Final[ByCell[CellMark]] = ByCell()
        self.soft_areas: Final[dict[Mark, Rect]] = {}
        self.enabled = True
        self.view_range: int | None = None
        self.rebuilds = 0
        self._built_view: Rect | None = None
        self._chunks: dict[Cell, dict[Cell, Spot]] = {}

    @property
    def dirty(self) -> bool:
        unchanged = self.map.occupancy.changed == self.placed.changed == _NO_CELLS
        return not unchanged or self._view() != self._built_view

    def touch_all(self) -> None:
        self.placed.changed = None

    def refresh(self) -> None:
        if self.enabled and self.dirty:
            self._rebuild()

    def at(self, x: int, y: int) -> Spot | None:
        self.refresh()
        chunk = self._chunks.get((x // _CHUNK, y // _CHUNK))
        return chunk.get((x, y)) if chunk and self.enabled else None

    def within(self, area: Rect) -> Iterator[tuple[Cell, Spot]]:
        self.refresh()
        if not (self.enabled and self._chunks):
            return
        columns = range(area.left // _CHUNK, (area.right - 1) // _CHUNK + 1)
        rows = range(area.top // _CHUNK, (area.bottom - 1) // _CHUNK + 1)
        for chunk in filter(None, map(self._chunks.get, itertools.product(columns, rows))):
            yield from (each for each in chunk.items() if area.holds(*each[0]))

    def clear(self) -> None:
        for mark in list(self.marks):
            mark.remove()
        self._chunks.clear()

    def _view(self) -> Rect | None:
        if self.view_range is None:
            return None
        hero = self.map.world.hero
        cell = hero.x, hero.y
        return Rect.around(cell, cell, self.view_range) if hero.map is self.map else _NOWHERE

    def _rebuild(self) -> None:
        bodies, placed, view = self.map.occupancy, self.placed, self._view()
        if bodies.changed is None or placed.changed is None or view != self._built_view:
            self._chunks.clear()
            cells = bodies.cells.keys() | placed.cells.keys()
        else:
            cells = bodies.changed | placed.changed
        for x, y in cells:
            key = x // _CHUNK, y // _CHUNK
            chunk = self._chunks.setdefault(key, {})
            if (view is None or view.holds(x, y)) and (spot := self._survey(x, y)):
                chunk[x, y] = spot
            else:
                chunk.pop((x, y), None)
            if not chunk:
                del self._chunks[key]
        bodies.changed, placed.changed, self._built_view = set(), set(), view
        self.rebuilds += 1

    def _survey(self, x: int, y: int) -> Spot | None:
        bodies, marks = self.map.occupancy.at(x, y), self.placed.at(x, y)
        if not (bodies or marks):
            return None
        if not (marks or self.soft_areas):
            return Spot(bodies)
        stalls = sum(isinstance(mark, Stall) and mark.open for mark in marks)
        effects = [mark for mark in marks if isinstance(mark, Effect)]
        return Spot(
            bodies,
            blocked=0 < stalls < _CROWD or any(effect.blocking for effect in effects),
            crowded=stalls >= _CROWD,
            softened=any(area.holds(x, y) for area in self.soft_areas.values()),
            cost=sum(sorted(effect.cost for effect in effects)),
        )
