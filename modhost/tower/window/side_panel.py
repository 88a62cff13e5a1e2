"""The panel beside the floor."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

import pygame
from pygame import Rect

from modhost import GAME, resource
from modhost.pygame.drawing.painter import Painter, to_colour
from modhost.tower.hud import Hud
from modhost.tower.window.images import fitted
from modhost.tower.window.sprites import OffsetImage, SpriteCache
from modhost.tower.words import Words, capitalized
from modhost.world import GameMap, World

_STAT_ICONS: Final = {
    "hp": "potion",
    "gold": None,
    "atk": "sword",
    "defence": "shield",
    "shield": "amulet",
}
"""The item whose sprite is the icon of each stat."""
_COIN: Final = Path(__file__).with_name("coin.png")
_MARGIN: Final = 16
_ROW: Final = 19
_SLOT: Final = 44
_TIPS_KEPT: Final = 30
_TIPS_ROOM: Final = 110


class SidePanel:
    """The floor's name, the hero's stats and inventory, the mods' lines and the latest tips."""

    def __init__(self, world: World, hud: Hud, words: Words, sprites: SpriteCache) -> None:
        self.tips: Final[deque[str]] = deque(maxlen=_TIPS_KEPT)
        self.use: Callable[[str], object] = lambda item: None
        """Is given the name of a carried item that is clicked."""
        self._world, self._hud, self._words, self._sprites = world, hud, words, sprites

    def add_tip(self, tip: str) -> None:
        """Show a tip as the latest. One that is already listed moves, and is not repeated."""
        if tip in self.tips:
            self.tips.remove(tip)
        self.tips.append(tip)

    def draw(self, painter: Painter, area: Rect) -> None:
        painter.panel(area)
        if (floor := self._world.hero.map) is None:
            return
        free = area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        self._draw_heading(painter, free, floor)
        self._draw_stats(painter, free, floor)
        self._draw_inventory(painter, free, floor)
        self._draw_mods(painter, free, floor)
        self._draw_tips(painter, free)

    def _draw_heading(self, painter: Painter, free: Rect, floor: GameMap) -> None:
        for row in painter.wrap(self._words.floor_title(floor), free.width, "title", most=2):
            painter.row(row, _take(free, 26), "yellow", "title")
        if hint := self._words.floor_hint(floor):
            for row in painter.wrap(hint, free.width, "small", most=3):
                painter.row(row, _take(free, _ROW), "grey", "small")
        _take(free, 10)

    def _draw_stats(self, painter: Painter, free: Rect, floor: GameMap) -> None:
        hero, half = self._world.hero, free.width // 2
        names = [name for name in _STAT_ICONS if name != "shield" or hero.shield]
        for n, name in enumerate(names):
            row = _take(free, 44) if n % 2 == 0 else Rect(free.x + half, free.y - 44, half, 44)
            if item := _STAT_ICONS[name]:
                sprite = self._sprites.of_item(item, floor)
            else:
                sprite = self._sprites.of_file(resource(_COIN), GAME.id, floor)
            _icon(painter, sprite, Rect(row.x, row.y + 4, 32, 32))
            painter.text(self._words(f"stat-{name}"), (row.x + 40, row.y + 9), "grey", "small")
            value = str(getattr(hero, name))
            painter.text(value, (row.x + 40, row.y + 28), style="title", width=half - 44)

    def _draw_inventory(self, painter: Painter, free: Rect, floor: GameMap) -> None:
        items = list(self._world.hero.inventory.to_dict().items())
        columns = max(1, free.width // _SLOT)
        places = columns * min(3, max(1, -(-len(items) // columns)))
        heading = self._words("carrying")
        header, grid = _take(free, 32), _take(free, places // columns * _SLOT)
        for n in range(places):
            row, column = divmod(n, columns)
            slot = Rect(grid.x + column * _SLOT, grid.y + row * _SLOT, _SLOT - 4, _SLOT - 4)
            painter.box(slot, "raised", "raised")
            if n == places - 1 and len(items) > places:
                painter.text(f"+{len(items) - n}", slot.center, "grey", "label", anchor="center")
            elif n < len(items):
                name, count = items[n]
                _icon(painter, self._sprites.of_item(name, floor), slot.inflate(-8, -8))
                if count > 1:
                    painter.caption(str(count), slot.bottomright, "white", anchor="bottomright")
                item = self._world.items.find(name)
                if item and item.on_use:
                    painter.on_click(slot, partial(self.use, name))
                    painter.rect(
                        slot,
                        "yellow" if slot.collidepoint(painter.mouse) else "edge",
                        width=1,
                        radius=6,
                    )
                if slot.collidepoint(painter.mouse):
                    note = item and self._words.note("item", name, item.properties)
                    heading = capitalized(self._words.item(name)) + (f": {note}" if note else "")
        _section(painter, header, heading)

    def _draw_mods(self, painter: Painter, free: Rect, floor: GameMap) -> None:
        if (ui := self._hud.ui) is None:
            return
        lines, keys = ui.lines, [each for each in ui.bindings.values() if each.help]
        room = max(free.height - _TIPS_ROOM - 32, min(free.height - 32, 66)) // 22
        if not (lines or keys) or room < 1:
            return
        _section(painter, _take(free, 32), self._words("mods"))
        for line in lines[:room]:
            row = _take(free, 22)
            if line.icon:
                sprite = self._sprites.of_file(line.icon, line.owner.id, floor)
                _icon(painter, sprite, Rect(row.x, row.y + 3, 16, 16))
            at = row.x + 24, row.centery
            painter.text(line.text, at, line.colour, "small", width=row.width - 24)
        for binding in keys[: max(0, room - len(lines))]:
            row = _take(free, 22)
            key = painter.text(binding.key.upper(), (row.x + 3, row.centery), "yellow", "label")
            left = max(row.x + 24, key.right + 8)
            painter.text(binding.help, (left, row.centery), "grey", "small", width=row.right - left)

    def _draw_tips(self, painter: Painter, free: Rect) -> None:
        if not self.tips or free.height < 32 + _ROW:
            return
        _section(painter, _take(free, 32), self._words("latest"))
        for n, tip in enumerate(reversed(self.tips)):
            if (room := free.height // _ROW) < 1:
                break
            for row in painter.wrap(tip, free.width, "small", most=min(room, 3 if n else 8)):
                painter.row(row, _take(free, _ROW), "grey" if n else "white", "small")
            _take(free, 4)


def _take(free: Rect, height: int) -> Rect:
    """Cut a strip off the top of `free`, and return it."""
    free.update(free.x, free.y + height, free.width, free.height - height)
    return Rect(free.x, free.y - height, free.width, height)


def _section(painter: Painter, row: Rect, heading: str) -> None:
    y = row.centery + 2
    text = painter.row(heading, row.move(0, 2), "grey", "label")
    for start, end in (row.left, text.left - 8), (text.right + 8, row.right):
        if start < end:
            pygame.draw.line(painter.surface, to_colour("edge"), (start, y), (end, y))


def _icon(painter: Painter, sprite: OffsetImage, area: Rect) -> None:
    image = fitted(sprite.image, area.size)
    painter.surface.blit(image, image.get_rect(center=area.center))
