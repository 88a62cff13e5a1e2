"""The page that lists the mods."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Final

import pygame
from pygame import Rect

from modhost import ModRecord
from modhost.pygame.drawing.painter import Button, Painter
from modhost.pygame.overlay.gamepad import LAYOUT
from modhost.pygame.overlay.words import AnyHost, mod_title, words_of
from modhost.pygame.panels.view import ADVANCE_KEYS

LIST_LAYOUT: Final = {**LAYOUT, "x": "H", "y": "S", "left": "P", "right": "G"}

_MAX_WIDTH: Final = 720
_STATES: Final = {"loaded": "green", "unloaded": "grey", "waiting": "yellow", "failed": "red"}
_ROW: Final = 18
_HEADER, _FOOTER = 52, 80
_SWITCH_WIDTH: Final = 60


class ModList:
    """Every mod in load order, each with a switch. `send` is given console lines."""

    def __init__(
        self,
        host: AnyHost,
        switch: Callable[[str, bool], object],
        send: Callable[[str], object],
        pages: Mapping[str, Callable[[], object]],
    ) -> None:
        self._host, self._switch, self._send, self._t = host, switch, send, words_of(host)
        self._pages = pages
        self._chosen = self._top = 0
        self._chosen_id: str | None = None

    def scroll(self, rows: int) -> None:
        """Choose another mod. The choice follows a mod that has moved."""
        ids = list(self._host.mods)
        at = ids.index(self._chosen_id) if self._chosen_id in ids else self._chosen
        self._chosen = max(0, min(at + rows, len(ids) - 1))
        self._chosen_id = ids[self._chosen] if ids else None

    def press(self, key: int) -> None:
        self.scroll({pygame.K_UP: -1, pygame.K_DOWN: 1}.get(key, 0))
        named = {pygame.K_PAGEUP: "PgUp", pygame.K_PAGEDOWN: "PgDn"}
        name = "Enter" if key in ADVANCE_KEYS else named.get(key, pygame.key.name(key).upper())
        for hint, _, action in (*self._mod_buttons(), *self._page_buttons()):
            if hint == name:
                action()

    def draw(self, painter: Painter, area: Rect) -> None:
        width, records = min(_MAX_WIDTH, area.width - 32), list(self._host.mods.values())
        self.scroll(0)  # The chosen mod may have moved, or be gone.
        notes = [painter.wrap(self._note(each), width - 110, "small", most=4) for each in records]
        notes = [[row for row in rows if row] for rows in notes]
        heights = [38 + _ROW * len(rows) for rows in notes]
        box = Rect(0, 0, width, min(area.height - 32, _HEADER + _FOOTER + max(38, sum(heights))))
        box.center = area.center
        painter.box(box)
        painter.on_click(box)
        painter.text(self._t("mods"), (box.x + 20, box.y + 28), "yellow", "title")
        self._top = min(self._top, self._chosen)
        while self._top < self._chosen and (
            sum(heights[self._top : self._chosen + 1]) > box.height - _HEADER - _FOOTER
        ):
            self._top += 1
        y, last = box.y + _HEADER, self._top
        for n in range(self._top, len(records)):
            if n > self._top and y + heights[n] > box.bottom - _FOOTER:
                break
            row = Rect(box.x + 10, y, width - 20, heights[n] - 2)
            self._draw_mod(painter, row, records[n], notes[n])
            y, last = y + heights[n], n + 1
        count = self._t(
            "mods-count" if records else "mods-none",
            first=self._top + 1,
            last=last,
            count=len(records),
        )
        painter.text(count, (box.right - 20, box.y + 28), "grey", "small", anchor="midright")
        painter.buttons(box.x + 16, box.bottom - 58, *self._mod_buttons())
        y = box.bottom - 24
        left = painter.buttons(box.x + 16, y, *self._page_buttons()) + 8
        if (room := box.right - 20 - left) > 0:
            at = box.right - 20, y
            painter.text(self._t("mods-drop"), at, "grey", "small", anchor="midright", width=room)

    def _mod_buttons(self) -> list[Button]:
        if (record := self._host.mods.get(self._chosen_id or "")) is None:
            return []
        t, verb = self._t, "release" if record.held else "hold"
        return [
            ("Enter", t("mods-switch"), partial(self._toggle, record)),
            ("PgUp", t("mods-move-up"), partial(self._move, record, -1)),
            ("PgDn", t("mods-move-down"), partial(self._move, record, 1)),
            ("H", t(f"mods-{verb}"), partial(self._send, f"{verb} {record.id}")),
        ]

    def _page_buttons(self) -> list[Button]:
        keys = {"presets": "P", "settings": "S"} | (
            {"store": "G"} if self._host.store.has_index else {}
        )
        return [(key, self._t(page), self._pages[page]) for page, key in keys.items()]

    def _draw_mod(self, painter: Painter, row: Rect, record: ModRecord, note: list[str]) -> None:
        y, is_chosen = row.y + 18, record.id == self._chosen_id
        if is_chosen or row.collidepoint(painter.mouse):
            painter.box(row, "raised", "edge" if is_chosen else "raised")
        painter.on_click(row, partial(setattr, self, "_chosen_id", record.id))
        switch = Rect(row.topleft, (_SWITCH_WIDTH, row.height))
        painter.on_click(switch, partial(self._toggle, record))
        is_on, title = _is_on(record), mod_title(self._host, record)
        painter.switch((row.x + 10, y), is_on, _STATES[record.state])
        name = painter.text(title, (row.x + 64, y), style="bold", width=max(80, row.width - 430))
        if record.version not in (None, "0"):
            name = painter.text(str(record.version), (name.right + 8, y), "grey", "small", width=60)
        if record.held:
            painter.text(self._t("mods-held"), (name.right + 8, y), "blue", "small", width=60)
        if record.language:
            kind = "sandboxed" if record.sandboxed else record.language
            shade = "yellow" if kind == "python" else "grey"
            painter.text(self._t(f"kind-{kind}"), (row.right - 230, y), shade, "small")
        at = row.right - 12, y
        painter.text(
            self._t(f"state-{record.state}"), at, _STATES[record.state], "small", anchor="midright"
        )
        colour = "red" if is_on and record.problem and not record.awaits_build else "grey"
        painter.rows(
            note, (row.x + 64, y + 20), _ROW, colour=colour, style="small", across=row.width - 90
        )

    def _note(self, record: ModRecord) -> str:
        translated = self._host.translations.find("mod-description", domain=record.id)
        return (
            record.problem or translated or (record.manifest.description if record.manifest else "")
        )

    def _toggle(self, record: ModRecord) -> None:
        self._chosen_id = record.id
        self._switch(record.id, not _is_on(record))

    def _move(self, record: ModRecord, way: int) -> None:
        ids = list(self._host.mods)
        if record.id in ids and 0 <= (to := ids.index(record.id) + way) < len(ids):
            self._send(f"move {record.id} {'before' if way < 0 else 'after'} {ids[to]}")


def _is_on(record: ModRecord) -> bool:
    return not (record.disabled or record.unloaded_by_user)
