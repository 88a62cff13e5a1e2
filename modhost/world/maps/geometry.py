"""Cells, rectangles of cells, and things kept by cell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final, Generic, NamedTuple, TypeAlias, TypeVar

from modhost import ModError
from modhost.world.checks import as_int

T = TypeVar("T")
Cell: TypeAlias = tuple[int, int]


class Rect(NamedTuple):
    """A rectangle of cells. `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def checked(cls, x: int, y: int, width: int, height: int) -> Rect:
        x, y = as_int(x, "x", least=0), as_int(y, "y", least=0)
        width, height = as_int(width, "a width", least=1), as_int(height, "a height", least=1)
        return cls(x, y, x + width, y + height)

    @classmethod
    def around(cls, one: Cell, other: Cell, margin: int) -> Rect:
        (left, right), (top, bottom) = sorted((one[0], other[0])), sorted((one[1], other[1]))
        return cls(left - margin, top - margin, right + margin + 1, bottom + margin + 1)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        return max(0, self.bottom - self.top), max(0, self.right - self.left)

    @property
    def size(self) -> int:
        rows, columns = self.shape
        return rows * columns

    def contains(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def __and__(self, other: Rect) -> Rect:
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Rect(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def index_of(self, x: int, y: int) -> tuple[int, int]:
        """Return a cell's index in an array that covers this rectangle."""
        return y - self.top, x - self.left

    def slices(self, part: Rect) -> tuple[slice, slice]:
        """Return the slices for the overlap with `part` in an array that covers this rectangle."""
        part &= self
        (row, column), (rows, columns) = self.index_of(part.left, part.top), part.shape
        return slice(row, row + rows), slice(column, column + columns)


def pair(value: Any, what: str) -> Cell:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise ModError(f"{what} must be a pair of numbers, not {value!r}.") from None
    return as_int(first, what), as_int(second, what)


def needed_for(one: Cell, other: Cell) -> Iterator[Cell]:
    """Yield the cells that must be free for a step between neighbours, corners included."""
    yield other
    if one[0] != other[0] and one[1] != other[1]:
        yield one[0], other[1]
        yield other[0], one[1]


def checked_cell(x: int, y: int, width: int, height: int, map_id: str) -> Cell:
    x, y = as_int(x, "x"), as_int(y, "y")
    if not (0 <= x < width and 0 <= y < height):
        raise ModError(
            f"({x}, {y}) is off the map '{map_id}', which is {width} x {height}: "
            f"x goes from 0 to {width - 1} and y from 0 to {height - 1}."
        )
    return x, y


class ByCell(Generic[T]):
    """Things by cell, in order of arrival, and the cells that have changed."""

    def __init__(self) -> None:
        self.cells: Final[dict[Cell, dict[T, None]]] = {}
        self.changed: set[Cell] | None = set()
        """None once so many cells have changed that it is cheaper to visit all."""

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

    def move(self, old: Cell, new: Cell, thing: T) -> None:
        cells = self.cells
        if new in cells or len(cells[old]) > 1:
            self.discard(old, thing)
            self.add(new, thing)
            return
        cells[new] = cells.pop(old)
        if self.changed is not None:
            self.changed.add(old)
            self._mark(new)

    def mark_all_changed(self) -> None:
        self.changed = None

    def _mark(self, cell: Cell) -> None:
        if self.changed is not None:
            self.changed.add(cell)
            if len(self.changed) > 2 * len(self.cells) + 256:
                self.changed = None
