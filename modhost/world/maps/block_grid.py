"""A layer's cells as a snapshot holds them: the names of its blocks, and indices into those."""

import hashlib

import numpy as np

from modhost.world.maps.blocks import Blocks, Cells
from modhost.world.maps.packed_grid import PackedGrid


class Packer:
    """Keeps its last answer, so that the snapshots of an unchanged layer share their text."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks
        self._last: tuple[object, tuple[str, ...], PackedGrid] | None = None

    def pack(self, cells: Cells) -> tuple[tuple[str, ...], PackedGrid]:
        key = cells.shape, hashlib.sha256(np.ascontiguousarray(cells).data).digest()
        if self._last is None or self._last[0] != key:
            numbers = np.unique(cells)
            names = [*map(self._blocks.name_of, numbers.tolist())]
            # Sorted by name, so that equal worlds give equal data whatever their numbers.
            index = {name: place for place, name in enumerate(sorted(set(names)))}
            places = np.array([index[name] for name in names])[np.searchsorted(numbers, cells)]
            self._last = key, tuple(index), PackedGrid.of(places)
        return self._last[1:]
