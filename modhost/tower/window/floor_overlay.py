"""What is written over the floor: each fight's cost, the way ahead, and what the mouse is on."""

from collections.abc import Iterator
from typing import Final

import pygame
from pygame import Rect

from modhost.tower.descriptions import describe_specials, title
from modhost.tower.window.camera import Camera
from modhost.tower.window.floor_view import FloorView
from modhost.tower.window.painter import Pen, colour_of
from modhost.world import Enemy, Fight, GameMap, World

_SIGN_SECONDS: Final = 0.9
_CARD_WIDTH: Final = 270
_CARD_ROW: Final = 19


class Advice:
    def __init__(self, world: World, view: FloorView) -> None:
        self.path: list[tuple[int, int]] = []
        """The cells that a click has the hero walk. The last is the one that was clicked."""
        self.no_way: tuple[int, int] | None = None
        self._sign_seconds = 0.0
        self._world, self._view = world, view
        self._fights: dict[Enemy, Fight] = {}
        self._basis: object = None

    def forget(self) -> None:
        self._fights.clear()

    def show_no_way(self, cell: tuple[int, int]) -> None:
        self.no_way, self._sign_seconds = cell, _SIGN_SECONDS

    def cost(self, enemy: Enemy) -> tuple[str, str]:
        """The figure on an enemy, and its colour."""
        fight = self._fight(enemy)
        if fight.damage is None:
            return "???", "red"
        if not fight.can_win:
            return _short(fight.damage), "red"
        is_dear = fight.damage * 3 > self._world.hero.hp
        return _short(fight.damage), "yellow" if is_dear else "white" if fight.damage else "green"

    def draw(self, pen: Pen, dt: float) -> None:
        if (camera := self._view.camera) is None:
            return
        hero = self._world.hero
        if (basis := (hero.place, *hero.attributes.totals.values())) != self._basis:
            self._basis = basis
            self.forget()
        self._draw_path(pen, camera)
        for enemy in self._view.enemies:
            text, colour = self.cost(enemy)
            cell = camera.on_screen(*self._view.motion.place_of(enemy))
            at = cell.centerx, cell.bottom + 2
            pen.text(text, at, colour, "label", anchor="midbottom", outline=True)
        self._sign_seconds -= dt
        if self._sign_seconds <= 0:
            self.no_way = None
        if self.no_way:
            cell = camera.on_screen(*self.no_way)
            cross = cell.scale_by(0.5)
            for colour, width in (("night", 9), ("red", 5)):
                for ends in (cross.topleft, cross.bottomright), (cross.topright, cross.bottomleft):
                    pygame.draw.line(pen.surface, colour_of(colour), *ends, width)
            plate = Rect(cell.centerx - 36, cell.top - 26, 72, 24).clamp(pen.surface.get_clip())
            pen.box(plate, edge="red")
            pen.text("No way", plate.center, "red", "label", anchor="center")

    def draw_pointer(self, pen: Pen, area: Rect) -> None:
        camera, floor = self._view.camera, self._world.hero.map
        cell = camera.cell_at(pen.mouse) if camera and area.collidepoint(pen.mouse) else None
        if self.path or self.no_way or not (camera and floor and cell and floor.contains(*cell)):
            return
        place = camera.on_screen(*cell)
        pygame.draw.rect(pen.surface, colour_of("white"), place, width=2, border_radius=4)
        rows = [
            (row, colour)
            for text, colour in self._describe(floor, *cell)
            for row in pen.wrap(text, _CARD_WIDTH, "small", most=3)
        ][:12]
        if rows:
            width = max(pen.width(row, "small") for row, _ in rows) + 20
            card = Rect(place.right + 6, place.top, width, len(rows) * _CARD_ROW + 12)
            if card.right > area.right:
                card.right = place.left - 6
            pen.box(card := card.clamp(area))
            for n, (row, colour) in enumerate(rows):
                pen.text(row, (card.x + 10, card.y + 15 + n * _CARD_ROW), colour, "small")

    def _fight(self, enemy: Enemy) -> Fight:
        if enemy not in self._fights:
            self._fights[enemy] = self._world.combat.preview(enemy)
        return self._fights[enemy]

    def _describe(self, floor: GameMap, x: int, y: int) -> Iterator[tuple[str, str]]:
        if enemy := floor.enemy_at(x, y):
            fight = self._fight(enemy)
            yield title(enemy.name).capitalize(), "yellow"
            figures = f"hp {enemy.hp}   atk {enemy.atk}   defence {enemy.defence}"
            yield f"{figures}   gold {enemy.gold}", "white"
            if fight.damage is None:
                yield "You cannot hurt it.", "red"
            else:
                verdict = "." if fight.can_win else ": too many."
                yield f"Costs {fight.damage} hp{verdict}", self.cost(enemy)[1]
            if enemy.kind and (drops := enemy.kind.properties.get("drops")):
                yield f"Has the {title(str(drops))}.", "cyan"
            yield from ((note, "grey") for note in describe_specials(self._world, enemy))
            return
        for _, block in floor.blocks_at(x, y)[:1]:
            if (info := self._world.blocks.info(block)) is None:
                yield "From a mod that is not loaded", "grey"
            elif info.item or {"note", "key", "leads"} & info.properties.keys():
                yield title(info.item or info.name).capitalize(), "yellow"
                if note := info.properties.get("note"):
                    yield str(note), "white"

    def _draw_path(self, pen: Pen, camera: Camera) -> None:
        hero = self._world.hero
        step = hero.mover.step
        if (here := (step.x, step.y) if step else (hero.x, hero.y)) in self.path:
            del self.path[: self.path.index(here) + 1]
        for cell in self.path[:-1]:
            place = camera.on_screen(*cell)
            pygame.draw.circle(pen.surface, colour_of("night"), place.center, place.width / 9 + 2)
            pygame.draw.circle(pen.surface, colour_of("yellow"), place.center, place.width / 9)
        for goal in self.path[-1:]:
            place = camera.on_screen(*goal)
            pygame.draw.rect(pen.surface, colour_of("yellow"), place, width=3, border_radius=4)


def _short(number: int) -> str:
    return str(number) if number < 100_000 else "99999+"
