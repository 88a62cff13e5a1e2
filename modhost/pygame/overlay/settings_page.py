"""The settings page: the player's language and volume, and each mod's, from its manifest."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Final

from modhost import ModRecord
from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.words import AnyHost, mod_title, words_of
from modhost.pygame.panels.placement import as_word
from modhost.pygame.panels.view import PanelView

_WIDTH, _CONTROL_WIDTH = 520, 220
_TEXT_LENGTH, _CHOICES_SHOWN, _LANGUAGES_SHOWN = 1000, 100, 1000
_WIDGETS_SHOWN: Final = 4000
_SLIDER_STEPS, _LARGEST_ON_SLIDER = 1000, 1e12


class SettingsPage:
    """A window of widgets. `send` is given the console line for each change."""

    def __init__(
        self,
        host: AnyHost,
        painter: Painter,
        send: Callable[[str], object],
        close: Callable[[], object],
    ) -> None:
        self.view: Final = PanelView(painter, self._use, close, lambda error: None)
        self._host, self._send, self._t = host, send, words_of(host)
        self._built_for: object = None
        self._meanings: dict[str, dict[Any, Any]] = {}
        """For each choice, the value that each of its labels stands for."""
        self._tree: w.Widget = w.Column([])

    def show(self, room: tuple[int, int]) -> None:
        host = self._host
        records = [r for r in host.mods.values() if r.manifest and r.manifest.settings]
        shown = [(each.manifest, each.settings) for each in records]
        state = shown, host.sound.volume, host.translations.languages(), self._t("settings-title")
        if (state, host.translations.language) != self._built_for:
            self._built_for = state, host.translations.language
            rows = _that_fit(chain(self._own_rows(), *map(self._rows_of, records)))
            empty = (
                None if records else w.Text(self._t("settings-none"), colour="grey", style="small")
            )
            self._tree = w.Column([*rows, empty], width=_WIDTH)
        self.view.show(self._tree, self._t("settings-title"), room)

    def _own_rows(self) -> Iterator[w.Widget]:
        translations = self._host.translations
        codes, current = translations.languages(), translations.language
        self._meanings = {"language": {name: code for code, name in codes.items()}}
        shown = codes.get(current) or codes.get(current.partition("-")[0], current)
        choice = w.Choice(list(codes.values())[:_LANGUAGES_SHOWN], shown)
        yield self._row(self._t("settings-language"), "", choice, "language")
        volume = w.Slider(round(self._host.sound.volume * 100), step=5)
        yield self._row(self._t("settings-volume"), "", volume, "volume")

    def _rows_of(self, record: ModRecord) -> Iterator[w.Widget]:
        assert record.manifest is not None
        find, values = self._host.translations.find, record.settings
        yield w.Text(
            mod_title(self._host, record), style="bold", colour="yellow", background="night"
        )
        for name, setting in record.manifest.settings.items():
            label = find(f"setting-{name}", domain=record.id) or name.replace("_", " ").capitalize()
            note = find(f"setting-{name}.description", domain=record.id) or setting.description
            control, command = _control_for(setting, values[name]), f'set "{record.id}" "{name}"'
            if isinstance(control, w.Choice):
                labels = {
                    each: find(f"setting-{name}.{each}", domain=record.id) or each
                    for each in control.options
                }
                control.options, control.value = (
                    tuple(labels.values()),
                    labels.get(control.value, ""),
                )
                self._meanings[command] = {label: each for each, label in labels.items()}
            yield self._row(label, note, control, command)

    def _row(self, label: str, note: str, control: w.Control, command: str) -> w.Widget:
        control.name, control.width = command, _CONTROL_WIDTH
        below = w.Text(note[:_TEXT_LENGTH], colour="grey", style="small") if note else None
        return w.Row([w.Column([w.Text(label[:_TEXT_LENGTH]), below], gap=0), control])

    def _use(self, control: w.Control, value: Any) -> None:
        value = self._meanings[control.name][value] if isinstance(control, w.Choice) else value
        self._send(f"{control.name} {as_word(value) if control.name.startswith('set') else value}")


def _that_fit(rows: Iterable[w.Widget]) -> Iterator[w.Widget]:
    """Yield as many rows as one panel can hold."""
    size = 0
    for row in rows:
        if (size := size + row.size) > _WIDGETS_SHOWN:
            return
        yield row


def _control_for(setting: Any, value: Any) -> w.Control:
    if isinstance(value, bool):
        return w.Checkbox("", value)
    if setting.choices and len(setting.choices) <= _CHOICES_SHOWN:
        return w.Choice(
            [str(each)[:_TEXT_LENGTH] for each in setting.choices], str(value)[:_TEXT_LENGTH]
        )
    if isinstance(value, int | float) and None not in (setting.min, setting.max):
        step = 1 if isinstance(value, int) else 0.01 if setting.max - setting.min <= 10 else 0.1
        if setting.max - setting.min <= step * _SLIDER_STEPS and abs(value) < _LARGEST_ON_SLIDER:
            return w.Slider(value, min=setting.min, max=setting.max, step=step)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return w.InputWidget(text[:_TEXT_LENGTH], enabled=len(text) <= _TEXT_LENGTH)
