"""Toasts in a corner, and a card in the middle."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Final

import pygame
from pygame import Rect

from modhost.tower.window.painter import Action, Pen, colour_of

_MOST_TOASTS: Final = 4
_TOAST_WIDTH: Final = 440
_NEWS_SECONDS, _PROBLEM_SECONDS = 3.0, 10.0
_ROW: Final = 19


@dataclass(eq=False)
class Toast:
    text: str
    colour: str
    seconds: float


class Toasts:
    def __init__(self) -> None:
        self.showing: deque[Toast] = deque(maxlen=_MOST_TOASTS)

    def add(self, text: str, colour: str = "green") -> None:
        """The log and a command's reply may tell the same thing, and it shows once."""
        if not any(text in toast.text and toast.seconds > 1 for toast in self.showing):
            seconds = _PROBLEM_SECONDS if colour == "red" else _NEWS_SECONDS
            if len(self.showing) == _MOST_TOASTS:  # News gives way before a problem does.
                self.showing.remove(min(self.showing, key=lambda toast: toast.seconds))
            self.showing.append(Toast(text, colour, seconds))

    def draw(self, pen: Pen, area: Rect, dt: float) -> None:
        y = area.top + 12
        for toast in list(self.showing):
            toast.seconds -= dt
            if toast.seconds <= 0:
                self.showing.remove(toast)
                continue
            rows = pen.wrap(toast.text, min(_TOAST_WIDTH, area.width - 60), "small", most=6)
            width = max(pen.width(row, "small") for row in rows) + 32
            box = Rect(area.right - 12 - width, y, width, len(rows) * _ROW + 16)
            pen.box(box, edge=toast.colour)
            stripe = Rect(box.x + 8, box.y + 8, 3, box.height - 16)
            pygame.draw.rect(pen.surface, colour_of(toast.colour), stripe)
            for n, row in enumerate(rows):
                pen.text(row, (box.x + 20, box.y + 17 + n * _ROW), style="small")
            pen.on_click(box, partial(setattr, toast, "seconds", 0))
            y = box.bottom + 6


def draw_card(
    pen: Pen, heading: str, text: str, *buttons: tuple[str, str, Action], colour: str = "yellow"
) -> None:
    """Over everything, and nothing under it can be clicked."""
    screen = pen.surface.get_rect()
    pen.wash(screen, "night", 170)
    pen.on_click(screen)
    width = min(screen.width - 32, 540)
    rows = pen.wrap(text, width - 48, most=10)
    box = Rect(0, 0, width, 150 + 23 * len(rows))
    box.center = screen.center
    pen.box(box, edge=colour)
    pen.text(heading, (box.centerx, box.y + 46), colour, "huge", anchor="center")
    for n, row in enumerate(rows):
        pen.text(row, (box.centerx, box.y + 94 + 23 * n), anchor="center")
    pen.buttons(box.centerx - pen.buttons_width(*buttons) // 2, box.bottom - 34, *buttons)
