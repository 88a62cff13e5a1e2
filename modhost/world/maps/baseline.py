"""The contents of a map's Tiled file when it was last loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Final, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue, model_validator

from modhost import expose
from modhost.world.maps.packed_grid import PackedGrid
from modhost.world.schema import FrozenStateModel

GID_BITS: Final = 0x0FFFFFFF
"""The bits above these hold a tile's flips."""


@expose
@dataclass(frozen=True, kw_only=True)
class Tile:
    """A cell as Tiled draws it. The diagonal flip, which swaps x and y, is applied first."""

    __noun__ = "Tiled tile"

    gid: int
    """Its number among the file's tilesets, without the flips."""
    flipped_horizontally: bool = False
    """Whether left and right are swapped."""
    flipped_vertically: bool = False
    """Whether top and bottom are swapped."""
    flipped_diagonally: bool = False
    """Whether x and y are swapped."""
    rotated_120: bool = False
    """Only on a hexagonal map."""

    @classmethod
    def unpack(cls, cell: int) -> Self:
        return cls(
            gid=cell & GID_BITS,
            flipped_horizontally=bool(cell & 1 << 31),
            flipped_vertically=bool(cell & 1 << 30),
            flipped_diagonally=bool(cell & 1 << 29),
            rotated_120=bool(cell & 1 << 28),
        )


@expose
@dataclass(frozen=True, kw_only=True)
class MapObject:
    """An object of a Tiled map. Its place and size are those of the cells that it lies on."""

    __noun__ = "map object"

    id: int
    """Tiled's number for it."""
    name: str
    """Its name in Tiled, which may be empty."""
    class_: str
    """Its class in Tiled, formerly called its type."""
    x: int
    """The column, from 0 at the left."""
    y: int
    """The row, from 0 at the top."""
    width: int
    """The width in cells."""
    height: int
    """The height in cells."""
    properties: Mapping[str, Any]
    """Its custom properties, with its template's."""
    points: tuple[tuple[int, int], ...] = ()
    """The cell under each point of a polygon or polyline, in order."""
    closed: bool = False
    """Whether it is a polygon, whose last point joins its first."""


class FileLayer(FrozenStateModel):
    """A tile layer as the file has it."""

    id: int
    """Tiled's id, which survives a rename. Before Tiled 1.2 it is 0."""
    name: str
    visible: bool
    opacity: float
    offset_x: float
    offset_y: float
    properties: dict[str, JsonValue] = Field(default_factory=dict)
    cells: PackedGrid
    """Each is an index into the baseline's `tiles`."""


class FileTile(FrozenStateModel):
    """A tile that the file uses, and the block that it stands for."""

    cell: Annotated[int, Field(ge=0, lt=2**32)]
    """The gid with its flips."""
    name: str
    """`tileset/id`, which stays the same when gids are renumbered."""
    block: str


class Spawn(FrozenStateModel):
    """An enemy that the file places."""

    x: int
    y: int
    kind: str
    serial: int
    """The serial of the enemy that it created, wherever that is now."""


class TiledBaseline(FrozenStateModel):
    """A map's Tiled file as last loaded. It is immutable, and has no path outside a mod.

    It is saved, and the next load is compared with it, so that only the file's changes are applied.
    """

    mod: str
    file: str = ""
    """Its name inside that mod, where the pictures are found again after a restart."""
    width: Annotated[int, Field(ge=1)]
    height: Annotated[int, Field(ge=1)]
    left: int
    top: int
    """Tiled's coordinates of the cell (0, 0). Only an infinite map is shifted."""
    orientation: str
    tile_width: Annotated[int, Field(ge=1)]
    tile_height: Annotated[int, Field(ge=1)]
    tiles: list[FileTile]
    layers: list[FileLayer]
    layer_properties: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """By name, for layers of every kind."""
    spawns: list[Spawn]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for grid in (layer.cells for layer in self.layers):
            has_map_size = (grid.width, grid.height) == (self.width, self.height)
            if not has_map_size or grid.highest() >= len(self.tiles):
                raise ValueError("a layer does not fit its file's size or tiles")
        return self

    @cached_property
    def first_tiles(self) -> dict[str, FileTile]:
        """The lowest tile for each block."""
        return {tile.block: tile for tile in reversed(self.tiles)}

    def tile_for(self, block: str, layer: int | None, x: int, y: int) -> FileTile | None:
        """Return the tile that shows a block, preferring the one that the file has on the cell."""
        if layer is not None and x < self.width and y < self.height:
            if layer not in self._arrays:
                self._arrays[layer] = self.layers[layer].cells.to_array()
            tile: FileTile = self.tiles[self._arrays[layer].item(y, x)]
            if tile.block == block:
                return tile
        first = self.first_tiles.get(block)
        return first and first.model_copy(update={"cell": first.cell & GID_BITS})

    @cached_property
    def _arrays(self) -> dict[int, NDArray[np.uint32]]:
        """The layers unpacked so far. A map that is never drawn stays small."""
        return {}
