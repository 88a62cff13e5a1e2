"""Draws the part of the hero's floor that is in view, at a cost that depends on nothing else."""

from collections.abc import Iterator
from typing import Final

import pygame
from pygame import Rect, Surface

from modhost.tower.game import Tower
from modhost.tower.window.animation import Flourish, Motion
from modhost.tower.window.camera import Camera
from modhost.tower.window.painter import Pen, colour_of
from modhost.tower.window.sprites import Look, Looks, faded
from modhost.world import Body, DynamicTile, Enemy, GameMap, MapLayer

_OVERHANG: Final = 3
"""A tile may be larger than its cell, and reach into view from so many cells left or below."""
_SOFT_STALL: Final = 0.6
_TINT: Final = 90


class FloorView:
    """The floor is drawn in its own pixels and enlarged once, which keeps it crisp."""

    def __init__(self, tower: Tower, looks: Looks) -> None:
        self.motion: Final = Motion(tower)
        self.camera: Camera | None = None
        self.enemies: list[Enemy] = []
        """Those in view."""
        self._tower, self._looks = tower, looks

    def draw(self, pen: Pen, area: Rect, dt: float) -> None:
        hero = self._tower.hero
        if (floor := hero.map) is None:
            self.camera, self.enemies = None, []
            return
        cells = Camera(floor, area, self.motion.place_of(hero)).cells(*floor.size)
        bodies = self._bodies(floor, cells.inflate(2, 2))
        self.motion.advance(floor, bodies, cells, dt)
        camera = self.camera = Camera(floor, area, self.motion.place_of(hero))
        self.enemies = [body for body in bodies if isinstance(body, Enemy) and body.kind]

        picture = Surface(camera.view.size)
        picture.fill(colour_of("panel"))
        picture.fblits(list(self._ground(floor, camera)))
        self._draw_stalls(picture, floor, camera, cells)
        for body in bodies:
            _put(picture, self._body(body, floor), camera.in_view(*self.motion.place_of(body)))
        for flourish in self.motion.flourishes:
            self._draw_flourish(picture, flourish, floor, camera)
        for shape in self._tower.hud.shapes:
            if shape.file and (owner := shape.owner()):
                look = self._looks.of_file(shape.file, owner.id, floor)
                _put(picture, look, camera.in_view(shape.x, shape.y))
        scale = pygame.transform.scale if camera.zoom >= 1 else pygame.transform.smoothscale
        pen.surface.blit(scale(picture, camera.frame.size), camera.frame)
        self._draw_notes(pen, camera)

    def _bodies(self, floor: GameMap, cells: Rect) -> list[Body]:
        """From the bottom up."""
        hero = self._tower.hero
        near = [
            body
            for y in range(cells.top, cells.bottom)
            for x in range(cells.left, cells.right)
            for body in floor.occupancy.at(x, y)
            if body is not hero
        ]
        return [*sorted(near, key=lambda body: isinstance(body, Enemy)), hero]

    def _body(self, body: Body, floor: GameMap) -> Look:
        if isinstance(body, Enemy):
            return self._looks.of_enemy(body)
        if isinstance(body, DynamicTile):
            return self._looks.of_block(body.block, floor)
        side = next(way for way in ("left", "right", "up", "down") if way in body.facing)
        return self._looks.of_name(f"hero_{side}", floor)

    def _ground(self, floor: GameMap, camera: Camera) -> Iterator[tuple[Surface, tuple[int, int]]]:
        if floor.background:
            image, dx, dy = self._looks.of_block(floor.background, floor)
            cells = camera.cells(*floor.size)
            for y in range(cells.top, cells.bottom):
                for x in range(cells.left, cells.right):
                    left, top = camera.in_view(x, y)
                    yield image, (left + dx, top + dy)
        waiting = self._tower.art.decorations(floor)[::-1]
        for layer in [*floor.layers, None]:
            level = layer.file_layer if layer else None
            while waiting and (level is None or waiting[-1].above <= level):
                thing = waiting.pop()
                place = pygame.Vector2(thing.x, thing.y) - camera.view.topleft
                reach = 2 * sum(thing.size) if thing.size else 2**15
                if max(abs(place.x), abs(place.y)) < min(2**20, reach + max(camera.view.size)):
                    image, dx, dy = self._looks.of_decoration(thing, floor)
                    yield image, (round(place.x) + dx, round(place.y) + dy)
            if layer and layer.visible:
                yield from self._layer(layer, camera)

    def _layer(self, layer: MapLayer, camera: Camera) -> Iterator[tuple[Surface, tuple[int, int]]]:
        cells = camera.cells(layer.width, layer.height, layer.offset)
        if not cells:
            return
        first, (width, height) = max(0, cells.left - _OVERHANG), camera.cell
        left, top = round(layer.offset[0]) - camera.view.x, round(layer.offset[1]) - camera.view.y
        closing = {(f.x, f.y, f.what) for f in self.motion.flourishes if f.kind == "close"}
        rows = layer.cells[cells.top : cells.bottom + _OVERHANG, first : cells.right].tolist()
        order = self._tower.art.render_order(layer.map)
        step_x, step_y = -1 if "left" in order else 1, -1 if "up" in order else 1
        for y, row in list(enumerate(rows, cells.top))[::step_y]:
            for x, block in list(enumerate(row, first))[::step_x]:
                if block and (x, y, block) not in closing:
                    image, dx, dy = self._looks.of_cell(layer, block, x, y)
                    yield image, (left + x * width + dx, top + y * height + dy)

    def _draw_stalls(self, picture: Surface, floor: GameMap, camera: Camera, cells: Rect) -> None:
        zones = [Rect(z.x, z.y, z.width, z.height) for z in floor.obstacles.zones if z.soft]
        for stall in floor.obstacles.stalls:
            if stall.open and cells.collidepoint(stall.x, stall.y):
                look = self._looks.of_name("stall", floor)
                if any(zone.collidepoint(stall.x, stall.y) for zone in zones):
                    look = look._replace(image=faded(look.image, _SOFT_STALL))
                _put(picture, look, camera.in_view(stall.x, stall.y))

    def _draw_flourish(
        self, picture: Surface, flourish: Flourish, floor: GameMap, camera: Camera
    ) -> None:
        kind, what, progress = flourish.kind, flourish.what, flourish.progress
        if kind == "number":
            return
        looks = self._looks
        look = looks.of_block(what, floor) if isinstance(what, int) else looks.of_enemy(what)
        if kind in ("open", "close"):
            width, height = look.image.size
            raised = round(height * (progress if kind == "open" else 1 - progress))
            image, rise = look.image.subsurface(0, raised, width, height - raised), 0.0
        else:
            image, rise = faded(look.image, 1 - progress), progress * (kind == "rise")
        _put(picture, look._replace(image=image), camera.in_view(flourish.x, flourish.y - rise))

    def _draw_notes(self, pen: Pen, camera: Camera) -> None:
        for shape in self._tower.hud.shapes:
            cell = camera.on_screen(shape.x, shape.y)
            if shape.kind == "tint":
                pen.wash(cell, shape.colour, _TINT)
            elif shape.kind == "text":
                pen.text(
                    shape.text, cell.center, shape.colour, "label", anchor="center", outline=True
                )
        for each in self.motion.flourishes:
            if each.kind == "number" and isinstance(each.what, int):
                at = camera.on_screen(each.x, each.y - each.progress * 0.7).midtop
                colour = "green" if each.what > 0 else "red"
                pen.text(f"{each.what:+}", at, colour, "title", anchor="center", outline=True)
        if self.motion.arrival < 1:
            pen.wash(camera.frame, "night", round(255 * (1 - self.motion.arrival)))


def _put(picture: Surface, look: Look, at: tuple[int, int]) -> None:
    picture.blit(look.image, (at[0] + look.dx, at[1] + look.dy))
