"""What the host has said: the console's lines, and toasts for the important ones."""

from collections import deque
from typing import Final

from modhost.pygame.popups import Toasts

_LINES_KEPT: Final = 1000
_LINE_LENGTH: Final = 2000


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
