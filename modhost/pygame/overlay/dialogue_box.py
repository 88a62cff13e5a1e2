"""The box that shows a script's line or menu."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

import pygame
from pygame import Rect

from modhost import Line
from modhost.pygame.drawing.direction import is_right_to_left
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.words import Words
from modhost.pygame.panels.view import ADVANCE_KEYS

_MIN_WIDTH, _MAX_WIDTH = 400, 680
_MARGIN: Final = 16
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

    def draw(
        self, painter: Painter, area: Rect, line: Line, *, at_top: bool, has_back: bool
    ) -> None:
        self._show(line)
        shown = min(_CHOICES_SHOWN, len(line.choices))
        frame = 28 + 28 * bool(line.speaker) + shown * _CHOICE + 8 * bool(shown)
        frame += 36 * bool(self._send)

        def layout(place: Rect) -> tuple[list[str], int]:
            """Return the text's rows there, and how many of them have room."""
            rows = painter.wrap(line.text, min(_MAX_WIDTH, place.width) - 40)
            return rows, min(len(rows), (min(place.height, area.height * 3 // 4) - frame) // _ROW)

        def share_shown(place: Rect) -> float:
            rows, room = layout(place)
            return room / len(rows)

        whole = area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        places = [
            each for each in _clear_places(whole, painter.top_panels) if share_shown(each) > 0
        ]
        place = max(places if at_top else places[::-1], key=share_shown, default=whole)
        rows, room = layout(place)
        width, room = min(_MAX_WIDTH, place.width), max(1, room)
        self._top = min(self._top, len(rows) - room)
        box = painter.dialogue = Rect(0, 0, width, frame + room * _ROW)
        box.centerx = area.centerx
        box.clamp_ip(place)
        box.top = place.top if at_top else place.bottom - box.height
        painter.box(box, edge="yellow")
        painter.on_click(area, (lambda: None) if line.choices else partial(self._do, "next"))

        x, y = box.x + 20, box.y + 14
        if line.speaker:
            painter.row(line.speaker, Rect(x, y, width - 40, 22), "yellow", "bold")
            y += 28
        painter.rows(rows[self._top : self._top + room], (x, y + 11), _ROW, width - 40)
        y += room * _ROW
        self._draw_choices(painter, Rect(x - 8, y + 8, width - 24, _CHOICE - 2), line, shown)
        if self._send:
            back = "Backspace", self._t("dialogue-back"), partial(self._do, "back")
            buttons = [back] if has_back else []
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
        start, end, way, near, far = row.left, row.right, 1, "midleft", "midright"
        if is_right_to_left(line.text + "".join(line.choices[:1])):
            start, end, way, near, far = end, start, -1, far, near
        for n in range(first, first + shown):
            if n == self._chosen or row.collidepoint(painter.mouse):
                painter.box(row, "raised", "yellow" if n == self._chosen else "raised")
            y = row.centery
            painter.text(str(n + 1), (start + 18 * way, y), "yellow", "bold", anchor="center")
            painter.text(line.choices[n], (start + 38 * way, y), anchor=near, width=row.width - 110)
            if n == first + shown - 1 < count - 1:
                more = self._t("dialogue-more-choices", count=count - n - 1)
                painter.text(more, (end - 8 * way, y), "grey", "small", anchor=far)
            painter.on_click(row, partial(self._do, f"choose {n + 1}"))
            row = row.move(0, _CHOICE)

    def _show(self, line: Line) -> None:
        if line != self._line:
            self._line, self._chosen, self._top = line, 0, 0

    def _do(self, command: str) -> None:
        if self._send:
            self._send(command)


def _clear_places(area: Rect, panels: list[Rect]) -> Iterator[Rect]:
    """Yield the parts of `area` that are beside or below the panels, from the highest down."""
    taken = [each.inflate(_MARGIN, _MARGIN) for each in panels]
    for top in sorted({area.top, *(each.bottom for each in taken)}):
        left = area.left
        sides = sorted((each.left, each.right) for each in taken if each.bottom > top)
        for right, next_left in [*sides, (area.right, area.right)]:
            if right - left >= min(_MIN_WIDTH, area.width):
                yield Rect(left, top, right - left, area.bottom - top)
            left = max(left, next_left)
