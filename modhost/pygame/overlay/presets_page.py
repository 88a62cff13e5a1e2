"""The page on which the player switches, saves and deletes presets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, Final

import pygame

from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.words import AnyHost, words_of
from modhost.pygame.panels.view import PanelView

_WIDTH, _BUTTON_WIDTH = 520, 110
_MOST_SHOWN: Final = 200
_NAME_LENGTH: Final = 100


class PresetsPage:
    """A row for each preset. `send` is given the console line for each choice."""

    def __init__(
        self,
        host: AnyHost,
        painter: Painter,
        send: Callable[[str], object],
        close: Callable[[], object],
    ) -> None:
        self.view: Final = PanelView(painter, self._use, close, lambda error: None)
        self._host, self._send, self._t = host, send, words_of(host)
        self._names: list[str] = []
        self._current: str | None = None
        self._typed = ""
        self._doomed: str | None = None
        """The preset whose Delete was pressed once."""
        self._built_for: object = None
        self._tree: w.Widget = w.Column([])

    def refresh(self) -> None:
        """Read the presets, which are files, and so too slow to read in each frame."""
        presets = self._host.presets
        self._names, self._current, self._doomed = presets.names, presets.current, None

    def show(self, room: tuple[int, int]) -> None:
        if self.view.state.focused != f"delete {self._doomed}":
            self._doomed = None
        title = self._t("presets-title")
        state = self._names, self._current, self._typed, self._doomed, title
        if state != self._built_for:
            self._built_for = state
            self._tree = w.Column([*self._rows()], width=_WIDTH)
            for control in self._tree.walk():
                if isinstance(control, w.Control):
                    control.name = control.id
        self.view.show(self._tree, title, room)

    def press(self, key: int, modifiers: int) -> None:
        is_naming = self.view.state.editor is not None
        self.view.press(key, modifiers)
        if is_naming and key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._save()

    @property
    def _new_name(self) -> str:
        """The typed name, or else a free one, since a controller cannot type."""
        free = (name for n in count(1) if (name := f"preset{n}") not in self._names)
        return self._typed or next(free)

    def _rows(self) -> Iterator[w.Widget]:
        t = self._t
        for name in self._names[:_MOST_SHOWN]:
            is_current, is_doomed = name == self._current, name == self._doomed
            about = [w.Text(name, style="bold")]
            about += [w.Text(t("presets-current"), colour="green", style="small")] * is_current
            use = partial(self._send, f"preset use {name}")
            delete = w.Button(
                t("presets-sure" if is_doomed else "presets-delete"),
                partial(self._delete, name),
                id=f"delete {name}",
                colour="red" if is_doomed else "white",
                width=_BUTTON_WIDTH,
            )
            switch = w.Button(t("presets-use"), use, id=f"use {name}", width=_BUTTON_WIDTH)
            yield w.Row([w.Column(about, gap=0), switch, delete], background="raised")
        yield w.Text(t("presets-hint"), colour="grey", style="small")
        field = w.InputWidget(self._typed, self._name, hint=self._new_name, id="name")
        yield w.Row(
            [field, w.Button(t("presets-save"), self._save, id="save", width=_BUTTON_WIDTH)]
        )

    def _use(self, control: Any, value: Any) -> None:
        control.fn(*([] if value is None else [value]))

    def _name(self, text: str) -> None:
        self._typed = text.strip()[:_NAME_LENGTH]

    def _save(self) -> None:
        self._send(f"preset save {self._new_name}")
        self._typed = ""

    def _delete(self, name: str) -> None:
        if self._doomed == name:
            self._send(f"preset delete {name}")
        self._doomed = None if self._doomed == name else name
