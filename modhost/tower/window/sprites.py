"""The picture for each thing of the world, ready to draw."""

from collections.abc import Callable, Hashable
from typing import Final, NamedTuple

import pygame
from pygame import Surface

from modhost import GAME, Fault, ModError, Resource
from modhost.tower.window.images import MOST_PIXELS, Pictures, fitted, placeholder, scaled
from modhost.world import Decoration, Enemy, GameMap, MapLayer, TileImage, World

_PLAIN_CELL: Final = (16, 16)
_LARGEST_SPRITE: Final = 512
_ABSENT_OPACITY: Final = 70 / 255


class Look(NamedTuple):
    """An image, and where its top left corner lies from its cell's."""

    image: Surface
    dx: int = 0
    dy: int = 0


def cell_size(floor: GameMap) -> tuple[int, int]:
    return (floor.origin.tile_width, floor.origin.tile_height) if floor.origin else _PLAIN_CELL


class Looks:
    """Answers are kept until `forget`, so an edit or a patch shows after that."""

    def __init__(self, world: World, report: Callable[[Fault], None]) -> None:
        self._world = world
        self._pictures = Pictures(report)
        self._known: dict[Hashable, Look] = {}

    def forget(self) -> None:
        self._known.clear()
        self._pictures.recheck()

    def of_cell(self, layer: MapLayer, block: int, x: int, y: int) -> Look:
        tile = layer.file_tile(x, y)
        key = layer.map.id, block, tile and tile.cell, layer.opacity
        if (look := self._known.get(key)) is None:
            look = self._block(block, layer.map, lambda: self._world.art.of_cell(layer, x, y))
            look = self._known[key] = look._replace(image=faded(look.image, layer.opacity))
        return look

    def of_block(self, block: int, floor: GameMap) -> Look:
        if (key := (floor.id, block)) not in self._known:
            art = self._world.art
            self._known[key] = self._block(block, floor, lambda: art.of_block(block, floor))
        return self._known[key]

    def of_name(self, block: str, floor: GameMap) -> Look:
        return self.of_block(self._world.blocks.get(block) or 0, floor)

    def of_item(self, item: str, floor: GameMap) -> Look:
        if (key := (floor.id, "item", item)) not in self._known:
            art = self._world.art
            self._known[key] = self._look(item, floor, lambda: art.of_item(item, floor))
        return self._known[key]

    def of_enemy(self, enemy: Enemy) -> Look:
        if (key := (enemy.home.id, "enemy", enemy.name)) not in self._known:
            look = self._look(enemy.name, enemy.home, lambda: self._world.art.of_enemy(enemy))
            self._known[key] = look if enemy.kind else _absent(look)
        return self._known[key]

    def of_file(self, file: Resource, mod: str, floor: GameMap) -> Look:
        if (key := (floor.id, "file", str(file))) not in self._known:
            tile = TileImage(file=file, fills_cell=True)
            self._known[key] = self._look(f"{mod}:", floor, lambda: tile)
        return self._known[key]

    def of_decoration(self, thing: Decoration, floor: GameMap) -> Look:
        """Its place is from the decoration's own."""
        turn = (thing.pivot[0] - thing.x, thing.pivot[1] - thing.y) if thing.rotation else None
        tile = thing.image
        picture = tile and tuple((vars(tile) | {"file": str(tile.file)}).values())
        key = floor.id, picture, thing.size, thing.rotation, turn, thing.opacity
        if key not in self._known:
            self._known[key] = self._decoration(thing, floor)
        return self._known[key]

    def _decoration(self, thing: Decoration, floor: GameMap) -> Look:
        image = thing.image and self._pictures.cut(thing.image, _maker(floor))
        image = image or scaled(placeholder(_PLAIN_CELL), thing.size or _PLAIN_CELL)
        corner = pygame.Vector2(thing.image.offset if thing.image else (0, 0))
        if thing.rotation and sum(image.size) ** 2 <= 2 * MOST_PIXELS:
            pivot = pygame.Vector2(thing.pivot) - (thing.x, thing.y)
            middle = (corner + image.get_rect().center - pivot).rotate(thing.rotation) + pivot
            image = pygame.transform.rotate(image, -thing.rotation)
            corner = middle - image.get_rect().center
        return Look(faded(image, thing.opacity), round(corner.x), round(corner.y))

    def _block(self, block: int, floor: GameMap, find: Callable[[], TileImage | None]) -> Look:
        blocks = self._world.blocks
        look = self._look(blocks.name_of(block).removeprefix("item/"), floor, find)
        return _absent(look) if blocks.is_placeholder(block) else look

    def _look(self, name: str, floor: GameMap, find: Callable[[], TileImage | None]) -> Look:
        mod = name.partition(":")[0] if ":" in name else _maker(floor)
        cell = cell_size(floor)
        size = min(cell[0], _LARGEST_SPRITE), min(cell[1], _LARGEST_SPRITE)
        try:
            tile = find()
        except ModError as error:
            problem = f"the sprite of {name}: {error.message}"
            self._pictures.complain(Fault(error.mod or mod, "", problem))
            tile = None
        if tile is None or (image := self._pictures.cut(tile, tile.mod or mod)) is None:
            return Look(placeholder(size))
        if tile.fills_cell:
            image = fitted(image, size)
            return Look(image, (cell[0] - image.width) // 2, cell[1] - image.height)
        return Look(image, tile.offset[0], tile.offset[1] + cell[1] - image.height)


def faded(image: Surface, opacity: float) -> Surface:
    if opacity >= 1:
        return image
    image = image.copy()
    image.fill((255, 255, 255, round(255 * max(0, opacity))), special_flags=pygame.BLEND_RGBA_MULT)
    return image


def _absent(look: Look) -> Look:
    """What an absent mod left is inert, and must not look like an obstacle."""
    return look._replace(image=faded(look.image, _ABSENT_OPACITY))


def _maker(floor: GameMap) -> str:
    return floor.origin.mod if floor.origin else GAME.id
