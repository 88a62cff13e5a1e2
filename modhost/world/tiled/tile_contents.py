"""The blocks, items and enemies that a file's tiles stand for."""

from typing import Final

import numpy as np

from modhost import ModError, current_owner
from modhost.world.maps.baseline import GID_BITS, FileLayer, FileTile, Spawn, TiledBaseline
from modhost.world.maps.blocks import ITEM_PREFIX, SOLID_TILE_PREFIX, TILE_PREFIX
from modhost.world.maps.packed_grid import PackedGrid
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.scene import Scene
from modhost.world.tiled.document import flag, integer
from modhost.world.tiled.map_file import MapFile

_KEYS: Final = ("block", "item", "enemy")


def baseline_of(scene: Scene[GameMap], file: MapFile) -> TiledBaseline:
    """Return a file's baseline. Its spawns have no serials yet."""
    limits, owner = scene.limits, current_owner()
    grids = [file.cells_of(layer) for layer in file.layers]
    used = np.unique(np.concatenate([np.zeros(1, np.uint32), *map(np.unique, grids)]))
    limits.check("names", len(used), "the map uses too many different tiles")
    tiles, kinds = [FileTile(cell=0, name="", block="")], [""]
    for cell in used[1:].tolist():
        tileset, id = file.locate(cell & GID_BITS)
        block, kind = tile_contents(scene, file, tileset, id)
        tiles.append(FileTile(cell=cell, name=f"{tileset}/{id}", block=block))
        kinds.append(kind)

    layers: list[FileLayer] = []
    spawns: list[Spawn] = []
    for raw, grid in zip(file.layers, grids, strict=True):
        cells = np.searchsorted(used, grid)
        spots = np.argwhere(np.array([*map(bool, kinds)])[cells])
        limits.check("enemies", len(spawns) + len(spots), "there are too many enemies")
        spawns += (Spawn(x=x, y=y, kind=kinds[cells[y, x]], serial=0) for y, x in spots.tolist())
        layer = FileLayer(
            id=integer(raw, "id"),
            name=raw.get("name", ""),
            visible=raw["visible"],
            opacity=raw["opacity"],
            offset_x=raw["offsetx"],
            offset_y=raw["offsety"],
            properties=raw["properties"],
            cells=PackedGrid.of(cells),
        )
        layers.append(layer)
    return TiledBaseline(
        mod=owner.id,
        file=file.source.name if file.source.files is owner.files else "",
        width=file.width,
        height=file.height,
        left=file.left,
        top=file.top,
        orientation=file.orientation,
        tile_width=file.tile_size[0],
        tile_height=file.tile_size[1],
        tiles=tiles,
        layers=layers,
        layer_properties=file.layer_properties,
        spawns=spawns,
    )


def tile_contents(scene: Scene[GameMap], file: MapFile, tileset: str, id: int) -> tuple[str, str]:
    """Return the full names of the block and of the enemy that a tile stands for."""
    given = file.tilesets[tileset].tile(id).properties
    properties = {name.strip().lower(): value for name, value in given.items()}
    block, item, enemy = (str(properties.get(key, "")).strip() for key in _KEYS)
    try:
        kind = scene.enemy_kinds.require(enemy).name if enemy else ""
        if item:
            return ITEM_PREFIX + scene.items.require(item).name, kind
        if block or kind:
            return scene.blocks.require(block).name if block else "", kind
    except ModError as error:
        raise ModError(f"tile {id} of '{tileset}': {error.message}") from None
    prefix = SOLID_TILE_PREFIX if flag(properties.get("solid")) else TILE_PREFIX
    return f"{prefix}{tileset}/{id}", ""
