"""What a window draws for a cell, a block or an enemy."""

import contextlib
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Final

from modhost import ModError, Owner, Resource, acting_as, current_owner
from modhost.world.content import WorldRegistry
from modhost.world.entities.enemy import Enemy
from modhost.world.maps.blocks import ITEM_PREFIX, SOLID_TILE_PREFIX, TILE_PREFIX
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.scene import Scene
from modhost.world.tiled.images import Decoration, TileImage
from modhost.world.tiled.map_file import MALFORMED, MapFile
from modhost.world.tiled.tile_contents import tile_contents


class MapArt:
    """The tilesets of one map file. Like a definition, it is not part of the world's state."""

    def __init__(self, scene: Scene[GameMap], file: Resource, content: MapFile) -> None:
        self.file: Final = file
        self.loader: Final = weakref.ref(current_owner())
        self.problems: Final = list(content.images.problems)
        self.decorations: Final = content.decorations
        self.render_order: Final = content.render_order
        self.blocks: Final[dict[str, str]] = {}
        self.enemies: Final[dict[str, str]] = {}
        self._tilesets = content.tilesets
        for name, tileset in content.tilesets.items():
            for id in tileset.tiles:
                # A tile that the map does not use may name what nobody has defined.
                with contextlib.suppress(ModError):
                    block, kind = tile_contents(scene, content, name, id)
                    names = self.enemies if kind else self.blocks
                    names.setdefault(kind or block, f"{name}/{id}")

    def image(self, tile: str | None) -> TileImage | None:
        name, _, id = (tile or "").rpartition("/")
        tileset = self._tilesets.get(name)
        return tileset.image(int(id)) if tileset and id.isdecimal() else None

    def block_image(self, block: str) -> TileImage | None:
        is_tile = block.startswith((TILE_PREFIX, SOLID_TILE_PREFIX))
        return self.image(block.partition("/")[2] if is_tile else self.blocks.get(block))


class Art:
    """`world.art`, which finds pictures. None for an existing thing means: draw a placeholder."""

    def __init__(self, scene: Scene[GameMap]) -> None:
        self._scene = scene
        self.maps: Final[dict[str, MapArt]] = {}
        """By map id. A removed map's stays for a while, since an undo may bring the map back."""
        self.mod_file: Callable[[str, str], Resource | None] = lambda id, path: None
        self._unreadable: dict[str, Resource] = {}

    def of_cell(self, layer: MapLayer, x: int, y: int) -> TileImage | None:
        """Return the picture of the block on a cell, flipped as it is in Tiled."""
        if not (block := layer.get_block(x, y)):
            return None
        art, tile = self._own(layer.map), layer.file_tile(x, y)
        image = self._block_sprite(block) or (art and tile and art.image(tile.name))
        image = image or self.of_block(block, layer.map)
        return image.flipped(tile.cell) if image and tile else image

    def of_block(self, block: int, map: GameMap) -> TileImage | None:
        """Return its sprite, else its tile in this map's tilesets, else in another map's."""
        name = self._scene.blocks.name_of(block)
        tiles = (art.block_image(name) for art in self._nearest(map))
        return self._block_sprite(block) or next(filter(None, tiles), None)

    def of_item(self, name: str, map: GameMap) -> TileImage | None:
        """Return an item's picture by full name, without assigning it a block number."""
        tiles = (art.block_image(ITEM_PREFIX + name) for art in self._nearest(map))
        return self._sprite(self._scene.items, name) or next(filter(None, tiles), None)

    def of_enemy(self, enemy: Enemy) -> TileImage | None:
        """Return its kind's sprite, else its tile in its map's tilesets, else in another map's."""
        tiles = (art.image(art.enemies.get(enemy.name)) for art in self._nearest(enemy.home))
        return self._sprite(self._scene.enemy_kinds, enemy.name) or next(filter(None, tiles), None)

    def decorations(self, map: GameMap) -> list[Decoration]:
        """Return the file's visible image layers and tile objects, from the bottom up."""
        return list(art.decorations) if (art := self._own(map)) else []

    def render_order(self, map: GameMap) -> str:
        """Return the order in which to draw cells, such as "right-down" or "left-up"."""
        return art.render_order if (art := self._own(map)) else "right-down"

    def problems(self, map: GameMap) -> list[str]:
        """Return the reasons why some of the map's images could not be read."""
        return list(art.problems) if (art := self._own(map)) else []

    def keep(self, id: str, art: MapArt) -> None:
        self.maps[id] = art
        if len(self.maps) > self._scene.limits.maps:
            del self.maps[next(each for each in self.maps if each not in self._scene.maps_by_id)]

    def _own(self, map: GameMap) -> MapArt | None:
        if map.origin is None:
            return None
        if map.id not in self.maps and map.origin.file:
            self._read_tilesets(map.id, map.origin.mod, map.origin.file)
        return self.maps.get(map.id)

    def _read_tilesets(self, id: str, mod: str, path: str) -> None:
        """Read the tilesets of a map that came from a save and has not been loaded since."""
        with contextlib.suppress(ModError, *MALFORMED):
            if (file := self.mod_file(mod, path)) and file != self._unreadable.get(id):
                self._unreadable[id] = file
                with acting_as(Owner(mod)):  # A tile's bare names are that mod's.
                    self.keep(id, MapArt(self._scene, file, MapFile(file, self._scene.limits)))
                del self._unreadable[id]

    def _nearest(self, map: GameMap) -> Iterator[MapArt]:
        if art := self._own(map):
            yield art
        yield from self.maps.values()

    def _block_sprite(self, block: int) -> TileImage | None:
        name = self._scene.blocks.name_of(block)
        if name.startswith(ITEM_PREFIX):
            return self._sprite(self._scene.items, name.removeprefix(ITEM_PREFIX))
        return self._sprite(self._scene.blocks, name)

    def _sprite(self, registry: WorldRegistry[Any], name: str) -> TileImage | None:
        if (definition := registry.find(name)) is None or definition.sprite is None:
            return None
        mod = registry.set_by(name if ":" in name else f"game:{name}", "sprite").id
        try:
            file = registry.sprite_file(name)
        except ModError as error:
            raise ModError(error.message, mod=mod) from None
        if file is None:
            return None
        return TileImage(file=file, mod=mod, fills_cell=True)
