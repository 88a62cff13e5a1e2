"""One grid of blocks on a map, with its dynamic tiles and its doors."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from modhost import Exposed, Hookable, ModError, expose
from modhost.world.doors import swing
from modhost.world.entities.tile import DynamicTile
from modhost.world.hooks import LayerHooks
from modhost.world.layer_controller import LayerController
from modhost.world.limits import checked_cell
from modhost.world.maps.baseline import FileLayer, FileTile, Tile
from modhost.world.maps.block_grid import Packer
from modhost.world.maps.blocks import EMPTY, Cells
from modhost.world.maps.packed_grid import PackedGrid

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


class MapLayer(Hookable[LayerHooks]):
    """A block is given by number or by name. A removed layer is empty, and stays so."""

    __noun__ = "layer"

    map: Final[Exposed[GameMap]]
    """The map that it belongs to."""
    alias: Final[Exposed[str]]
    """The name to look it up by. Several layers may have the same."""

    def __init__(self, map: GameMap, alias: str, cells: Cells) -> None:
        self.map = map
        self.alias = alias
        self.removed = False
        self.dynamic: Final[dict[DynamicTile, None]] = {}
        self.cells = cells
        """The blocks as `cells[y, x]`, to read. Writing here would tell no hook."""
        self.file_layer: int | None = None
        """Its place among the layers of the map's Tiled file."""
        self._packer: Final = Packer(map.world.blocks)
        self._world: Final = map.world
        self._world.cell_count += cells.size

    def __repr__(self) -> str:
        return f"<layer {self.alias} of {self.map.id}>"

    @property
    @expose
    def width(self) -> int:
        """In cells."""
        return int(self.cells.shape[1])

    @property
    @expose
    def height(self) -> int:
        """In cells."""
        return int(self.cells.shape[0])

    @property
    @expose
    def tiles(self) -> list[DynamicTile]:
        """Its dynamic tiles, oldest first."""
        return list(self.dynamic)

    @property
    @expose
    def visible(self) -> bool:
        """Whether Tiled shows it. A hidden layer's blocks still count."""
        return self._look is None or self._look.visible

    @property
    @expose
    def opacity(self) -> float:
        """From 0 to 1, with that of its groups."""
        return self._look.opacity if self._look else 1.0

    @property
    @expose
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties in Tiled, with those of its groups."""
        return copy.deepcopy(self._look.properties) if self._look else {}

    @property
    def offset(self) -> tuple[float, float]:
        """The pixels by which it is drawn to the right and down."""
        return (self._look.offset_x, self._look.offset_y) if self._look else (0.0, 0.0)

    @property
    def _look(self) -> FileLayer | None:
        origin, index = self.map.origin, self.file_layer
        return None if origin is None or index is None or self.removed else origin.layers[index]

    @expose
    def get_tile(self, x: int, y: int) -> Tile | None:
        """The gid and flips of the block on a cell. None if it is no tile of the map's file."""
        tile = self.file_tile(x, y)
        return None if tile is None else Tile.unpack(tile.cell)

    def file_tile(self, x: int, y: int) -> FileTile | None:
        x, y = self.checked_cell(x, y)
        if self.map.origin is None or (block := self.cells.item(y, x)) == EMPTY:
            return None
        return self.map.origin.tile_for(self._world.blocks.name_of(block), self.file_layer, x, y)

    def packed(self) -> tuple[tuple[str, ...], PackedGrid]:
        return self._packer.pack(self.cells)

    @expose
    def get_block(self, x: int, y: int) -> int:
        """The block on a cell. 0 is empty."""
        x, y = self.checked_cell(x, y)
        return self.cells.item(y, x)

    @expose
    def set_block(self, block: int | str, x: int, y: int) -> None:
        """Puts a block on a cell. 0 clears it."""
        x, y = self.checked_cell(x, y)
        self._write(self._world.blocks.checked(block), x, y)

    @expose
    def get_map_data(self) -> list[list[int]]:
        """A copy of all its blocks, as rows."""
        rows: list[list[int]] = self.cells.tolist()
        return rows

    @expose
    def set_area(self, x: int, y: int, rows: Sequence[Sequence[int | str]]) -> None:
        """Sets a rectangle of blocks whose top left cell is (x, y). It must fit whole."""
        x, y = self.checked_cell(x, y)
        area = self._world.blocks.checked_rows(rows)
        height, width = area.shape
        self.checked_cell(x + width - 1, y + height - 1)
        if not self.removed:
            self.cells[y : y + height, x : x + width] = area
            self.hooks.on_update_area(self, x, y, width, height)

    @expose
    def resize(self, width: int, height: int) -> None:
        """Changes this layer's size alone. Blocks and tiles that no longer fit are dropped."""
        width, height = self._world.limits.checked_size(width, height)
        if self.removed or (width, height) == (self.width, self.height):
            return
        self._world.check_room(width * height - self.cells.size)
        cells, kept = np.zeros((height, width), np.int32), self.cells[:height, :width]
        cells[: kept.shape[0], : kept.shape[1]] = kept
        self.replace_cells(cells)
        self.drop_tiles_outside(width, height)
        self.hooks.on_resize(self, width, height)
        if not self.removed:
            self.map.hooks.on_resize_layer(self.map, self, width, height)

    @expose
    def create_dynamic(self, block: int | str, x: int, y: int) -> DynamicTile:
        """Makes a tile that can move. The cell's own block stays."""
        self.checked_cell(x, y)
        tile = self._new_tile(self._world.blocks.checked(block), x, y)
        return self._announce(tile)

    @expose
    def to_dynamic(self, x: int, y: int) -> DynamicTile:
        """Lifts the block off a cell, as a tile that can move."""
        if (block := self.get_block(x, y)) == EMPTY:
            raise ModError(f"({x}, {y}) is empty, so there is no block to make dynamic.")
        tile = self._new_tile(block, x, y)
        self._write(EMPTY, tile.x, tile.y)
        return self._announce(tile)

    @expose
    async def delete_dynamic(self, tile: DynamicTile) -> None:
        """Removes a tile once the delete hooks are done. Asking again does nothing."""
        if tile.layer is not self:
            raise ModError("this tile is on another layer. Ask tile.layer to delete it.")
        await self._world.start(self._delete(tile))

    @expose
    async def open_door(self, x: int, y: int) -> bool:
        """Clears whatever block is on a cell, after the door hooks. False if it was prevented."""
        cell = self.checked_cell(x, y)
        return bool(await self._world.start(swing(self, EMPTY, *cell, opens=True)))

    @expose
    async def close_door(self, block: int | str, x: int, y: int) -> bool:
        """Puts a block on a cell, after the door hooks. False if it was prevented."""
        cell, number = self.checked_cell(x, y), self._world.blocks.checked(block)
        return bool(await self._world.start(swing(self, number, *cell, opens=False)))

    def make_controller(self) -> LayerController:
        return LayerController(self)

    def dispose(self) -> None:
        """Takes the layer off its map, and ends it with its tiles and hooks."""
        if self.removed:
            return
        self.removed = True
        self.map.stack.remove(self)
        self._world.layers.discard(self)
        try:
            self.drop_tiles_outside(0, 0)
            super().dispose()
        finally:
            # Whoever still holds the layer must not hold memory that no limit counts.
            self._world.cell_count -= self.cells.size
            self.cells = np.broadcast_to(np.int32(EMPTY), self.cells.shape)

    def contains(self, x: int, y: int) -> bool:
        height, width = self.cells.shape
        return bool(0 <= x < width and 0 <= y < height)

    def checked_cell(self, x: int, y: int) -> tuple[int, int]:
        return checked_cell(x, y, self.width, self.height, self.map.id)

    def replace_cells(self, cells: Cells) -> None:
        self._world.cell_count += cells.size - self.cells.size
        self.cells = cells

    def drop_tiles_outside(self, width: int, height: int) -> None:
        for tile in self.tiles:
            if tile.x >= width or tile.y >= height:
                tile.drop()

    def _write(self, block: int, x: int, y: int) -> None:
        if not self.removed and self.contains(x, y) and self.cells.item(y, x) != block:
            self.cells[y, x] = block
            self.hooks.on_update_block(self, block, x, y)

    def _new_tile(self, block: int, x: int, y: int) -> DynamicTile:
        world = self._world
        if self.removed:
            raise ModError(f"the layer '{self.alias}' was removed, so it takes no more tiles.")
        world.limits.check("tiles", len(world.tiles) + 1, "there are too many dynamic tiles")
        return DynamicTile(self, block, *self.map.checked_cell(x, y), world.next_serial())

    def _announce(self, tile: DynamicTile) -> DynamicTile:
        if not tile.removed:
            self._world.tiles.add(tile)
        if not tile.removed:
            self.hooks.on_create_dynamic(self, tile)
        return tile

    async def _delete(self, tile: DynamicTile) -> None:
        if not tile.leaving:
            tile.leaving = True
            try:
                await self.hooks.on_delete_dynamic(self, tile)
            finally:
                tile.dispose()
