"""What the host has said: the console's lines, and toasts for the important ones."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Final

from pygame import Rect

from modhost.pygame.drawing.painter import Painter

_LINES_KEPT: Final = 1000
_LINE_LENGTH: Final = 2000
_TOASTS_SHOWN: Final = 4
_TOAST_WIDTH: Final = 440
_NEWS_SECONDS, _PROBLEM_SECONDS = 3.0, 10.0
_ROW: Final = 19


class Messages:
    """The lines of the overlay's console, each with its colour, and its toasts."""

    def __init__(self) -> None:
        self.lines: Final[deque[tuple[str, str]]] = deque(maxlen=_LINES_KEPT)
        """Each line's text and colour, oldest first."""
        self.toasts: Final = Toasts()
        """Has `add(text, colour)`, which shows a toast."""
        self.shows_news = False
        """Whether green lines are toasts too. It is off until there is an overlay."""

    def add(self, text: str, colour: str = "") -> None:
        """Add text to the console alone."""
        lines = text.split("\n")[-_LINES_KEPT:]
        self.lines.extend((line[:_LINE_LENGTH], colour) for line in lines)

    def show(self, text: str, colour: str = "") -> None:
        """Add text to the console. Red is a problem and green is news, and those are toasts too."""
        self.add(text, colour)
        if colour == "red" or (colour == "green" and self.shows_news):
            self.toasts.add(text, colour)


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
            if toast.seconds <= dt:
                self.showing.remove(toast)
                continue
            rows = painter.wrap(toast.text, min(_TOAST_WIDTH, area.width - 60), "small", most=6)
            width = max(painter.width(row, "small") for row in rows) + 32
            box = Rect(area.right - 12 - width, y, width, len(rows) * _ROW + 16)
            if box.colliderect(painter.dialogue):
                box.top = painter.dialogue.bottom + 6
            if painter.dialogue and box.bottom > min(area.bottom, painter.surface.height):
                return  # The rest wait for room, and keep their time.
            toast.seconds -= dt
            painter.box(box, edge=toast.colour)
            painter.rect(Rect(box.x + 8, box.y + 8, 3, box.height - 16), toast.colour)
            painter.rows(rows, (box.x + 20, box.y + 17), _ROW, style="small")
            painter.on_click(box, partial(setattr, toast, "seconds", 0))
            y = box.bottom + 6
