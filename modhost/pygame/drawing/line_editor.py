"""A line of text that the player edits."""

from contextlib import suppress
from typing import Final

import pygame
from pygame import Rect

from modhost import printable
from modhost.pygame.drawing.fonts import Style
from modhost.pygame.drawing.painter import Painter

_LENGTH: Final = 2000


class LineEditor:
    """The text before the caret, and after it."""

    def __init__(self, text: str = "") -> None:
        self.before, self.after = text, ""

    @property
    def text(self) -> str:
        return self.before + self.after

    def write(self, text: str) -> None:
        self.before += printable(" ".join(text.splitlines()))[: max(0, _LENGTH - len(self.text))]

    def press(self, key: int, modifiers: int) -> None:
        before, after = self.before, self.after
        match key:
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
        before = self.before[-300:]
        while before and painter.width(before, style) > area.width - 8:
            before = before[2:]
        text = before + self.after
        painter.text(
            text or hint, area.midleft, "white" if text else "grey", style, width=area.width
        )
        painter.rect(
            Rect(area.x + painter.width(before, style) - 1, area.centery - 9, 2, 18), "yellow"
        )
