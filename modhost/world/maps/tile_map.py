"""The static part of a map and of its layers."""

import hashlib
from collections.abc import Mapping
from typing import Any, Final, Generic, TypeVar

import numpy as np

from modhost import GAME, Exposed, ModError, deep_copy, expose
from modhost.world.base import WorldBase
from modhost.world.maps.baseline import MapObject, TiledBaseline
from modhost.world.maps.blocks import EMPTY, Blocks, Cells
from modhost.world.maps.geometry import Cell, checked_cell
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
        digest = hashlib.sha256(np.ascontiguousarray(cells).data).digest()
        key = cells.shape, digest, self.blocks.numbering.renumberings
        if self._packed is None or self._packed[0] != key:
            numbers = np.unique(cells)
            names = [*map(self.blocks.name_of, numbers.tolist())]
            # Sorted by name, so that equal worlds have equal data whatever their block numbers.
            index = {name: place for place, name in enumerate(sorted(set(names)))}
            places = np.array([index[name] for name in names])[np.searchsorted(numbers, cells)]
            self._packed = key, tuple(index), PackedGrid.of(places)
        return self._packed[1:]


L = TypeVar("L", bound=BlockGrid)


class TileMap(Generic[L]):
    """A stack of layers, with the data of the Tiled file that they came from."""

    id: Final[Exposed[str]]
    """The name that `world.get_map` finds it by."""

    def __init__(self, world: WorldBase, blocks: Blocks, id: str, width: int, height: int) -> None:
        self.world: Final = world
        self.blocks: Final = blocks
        self.id = id
        self.size = width, height
        self.removed = False
        self.stack: Final[list[L]] = []
        self.background_block = EMPTY
        self.origin: TiledBaseline | None = None
        """Its Tiled file as last loaded, with the orientation and the tile size in pixels."""
        self.added_by = ""
        """The mod that called `add_map` for it, if one did."""
        self.tiled_objects: tuple[MapObject, ...] = ()
        self.tiled_properties: Mapping[str, Any] = {}

    def __repr__(self) -> str:
        return f"<map {self.id}>"

    @property
    @expose
    def width(self) -> int:
        """The width in cells."""
        return self.size[0]

    @property
    @expose
    def height(self) -> int:
        """The height in cells."""
        return self.size[1]

    @property
    @expose
    def background(self) -> int:
        """The block that is drawn under all layers."""
        return self.background_block

    @property
    @expose
    def layers(self) -> list[L]:
        """Its layers, from the bottom up."""
        return list(self.stack)

    @property
    @expose
    def objects(self) -> list[MapObject]:
        """The objects of its Tiled file."""
        return list(self.tiled_objects)

    @property
    @expose
    def properties(self) -> Mapping[str, Any]:
        """The map properties of its Tiled file, or those that `add_map` was given."""
        return dict(deep_copy(self.tiled_properties))

    @expose
    def get_layer_properties(self, name: str) -> Mapping[str, Any]:
        """Return the custom properties of a Tiled layer of any kind, with those of its groups."""
        return dict(deep_copy(self.origin.layer_properties.get(name, {}))) if self.origin else {}

    @expose
    def contains(self, x: int, y: int) -> bool:
        """Return whether a cell is on the map."""
        return 0 <= x < self.size[0] and 0 <= y < self.size[1]

    @property
    def mod(self) -> str:
        """The id of the mod that it comes from, or "" for one of the game's."""
        mod = self.origin.mod if self.origin else self.added_by
        return "" if mod == GAME.id else mod

    @expose
    def blocks_at(self, x: int, y: int) -> list[tuple[L, int]]:
        """Return the blocks on a cell with their layers, from the top down."""
        found = []
        for layer in reversed(self.stack):
            height, width = (cells := layer.cells).shape
            if 0 <= x < width and 0 <= y < height and (block := cells.item(y, x)):
                found.append((layer, block))
        return found

    def checked_cell(self, x: int, y: int) -> Cell:
        return checked_cell(x, y, *self.size, self.id)

    def check_present(self) -> None:
        if self.removed:
            raise ModError(f"the map '{self.id}' was removed. Call world.get_map again.")
