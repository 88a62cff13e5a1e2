"""Gives a Tiled file its meaning: blocks, items, enemies and objects."""

from __future__ import annotations

import math
import zlib
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from pytiled_parser import ObjectLayer, Properties, Tile, TileLayer, Tileset
from pytiled_parser.tiled_object import TiledObject

from modhost import ModError, Resource, current_owner
from modhost.world import snapshot, tiled_file
from modhost.world.blocks import ITEM_PREFIX, SOLID_TILE_PREFIX, TILE_PREFIX
from modhost.world.map import GameMap, MapObject
from modhost.world.state import EnemyState, LayerState, MapState

if TYPE_CHECKING:
    from modhost.world.world import World

_MEANINGS: Final = ("block", "item", "enemy")
_GID_BITS: Final = 0x0FFFFFFF
"""The bits above these say how a tile is flipped."""

# The library checks nothing, so a damaged file fails somewhere inside it with one of these.
_DAMAGE: Final = (
    *(ArithmeticError, AssertionError, AttributeError, EOFError, LookupError),
    *(OSError, RuntimeError, TypeError, ValueError, zlib.error),
)


def load_map(world: World, file: Resource, id: str | None) -> GameMap:
    path = PurePath(file.name)
    id = path.stem if id is None else id
    # A save must not hold where the game is installed.
    source = f"{current_owner().id}:{'/'.join(path.parts[-2:])}"
    if (loaded := world.get_map(id)) and loaded.source == source:
        return loaded
    world.check_new_map(id)
    try:
        state = _Reader(world, tiled_file.read(file, world.limits)).map_state(id, source)
        snapshot.check_fits(world, [state], beside=list(world.maps_by_id.values()))
    except ModError as error:
        raise type(error)(f"{error.where or file}: {error.message}") from None
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ModError(
            f"{file}: this map cannot be read ({cause}). Save it again with a recent Tiled."
        ) from None
    world.last_serial += len(state.enemies)
    map = snapshot.build_map(world, state)
    snapshot.announce(world, [map])
    return map


class _Reader:
    def __init__(self, world: World, file: tiled_file.TiledFile) -> None:
        self._world = world
        self._file = file
        self._enemies: list[EnemyState] = []

    def map_state(self, id: str, source: str) -> MapState:
        file = self._file
        layers = [self._layer(each) for each in file.layers if isinstance(each, TileLayer)]
        groups = [each for each in file.layers if isinstance(each, ObjectLayer)]
        return MapState(
            id=id,
            width=file.width,
            height=file.height,
            source=source,
            properties=self._plain(file.properties),
            objects=[self._object(each) for group in groups for each in group.tiled_objects],
            layers=layers,
            enemies=self._enemies,
        )

    def _layer(self, layer: TileLayer) -> LayerState:
        width, height, world = self._file.width, self._file.height, self._world
        if [len(row) for row in layer.data or ()] != [width] * height:
            raise ModError(
                f"the layer '{layer.name}' does not have the map's {width} x {height} cells. "
                "Save it from Tiled again."
            )
        gids, cells = np.unique(np.array(layer.data, np.int64) & _GID_BITS, return_inverse=True)
        world.limits.check("names", len(gids), "the map uses too many different tiles")
        cells = cells.reshape(height, width)
        meanings = [self._meaning(gid) for gid in gids.tolist()]
        spots = np.argwhere(np.array([bool(kind) for _, kind in meanings])[cells])
        world.limits.check("enemies", len(self._enemies) + len(spots), "there are too many enemies")
        for y, x in spots.tolist():
            serial = world.last_serial + len(self._enemies) + 1
            self._enemies.append(EnemyState(x=x, y=y, serial=serial, kind=meanings[cells[y, x]][1]))
        palette = [block for block, _ in meanings]
        return LayerState(alias=layer.name, palette=palette, rows=cells.tolist())

    def _meaning(self, gid: int) -> tuple[str, str]:
        """The names of the block and of the enemy that a tile stands for."""
        if not gid:
            return "", ""
        world, (tileset, tile) = self._world, self._tile(gid)
        properties = {name.lower(): value for name, value in (tile.properties or {}).items()}
        block, item, enemy = (str(properties.get(key, "")).strip() for key in _MEANINGS)
        try:
            kind = world.enemy_kinds.require(enemy).name if enemy else ""
            if item:
                return ITEM_PREFIX + world.items.require(item).name, kind
            if block or kind:
                return world.blocks.require(block).name if block else "", kind
        except ModError as error:
            raise ModError(f"tile {tile.id} of '{tileset.name}': {error.message}") from None
        solid = str(properties.get("solid")).lower() in ("true", "1")
        name = world.limits.checked_name(tileset.name, "a tileset's name")
        return f"{SOLID_TILE_PREFIX if solid else TILE_PREFIX}{name}/{tile.id}", ""

    def _tile(self, gid: int) -> tuple[Tileset, Tile]:
        earlier = [tileset for tileset in self._file.tilesets if tileset.firstgid <= gid]
        if not earlier:
            raise ModError(f"tile {gid} is in none of the map's tilesets. Add its tileset again.")
        tileset = max(earlier, key=lambda each: each.firstgid)
        id = gid - tileset.firstgid
        return tileset, (tileset.tiles or {}).get(id) or Tile(id=id)

    def _object(self, found: TiledObject) -> MapObject:
        (left, top), (width, height) = found.coordinates, found.size
        cell_width, cell_height = self._file.tile_size
        class_, properties = found.class_, found.properties
        if gid := getattr(found, "gid", 0) & _GID_BITS:
            _, tile = self._tile(gid)
            class_, properties = class_ or tile.class_ or "", (tile.properties or {}) | properties
            top -= height  # Tiled places a tile object by its bottom edge.
        # By its first cell's middle, so that an object dragged a little off the grid stays put.
        return MapObject(
            id=found.id,
            name=self._world.limits.checked_name(found.name, "an object's name"),
            class_=self._world.limits.checked_name(class_, "an object's class"),
            x=math.floor((left + min(width, cell_width) / 2) / cell_width),
            y=math.floor((top + min(height, cell_height) / 2) / cell_height),
            width=max(1, round(width / cell_width)),
            height=max(1, round(height / cell_height)),
            properties=self._plain(properties),
        )

    def _plain(self, properties: Properties) -> dict[str, Any]:
        plain = {name: _plain_value(value) for name, value in properties.items()}
        self._world.limits.check("definition_length", len(str(plain)), "properties are too long")
        return plain


def _plain_value(value: object) -> object:
    """Files and colours as JSON data."""
    if isinstance(value, PurePath):
        return value.as_posix()
    return list(value) if isinstance(value, tuple) else value
