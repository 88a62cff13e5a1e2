"""The drop-down console."""

from collections import deque
from collections.abc import Callable
from os.path import commonprefix
from typing import Final

import pygame
from pygame import Rect

from modhost.pygame.drawing.line_editor import LineEditor
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.messages import Messages
from modhost.pygame.overlay.words import AnyHost, words_of

_HISTORY: Final = 1000
_ROW: Final = 19
_SLIDE_SECONDS: Final = 0.12


class DropDownConsole:
    """A console with line editing, history and completion."""

    def __init__(self, host: AnyHost, log: Messages, run: Callable[[str], object]) -> None:
        self.is_open = False
        self.editor = LineEditor()
        self.height = 0
        """How much of the screen it covers now."""
        self._host, self._log, self._run, self._t = host, log, run, words_of(host)
        self._scrolled = self._recalled = 0
        self._history: deque[str] = deque(maxlen=_HISTORY)
        self._draft = ""
        self._openness = 0.0

    def scroll(self, rows: int) -> None:
        self._scrolled = max(0, min(self._scrolled - rows, len(self._log.lines) - 1))

    def press(self, key: int, modifiers: int) -> None:
        match key:
            case pygame.K_RETURN | pygame.K_KP_ENTER:
                self._submit()
            case pygame.K_UP | pygame.K_DOWN:
                self._recall(1 if key == pygame.K_UP else -1)
            case pygame.K_PAGEUP | pygame.K_PAGEDOWN:
                self.scroll(10 if key == pygame.K_PAGEDOWN else -10)
            case pygame.K_TAB:
                self.editor.before = self._completed(self.editor.before)
            case _:
                self.editor.press(key, modifiers)

    def draw(self, painter: Painter, screen: Rect, dt: float) -> None:
        slide = (dt if self.is_open else -dt) / _SLIDE_SECONDS
        self._openness = pygame.math.clamp(self._openness + slide, 0, 1)
        area = Rect(0, 0, screen.width, screen.height * 3 // 5)
        area.bottom = self.height = round(area.height * self._openness)
        if not self.height:
            return
        painter.panel(area.clip(screen), "night")
        prompt = Rect(0, area.bottom - 32, area.width, 32)
        painter.panel(prompt.clip(screen), "raised")
        self._draw_prompt(painter, prompt)
        y = prompt.top - 14
        for line, colour in list(self._log.lines)[-1 - self._scrolled :: -1]:
            for row in reversed(painter.wrap(line, area.width - 24, "mono")):
                painter.row(row, Rect(12, y, area.width - 24, 0), colour, "mono")
                y -= _ROW
            if y < -_ROW:
                break

    def _draw_prompt(self, painter: Painter, area: Rect) -> None:
        left = painter.text(">", (12, area.centery), "yellow", "mono").right + 8
        line = Rect(left, area.y, area.width - left - 16, area.height)
        self.editor.draw(painter, line, "mono", self._t("console-hint"))
        if self.is_open:
            self.editor.announce()

    def _submit(self) -> None:
        if line := self.editor.text.strip():
            if not self._history or self._history[-1] != line:
                self._history.append(line)
            self._log.add(f"> {line}", "yellow")
            self._run(line)
        self.editor = LineEditor()
        self._scrolled = self._recalled = 0

    def _recall(self, older: int) -> None:
        if not self._recalled:
            self._draft = self.editor.text
        self._recalled = max(0, min(self._recalled + older, len(self._history)))
        self.editor = LineEditor(self._history[-self._recalled] if self._recalled else self._draft)

    def _completed(self, line: str) -> str:
        start, words = self._host.commands.completions(line, self._host.mods)
        if len(words) > 1:
            self._log.add("  ".join(words), "grey")
        common = commonprefix(words) + " " * (len(words) == 1)  # noqa: RUF071
        return line.removesuffix(start) + common if len(common) > len(start) else line
