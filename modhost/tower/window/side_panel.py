"""The floor's name, the hero's figures and things, the mods' lines, and the latest tips."""

from collections import deque
from pathlib import Path
from typing import Final

import pygame
from pygame import Rect

from modhost import GAME, resource
from modhost.tower.descriptions import floor_title, title
from modhost.tower.game import Tower
from modhost.tower.window.images import fitted
from modhost.tower.window.painter import Pen, colour_of
from modhost.tower.window.sprites import Look, Looks
from modhost.world import GameMap

_FIGURES: Final = {
    "hp": "potion",
    "gold": None,
    "atk": "sword",
    "defence": "shield",
    "shield": "amulet",
}
"""The item whose picture stands for each."""
_COIN: Final = Path(__file__).with_name("coin.png")
_MARGIN: Final = 16
_ROW: Final = 19
_SLOT: Final = 44
_TIPS_KEPT: Final = 30
_TIPS_ROOM: Final = 110


class SidePanel:
    def __init__(self, tower: Tower, looks: Looks) -> None:
        self.tips: Final[deque[str]] = deque(maxlen=_TIPS_KEPT)
        self._tower, self._looks = tower, looks

    def tell(self, tip: str) -> None:
        if not self.tips or self.tips[-1] != tip:
            self.tips.append(tip)

    def draw(self, pen: Pen, area: Rect) -> None:
        pen.surface.fill(colour_of("panel"), area)
        pen.on_click(area)
        if (floor := self._tower.hero.map) is None:
            return
        free = area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        self._draw_heading(pen, free, floor)
        self._draw_figures(pen, free, floor)
        self._draw_inventory(pen, free, floor)
        self._draw_mods(pen, free, floor)
        self._draw_tips(pen, free)

    def _draw_heading(self, pen: Pen, free: Rect, floor: GameMap) -> None:
        for row in pen.wrap(floor_title(floor), free.width, "title", most=2):
            pen.text(row, _take(free, 26).midleft, "yellow", "title")
        if hint := floor.properties.get("hint"):
            for row in pen.wrap(str(hint), free.width, "small", most=3):
                pen.text(row, _take(free, _ROW).midleft, "grey", "small")
        _take(free, 10)

    def _draw_figures(self, pen: Pen, free: Rect, floor: GameMap) -> None:
        hero, half = self._tower.hero, free.width // 2
        names = [name for name in _FIGURES if name != "shield" or hero.shield]
        for n, name in enumerate(names):
            row = _take(free, 44) if n % 2 == 0 else Rect(free.x + half, free.y - 44, half, 44)
            if item := _FIGURES[name]:
                look = self._looks.of_item(item, floor)
            else:
                look = self._looks.of_file(resource(_COIN), GAME.id, floor)
            _icon(pen, look, Rect(row.x, row.y + 4, 32, 32))
            pen.text(name, (row.x + 40, row.y + 9), "grey", "small")
            value = str(getattr(hero, name))
            pen.text(value, (row.x + 40, row.y + 28), style="title", width=half - 44)

    def _draw_inventory(self, pen: Pen, free: Rect, floor: GameMap) -> None:
        items = list(self._tower.hero.inventory.to_dict().items())
        columns = max(1, free.width // _SLOT)
        places = columns * min(3, max(1, -(-len(items) // columns)))
        heading = "Carrying"
        header, grid = _take(free, 32), _take(free, places // columns * _SLOT)
        for n in range(places):
            row, column = divmod(n, columns)
            slot = Rect(grid.x + column * _SLOT, grid.y + row * _SLOT, _SLOT - 4, _SLOT - 4)
            pen.box(slot, "raised", "raised")
            if n == places - 1 and len(items) > places:
                pen.text(f"+{len(items) - n}", slot.center, "grey", "label", anchor="center")
            elif n < len(items):
                name, count = items[n]
                _icon(pen, self._looks.of_item(name, floor), slot.inflate(-8, -8))
                if count > 1:
                    at = slot.bottomright
                    pen.text(str(count), at, style="label", anchor="bottomright", outline=True)
                if slot.collidepoint(pen.mouse):
                    item = self._tower.items.find(name)
                    note = item and item.properties.get("note")
                    heading = title(name).capitalize() + (f": {note}" if note else "")
        _section(pen, header, heading)

    def _draw_mods(self, pen: Pen, free: Rect, floor: GameMap) -> None:
        hud = self._tower.hud
        lines, keys = hud.lines, [each for each in hud.bindings.values() if each.help]
        room = (free.height - _TIPS_ROOM - 32) // 22
        if not (lines or keys) or room < 1:
            return
        _section(pen, _take(free, 32), "Mods")
        for line in lines[:room]:
            row = _take(free, 22)
            if line.icon:
                look = self._looks.of_file(line.icon, line.owner.id, floor)
                _icon(pen, look, Rect(row.x, row.y + 3, 16, 16))
            at = row.x + 24, row.centery
            pen.text(line.text, at, line.colour, "small", width=row.width - 24)
        for binding in keys[: max(0, room - len(lines))]:
            row = _take(free, 22)
            key = pen.text(binding.key.upper(), (row.x + 3, row.centery), "yellow", "label")
            left = max(row.x + 24, key.right + 8)
            pen.text(binding.help, (left, row.centery), "grey", "small", width=row.right - left)

    def _draw_tips(self, pen: Pen, free: Rect) -> None:
        if not self.tips or free.height < 32 + _ROW:
            return
        _section(pen, _take(free, 32), "Latest")
        for n, tip in enumerate(reversed(self.tips)):
            if (room := free.height // _ROW) < 1:
                break
            for row in pen.wrap(tip, free.width, "small", most=min(room, 3 if n else 8)):
                pen.text(row, _take(free, _ROW).midleft, "grey" if n else "white", "small")
            _take(free, 4)


def _take(free: Rect, height: int) -> Rect:
    """Cuts a strip off the top of `free`."""
    free.update(free.x, free.y + height, free.width, free.height - height)
    return Rect(free.x, free.y - height, free.width, height)


def _section(pen: Pen, row: Rect, heading: str) -> None:
    y = row.centery + 2
    end = pen.text(heading, (row.x, y), "grey", "label", width=row.width).right + 8
    if end < row.right:
        pygame.draw.line(pen.surface, colour_of("edge"), (end, y), (row.right, y))


def _icon(pen: Pen, look: Look, area: Rect) -> None:
    image = fitted(look.image, area.size)
    pen.surface.blit(image, image.get_rect(center=area.center))
