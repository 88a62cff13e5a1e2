"""Whether a cell can be entered, and at what cost."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from modhost.world.checks import MAX_EXTRA_COST
from modhost.world.maps.geometry import Cell, Rect
from modhost.world.navigation.occupancy import OccupancyIndex
from modhost.world.navigation.sources import Sources

_FEW_WALLS: Final = 8
"""Below this, one comparison for each kind of wall is faster than `np.isin`."""


class CostMap:
    """Combines a map's solid blocks, its occupancy index and its obstacle sources.

    `mover` is whoever asks. It is only passed on to occupants and sources.
    """

    def __init__(self, index: OccupancyIndex) -> None:
        self.map: Final = index.marks.map
        self.index: Final = index
        self.sources: Final = Sources()
        self._bodies, self._marks = index.occupants.cells, index.marks.placed.cells

    def cost(self, x: int, y: int, mover: object, *, planning: bool) -> float | None:
        """Return None for a blocked cell. A plan may cross someone in mid-step; a step may not."""
        contents = self.index.at(x, y)
        for _, block in self.map.blocks_at(x, y):
            if self.map.blocks.is_solid(block):
                return None
        dynamic = contents.extra(mover, planning=planning) if contents else 0.0
        if dynamic is None or (from_sources := self.sources.extra(x, y, mover)) is None:
            return None
        return 1 + min(dynamic + from_sources, MAX_EXTRA_COST)

    def stops_step(self, x: int, y: int, mover: object) -> bool:
        """Return whether a step cannot enter a cell. An empty one needs no rebuild of the index."""
        map, cell = self.map, (x, y)
        if not (0 <= x < map.size[0] and 0 <= y < map.size[1]):
            return True
        if cell in self._bodies or cell in self._marks or self.sources.any:
            return self.cost(x, y, mover, planning=False) is None
        for layer in map.stack:
            try:
                block = layer.cells.item(y, x)
            except IndexError:  # A layer may be smaller than its map.
                continue
            if block and map.blocks.is_solid(block):
                return True
        return False

    def within(self, area: Rect, mover: object) -> tuple[NDArray[np.bool_], dict[Cell, float]]:
        """Return a rectangle's free cells and their extra costs, without asking the sources."""
        free, extras = ~self._solid(area), {}
        for cell, contents in self.index.within(area):
            if (extra := contents.extra(mover, planning=True)) is None:
                free[area.index_of(*cell)] = False
            elif extra:
                extras[cell] = min(extra, MAX_EXTRA_COST)
        return free, extras

    def _solid(self, area: Rect) -> NDArray[np.bool_]:
        """Read the solid cells from the layers, so that there is no copy to keep up to date."""
        solid, is_solid = np.zeros(area.shape, np.bool_), self.map.blocks.is_solid
        for layer in self.map.stack:
            cells = layer.cells[area.top : area.bottom, area.left : area.right]
            if (flat := cells.ravel()).size:
                # Blocks come in runs, so few cells are left to sort.
                present = {*np.unique(flat[:-1][flat[:-1] != flat[1:]]).tolist(), flat.item(-1)}
                walls = [block for block in present if block and is_solid(block)]
                covered = solid[: cells.shape[0], : cells.shape[1]]
                if len(walls) < _FEW_WALLS:
                    for wall in walls:
                        covered |= cells == wall
                else:
                    covered |= np.isin(cells, walls)
        return solid
