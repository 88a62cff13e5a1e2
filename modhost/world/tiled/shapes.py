"""The shape of an object, and the cells that it lies on."""

import math
from dataclasses import dataclass
from typing import Final

from modhost.world.maps.geometry import Cell
from modhost.world.tiled.document import SHAPES, Raw, flag
from modhost.world.tiled.grids import CellGrid, Point

_NUMBERS: Final = ("x", "y", "width", "height", "rotation", "opacity")
_ARC: Final = [(math.cos(n * math.pi / 16), math.sin(n * math.pi / 16)) for n in range(9)]
"""A quarter of the unit circle."""


def attributes(raw: Raw) -> Raw:
    """Parse the attributes that an object or a template sets. An object's replace a template's."""
    found: Raw = {key: float(raw[key]) for key in _NUMBERS if raw.get(key) not in (None, "")}
    if "name" in raw:
        found["name"] = raw["name"]
    if class_ := raw.get("class") or raw.get("type"):
        found["class"] = class_
    if "visible" in raw:
        found["visible"] = flag(raw["visible"])
    if shape := next(filter(raw.get, SHAPES), None):
        points = raw[shape] if shape in ("polygon", "polyline") else ()
        found |= {"shape": shape, "points": [(float(p["x"]), float(p["y"])) for p in points]}
    return found


@dataclass(frozen=True, kw_only=True)
class ObjectShape:
    """An object's geometry on its map."""

    grid: CellGrid
    kind: str
    """One of `SHAPES`, "rectangle" or "tile"."""
    position: Point
    """In the file's coordinates."""
    offset: Point
    """Its layer's offset, in pixels."""
    size: Point
    anchor: Point
    """How far across and down it the position lies, from 0 to 1."""
    rotation: float
    """Degrees clockwise around the position."""
    points: list[Point]
    """The points of a polygon or polyline, relative to the position."""

    @property
    def pivot(self) -> Point:
        """The position in pixels."""
        x, y = self.grid.project(self.position)
        return x + self.offset[0], y + self.offset[1]

    @property
    def corner(self) -> Point:
        """The top left corner before rotation, relative to the position."""
        return -self.size[0] * self.anchor[0], -self.size[1] * self.anchor[1]

    def point_cells(self) -> list[Cell]:
        """Return the cell under each of its points."""
        return [*map(self.grid.cell_at, self._to_pixels(self.points))]

    def extreme_cells(self) -> list[Cell]:
        """Return cells whose bounding rectangle is the object's."""
        if self.kind == "polyline":
            return self.point_cells()
        if self.kind == "polygon":
            return self.grid.reached(self._to_pixels(self.points))
        if self.kind in ("tile", "text") and not self.grid.is_orthogonal:
            # These stand upright on a slanted ground, so only their foot is on a cell.
            (left, top), (width, height) = self.corner, self.size
            foot = left + width / 2, top + height - min(height, self.grid.tile_size[1]) / 2
            return [*map(self.grid.cell_at, self._rotated([foot]))]
        return self.grid.covered(self._to_pixels(self._outline()))

    def _outline(self) -> list[Point]:
        """Rectangles, ellipses and capsules differ only in how round their corners are."""
        (left, top), (half_x, half_y) = self.corner, (self.size[0] / 2, self.size[1] / 2)
        radii = {"ellipse": (half_x, half_y), "capsule": (min(half_x, half_y),) * 2}
        rx, ry = radii.get(self.kind, (0, 0))
        arc = _ARC if rx or ry else _ARC[:1]
        corner = [(half_x - rx + rx * cos, half_y - ry + ry * sin) for cos, sin in arc]
        return [
            (left + half_x + x * side_x, top + half_y + y * side_y)
            for x, y in corner
            for side_x in (-1, 1)
            for side_y in (-1, 1)
        ]

    def _to_pixels(self, points: list[Point]) -> list[Point]:
        """Tiled projects a shape first, and rotates the result."""
        left, top = self.grid.project((0, 0))
        return self._rotated([(x - left, y - top) for x, y in map(self.grid.project, points)])

    def _rotated(self, points: list[Point]) -> list[Point]:
        angle, (left, top) = math.radians(self.rotation), self.pivot
        cos, sin = math.cos(angle), math.sin(angle)
        return [(left + x * cos - y * sin, top + x * sin + y * cos) for x, y in points]
