"""The cells of one layer."""

import hashlib
from typing import Final

import numpy as np

from modhost.world.maps.blocks import Blocks, Cells
from modhost.world.maps.packed_grid import PackedGrid


class BlockGrid:
    """A rectangle of block numbers."""

    def __init__(self, blocks: Blocks, cells: Cells) -> None:
        self.blocks: Final = blocks
        self.cells = cells
        """The blocks as `cells[y, x]`. Only read it, since writing here fires no hook."""
        self._packed: tuple[object, tuple[str, ...], PackedGrid] | None = None

    def contains(self, x: int, y: int) -> bool:
        height, width = self.cells.shape
        return bool(0 <= x < width and 0 <= y < height)

    def packed(self) -> tuple[tuple[str, ...], PackedGrid]:
        """Return a palette of block names, and the cells as indices into it.

        The result is cached, so that the snapshots of an unchanged layer share their text.
        """
        cells = self.cells
        key = cells.shape, hashlib.sha256(np.ascontiguousarray(cells).data).digest()
        if self._packed is None or self._packed[0] != key:
            numbers = np.unique(cells)
            names = [*map(self.blocks.name_of, numbers.tolist())]
            # Sorted by name, so that equal worlds have equal data whatever their block numbers.
            index = {name: place for place, name in enumerate(sorted(set(names)))}
            places = np.array([index[name] for name in names])[np.searchsorted(numbers, cells)]
            self._packed = key, tuple(index), PackedGrid.of(places)
        return self._packed[1:]
