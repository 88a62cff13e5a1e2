"""The layout that the play and replay scenes share."""

from typing import Final

import pygame
from pygame import Rect

from modhost.pygame import Messages, Overlay
from modhost.pygame.drawing.painter import Button, Painter, to_colour
from modhost.tower.hud import Hud
from modhost.tower.window.floor_hints import FloorHints
from modhost.tower.window.floor_view import FloorView
from modhost.tower.window.side_panel import SidePanel
from modhost.tower.window.sprites import SpriteCache
from modhost.tower.words import Words
from modhost.world import World

_PANEL_WIDTH: Final = 296
_BAR_HEIGHT: Final = 40
_LEAST_FLOOR: Final = 0.95
"""The floor moves aside for mods' panels if it keeps this much of its size."""
_CACHE_SECONDS: Final = 0.5
"""How long a sprite or a fight's cost is cached."""


class Screen:
    """The floor, the side panel and the bottom bar."""

    def __init__(self, world: World, hud: Hud, words: Words, surface: pygame.Surface) -> None:
        self.messages: Final = Messages()
        self.words: Final = words
        self.painter: Final = Painter(surface)
        self.sprites: Final = SpriteCache(
            world, lambda fault: self.messages.show(str(fault), "red")
        )
        self.floor: Final = FloorView(world, hud, self.sprites)
        self.hints: Final = FloorHints(world, words, self.floor)
        self.panel: Final = SidePanel(world, hud, words, self.sprites)
        self.stage = self.bar = Rect()
        """Where the floor is, and the strip below it."""
        self._world, self.hud = world, hud
        self._age = 0.0
        self._listeners = [world.on_tip.add(self.panel.add_tip)]
        for registry in (world.blocks, world.items, world.enemy_kinds):
            self._listeners.append(registry.on_change.add(self._expire_caches))

    def close(self) -> None:
        for listener in self._listeners:
            listener.cancel()

    def draw(self, dt: float, overlay: Overlay | None = None) -> None:
        """Draw the floor and the panels, and advance their animations by `dt` seconds."""
        painter = self.painter
        painter.begin(pygame.display.get_surface() or painter.surface)
        width, height = painter.surface.size
        self.stage = Rect(0, 0, max(1, width - _PANEL_WIDTH), max(1, height - _BAR_HEIGHT))
        self.bar = Rect(0, self.stage.bottom, width, _BAR_HEIGHT)
        self._age += dt
        if self._age >= _CACHE_SECONDS:
            self._age = 0
            self.sprites.invalidate()
            self.hints.invalidate()
        painter.surface.fill(to_colour("night"))
        painter.surface.set_clip(self.stage)
        free = overlay.uncovered(self.stage) if overlay else self.stage
        has_room = free.width >= min(self.stage.size) * _LEAST_FLOOR
        self.floor.draw(painter, free if has_room else self.stage, dt)
        self.hints.draw(painter, dt)
        painter.surface.set_clip(None)
        self.panel.draw(painter, Rect(self.stage.right, 0, _PANEL_WIDTH, self.stage.height))

    def draw_overlay(self, overlay: Overlay, dt: float) -> None:
        """Draw the overlay, with its dialogue on the side of the floor where the hero is not."""
        hero, camera, painter = self._world.hero, self.floor.camera, self.painter
        is_low = camera and camera.on_screen(hero.x, hero.y).centery > self.stage.height * 0.6
        overlay.dialogue_at_top, overlay.shows_lines = bool(is_low), False
        if not (overlay.covers(painter.mouse) or painter.action_at(painter.mouse)):
            self.hints.draw_tooltip(painter, self.stage)
        overlay.draw(painter.surface, self.stage, dt)

    def draw_bar(self, buttons: list[Button], status: str, colour: str) -> None:
        """Draw the bottom bar, with buttons on the left and a status on the right."""
        self.painter.panel(self.bar)
        left = self.painter.buttons(12, self.bar.centery, *buttons) + 16
        at = self.bar.right - 16, self.bar.centery
        self.painter.text(status, at, colour, "small", anchor="midright", width=at[0] - left)

    def _expire_caches(self, name: str) -> None:
        self._age = _CACHE_SECONDS
