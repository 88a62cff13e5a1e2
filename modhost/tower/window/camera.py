"""Which part of a floor is in view, and where a cell is on the screen."""

import math
from typing import Final

from pygame import Rect, Vector2

from modhost.tower.window.sprites import cell_size
from modhost.world import GameMap

_CELLS_IN_VIEW: Final = 13
_SMALLEST_CELL: Final = 16
_SMALLEST_ZOOM: Final = 0.25


class Camera:
    """A view that centres a floor that fits, or else follows `focus` up to the floor's edges."""

    def __init__(self, floor: GameMap, area: Rect, focus: Vector2) -> None:
        self.cell: Final = cell_size(floor)
        zoom = max(_SMALLEST_CELL, min(area.size) / _CELLS_IN_VIEW) / min(self.cell)
        self.zoom: Final = math.floor(zoom) or max(zoom, _SMALLEST_ZOOM)
        """A whole number where it enlarges, so that every pixel is the same size."""
        whole = floor.width * self.cell[0], floor.height * self.cell[1]
        size = [max(1, min(whole[i], math.ceil(area.size[i] / self.zoom))) for i in (0, 1)]
        corner = [
            max(0, min(round((focus[i] + 0.5) * self.cell[i] - size[i] / 2), whole[i] - size[i]))
            for i in (0, 1)
        ]
        self.view: Final = Rect(corner, size)
        """In the floor's own pixels."""
        self.frame: Final = Rect(0, 0, size[0] * self.zoom, size[1] * self.zoom)
        """Where the view is on the screen."""
        self.frame.center = area.center

    def cells(self, width: int, height: int, shift: tuple[float, float] = (0, 0)) -> Rect:
        """Return the visible cells of a grid that is drawn with an offset of `shift` pixels."""
        left = math.floor((self.view.x - shift[0]) / self.cell[0])
        top = math.floor((self.view.y - shift[1]) / self.cell[1])
        right = math.ceil((self.view.right - shift[0]) / self.cell[0])
        bottom = math.ceil((self.view.bottom - shift[1]) / self.cell[1])
        left, right = (max(0, min(x, width)) for x in (left, right))
        top, bottom = (max(0, min(y, height)) for y in (top, bottom))
        return Rect(left, top, right - left, bottom - top)

    def in_view(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self.cell[0]) - self.view.x, round(y * self.cell[1]) - self.view.y

    def on_screen(self, x: float, y: float) -> Rect:
        corner = Vector2(self.in_view(x, y)) * self.zoom + self.frame.topleft
        return Rect(corner, Vector2(self.cell) * self.zoom)

    def cell_at(self, point: tuple[int, int]) -> tuple[int, int] | None:
        if not self.frame.collidepoint(point):
            return None
        x, y = (Vector2(point) - self.frame.topleft) / self.zoom + self.view.topleft
        return int(x // self.cell[0]), int(y // self.cell[1])
