"""Every mod, with a switch."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

import pygame
from pygame import Rect

from modhost import Host, ModRecord
from modhost.tower.window.dialogue_box import ADVANCE_KEYS
from modhost.tower.window.painter import Pen, colour_of

_WIDEST: Final = 720
_STATES: Final = {"loaded": "green", "unloaded": "grey", "waiting": "yellow", "failed": "red"}
_ROW: Final = 18


class ModPanel:
    def __init__(self, host: Host[Any], switch: Callable[[str, bool], object]) -> None:
        self._host, self._switch = host, switch
        self._chosen = self._top = 0

    def scroll(self, rows: int) -> None:
        self._chosen = max(0, min(self._chosen + rows, len(self._host.mods) - 1))

    def press(self, key: int) -> None:
        if key in (pygame.K_UP, pygame.K_DOWN):
            self.scroll(1 if key == pygame.K_DOWN else -1)
        elif key in ADVANCE_KEYS and self._chosen < len(records := self._records()):
            self._toggle(records[self._chosen])

    def draw(self, pen: Pen, area: Rect) -> None:
        width, records = min(_WIDEST, area.width - 32), self._records()
        self.scroll(0)  # The chosen mod may be gone.
        notes = [pen.wrap(_note(each), width - 110, "small", most=4) for each in records]
        notes = [[row for row in rows if row] for rows in notes]
        heights = [38 + _ROW * len(rows) for rows in notes]
        box = Rect(0, 0, width, min(area.height - 32, 96 + max(38, sum(heights))))
        box.center = area.center
        pen.box(box)
        pen.on_click(box)
        pen.text("Mods", (box.x + 20, box.y + 28), "yellow", "title")
        self._top = min(self._top, self._chosen)
        while self._top < self._chosen and (
            sum(heights[self._top : self._chosen + 1]) > box.height - 96
        ):
            self._top += 1
        y, last = box.y + 52, self._top
        for n in range(self._top, len(records)):
            if n > self._top and y + heights[n] > box.bottom - 44:
                break
            self._draw_mod(pen, Rect(box.x + 10, y, width - 20, heights[n] - 2), n, notes[n])
            y, last = y + heights[n], n + 1
        count = f"{self._top + 1} to {last} of {len(records)}" if records else "none yet"
        pen.text(count, (box.right - 20, box.y + 28), "grey", "small", anchor="midright")
        advice = "Enter or a click switches a mod. Drop a file on this window to install it."
        pen.text(advice, (box.x + 20, box.bottom - 22), "grey", "small", width=width - 40)

    def _records(self) -> list[ModRecord]:
        """By id: load order may change under the player's hand."""
        return sorted(self._host.mods.values(), key=lambda record: record.id)

    def _draw_mod(self, pen: Pen, row: Rect, n: int, note: list[str]) -> None:
        record, y = self._records()[n], row.y + 18
        if n == self._chosen or row.collidepoint(pen.mouse):
            pen.box(row, "raised", "edge" if n == self._chosen else "raised")
        pen.on_click(row, partial(self._click, n, record))
        is_on, track = _is_on(record), Rect(row.x + 10, y - 10, 40, 20)
        colour = colour_of(_STATES[record.state] if is_on else "edge")
        pygame.draw.rect(pen.surface, colour, track, border_radius=10)
        knob = track.right - 10 if is_on else track.x + 10, y
        pygame.draw.circle(pen.surface, colour_of("white"), knob, 8)
        name = pen.text(record.id, (row.x + 64, y), style="bold", width=row.width - 380)
        if record.version not in (None, "0"):
            pen.text(str(record.version), (name.right + 8, y), "grey", "small", width=60)
        if record.language == "python":
            pen.text("Python, full rights", (row.right - 230, y), "yellow", "small")
        elif record.language:
            pen.text("Lua, sandboxed", (row.right - 230, y), "grey", "small")
        at = row.right - 12, y
        pen.text(record.state, at, _STATES[record.state], "small", anchor="midright")
        for i, text in enumerate(note):
            colour_name = "red" if record.problem and is_on else "grey"
            pen.text(text, (row.x + 64, y + 20 + i * _ROW), colour_name, "small")

    def _click(self, n: int, record: ModRecord) -> None:
        self._chosen = n
        self._toggle(record)

    def _toggle(self, record: ModRecord) -> None:
        self._switch(record.id, not _is_on(record))


def _is_on(record: ModRecord) -> bool:
    return not (record.disabled or record.unloaded_by_user)


def _note(record: ModRecord) -> str:
    return record.problem or (record.manifest.description if record.manifest else "") or ""
