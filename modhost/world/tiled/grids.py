"""The geometry of Tiled's map orientations: which cell is at which pixel.

Pixels are those of the map as Tiled draws it, and cells are numbered as in the file.
"""

import math
from abc import ABC, abstractmethod
from typing import Final, TypeAlias

from modhost.world.maps.geometry import Cell
from modhost.world.tiled.document import Raw, integer

Point: TypeAlias = tuple[float, float]

_DIGITS: Final = 6
"""A point on a cell's edge must not cross it by the rounding error of a rotation."""
_MARGIN: Final = 0.001


class CellGrid(ABC):
    """The arrangement of a map's cells."""

    is_orthogonal = False

    def __init__(self, tile_size: tuple[int, int]) -> None:
        self.tile_size: Final = tile_size

    @abstractmethod
    def project(self, point: Point) -> Point:
        """Convert an object's coordinates, as the file has them, to pixels."""

    @abstractmethod
    def cell_at(self, pixel: Point) -> Cell:
        """Return the cell that contains a pixel."""

    @abstractmethod
    def corner(self, cell: Cell) -> Point:
        """Return the top left corner of a cell's bounding box."""

    @abstractmethod
    def covered(self, outline: list[Point]) -> list[Cell]:
        """Return the first and last cell of an area, ignoring less than half a cell at an edge."""

    @abstractmethod
    def reached(self, polygon: list[Point]) -> list[Cell]:
        """Return the cells that a polygon's corners reach into. Touching an edge is not enough."""


class LinearGrid(CellGrid):
    """Straight rows and columns: an orthogonal, isometric or oblique map."""

    def __init__(
        self, tile_size: tuple[int, int], unit: Point, across: Point, down: Point, left: float = 0
    ) -> None:
        """Take a cell's size in object coordinates as `unit`, and its two edges in pixels."""
        super().__init__(tile_size)
        self._unit, self._across, self._down, self._left = unit, across, down, left
        self.is_orthogonal = across[1] == down[0] == 0

    def project(self, point: Point) -> Point:
        return self._to_pixels(point[0] / self._unit[0], point[1] / self._unit[1])

    def cell_at(self, pixel: Point) -> Cell:
        x, y = self._to_cells(pixel)
        return _floor(x), _floor(y)

    def corner(self, cell: Cell) -> Point:
        x, y = self._to_pixels(*cell)
        return x + min(0, self._down[0]), y + min(0, self._across[1])

    def covered(self, outline: list[Point]) -> list[Cell]:
        left, top, right, bottom = _bounds([*map(self._to_cells, outline)])
        width, height = round(right - left, _DIGITS), round(bottom - top, _DIGITS)
        x, y = _floor(left + min(width, 1) / 2), _floor(top + min(height, 1) / 2)
        return [(x, y), (x + max(0, round(width) - 1), y + max(0, round(height) - 1))]

    def reached(self, polygon: list[Point]) -> list[Cell]:
        return [(_floor(x), _floor(y)) for x, y in _shrunk([*map(self._to_cells, polygon)])]

    def _to_pixels(self, x: float, y: float) -> Point:
        (ax, ay), (dx, dy) = self._across, self._down
        return self._left + x * ax + y * dx, x * ay + y * dy

    def _to_cells(self, pixel: Point) -> Point:
        (ax, ay), (dx, dy) = self._across, self._down
        x, y, area = pixel[0] - self._left, pixel[1], ax * dy - ay * dx
        return (x * dy - y * dx) / area, (y * ax - x * ay) / area


class StaggeredGrid(CellGrid):
    """Hexagons with every other row shifted. A diamond is a hexagon whose sides have no length.

    Where the columns are shifted instead, x and y are swapped on the way in and out.
    """

    def __init__(self, tile_size: tuple[int, int], axis: str, index: str, side: int) -> None:
        super().__init__(tile_size)
        self._order = -1 if axis == "x" else 1
        self._shifted_parity = 0 if index == "even" else 1
        width, height = tile_size[:: self._order]
        # Tiled rounds both halves down to whole pixels.
        self._half_width, self._tip_height = max(1, width // 2), (height - side) // 2
        self._row_height = max(1, self._tip_height + side)

    def project(self, point: Point) -> Point:
        return point

    def cell_at(self, pixel: Point) -> Cell:
        x, y = pixel[:: self._order]
        row = _floor(y / self._row_height)
        off_centre = abs(self._column(x, row) % 1 * 2 - 1)
        if round(y - row * self._row_height - off_centre * self._tip_height, _DIGITS) < 0:
            row -= 1  # Beside this row's tip is the row above.
        x, y = (_floor(self._column(x, row)), row)[:: self._order]
        return x, y

    def corner(self, cell: Cell) -> Point:
        column, row = cell[:: self._order]
        corner = 2 * column * self._half_width + self._shift(row), row * self._row_height
        x, y = corner[:: self._order]
        return x, y

    def covered(self, outline: list[Point]) -> list[Cell]:
        width, height = self.tile_size
        left, top, right, bottom = _inset(_bounds(outline), width / 2, height / 2)
        return [self.cell_at((left, top)), self.cell_at((right, bottom))]

    def reached(self, polygon: list[Point]) -> list[Cell]:
        return [*map(self.cell_at, _shrunk(polygon))]

    def _column(self, x: float, row: int) -> float:
        return (x - self._shift(row)) / (2 * self._half_width)

    def _shift(self, row: int) -> int:
        return self._half_width if row % 2 == self._shifted_parity else 0


def grid_of(raw: Raw, tile_size: tuple[int, int]) -> CellGrid:
    """Return the grid of a map file."""
    width, height = tile_size
    match raw.get("orientation"):
        case "staggered" | "hexagonal" as orientation:
            side = integer(raw, "hexsidelength") if orientation == "hexagonal" else 0
            axis, index = raw.get("staggeraxis", "y"), raw.get("staggerindex", "odd")
            return StaggeredGrid(tile_size, axis, index, side)
        case "isometric":
            across, down = (width / 2, height / 2), (-width / 2, height / 2)
            left = integer(raw, "height") * width / 2
            return LinearGrid(tile_size, (height, height), across, down, left)
        case "oblique":
            across, down = (width, integer(raw, "skewy")), (integer(raw, "skewx"), height)
            return LinearGrid(tile_size, tile_size, across, down)
    return LinearGrid(tile_size, tile_size, (width, 0), (0, height))


def _bounds(points: list[Point]) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of the box around some points."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _inset(
    box: tuple[float, float, float, float], dx: float, dy: float
) -> tuple[float, float, float, float]:
    """Move a box's edges inwards, at most as far as its centre."""
    left, top, right, bottom = box
    dx, dy = min(dx, (right - left) / 2), min(dy, (bottom - top) / 2)
    return left + dx, top + dy, right - dx, bottom - dy


def _shrunk(points: list[Point]) -> list[Point]:
    """Move the outermost points very slightly inwards."""
    left, top, right, bottom = _inset(_bounds(points), _MARGIN, _MARGIN)
    return [(min(max(x, left), right), min(max(y, top), bottom)) for x, y in points]


def _floor(value: float) -> int:
    return math.floor(round(value, _DIGITS))
