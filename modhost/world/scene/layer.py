"""A layer of a map, with its dynamic tiles and its doors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from modhost import Exposed, Hookable, HookController, ModError, deep_copy, expose
from modhost.world.entities.placed import likeliest
from modhost.world.entities.tile import DynamicTile
from modhost.world.events import AfterDoor, BeforeDoor
from modhost.world.hooks import LayerHooks
from modhost.world.maps.baseline import FileLayer, FileTile, Tile
from modhost.world.maps.blocks import EMPTY, Cells
from modhost.world.maps.geometry import checked_cell
from modhost.world.maps.tile_map import BlockGrid

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


class MapLayer(BlockGrid, Hookable[LayerHooks]):
    """A layer of blocks, which are passed by number or by name. A removed layer stays empty."""

    __noun__ = "layer"

    map: Final[Exposed[GameMap]]
    """The map that it belongs to."""
    alias: Final[Exposed[str]]
    """The name to look it up by. Several layers may have the same."""

    def __init__(self, map: GameMap, alias: str, cells: Cells) -> None:
        super().__init__(map.blocks, cells)
        self.map = map
        self.scene: Final = map.scene
        self.alias = alias
        self.removed = False
        self.dynamic: Final[dict[DynamicTile, None]] = {}
        self.file_layer: int | None = None
        """Its index among the layers of the map's Tiled file."""
        self._world: Final = map.world
        self._world.cell_count += cells.size

    def __repr__(self) -> str:
        return f"<layer {self.alias} of {self.map.id}>"

    @property
    @expose
    def width(self) -> int:
        """The width in cells."""
        return int(self.cells.shape[1])

    @property
    @expose
    def height(self) -> int:
        """The height in cells."""
        return int(self.cells.shape[0])

    @property
    @expose
    def tiles(self) -> list[DynamicTile]:
        """Its dynamic tiles, oldest first."""
        return [tile for tile in self.dynamic if not tile.removed]

    @property
    @expose
    def visible(self) -> bool:
        """Whether Tiled shows it. A hidden layer's blocks still count."""
        return self._file_data is None or self._file_data.visible

    @property
    @expose
    def opacity(self) -> float:
        """The opacity from 0 to 1, with that of its groups applied."""
        return self._file_data.opacity if self._file_data else 1.0

    @property
    @expose
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties in Tiled, with those of its groups."""
        return dict(deep_copy(self._file_data.properties)) if self._file_data else {}

    @property
    def offset(self) -> tuple[float, float]:
        """The pixels by which it is drawn to the right and down."""
        return (
            (self._file_data.offset_x, self._file_data.offset_y) if self._file_data else (0.0, 0.0)
        )

    @property
    def _file_data(self) -> FileLayer | None:
        origin, index = self.map.origin, self.file_layer
        return None if origin is None or index is None or self.removed else origin.layers[index]

    @expose
    def get_tile(self, x: int, y: int) -> Tile | None:
        """Return the gid and flips of a cell's block, or none if the file has no tile for it."""
        tile = self.file_tile(x, y)
        return None if tile is None else Tile.unpack(tile.cell)

    def file_tile(self, x: int, y: int) -> FileTile | None:
        x, y = self.checked_cell(x, y)
        if self.map.origin is None or (block := self.cells.item(y, x)) == EMPTY:
            return None
        return self.map.origin.tile_for(self.blocks.name_of(block), self.file_layer, x, y)

    @expose
    def get_block(self, x: int, y: int) -> int:
        """Return the block on a cell. 0 is empty."""
        x, y = self.checked_cell(x, y)
        return self.cells.item(y, x)

    @expose
    def set_block(self, block: int | str, x: int, y: int) -> None:
        """Put a block on a cell. 0 clears it."""
        x, y = self.checked_cell(x, y)
        self._write(self.blocks.checked(block), x, y)

    @expose
    def get_map_data(self) -> list[list[int]]:
        """Return a copy of all its blocks, as rows."""
        rows: list[list[int]] = self.cells.tolist()
        return rows

    @expose
    def set_area(self, x: int, y: int, rows: Sequence[Sequence[int | str]]) -> None:
        """Set a rectangle of blocks whose top left cell is (x, y). All of it must fit."""
        x, y = self.checked_cell(x, y)
        area = self.blocks.checked_rows(rows)
        height, width = area.shape
        self.checked_cell(x + width - 1, y + height - 1)
        if not self.removed:
            self.cells[y : y + height, x : x + width] = area
            self.hooks.on_update_area(self, x, y, width, height)

    @expose
    def resize(self, width: int, height: int) -> None:
        """Resize only this layer. Blocks and tiles that no longer fit are dropped."""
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
        """Create a tile that can move. The cell's own block stays."""
        cell, number = self.checked_cell(x, y), self.blocks.checked(block)
        return self._make_tile(number, cell, lambda: self._announce(self._new_tile(number, *cell)))

    @expose
    def to_dynamic(self, x: int, y: int) -> DynamicTile:
        """Turn the block on a cell into a tile that can move."""
        cell = self.checked_cell(x, y)
        return self._make_tile(None, cell, lambda: self._lift(*cell))

    def _make_tile(
        self, block: int | None, cell: tuple[int, int], create: Callable[[], DynamicTile]
    ) -> DynamicTile:
        """Make a tile, once if in a start-up. `block` is None for one that was the cell's block."""
        name = "" if block is None else self.blocks.name_of(block)

        def deleted() -> DynamicTile:
            tile = DynamicTile(self, block or EMPTY, *self.map.checked_cell(*cell), serial=0)
            tile.leaving = True
            tile.leave_map()
            return tile

        def lookalikes() -> list[DynamicTile]:
            return likeliest([t for t in self.tiles if block in (None, t.block)], name, cell)

        call = ("tile", name, self.map.id, self.alias, *cell)
        return self.scene.startup.make(call, create, stand_in=deleted, lookalikes=lookalikes)

    def _lift(self, x: int, y: int) -> DynamicTile:
        if (block := self.get_block(x, y)) == EMPTY:
            raise ModError(f"({x}, {y}) is empty, so there is no block to make dynamic.")
        tile = self._new_tile(block, x, y)
        tile.was_static = True
        self._write(EMPTY, tile.x, tile.y)
        return self._announce(tile)

    @expose
    async def delete_dynamic(self, tile: DynamicTile) -> None:
        """Remove a tile once the delete hooks are done. Calling this again does nothing."""
        if tile.layer is not self:
            raise ModError("this tile is on another layer. Ask tile.layer to delete it.")
        await self._world.start(self._delete(tile))

    @expose
    async def open_door(self, x: int, y: int) -> bool:
        """Clear a cell after the door hooks. Return false if that was prevented."""
        cell = self.checked_cell(x, y)
        return bool(await self._world.start(self._operate_door(EMPTY, *cell, opens=True)))

    @expose
    async def close_door(self, block: int | str, x: int, y: int) -> bool:
        """Put a block on a cell after the door hooks. Return false if that was prevented."""
        cell, number = self.checked_cell(x, y), self.blocks.checked(block)
        return bool(await self._world.start(self._operate_door(number, *cell, opens=False)))

    def make_controller(self) -> LayerController:
        return LayerController(self)

    @property
    def exists(self) -> bool:
        return not self.removed

    def set_in_play(self, in_play: bool) -> None:
        """Do nothing: a layer stays when its mod is unloaded."""

    def withdraw(self) -> None:
        self.map.remove_layer(self)

    def dispose(self) -> None:
        """Remove the layer from its map, and dispose of its tiles and hooks."""
        if self.removed:
            return
        self.removed = True
        self.map.stack.remove(self)
        self.scene.layers.discard(self)
        try:
            self.drop_tiles_outside(0, 0)
            super().dispose()
        finally:
            # A reference to a removed layer must not keep memory that no limit counts.
            self._world.cell_count -= self.cells.size
            self.cells = np.broadcast_to(np.int32(EMPTY), self.cells.shape)

    def checked_cell(self, x: int, y: int) -> tuple[int, int]:
        return checked_cell(x, y, self.width, self.height, self.map.id)

    def replace_cells(self, cells: Cells) -> None:
        self._world.cell_count += cells.size - self.cells.size
        self.cells = cells

    def drop_tiles_outside(self, width: int, height: int) -> None:
        for tile in list(self.dynamic):
            if tile.x >= width or tile.y >= height:
                tile.drop()

    def _write(self, block: int, x: int, y: int) -> None:
        if not self.removed and self.contains(x, y) and self.cells.item(y, x) != block:
            self.cells[y, x] = block
            self.hooks.on_update_block(self, block, x, y)

    def _new_tile(self, block: int, x: int, y: int) -> DynamicTile:
        if self.removed:
            raise ModError(f"the layer '{self.alias}' was removed, so it takes no more tiles.")
        self.scene.limits.check(
            "tiles", len(self.scene.tiles) + 1, "there are too many dynamic tiles"
        )
        return DynamicTile(self, block, *self.map.checked_cell(x, y), self._world.next_serial())

    def _announce(self, tile: DynamicTile) -> DynamicTile:
        if not tile.removed:
            self.scene.tiles.add(tile)
        if not tile.removed:
            self.hooks.on_create_dynamic(self, tile)
        return tile

    async def _operate_door(self, block: int, x: int, y: int, *, opens: bool) -> bool:
        if self.removed or not self.contains(x, y):
            return True
        run, restores = self.scene.triggers.run, self._world.restores
        door = self.get_block(x, y) if opens else block
        if not await run(BeforeDoor(map=self.map, x=x, y=y, layer=self, block=door)):
            return False
        if opens:
            await self.hooks.on_open_door(self, x, y)
        else:
            await self.hooks.on_close_door(self, block, x, y)
        if not self.removed and restores == self._world.restores:
            self._write(block, x, y)
            await run(AfterDoor(map=self.map, x=x, y=y, layer=self, block=door))
        return True

    async def _delete(self, tile: DynamicTile) -> None:
        if not tile.leaving:
            tile.leaving = True
            try:
                await self.hooks.on_delete_dynamic(self, tile)
            finally:
                tile.dispose()


class LayerController(HookController["MapLayer"]):
    """The controller of a hook on a layer."""

    @property
    @expose
    def layer(self) -> MapLayer:
        """The layer that the hook is on."""
        return self.target

    @expose
    def get_map_data(self) -> list[list[int]]:
        """Return a copy of the layer's blocks, as rows."""
        return self.target.get_map_data()
