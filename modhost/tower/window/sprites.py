"""The sprite of each block, item and enemy, ready to draw."""

from collections.abc import Callable, Hashable
from typing import Final, NamedTuple

import pygame
from pygame import Surface

from modhost import GAME, Fault, ModError, Resource
from modhost.pygame.media.images import IMAGE_PIXELS, placeholder
from modhost.tower.window.images import ImageCache, fitted, scaled
from modhost.world import Decoration, Enemy, GameMap, MapLayer, TileImage, World

_PLAIN_CELL: Final = (16, 16)
_MAX_SPRITE_SIZE: Final = 512
_ABSENT_OPACITY: Final = 70 / 255


class OffsetImage(NamedTuple):
    """An image, and its offset from the top left corner of its cell."""

    image: Surface
    dx: int = 0
    dy: int = 0


def cell_size(floor: GameMap) -> tuple[int, int]:
    return (floor.origin.tile_width, floor.origin.tile_height) if floor.origin else _PLAIN_CELL


class SpriteCache:
    """Sprites, kept until `invalidate`. An edit or a patch shows after that."""

    def __init__(self, world: World, report: Callable[[Fault], None]) -> None:
        self._art, self._blocks = world.art, world.blocks
        self.images = ImageCache(report)
        self._cache: dict[Hashable, OffsetImage] = {}

    def invalidate(self) -> None:
        self._cache.clear()
        self.images.recheck()

    def of_cell(self, layer: MapLayer, block: int, x: int, y: int) -> OffsetImage:
        tile = layer.map.origin and layer.file_tile(x, y)
        key = layer.map.id, block, tile and tile.cell, layer.opacity
        if (sprite := self._cache.get(key)) is None:
            sprite = self._block(block, layer.map, lambda: self._art.of_cell(layer, x, y))
            sprite = self._cache[key] = sprite._replace(image=faded(sprite.image, layer.opacity))
        return sprite

    def of_block(self, block: int, floor: GameMap) -> OffsetImage:
        if (key := (floor.id, block)) not in self._cache:
            self._cache[key] = self._block(block, floor, lambda: self._art.of_block(block, floor))
        return self._cache[key]

    def of_name(self, block: str, floor: GameMap) -> OffsetImage:
        return self.of_block(self._blocks.get(block) or 0, floor)

    def of_item(self, item: str, floor: GameMap) -> OffsetImage:
        if (key := (floor.id, "item", item)) not in self._cache:
            self._cache[key] = self._load(item, floor, lambda: self._art.of_item(item, floor))
        return self._cache[key]

    def of_enemy(self, enemy: Enemy) -> OffsetImage:
        if (key := (enemy.home.id, "enemy", enemy.name)) not in self._cache:
            sprite = self._load(enemy.name, enemy.home, lambda: self._art.of_enemy(enemy))
            self._cache[key] = sprite if enemy.kind else _absent(sprite)
        return self._cache[key]

    def of_file(self, file: Resource, mod: str, floor: GameMap) -> OffsetImage:
        if (key := (floor.id, "file", str(file))) not in self._cache:
            tile = TileImage(file=file, fills_cell=True)
            self._cache[key] = self._load(f"{mod}:", floor, lambda: tile)
        return self._cache[key]

    def of_decoration(self, item: Decoration, floor: GameMap) -> OffsetImage:
        """Return a decoration's sprite, whose offset is from the decoration's position."""
        turn = (item.pivot[0] - item.x, item.pivot[1] - item.y) if item.rotation else None
        tile = item.image
        picture = tile and tuple((vars(tile) | {"file": str(tile.file)}).values())
        key = floor.id, picture, item.size, item.rotation, turn, item.opacity
        if key not in self._cache:
            self._cache[key] = self._decoration(item, floor)
        return self._cache[key]

    def _decoration(self, item: Decoration, floor: GameMap) -> OffsetImage:
        image = item.image and self.images.cut(item.image, _mod_of(floor))
        image = image or scaled(placeholder(_PLAIN_CELL), item.size or _PLAIN_CELL)
        corner = pygame.Vector2(item.image.offset if item.image else (0, 0))
        if item.rotation and sum(image.size) ** 2 <= 2 * IMAGE_PIXELS.value:
            pivot = pygame.Vector2(item.pivot) - (item.x, item.y)
            middle = (corner + image.get_rect().center - pivot).rotate(item.rotation) + pivot
            image = pygame.transform.rotate(image, -item.rotation)
            corner = middle - image.get_rect().center
        return OffsetImage(faded(image, item.opacity), round(corner.x), round(corner.y))

    def _block(
        self, block: int, floor: GameMap, find: Callable[[], TileImage | None]
    ) -> OffsetImage:
        sprite = self._load(self._blocks.name_of(block).removeprefix("item/"), floor, find)
        return _absent(sprite) if self._blocks.is_placeholder(block) else sprite

    def _load(self, name: str, floor: GameMap, find: Callable[[], TileImage | None]) -> OffsetImage:
        mod = name.partition(":")[0] if ":" in name else _mod_of(floor)
        cell = cell_size(floor)
        size = min(cell[0], _MAX_SPRITE_SIZE), min(cell[1], _MAX_SPRITE_SIZE)
        try:
            tile = find()
        except ModError as error:
            problem = f"the sprite of {name}: {error.message}"
            self.images.report_once(Fault(error.mod or mod, "", problem))
            tile = None
        if tile is None or (image := self.images.cut(tile, tile.mod or mod)) is None:
            return OffsetImage(placeholder(size))
        if tile.fills_cell:
            image = fitted(image, size)
            return OffsetImage(image, (cell[0] - image.width) // 2, cell[1] - image.height)
        return OffsetImage(image, tile.offset[0], tile.offset[1] + cell[1] - image.height)


def faded(image: Surface, opacity: float) -> Surface:
    if opacity >= 1:
        return image
    image = image.copy()
    image.fill((255, 255, 255, round(255 * max(0, opacity))), special_flags=pygame.BLEND_RGBA_MULT)
    return image


def _absent(sprite: OffsetImage) -> OffsetImage:
    """Fade what an unloaded mod left behind: it is inert, and must not look like an obstacle."""
    return sprite._replace(image=faded(sprite.image, _ABSENT_OPACITY))


def _mod_of(floor: GameMap) -> str:
    return floor.origin.mod if floor.origin else GAME.id
