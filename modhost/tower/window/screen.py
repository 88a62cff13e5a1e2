"""The layout that the play and replay scenes share."""

from collections.abc import Callable
from typing import Final

import pygame
from pygame import Rect

from modhost import Fault, Line
from modhost.tower.hud import Hud
from modhost.tower.window.dialogue_box import DialogueBox
from modhost.tower.window.floor_overlay import FloorOverlay
from modhost.tower.window.floor_view import FloorView
from modhost.tower.window.painter import Button, Painter, to_colour
from modhost.tower.window.popups import Toasts
from modhost.tower.window.side_panel import SidePanel
from modhost.tower.window.sprites import SpriteCache
from modhost.world import World

_PANEL_WIDTH: Final = 296
_BAR_HEIGHT: Final = 40
_CACHE_SECONDS: Final = 0.5
"""How long a sprite or a fight's cost is cached."""


class Screen:
    """The floor, the side panel, the bottom bar and the toasts."""

    def __init__(self, world: World, hud: Hud, surface: pygame.Surface) -> None:
        self.toasts: Final = Toasts()
        self.report: Callable[[Fault], None] = lambda fault: self.toasts.add(str(fault), "red")
        """Called for each image that cannot be used."""
        self.painter: Final = Painter(surface)
        self.sprites: Final = SpriteCache(world, lambda fault: self.report(fault))
        self.floor: Final = FloorView(world, hud, self.sprites)
        self.overlay: Final = FloorOverlay(world, self.floor)
        self.panel: Final = SidePanel(world, hud, self.sprites)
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

    def draw(self, dt: float) -> None:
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
            self.overlay.invalidate()
        painter.surface.fill(to_colour("night"))
        painter.surface.set_clip(self.stage)
        self.floor.draw(painter, self.stage, dt)
        self.overlay.draw(painter, dt)
        painter.surface.set_clip(None)
        self.panel.draw(painter, Rect(self.stage.right, 0, _PANEL_WIDTH, self.stage.height))

    def draw_dialogue(self, box: DialogueBox, line: Line) -> None:
        """Draw a line on the side of the floor where the hero is not."""
        hero, camera = self._world.hero, self.floor.camera
        is_low = camera and camera.on_screen(hero.x, hero.y).centery > self.stage.height * 0.6
        box.draw(self.painter, self.stage, line, at_top=bool(is_low))

    def draw_bar(self, buttons: list[Button], status: str, colour: str) -> None:
        """Draw the bottom bar, with buttons on the left and a status on the right."""
        self.painter.panel(self.bar)
        left = self.painter.buttons(12, self.bar.centery, *buttons) + 16
        at = self.bar.right - 16, self.bar.centery
        self.painter.text(status, at, colour, "small", anchor="midright", width=at[0] - left)

    def _expire_caches(self, name: str) -> None:
        self._age = _CACHE_SECONDS
