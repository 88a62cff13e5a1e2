"""The drop-down console."""

from collections import deque
from collections.abc import Callable
from os.path import commonprefix
from typing import Any, Final

import pygame
from pygame import Rect

from modhost import Host, printable
from modhost.tower.window.painter import Painter

_LINES_KEPT: Final = 1000
_LINE_LENGTH: Final = 2000
_ROW: Final = 19
_SLIDE_SECONDS: Final = 0.12


class Scrollback:
    """The console's lines, each with its colour."""

    def __init__(self) -> None:
        self.lines: Final[deque[tuple[str, str]]] = deque(maxlen=_LINES_KEPT)

    def add(self, text: str, colour: str = "") -> None:
        lines = text.split("\n")[-_LINES_KEPT:]
        self.lines.extend((line[:_LINE_LENGTH], colour) for line in lines)


class DropDownConsole:
    """A console with line editing, history and completion."""

    def __init__(self, host: Host[Any], log: Scrollback, run: Callable[[str], object]) -> None:
        self.is_open = False
        self.typed = ""
        self.height = 0
        """How much of the screen it covers now."""
        self._host, self._log, self._run = host, log, run
        self._caret = self._scrolled = self._recalled = 0
        self._history: deque[str] = deque(maxlen=_LINES_KEPT)
        self._draft = ""
        self._openness = 0.0

    def toggle(self) -> None:
        self.is_open = not self.is_open
        pygame.key.set_repeat(*((350, 35) if self.is_open else (0,)))

    def scroll(self, rows: int) -> None:
        self._scrolled = max(0, min(self._scrolled - rows, len(self._log.lines) - 1))

    def write(self, text: str) -> None:
        text = printable(" ".join(text.splitlines()))[: _LINE_LENGTH - len(self.typed)]
        self._set(self.typed[: self._caret] + text, self.typed[self._caret :])

    def press(self, key: int, modifiers: int) -> None:
        before, after = self.typed[: self._caret], self.typed[self._caret :]
        match key:
            case pygame.K_RETURN | pygame.K_KP_ENTER:
                self._submit()
            case pygame.K_BACKSPACE:
                self._set(before[:-1], after)
            case pygame.K_DELETE:
                self._set(before, after[1:])
            case pygame.K_LEFT | pygame.K_RIGHT:
                self._caret += len(after[:1]) if key == pygame.K_RIGHT else -len(before[:1])
            case pygame.K_HOME | pygame.K_END:
                self._caret = len(self.typed) if key == pygame.K_END else 0
            case pygame.K_UP | pygame.K_DOWN:
                self._recall(1 if key == pygame.K_UP else -1)
            case pygame.K_PAGEUP | pygame.K_PAGEDOWN:
                self.scroll(10 if key == pygame.K_PAGEDOWN else -10)
            case pygame.K_TAB:
                self._set(self._completed(before), after)
            case pygame.K_v if modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META):
                self.write(pygame.scrap.get_text())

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
                painter.text(row, (12, y), colour, "mono")
                y -= _ROW
            if y < -_ROW:
                break

    def _draw_prompt(self, painter: Painter, area: Rect) -> None:
        left = painter.text(">", (12, area.centery), "yellow", "mono").right + 8
        room, before = area.width - left - 24, self.typed[: self._caret][-300:]
        while before and painter.width(before, "mono") > room:
            before = before[8:]
        text = before + self.typed[self._caret :]
        hint = "help lists the commands. Tab completes, and Up recalls."
        painter.text(text or hint, (left, area.centery), "white" if text else "grey", "mono")
        caret = Rect(left + painter.width(before, "mono") - 1, area.y + 7, 2, 18)
        painter.rect(caret, "yellow")

    def _set(self, before: str, after: str = "") -> None:
        self.typed, self._caret = before + after, len(before)

    def _submit(self) -> None:
        if line := self.typed.strip():
            if not self._history or self._history[-1] != line:
                self._history.append(line)
            self._log.add(f"> {line}", "yellow")
            self._run(line)
        self._set("")
        self._scrolled = self._recalled = 0

    def _recall(self, older: int) -> None:
        if not self._recalled:
            self._draft = self.typed
        self._recalled = max(0, min(self._recalled + older, len(self._history)))
        self._set(self._history[-self._recalled] if self._recalled else self._draft)

    def _completed(self, line: str) -> str:
        start, words = self._host.commands.completions(line, self._host.mods)
        if len(words) > 1:
            self._log.add("  ".join(words), "grey")
        common = commonprefix(words) + " " * (len(words) == 1)  # noqa: RUF071
        return line.removesuffix(start) + common if len(common) > len(start) else line
