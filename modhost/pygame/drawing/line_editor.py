"""A line of text that the player edits."""

from contextlib import suppress
from typing import Final

import pygame
from pygame import Rect

from modhost import printable
from modhost.pygame.drawing.direction import is_right_to_left
from modhost.pygame.drawing.fonts import Style
from modhost.pygame.drawing.painter import Painter

_LENGTH: Final = 2000
_MOST_SHOWN: Final = 300
_MIRRORED: Final = {pygame.K_LEFT: pygame.K_RIGHT, pygame.K_RIGHT: pygame.K_LEFT}


class LineEditor:
    """The text before the caret, and after it."""

    def __init__(self, text: str = "") -> None:
        self.before, self.after = text, ""
        self.composition = ""
        """What an input method is putting together at the caret. It is not yet in the text."""
        self._composed_caret = 0
        self._caret = Rect()
        self._announced: Rect | None = None

    @property
    def text(self) -> str:
        return self.before + self.after

    def compose(self, text: str, caret: int = 0) -> None:
        """Show an input method's unfinished text, which has a caret of its own."""
        self.composition, self._announced = printable(text[:_MOST_SHOWN]), None
        self._composed_caret = len(text) if caret < 0 else caret

    def write(self, text: str) -> None:
        self.compose("")
        self.before += printable(" ".join(text.splitlines()))[: max(0, _LENGTH - len(self.text))]

    def press(self, key: int, modifiers: int) -> None:
        before, after = self.before, self.after
        match _MIRRORED.get(key, key) if is_right_to_left(self.text) else key:
            case pygame.K_BACKSPACE:
                self.before = before[:-1]
            case pygame.K_DELETE:
                self.after = after[1:]
            case pygame.K_LEFT:
                self.before, self.after = before[:-1], before[-1:] + after
            case pygame.K_RIGHT:
                self.before, self.after = before + after[:1], after[1:]
            case pygame.K_HOME:
                self.before, self.after = "", before + after
            case pygame.K_END:
                self.before, self.after = before + after, ""
            case pygame.K_v if modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META):
                with suppress(pygame.error, UnicodeError):  # The clipboard holds no valid text.
                    self.write(pygame.scrap.get_text())

    def draw(self, painter: Painter, area: Rect, style: Style, hint: str) -> None:
        composed = self.composition[: self._composed_caret]
        shown = (self.before + composed)[-_MOST_SHOWN:]
        while shown and painter.width(shown, style) > area.width - 8:
            shown = shown[2:]
        text = shown + self.composition[len(composed) :] + self.after
        painter.row(text or hint, area, "white" if text else "grey", style)
        text = painter.shortened(text, area.width, style)
        left = area.right - painter.width(text, style) if is_right_to_left(text or hint) else area.x
        start = len(shown) - len(composed)
        first, last, caret = (
            left + painter.caret(text, max(0, index), style)
            for index in (start, start + len(self.composition), len(shown))
        )
        painter.rect(Rect(min(first, last), area.centery + 9, abs(last - first), 1), "white")
        self._caret = Rect(caret - 1, area.centery - 9, 2, 18)
        painter.rect(self._caret, "yellow")

    def announce(self, origin: tuple[int, int] = (0, 0)) -> None:
        """Tell the input method where the caret was drawn, on a surface that is at `origin`."""
        if (place := self._caret.move(origin)) != self._announced and pygame.display.get_init():
            self._announced = place
            pygame.key.set_text_input_rect(place)
