"""The settings page: the player's language and volume, each mod's settings, and the keys."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Final

import pygame
from pygame import Event

from modhost import ModRecord
from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.keyboard import bindable_names
from modhost.pygame.overlay.words import AnyHost, mod_title, words_of
from modhost.pygame.panels.placement import as_word
from modhost.pygame.panels.view import ExactSlider, PanelView

_WIDTH, _CONTROL_WIDTH = 520, 220
_TEXT_LENGTH, _CHOICES_SHOWN, _LANGUAGES_SHOWN = 1000, 100, 1000
_WIDGETS_SHOWN: Final = 4000
_SLIDER_STEPS, _LARGEST_ON_SLIDER = 1000, 1e12
_FINEST_STEP: Final = 1e-10
_TRY_WIDTH: Final = 64


class SettingsPage:
    """A window of widgets. `send` is given the console line for each change.

    `press_key` is given the key of a binding that the player uses from here.
    """

    def __init__(
        self,
        host: AnyHost,
        painter: Painter,
        send: Callable[[str], object],
        close: Callable[[], object],
        press_key: Callable[[str], object],
        key_label: Callable[[str], str],
    ) -> None:
        self.view: Final = PanelView(painter, self._use, close, lambda error: None)
        self._host, self._send, self._t = host, send, words_of(host)
        self._press_key, self._key_label = press_key, key_label
        self._rebinding: str | None = None
        """The id of the binding that waits for its new key."""
        self._built_for: object = None
        self._meanings: dict[str, dict[Any, Any]] = {}
        """For each choice, the value that each of its labels stands for."""
        self._tree: w.Widget = w.Column([])

    @property
    def waits_for_key(self) -> bool:
        return self._rebinding is not None and self.view.state.focused == f"bind {self._rebinding}"

    def show(self, room: tuple[int, int]) -> None:
        host, title = self._host, self._t("settings-title")
        self._rebinding = self._rebinding if self.waits_for_key else None
        records = [r for r in host.mods.values() if r.manifest and r.manifest.settings]
        state = (
            [(each.manifest, each.settings) for each in records],
            [(each.id, each.key, each.help) for each in host.ui.all_bindings],
            self._rebinding and (self._rebinding, self._key_label("Esc")),
            (host.sound.volume, host.translations.languages(), host.translations.language, title),
        )
        if state != self._built_for:
            self._built_for = state
            empty = [] if records else [_small(self._t("settings-none"))]
            rows = chain(self._own_rows(), *map(self._rows_of, records), empty, self._key_rows())
            self._tree = w.Column([*_that_fit(rows)], width=_WIDTH)
        self.view.show(self._tree, title, room)

    def press(self, key: int, modifiers: int) -> None:
        self.view.press(key, modifiers)

    def take_key(self, event: Event) -> None:
        """Give a press to the binding that waits. One that cannot be bound leaves it waiting."""
        names = [] if hasattr(event, "button") else bindable_names(event)
        if event.key == pygame.K_BACKSPACE:
            names = [e.default_key for e in self._host.ui.all_bindings if e.id == self._rebinding]
        if names:
            self._send(f"bind {self._rebinding} {names[0]}")
        if names or event.key in (pygame.K_ESCAPE, pygame.K_BACKSPACE):
            self._rebinding = None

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
        yield _heading(mod_title(self._host, record))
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

    def _key_rows(self) -> Iterator[w.Widget]:
        t, bindings, conflicts = self._t, self._host.ui.all_bindings, self._host.ui.key_conflicts
        if bindings:
            yield _heading(t("settings-keys"))
        for each in bindings:
            rivals = [other.id for other in conflicts.get(each.key, ()) if other is not each]
            text, colour, label = each.key, "white", w.Text(each.help or each.id)
            about = [label, _small(each.id)] if each.help else [label]
            if each.id == self._rebinding:
                reset, cancel = map(self._key_label, ("Backspace", "Esc"))
                hint = t("keys-hint", reset=reset, default=each.default_key, cancel=cancel)
                text, colour, about = t("keys-press"), "yellow", [_small(hint, "yellow")]
            elif rivals:
                shared = t("keys-shared", id=each.id, others=", ".join(rivals[:5]))
                colour, about = "red", [label, _small(shared, "red")]
            key = w.Button(text, colour=colour, width=_CONTROL_WIDTH - _TRY_WIDTH - 6)
            # Of two on one key, a press would run the other.
            is_live = not rivals or conflicts[each.key][-1] is each
            use = w.Button(t("keys-use"), width=_TRY_WIDTH, enabled=is_live)
            key.name, use.name = f"bind {each.id}", f"press {each.id} {each.key}"
            yield w.Row([w.Column(about, gap=0), key, use], gap=6)

    def _row(self, label: str, note: str, control: w.Control, command: str) -> w.Widget:
        control.name, control.width = command, _CONTROL_WIDTH
        below = _small(note) if note else None
        return w.Row([w.Column([w.Text(label[:_TEXT_LENGTH]), below], gap=0), control])

    def _use(self, control: w.Control, value: Any) -> None:
        match control.name.split(" ", 1):
            case "bind", id:
                self._rebinding = id
            case "press", words:
                self._press_key(words.rpartition(" ")[2])
            case _:
                self._set(control, value)

    def _set(self, control: w.Control, value: Any) -> None:
        value = self._meanings[control.name][value] if isinstance(control, w.Choice) else value
        self._send(f"{control.name} {as_word(value) if control.name.startswith('set') else value}")


def _heading(text: str) -> w.Widget:
    return w.Text(text, style="bold", colour="yellow", background="night")


def _small(text: str, colour: str = "grey") -> w.Widget:
    return w.Text(text[:_TEXT_LENGTH], colour=colour, style="small")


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
    if isinstance(value, int | float) and (step := _slider_step(setting)):
        slider = ExactSlider if setting.step else w.Slider
        return slider(value, min=setting.min, max=setting.max, step=step)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return w.InputWidget(text[:_TEXT_LENGTH], enabled=len(text) <= _TEXT_LENGTH)


def _slider_step(setting: Any) -> float | None:
    """Return the step of a number's slider, or None if its range does not suit one."""
    if not all(
        end is not None and abs(end) < _LARGEST_ON_SLIDER for end in (setting.min, setting.max)
    ):
        return None
    span, step = setting.max - setting.min, setting.step
    most = _LARGEST_ON_SLIDER if step else _SLIDER_STEPS
    if isinstance(setting.default, int) or span <= 0:
        step = step or 1
    step = step or min(0.1, 10.0 ** (math.floor(math.log10(span)) - 2))
    return float(step) if step >= _FINEST_STEP and span <= step * most else None
