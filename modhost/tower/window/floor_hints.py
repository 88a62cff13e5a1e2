"""What is drawn over the floor: each fight's cost, the planned path and a tooltip."""

from collections.abc import Iterator
from typing import Final

import pygame
from pygame import Rect

from modhost.pygame.drawing.painter import Painter, to_colour
from modhost.tower.window.camera import Camera
from modhost.tower.window.floor_view import FloorView
from modhost.tower.words import Words, capitalized, drops_of
from modhost.world import Enemy, Fight, GameMap, World

_SIGN_SECONDS: Final = 0.9
_CARD_WIDTH: Final = 270
_CARD_ROW: Final = 19


class FloorHints:
    """The hints over the floor."""

    def __init__(self, world: World, words: Words, view: FloorView) -> None:
        self.path: list[tuple[int, int]] = []
        """The cells that the hero walks after a click. The last is the one that was clicked."""
        self.no_way: tuple[int, int] | None = None
        self._sign_seconds = 0.0
        self._world, self._words, self._view = world, words, view
        self._fights: dict[Enemy, Fight] = {}
        self._hero_state: object = None

    def invalidate(self) -> None:
        self._fights.clear()

    def show_no_way(self, cell: tuple[int, int]) -> None:
        self.no_way, self._sign_seconds = cell, _SIGN_SECONDS

    def cost(self, enemy: Enemy) -> tuple[str, str]:
        """Return the number shown on an enemy, and its colour."""
        fight = self._fight(enemy)
        if fight.damage is None:
            return "???", "red"
        text = str(fight.damage) if fight.damage < 100_000 else "99999+"
        if not fight.can_win:
            return text, "red"
        is_costly = fight.damage * 3 > self._world.hero.hp
        return text, "yellow" if is_costly else "white" if fight.damage else "green"

    def draw(self, painter: Painter, dt: float) -> None:
        if (camera := self._view.camera) is None:
            return
        hero = self._world.hero
        if (state := (hero.place, *hero.attributes.totals.values())) != self._hero_state:
            self._hero_state = state
            self.invalidate()
        self._draw_path(painter, camera)
        for enemy in self._view.enemies:
            text, colour = self.cost(enemy)
            cell = camera.on_screen(*self._view.animator.place_of(enemy))
            painter.caption(text, (cell.centerx, cell.bottom + 2), colour, anchor="midbottom")
        self._sign_seconds -= dt
        if self._sign_seconds <= 0:
            self.no_way = None
        if self.no_way:
            cell = camera.on_screen(*self.no_way)
            cross = cell.scale_by(0.5)
            for colour, width in (("night", 9), ("red", 5)):
                for ends in (cross.topleft, cross.bottomright), (cross.topright, cross.bottomleft):
                    pygame.draw.line(painter.surface, to_colour(colour), *ends, width)
            sign = Rect(cell.centerx - 36, cell.top - 26, 72, 24).clamp(painter.surface.get_clip())
            painter.box(sign, edge="red")
            painter.text(self._words("no-way"), sign.center, "red", "label", anchor="center")

    def draw_tooltip(self, painter: Painter, area: Rect) -> None:
        camera, floor = self._view.camera, self._world.hero.map
        cell = camera and area.collidepoint(painter.mouse) and camera.cell_at(painter.mouse)
        if self.path or self.no_way or not (camera and floor and cell and floor.contains(*cell)):
            return
        place = camera.on_screen(*cell)
        painter.rect(place, "white", width=2, radius=4)
        rows = [
            (row, colour)
            for text, colour in self._describe(floor, *cell)
            for row in painter.wrap(text, _CARD_WIDTH, "small", most=3)
        ][:12]
        if rows:
            width = max(painter.width(row, "small") for row, _ in rows) + 20
            card = Rect(place.right + 6, place.top, width, len(rows) * _CARD_ROW + 12)
            if card.right > area.right:
                card.right = place.left - 6
            painter.box(card := card.clamp(area))
            for n, (row, colour) in enumerate(rows):
                line = Rect(card.x + 10, card.y + 15 + n * _CARD_ROW, width - 20, 0)
                painter.row(row, line, colour, "small")

    def _fight(self, enemy: Enemy) -> Fight:
        if enemy not in self._fights:
            self._fights[enemy] = self._world.combat.preview(enemy)
        return self._fights[enemy]

    def _describe(self, floor: GameMap, x: int, y: int) -> Iterator[tuple[str, str]]:
        words = self._words
        if enemy := floor.enemy_at(x, y):
            fight, stats = self._fight(enemy), ("hp", "atk", "defence", "gold")
            yield capitalized(words.enemy(enemy)), "yellow"
            yield "   ".join(f"{words(f'stat-{e}')} {getattr(enemy, e)}" for e in stats), "white"
            key = "harmless" if fight.damage is None else "cost" if fight.can_win else "too-costly"
            yield words(f"card-{key}", damage=fight.damage or 0), self.cost(enemy)[1]
            for drop in drops_of(enemy):
                yield words("card-drop", item=words.item(self._world.items.full_name(drop))), "cyan"
            yield from ((note, "grey") for note in words.specials(enemy))
            return
        for _, block in floor.blocks_at(x, y)[:1]:
            if (info := self._world.blocks.info(block)) is None:
                yield capitalized(words("mod-absent")), "grey"
            elif info.item or {"note", "key", "leads"} & info.properties.keys():
                yield capitalized(words.block(info)), "yellow"
                if note := words.block_note(info):
                    yield note, "white"

    def _draw_path(self, painter: Painter, camera: Camera) -> None:
        hero = self._world.hero
        step = hero.mover.step
        if (here := (step.x, step.y) if step else (hero.x, hero.y)) in self.path:
            del self.path[: self.path.index(here) + 1]
        for cell in self.path[:-1]:
            place = camera.on_screen(*cell)
            painter.circle(place.center, place.width / 9 + 2, "night")
            painter.circle(place.center, place.width / 9, "yellow")
        for goal in self.path[-1:]:
            painter.rect(camera.on_screen(*goal), "yellow", width=3, radius=4)
