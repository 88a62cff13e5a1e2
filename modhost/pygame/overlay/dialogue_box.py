"""The box that shows a script's line or menu."""

from collections.abc import Callable
from functools import partial
from typing import Final

import pygame
from pygame import Rect

from modhost import Line
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.words import Words
from modhost.pygame.panels.view import ADVANCE_KEYS

_MAX_WIDTH: Final = 680
_ROW: Final = 23
_CHOICE: Final = 30
_CHOICES_SHOWN: Final = 6


class DialogueBox:
    """A dialogue box. A long text or menu scrolls."""

    def __init__(self, send: Callable[[str], object] | None, words: Words) -> None:
        """Without `send`, the box takes no input."""
        self._send, self._t = send, words
        self._line: Line | None = None
        self._chosen = self._top = 0

    def scroll(self, rows: int) -> None:
        self._top = max(0, self._top + rows)

    def press(self, key: int, line: Line) -> None:
        self._show(line)
        if key in ADVANCE_KEYS:
            self._do(f"choose {self._chosen + 1}" if line.choices else "next")
        elif key == pygame.K_BACKSPACE:
            self._do("back")
        elif key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN):
            self.scroll(5 if key == pygame.K_PAGEDOWN else -5)
        elif line.choices and key in (pygame.K_UP, pygame.K_DOWN):
            self._chosen = (self._chosen + (1 if key == pygame.K_DOWN else -1)) % len(line.choices)
        elif 0 <= key - pygame.K_1 < min(9, len(line.choices)):
            self._do(f"choose {key - pygame.K_0}")

    def draw(self, painter: Painter, area: Rect, line: Line, *, at_top: bool) -> None:
        self._show(line)
        width = min(_MAX_WIDTH, area.width - 32)
        rows = painter.wrap(line.text, width - 40)
        shown = min(_CHOICES_SHOWN, len(line.choices))
        frame = 28 + 28 * bool(line.speaker) + shown * _CHOICE + 8 * bool(shown)
        frame += 36 * bool(self._send)
        room = max(1, min(len(rows), (area.height * 3 // 4 - frame) // _ROW))
        self._top = min(self._top, len(rows) - room)
        box = Rect(0, 0, width, frame + room * _ROW)
        box.midtop = area.centerx, area.top + 16 if at_top else area.bottom - 16 - box.height
        painter.box(box, edge="yellow")
        painter.on_click(area, (lambda: None) if line.choices else partial(self._do, "next"))

        x, y = box.x + 20, box.y + 14
        if line.speaker:
            painter.text(line.speaker, (x, y + 11), "yellow", "bold", width=width - 40)
            y += 28
        painter.rows(rows[self._top : self._top + room], (x, y + 11), _ROW)
        y += room * _ROW
        self._draw_choices(painter, Rect(x - 8, y + 8, width - 24, _CHOICE - 2), line, shown)
        if self._send:
            buttons = [("Backspace", self._t("dialogue-back"), partial(self._do, "back"))]
            if not line.choices:
                buttons += [
                    (self._t("hold-ctrl"), self._t("dialogue-skip"), partial(self._do, "skip"))
                ]
                buttons += [("Enter", self._t("dialogue-next"), partial(self._do, "next"))]
            if self._top + room < len(rows):
                buttons.insert(0, ("PgDn", self._t("dialogue-more"), partial(self.scroll, room)))
            painter.buttons(box.right - 12, box.bottom - 24, *buttons, align=1)

    def _draw_choices(self, painter: Painter, row: Rect, line: Line, shown: int) -> None:
        count = len(line.choices)
        first = max(0, min(self._chosen - shown // 2, count - shown))
        for n in range(first, first + shown):
            if n == self._chosen or row.collidepoint(painter.mouse):
                painter.box(row, "raised", "yellow" if n == self._chosen else "raised")
            painter.text(str(n + 1), (row.x + 18, row.centery), "yellow", "bold", anchor="center")
            painter.text(line.choices[n], (row.x + 38, row.centery), width=row.width - 110)
            if n == first + shown - 1 < count - 1:
                more, at = (
                    self._t("dialogue-more-choices", count=count - n - 1),
                    (row.right - 8, row.centery),
                )
                painter.text(more, at, "grey", "small", anchor="midright")
            painter.on_click(row, partial(self._do, f"choose {n + 1}"))
            row = row.move(0, _CHOICE)

    def _show(self, line: Line) -> None:
        if line != self._line:
            self._line, self._chosen, self._top = line, 0, 0

    def _do(self, command: str) -> None:
        if self._send:
            self._send(command)
