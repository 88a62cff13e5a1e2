"""The page that lists the mods."""

from collections.abc import Callable
from functools import partial
from typing import Final

import pygame
from pygame import Rect

from modhost import ModRecord
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.words import AnyHost, mod_title, words_of
from modhost.pygame.panels.view import ADVANCE_KEYS

_MAX_WIDTH: Final = 720
_STATES: Final = {"loaded": "green", "unloaded": "grey", "waiting": "yellow", "failed": "red"}
_ROW: Final = 18


class ModList:
    """A list of every mod, each with a switch."""

    def __init__(
        self,
        host: AnyHost,
        switch: Callable[[str, bool], object],
        settings: Callable[[], object],
        store: Callable[[], object],
    ) -> None:
        self._host, self._switch, self._settings, self._t = host, switch, settings, words_of(host)
        self._store = store
        self._chosen = self._top = 0

    def scroll(self, rows: int) -> None:
        self._chosen = max(0, min(self._chosen + rows, len(self._host.mods) - 1))

    def press(self, key: int) -> None:
        if key in (pygame.K_UP, pygame.K_DOWN):
            self.scroll(1 if key == pygame.K_DOWN else -1)
        elif key == pygame.K_s:
            self._settings()
        elif key == pygame.K_g and self._host.store.has_index:
            self._store()
        elif key in ADVANCE_KEYS and self._chosen < len(records := self._records()):
            self._toggle(self._chosen, records[self._chosen])

    def draw(self, painter: Painter, area: Rect) -> None:
        width, records = min(_MAX_WIDTH, area.width - 32), self._records()
        self.scroll(0)  # The chosen mod may be gone.
        notes = [painter.wrap(self._note(each), width - 110, "small", most=4) for each in records]
        notes = [[row for row in rows if row] for rows in notes]
        heights = [38 + _ROW * len(rows) for rows in notes]
        box = Rect(0, 0, width, min(area.height - 32, 96 + max(38, sum(heights))))
        box.center = area.center
        painter.box(box)
        painter.on_click(box)
        painter.text(self._t("mods"), (box.x + 20, box.y + 28), "yellow", "title")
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
        count = self._t(
            "mods-count" if records else "mods-none",
            first=self._top + 1,
            last=last,
            count=len(records),
        )
        painter.text(count, (box.right - 20, box.y + 28), "grey", "small", anchor="midright")
        button, y = ("S", self._t("settings"), self._settings), box.bottom - 24
        more = [("G", self._t("store"), self._store)] * self._host.store.has_index
        painter.buttons(box.right - 16, y, *more, button, align=1)
        painter.text(
            self._t("mods-hint"),
            (box.x + 20, y),
            "grey",
            "small",
            width=width - 150 - 110 * len(more),
        )

    def _records(self) -> list[ModRecord]:
        """Return the mods by id, since the load order may change while the panel is open."""
        return sorted(self._host.mods.values(), key=lambda record: record.id)

    def _draw_mod(self, painter: Painter, row: Rect, n: int, note: list[str]) -> None:
        record, y = self._records()[n], row.y + 18
        if n == self._chosen or row.collidepoint(painter.mouse):
            painter.box(row, "raised", "edge" if n == self._chosen else "raised")
        painter.on_click(row, partial(self._toggle, n, record))
        is_on, title = _is_on(record), mod_title(self._host, record)
        painter.switch((row.x + 10, y), is_on, _STATES[record.state])
        name = painter.text(title, (row.x + 64, y), style="bold", width=max(80, row.width - 380))
        if record.version not in (None, "0"):
            painter.text(str(record.version), (name.right + 8, y), "grey", "small", width=60)
        if record.language:
            shade = "yellow" if record.language == "python" else "grey"
            painter.text(self._t(f"kind-{record.language}"), (row.right - 230, y), shade, "small")
        at = row.right - 12, y
        painter.text(
            self._t(f"state-{record.state}"), at, _STATES[record.state], "small", anchor="midright"
        )
        colour = "red" if record.problem and is_on else "grey"
        painter.rows(note, (row.x + 64, y + 20), _ROW, colour=colour, style="small")

    def _note(self, record: ModRecord) -> str:
        translated = self._host.translations.find("mod-description", domain=record.id)
        return (
            record.problem or translated or (record.manifest.description if record.manifest else "")
        )

    def _toggle(self, n: int, record: ModRecord) -> None:
        self._chosen = n
        self._switch(record.id, not _is_on(record))


def _is_on(record: ModRecord) -> bool:
    return not (record.disabled or record.unloaded_by_user)
