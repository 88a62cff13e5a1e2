"""The panel that lists the mods."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

import pygame
from pygame import Rect

from modhost import Host, ModRecord
from modhost.tower.window.dialogue_box import ADVANCE_KEYS
from modhost.tower.window.painter import Painter

_MAX_WIDTH: Final = 720
_STATES: Final = {"loaded": "green", "unloaded": "grey", "waiting": "yellow", "failed": "red"}
_ROW: Final = 18


class ModPanel:
    """A list of every mod, each with a switch."""

    def __init__(self, host: Host[Any], switch: Callable[[str, bool], object]) -> None:
        self._host, self._switch = host, switch
        self._chosen = self._top = 0

    def scroll(self, rows: int) -> None:
        self._chosen = max(0, min(self._chosen + rows, len(self._host.mods) - 1))

    def press(self, key: int) -> None:
        if key in (pygame.K_UP, pygame.K_DOWN):
            self.scroll(1 if key == pygame.K_DOWN else -1)
        elif key in ADVANCE_KEYS and self._chosen < len(records := self._records()):
            self._toggle(self._chosen, records[self._chosen])

    def draw(self, painter: Painter, area: Rect) -> None:
        width, records = min(_MAX_WIDTH, area.width - 32), self._records()
        self.scroll(0)  # The chosen mod may be gone.
        notes = [painter.wrap(_note(each), width - 110, "small", most=4) for each in records]
        notes = [[row for row in rows if row] for rows in notes]
        heights = [38 + _ROW * len(rows) for rows in notes]
        box = Rect(0, 0, width, min(area.height - 32, 96 + max(38, sum(heights))))
        box.center = area.center
        painter.box(box)
        painter.on_click(box)
        painter.text("Mods", (box.x + 20, box.y + 28), "yellow", "title")
        self._top = min(self._top, self._chosen)
        while self._top < self._chosen and (
            sum(heights[self._top : self._chosen + 1]) > box.height - 96
        ):
            self._top += 1
        y, last = box.y + 52, self._top
        for n in range(self._top, len(records)):
            if n > self._top and y + heights[n] > box.bottom - 44:
                break
            self._draw_mod(painter, Rect(box.x + 10, y, width - 20, heights[n] - 2), n, notes[n])
            y, last = y + heights[n], n + 1
        count = f"{self._top + 1} to {last} of {len(records)}" if records else "none yet"
        painter.text(count, (box.right - 20, box.y + 28), "grey", "small", anchor="midright")
        hint = "Enter or a click switches a mod. Drop a file on this window to install it."
        painter.text(hint, (box.x + 20, box.bottom - 22), "grey", "small", width=width - 40)

    def _records(self) -> list[ModRecord]:
        """Return the mods by id, since the load order may change while the panel is open."""
        return sorted(self._host.mods.values(), key=lambda record: record.id)

    def _draw_mod(self, painter: Painter, row: Rect, n: int, note: list[str]) -> None:
        record, y = self._records()[n], row.y + 18
        if n == self._chosen or row.collidepoint(painter.mouse):
            painter.box(row, "raised", "edge" if n == self._chosen else "raised")
        painter.on_click(row, partial(self._toggle, n, record))
        is_on, track = _is_on(record), Rect(row.x + 10, y - 10, 40, 20)
        painter.rect(track, _STATES[record.state] if is_on else "edge", radius=10)
        painter.circle((track.right - 10 if is_on else track.x + 10, y), 8, "white")
        name = painter.text(record.id, (row.x + 64, y), style="bold", width=row.width - 380)
        if record.version not in (None, "0"):
            painter.text(str(record.version), (name.right + 8, y), "grey", "small", width=60)
        if record.language == "python":
            painter.text("Python, full rights", (row.right - 230, y), "yellow", "small")
        elif record.language:
            painter.text("Lua, sandboxed", (row.right - 230, y), "grey", "small")
        at = row.right - 12, y
        painter.text(record.state, at, _STATES[record.state], "small", anchor="midright")
        colour = "red" if record.problem and is_on else "grey"
        painter.rows(note, (row.x + 64, y + 20), _ROW, colour=colour, style="small")

    def _toggle(self, n: int, record: ModRecord) -> None:
        self._chosen = n
        self._switch(record.id, not _is_on(record))


def _is_on(record: ModRecord) -> bool:
    return not (record.disabled or record.unloaded_by_user)


def _note(record: ModRecord) -> str:
    return record.problem or (record.manifest.description if record.manifest else "") or ""
