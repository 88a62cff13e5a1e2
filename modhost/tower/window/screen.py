"""What playing and watching both show: the floor, the side panel and the toasts."""

from collections.abc import Callable
from typing import Final

import pygame
from pygame import Rect

from modhost import Fault, Line
from modhost.tower.game import Tower
from modhost.tower.window.dialogue_box import DialogueBox
from modhost.tower.window.floor_overlay import Advice
from modhost.tower.window.floor_view import FloorView
from modhost.tower.window.painter import Pen, colour_of
from modhost.tower.window.popups import Toasts
from modhost.tower.window.side_panel import SidePanel
from modhost.tower.window.sprites import Looks

_PANEL_WIDTH: Final = 296
_BAR_HEIGHT: Final = 40
_FRESH_SECONDS: Final = 0.5
"""How long a picture or a fight's cost is trusted."""


class Screen:
    def __init__(self, tower: Tower, surface: pygame.Surface) -> None:
        self.toasts: Final = Toasts()
        self.report: Callable[[Fault], None] = lambda fault: self.toasts.add(str(fault), "red")
        """Is told of each picture that cannot be used."""
        self.pen: Final = Pen(surface)
        self.looks: Final = Looks(tower, lambda fault: self.report(fault))
        self.floor: Final = FloorView(tower, self.looks)
        self.advice: Final = Advice(tower, self.floor)
        self.panel: Final = SidePanel(tower, self.looks)
        self.stage = self.bar = Rect()
        """Where the floor is, and the strip below it."""
        self._tower = tower
        self._age = 0.0
        self._listeners = [
            tower.on_tip.add(self.panel.tell),
            *(
                registry.on_change.add(self._outdate)
                for registry in (tower.blocks, tower.items, tower.enemy_kinds)
            ),
        ]

    def close(self) -> None:
        for listener in self._listeners:
            listener.cancel()

    def draw(self, dt: float) -> None:
        """`dt` is how far whatever moves has got since the last frame."""
        pen = self.pen
        pen.begin(pygame.display.get_surface() or pen.surface)
        width, height = pen.surface.size
        self.stage = Rect(0, 0, max(1, width - _PANEL_WIDTH), max(1, height - _BAR_HEIGHT))
        self.bar = Rect(0, self.stage.bottom, width, _BAR_HEIGHT)
        self._age += dt
        if self._age >= _FRESH_SECONDS:
            self._age = 0
            self.looks.forget()
            self.advice.forget()
        pen.surface.fill(colour_of("night"))
        pen.surface.set_clip(self.stage)
        self.floor.draw(pen, self.stage, dt)
        self.advice.draw(pen, dt)
        pen.surface.set_clip(None)
        self.panel.draw(pen, Rect(self.stage.right, 0, _PANEL_WIDTH, self.stage.height))
        pen.surface.fill(colour_of("panel"), self.bar)
        pen.on_click(self.bar)

    def draw_dialogue(self, box: DialogueBox, line: Line) -> None:
        """On the side of the floor where the hero is not."""
        hero, camera = self._tower.hero, self.floor.camera
        is_low = camera and camera.on_screen(hero.x, hero.y).centery > self.stage.height * 0.6
        box.draw(self.pen, self.stage, line, at_top=bool(is_low))

    def _outdate(self, name: str) -> None:
        self._age = _FRESH_SECONDS
