"""Drawing the visible part of the hero's floor, at a cost that does not depend on its size."""

from collections.abc import Iterator
from typing import Final

import pygame
from pygame import Rect, Surface

from modhost.pygame.drawing.painter import Painter, to_colour
from modhost.tower.hud import Hud
from modhost.tower.window.animation import Animator, Tween
from modhost.tower.window.camera import Camera
from modhost.tower.window.sprites import OffsetImage, SpriteCache, faded
from modhost.world import Body, DynamicTile, Enemy, GameMap, MapLayer, World

_OVERHANG: Final = 3
"""A tile may be larger than its cell, and reach into view from this many cells left or below."""
_SOFT_STALL_OPACITY: Final = 0.6
_TINT_ALPHA: Final = 90
_FARTHEST: Final = 2**20


class FloorView:
    """The view of the floor. It is drawn at its own resolution and scaled once, to stay sharp."""

    def __init__(self, world: World, hud: Hud, sprites: SpriteCache) -> None:
        self.animator: Final = Animator(world)
        self.camera: Camera | None = None
        self.enemies: list[Enemy] = []
        """The enemies in view."""
        self._world, self._hud, self._sprites = world, hud, sprites

    def draw(self, painter: Painter, area: Rect, dt: float) -> None:
        hero = self._world.hero
        if (floor := hero.map) is None:
            self.camera, self.enemies = None, []
            return
        cells = Camera(floor, area, self.animator.place_of(hero)).cells(*floor.size)
        bodies = self._bodies(floor, cells.inflate(2, 2))
        self.animator.advance(floor, bodies, cells, dt)
        camera = self.camera = Camera(floor, area, self.animator.place_of(hero))
        self.enemies = [body for body in bodies if isinstance(body, Enemy) and body.kind]

        canvas = Surface(camera.view.size)
        canvas.fill(to_colour("panel"))
        canvas.fblits(list(self._ground(floor, camera)))
        self._draw_stalls(canvas, floor, camera, cells)
        for body in bodies:
            _blit(canvas, self._body(body, floor), camera.in_view(*self.animator.place_of(body)))
        for tween in self.animator.tweens:
            self._draw_tween(canvas, tween, floor, camera)
        for shape in self._hud.shapes:
            if shape.file and (owner := shape.owner()):
                sprite = self._sprites.of_file(shape.file, owner.id, floor)
                _blit(canvas, sprite, camera.in_view(shape.x, shape.y))
        scale = pygame.transform.scale if camera.zoom >= 1 else pygame.transform.smoothscale
        painter.surface.blit(scale(canvas, camera.frame.size), camera.frame)
        self._draw_labels(painter, camera)

    def _bodies(self, floor: GameMap, cells: Rect) -> list[Body]:
        """Return the bodies in these cells, in drawing order."""
        hero, occupied = self._world.hero, floor.occupancy.cells
        near = [
            body
            for y in range(cells.top, cells.bottom)
            for x in range(cells.left, cells.right)
            for body in occupied.get((x, y), ())
            if body is not hero
        ]
        return [*sorted(near, key=lambda body: isinstance(body, Enemy)), hero]

    def _body(self, body: Body, floor: GameMap) -> OffsetImage:
        if isinstance(body, Enemy):
            return self._sprites.of_enemy(body)
        if isinstance(body, DynamicTile):
            return self._sprites.of_block(body.block, floor)
        side = next(way for way in ("left", "right", "up", "down") if way in body.facing)
        return self._sprites.of_name(f"hero_{side}", floor)

    def _ground(self, floor: GameMap, camera: Camera) -> Iterator[tuple[Surface, tuple[int, int]]]:
        if floor.background:
            image, dx, dy = self._sprites.of_block(floor.background, floor)
            cells = camera.cells(*floor.size)
            lefts = [camera.in_view(x, 0)[0] + dx for x in range(cells.left, cells.right)]
            tops = [camera.in_view(0, y)[1] + dy for y in range(cells.top, cells.bottom)]
            yield from [(image, (left, top)) for top in tops for left in lefts]
        waiting = self._world.art.decorations(floor)[::-1]
        for layer in [*floor.layers, None]:
            level = layer.file_layer if layer else None
            while waiting and (level is None or waiting[-1].above <= level):
                item = waiting.pop()
                place = pygame.Vector2(item.x, item.y) - camera.view.topleft
                reach = 2 * sum(item.size) if item.size else 2**15
                if max(abs(place.x), abs(place.y)) < min(_FARTHEST, reach + max(camera.view.size)):
                    image, dx, dy = self._sprites.of_decoration(item, floor)
                    if _is_near(at := (round(place.x) + dx, round(place.y) + dy)):
                        yield image, at
            if layer and layer.visible:
                yield from self._layer(layer, camera)

    def _layer(self, layer: MapLayer, camera: Camera) -> Iterator[tuple[Surface, tuple[int, int]]]:
        cells = camera.cells(layer.width, layer.height, layer.offset)
        if not cells:
            return
        first, (width, height) = max(0, cells.left - _OVERHANG), camera.cell
        left, top = round(layer.offset[0]) - camera.view.x, round(layer.offset[1]) - camera.view.y
        closing = {(f.x, f.y, f.what) for f in self.animator.tweens if f.kind == "close"}
        rows = layer.cells[cells.top : cells.bottom + _OVERHANG, first : cells.right].tolist()
        order = self._world.art.render_order(layer.map)
        step_x, step_y = -1 if "left" in order else 1, -1 if "up" in order else 1
        for y, row in list(enumerate(rows, cells.top))[::step_y]:
            for x, block in list(enumerate(row, first))[::step_x]:
                if block and (x, y, block) not in closing:
                    image, dx, dy = self._sprites.of_cell(layer, block, x, y)
                    yield image, (left + x * width + dx, top + y * height + dy)

    def _draw_stalls(self, canvas: Surface, floor: GameMap, camera: Camera, cells: Rect) -> None:
        zones = [Rect(z.x, z.y, z.width, z.height) for z in floor.obstacles.zones if z.soft]
        for stall in floor.obstacles.stalls:
            if stall.open and cells.collidepoint(stall.x, stall.y):
                sprite = self._sprites.of_name("stall", floor)
                if any(zone.collidepoint(stall.x, stall.y) for zone in zones):
                    sprite = sprite._replace(image=faded(sprite.image, _SOFT_STALL_OPACITY))
                _blit(canvas, sprite, camera.in_view(stall.x, stall.y))

    def _draw_tween(self, canvas: Surface, tween: Tween, floor: GameMap, camera: Camera) -> None:
        kind, what, progress = tween.kind, tween.what, tween.progress
        sprites = self._sprites
        if kind == "number":
            return
        sprite = sprites.of_block(what, floor) if isinstance(what, int) else sprites.of_enemy(what)
        if kind in ("open", "close"):
            width, height = sprite.image.size
            raised = round(height * (progress if kind == "open" else 1 - progress))
            image, rise = sprite.image.subsurface(0, raised, width, height - raised), 0.0
        else:
            image, rise = faded(sprite.image, 1 - progress), progress * (kind == "rise")
        _blit(canvas, sprite._replace(image=image), camera.in_view(tween.x, tween.y - rise))

    def _draw_labels(self, painter: Painter, camera: Camera) -> None:
        for shape in self._hud.shapes:
            if not _is_near(camera.in_view(shape.x, shape.y)):
                continue
            cell = camera.on_screen(shape.x, shape.y)
            if shape.kind == "tint":
                painter.tint(cell, shape.colour, _TINT_ALPHA)
            elif shape.kind == "text":
                painter.caption(shape.text, cell.center, shape.colour)
        for each in self.animator.tweens:
            if each.kind == "number" and isinstance(each.what, int):
                at = camera.on_screen(each.x, each.y - each.progress * 0.7).midtop
                colour = "green" if each.what > 0 else "red"
                painter.caption(f"{each.what:+}", at, colour, "title")
        if self.animator.fade_in < 1:
            painter.tint(camera.frame, "night", round(255 * (1 - self.animator.fade_in)))


def _blit(canvas: Surface, sprite: OffsetImage, at: tuple[int, int]) -> None:
    if _is_near(at):
        canvas.blit(sprite.image, (at[0] + sprite.dx, at[1] + sprite.dy))


def _is_near(at: tuple[int, int]) -> bool:
    """Return whether a pixel is safe to draw at. SDL crashes near the end of 32 bits."""
    return max(map(abs, at)) < _FARTHEST
