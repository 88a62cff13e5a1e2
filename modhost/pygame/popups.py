"""Toasts in a corner, a tooltip, and a modal dialog in the middle."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Final

from pygame import Rect

from modhost.pygame.painter import Button, Painter

_TOASTS_SHOWN: Final = 4
_TOAST_WIDTH, _TOOLTIP_WIDTH = 440, 280
_NEWS_SECONDS, _PROBLEM_SECONDS = 3.0, 10.0
_ROW: Final = 19


@dataclass(eq=False)
class Toast:
    """A message, and the seconds that it has left."""

    text: str
    colour: str
    seconds: float


class Toasts:
    """The messages shown in the top right corner."""

    def __init__(self) -> None:
        self.showing: deque[Toast] = deque(maxlen=_TOASTS_SHOWN)

    def add(self, text: str, colour: str = "green") -> None:
        """Show a toast, unless it is showing: the log and a command's reply may be the same."""
        if not any(text in toast.text and toast.seconds > 1 for toast in self.showing):
            seconds = _PROBLEM_SECONDS if colour == "red" else _NEWS_SECONDS
            if len(self.showing) == _TOASTS_SHOWN:  # News is dropped before a problem is.
                self.showing.remove(min(self.showing, key=lambda toast: toast.seconds))
            self.showing.append(Toast(text, colour, seconds))

    def draw(self, painter: Painter, area: Rect, dt: float) -> None:
        y = area.top + 12
        for toast in list(self.showing):
            toast.seconds -= dt
            if toast.seconds <= 0:
                self.showing.remove(toast)
                continue
            rows = painter.wrap(toast.text, min(_TOAST_WIDTH, area.width - 60), "small", most=6)
            width = max(painter.width(row, "small") for row in rows) + 32
            box = Rect(area.right - 12 - width, y, width, len(rows) * _ROW + 16)
            painter.box(box, edge=toast.colour)
            painter.rect(Rect(box.x + 8, box.y + 8, 3, box.height - 16), toast.colour)
            painter.rows(rows, (box.x + 20, box.y + 17), _ROW, style="small")
            painter.on_click(box, partial(setattr, toast, "seconds", 0))
            y = box.bottom + 6


def draw_tooltip(painter: Painter, text: str) -> None:
    """Draw text beside the mouse."""
    if text:
        rows = painter.wrap(text, _TOOLTIP_WIDTH, "small", most=12)
        width = max(painter.width(row, "small") for row in rows) + 20
        box = Rect(painter.mouse[0] + 14, painter.mouse[1] + 18, width, len(rows) * _ROW + 10)
        painter.box(box := box.clamp(painter.surface.get_rect()), "night")
        painter.rows(rows, (box.x + 10, box.y + 14), _ROW, style="small")


def draw_modal(
    painter: Painter, heading: str, text: str, *buttons: Button, colour: str = "yellow"
) -> None:
    """Draw a modal dialog, which blocks clicks on everything under it."""
    screen = painter.surface.get_rect()
    painter.tint(screen, "night", 170)
    painter.on_click(screen)
    width = min(screen.width - 32, 540)
    rows = painter.wrap(text, width - 48, most=10)
    box = Rect(0, 0, width, 150 + 23 * len(rows))
    box.center = screen.center
    painter.box(box, edge=colour)
    painter.text(heading, (box.centerx, box.y + 46), colour, "huge", anchor="center")
    painter.rows(rows, (box.centerx, box.y + 94), 23, anchor="center")
    painter.buttons(box.centerx, box.bottom - 34, *buttons, align=0.5)
