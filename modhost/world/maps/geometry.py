"""Cells, rectangles and the price of a step: what obstacles and paths have in common."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final, NamedTuple, TypeAlias

from modhost import ModError
from modhost.world.limits import whole

Cell: TypeAlias = tuple[int, int]

SOFT: Final = 1.4
"""The steps that a soft obstacle adds."""
MOST_EXTRA: Final = 1000.0
"""The most steps that all obstacles together add to one cell."""


class Rect(NamedTuple):
    """`right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def checked(cls, x: int, y: int, width: int, height: int) -> Rect:
        x, y = whole(x, "x", least=0), whole(y, "y", least=0)
        width, height = whole(width, "a width", least=1), whole(height, "a height", least=1)
        return cls(x, y, x + width, y + height)

    @classmethod
    def around(cls, one: Cell, other: Cell, margin: int) -> Rect:
        (left, right), (top, bottom) = sorted((one[0], other[0])), sorted((one[1], other[1]))
        return cls(left - margin, top - margin, right + margin + 1, bottom + margin + 1)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return max(0, self.bottom - self.top), max(0, self.right - self.left)

    @property
    def size(self) -> int:
        rows, columns = self.shape
        return rows * columns

    def holds(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def __and__(self, other: Rect) -> Rect:
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Rect(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def place_of(self, x: int, y: int) -> tuple[int, int]:
        """Where a cell is in an array that covers this rectangle."""
        return y - self.top, x - self.left

    def slices(self, part: Rect) -> tuple[slice, slice]:
        """Where the overlap with `part` is in an array that covers this rectangle."""
        part &= self
        (row, column), (rows, columns) = self.place_of(part.left, part.top), part.shape
        return slice(row, row + rows), slice(column, column + columns)


def checked_extra(steps: Any, what: str) -> float:
    if isinstance(steps, (int, float)) and 0 <= steps <= MOST_EXTRA:
        return float(steps)
    raise ModError(f"{what} cannot be {steps!r}. Give extra steps, from 0 to {MOST_EXTRA:g}.")


def pair(value: Any, what: str) -> Cell:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise ModError(f"{what} must be a pair of numbers, not {value!r}.") from None
    return whole(first, what), whole(second, what)


def needed_for(one: Cell, other: Cell) -> Iterator[Cell]:
    """The cells that must be free for a step between neighbours. A diagonal needs its corners."""
    yield other
    if one[0] != other[0] and one[1] != other[1]:
        yield one[0], other[1]
        yield other[0], one[1]
