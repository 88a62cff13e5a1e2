"""Everything that mods need of a game's window, drawn over the game."""

import re
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Final, Literal

import pygame
from pygame import Event, Rect, Surface

from modhost import Line, forward_messages
from modhost.pygame.drawing.line_editor import LineEditor
from modhost.pygame.drawing.painter import Button, Painter
from modhost.pygame.media.sounds import Speaker
from modhost.pygame.overlay.console import DropDownConsole
from modhost.pygame.overlay.dialogue_box import DialogueBox
from modhost.pygame.overlay.gamepad import EVENTS, LAYOUT, Gamepad, Layout, is_push
from modhost.pygame.overlay.keyboard import TypingMode, bindable_names, key_name, typed_by
from modhost.pygame.overlay.messages import Messages
from modhost.pygame.overlay.mod_list import LIST_LAYOUT, ModList
from modhost.pygame.overlay.presets_page import PresetsPage
from modhost.pygame.overlay.requests import Requests
from modhost.pygame.overlay.settings_page import SettingsPage
from modhost.pygame.overlay.status_lines import StatusLines
from modhost.pygame.overlay.store_page import StorePage
from modhost.pygame.overlay.words import DOMAIN, AnyHost, words_of
from modhost.pygame.panels.placement import Panels
from modhost.pygame.panels.view import PanelView

_SKIP_KEYS: Final = (pygame.K_LCTRL, pygame.K_RCTRL)
_TICKS_PER_SKIP: Final = 6
_TICKS_BEFORE_REPEAT, _TICKS_PER_REPEAT = 21, 5
_LONGEST_FRAME: Final = 0.25
_TOOLTIP_WIDTH, _TOOLTIP_ROW = 280, 19
_ARROW_KEYS: Final = (pygame.K_UP, pygame.K_DOWN, pygame.K_LEFT, pygame.K_RIGHT)
_NAVIGATION: Final = ("up", "down", "left", "right", "return", "space", "page_up", "page_down")


class Overlay:
    """The mod list, settings, console, toasts, dialogue, and the mods' panels and sound.

    Make it once the host is entered. Give `handle` every event, and call `draw` before each flip.
    The host must keep ticking, since that runs what the player asks for. Pass `messages` if the
    host's are already sent to it. Without `takes_input`, as for a replay, it only shows.
    """

    _opens_controllers: ClassVar = True

    def __init__(
        self, host: AnyHost, messages: Messages | None = None, *, takes_input: bool = True
    ) -> None:
        self.messages: Final = messages or _messages_of(host)
        """The console's lines and the toasts."""
        self.page: Literal["mods", "settings", "presets", "store"] | None = None
        """The page that is open."""
        self.show_reply: Callable[[str], object] = lambda text: self.messages.toasts.add(
            text, "blue"
        )
        """Is given what a key binding or a widget returns. By default that is a toast."""
        self.shows_lines = True
        """Whether it draws the status lines and the keys' help. A game may draw them itself."""
        self.dialogue_at_top = False
        """Whether dialogue is at the top, and not at the bottom."""
        host.translations.add_folder(Path(__file__).parent, DOMAIN)
        self.messages.shows_news = True
        self._host, self._takes_input, words = host, takes_input, words_of(host)
        self._t = words
        self._painter = painter = _HintingPainter(self._key_label)
        self.gamepad: Final = Gamepad(words)
        """Internal: the game controllers."""
        self._requests = requests = Requests(host, self.messages)
        self.speaker: Final = Speaker(host.sound)
        """Internal: plays the sounds."""
        self.console: Final = DropDownConsole(host, self.messages, requests.type)
        """Internal: the console."""
        self.panels: Final = Panels(host.ui, painter, self._send_own, words)
        """Internal: the mods' panels."""
        self.settings: Final = SettingsPage(
            host, painter, self._change_setting, self.toggle_mods, self._use_key, self._key_label
        )
        """Internal: the settings page."""
        self.store: Final = StorePage(host, painter, requests, self.toggle_mods)
        """Internal: the page for getting mods."""
        self._presets = PresetsPage(host, painter, self._change_mods, self.toggle_mods)
        self._pages: dict[str | None, SettingsPage | PresetsPage | StorePage] = {
            "settings": self.settings,
            "presets": self._presets,
            "store": self.store,
        }
        openers = {
            "settings": self.open_settings,
            "presets": self.open_presets,
            "store": self.open_store,
        }
        self._mod_list = ModList(host, requests.switch, self._change_mods, openers)
        self._dialogue = DialogueBox(self._send_own if takes_input else None, words)
        self._lines = StatusLines(host)
        self._skipped_at: int | None = None
        self._repeat: tuple[Event, int] | None = None
        """A direction that a controller holds, and the tick at which it is pressed again."""
        self._is_typing = self._took_button = False
        self._typing_mode = TypingMode()
        self._drawn_at = time.monotonic()
        host.on_close.add(self._typing_mode.end)
        host.on_close.add(self.gamepad.close)
        if takes_input and self._opens_controllers:
            self.gamepad.open()

    @property
    def has_keyboard(self) -> bool:
        """Whether keys are the overlay's now. A game that polls the keyboard then ignores it."""
        return bool(self.console.is_open or self.page or self._line or self.panels.with_keyboard)

    @property
    def layout(self) -> Layout:
        """Internal: the keys that a controller's buttons stand for now."""
        return LIST_LAYOUT if self.page == "mods" and not self.console.is_open else LAYOUT

    def covers(self, point: tuple[int, int]) -> bool:
        """Return whether a click there is the overlay's."""
        return self._painter.action_at(point) is not None

    def uncovered(self, area: Rect) -> Rect:
        """Return the part of `area` between the panels that are anchored at its sides."""
        return self.panels.uncovered(area)

    def send(self, line: str) -> None:
        """Run a console line before the next tick, and give its reply to `show_reply`."""
        self._requests.send(line, lambda reply: self.show_reply(reply))

    def perform(self, operation: Callable[[], Awaitable[str | None]]) -> None:
        """Run an async function before the next tick. Its text or its error is a toast."""
        self._requests.perform(operation)

    def toggle_mods(self) -> None:
        """Open or close the mod list, as Tab does."""
        self.settings.view.blur()
        self._presets.view.blur()
        self.page = None if self.page == "mods" else "mods"

    def toggle_console(self) -> None:
        """Open or close the console, as F1 does."""
        self.console.is_open = not self.console.is_open

    def open_settings(self) -> None:
        """Open the settings page."""
        self.page = "settings"

    def open_presets(self) -> None:
        """Open the page that switches, saves and deletes presets."""
        self.page = "presets"
        self._presets.refresh()

    def open_store(self) -> None:
        """Open the page that searches the indexes and installs from them."""
        self.page = "store"
        self.messages.toasts.showing.clear()
        self.store.open()

    def handle(self, event: Event) -> bool:
        """Take one event, and return whether it was the overlay's and so is not the game's."""
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.WINDOWLEAVE):
            self._painter.mouse = getattr(event, "pos", (-1, -1))
        if not self._takes_input:
            return False
        if event.type in EVENTS:
            return self._handle_gamepad(event)
        if event.type == pygame.MOUSEBUTTONDOWN or (
            event.type == pygame.KEYDOWN and not hasattr(event, "button")
        ):
            self.gamepad.is_in_use = False
        match event.type:
            case pygame.KEYDOWN:
                # The character of a key that began the editing is not for the editor.
                self._is_typing = self._editor is not None
                is_repeated = hasattr(event, "button") and event.key in _ARROW_KEYS
                due = self._host.clock.ticks + _TICKS_BEFORE_REPEAT
                self._repeat = (event, due) if is_repeated and self.has_keyboard else None
                return self._press(event)
            case pygame.KEYUP if event.key in _SKIP_KEYS:
                self._skipped_at = None
            case pygame.KEYUP if self._repeat and self._repeat[0].key == event.key:
                self._repeat = None
            case pygame.WINDOWFOCUSLOST:
                self._skipped_at = self._repeat = None
            case pygame.TEXTINPUT:
                return self._write(event.text)
            case pygame.TEXTEDITING:
                return self._compose(event.text, getattr(event, "start", 0))
            case pygame.MOUSEMOTION | pygame.MOUSEBUTTONUP | pygame.MOUSEBUTTONDOWN:
                return self._point(event)
            case pygame.MOUSEWHEEL:
                return self._scroll(-event.y)
            case pygame.DROPFILE:
                self._requests.install(Path(event.file))
                return True
        return False

    def update(self) -> None:
        """Start what the player has asked for. `draw` does, so only extra ticks need it."""
        run, ticks = self._host.scripts.current, self._host.clock.ticks
        is_skip_due = self._skipped_at is not None and ticks - self._skipped_at >= _TICKS_PER_SKIP
        if is_skip_due and run and not run.done and run.state != "menu":
            self._skipped_at = ticks
            self._send_own("hurry")
        if not self.has_keyboard:
            self._repeat = None
        elif self._repeat and ticks >= self._repeat[1]:
            self._repeat = self._repeat[0], ticks + _TICKS_PER_REPEAT
            self._press(self._repeat[0])
        self._requests.advance()

    def draw(self, screen: Surface, area: Rect | None = None, dt: float | None = None) -> None:
        """Draw over the game, and play its sounds. All but the console stays inside `area`."""
        now, painter, area = time.monotonic(), self._painter, area or screen.get_rect()
        dt, self._drawn_at = min(now - self._drawn_at, _LONGEST_FRAME) if dt is None else dt, now
        self.update()
        self.speaker.update()
        (self._typing_mode.begin if self._editor else self._typing_mode.end)()
        painter.begin(screen)
        if self.shows_lines:
            self._lines.draw(painter, area)
        self.panels.draw(area)
        if (run := self._host.scripts.current) and run.line:
            at_top, has_back = self.dialogue_at_top, run.has_earlier_line
            self._dialogue.draw(painter, area, run.line, at_top=at_top, has_back=has_back)
        self._draw_page(area)
        if view := self._view_at(painter.mouse):
            _draw_tooltip(painter, view.tooltip_at(painter.mouse))
        self.console.draw(painter, screen.get_rect(), dt)
        # Toasts go below the console, which shows the same lines, and below panels in their corner.
        top = max(self.console.height, self.panels.bottom_of("top_right") - area.top)
        self.messages.toasts.draw(painter, area.move(0, min(top, area.height * 2 // 3)), dt)

    @property
    def _line(self) -> Line | None:
        return run.line if (run := self._host.scripts.current) else None

    @property
    def _view(self) -> PanelView | None:
        """The panel or the page of widgets, if one of those has the keyboard."""
        if self.page:
            return page.view if (page := self._pages.get(self.page)) else None
        return None if self._line else self.panels.with_keyboard

    def _view_at(self, point: tuple[int, int]) -> PanelView | None:
        if self.page or self._line:
            return self._view
        return self.panels.at(point)

    @property
    def _editor(self) -> LineEditor | None:
        if self.console.is_open:
            return self.console.editor
        return view.state.editor if (view := self._view) else None

    def _draw_page(self, area: Rect) -> None:
        if self.page is None:
            return
        painter = self._painter
        painter.tint(area, "night", 170)
        painter.on_click(area, lambda: setattr(self, "page", None))
        if (page := self._pages.get(self.page)) is None:
            self._mod_list.draw(painter, area)
            return
        view = page.view
        page.show(area.inflate(-32, -32).size)
        view.area.center = area.center
        view.draw(painter.surface)
        painter.on_click(view.area, lambda: view.click(painter.mouse))

    def _key_label(self, key: str) -> str:
        if key == self._t("hold-ctrl") and self.gamepad.is_in_use:
            return self._t("hold-button", button=self.gamepad.label("Ctrl", LAYOUT))
        return self.gamepad.label(key, self.layout)

    def _handle_gamepad(self, event: Event) -> bool:
        """Take a controller's event. The game also gets every release, so that nothing sticks."""
        is_open = self.has_keyboard
        if self.gamepad.is_echo(event):
            return is_push(event) and (is_open or self._took_button)
        for key in self.gamepad.keys(event, self.layout):
            if is_open or key.type == pygame.KEYUP or key.key == pygame.K_TAB:
                self.handle(key)
        self._took_button = is_push(event) and (is_open or self.has_keyboard)
        return self._took_button

    def _press(self, event: Event) -> bool:
        key, name, view, editor = event.key, key_name(event.key), self._view, self._editor
        typed, bindings = typed_by(event), self._host.ui.bindings
        bound = next((each for each in bindable_names(event) if each in bindings), None)
        # The key of the backtick also types `~` or `ё`, which a field or a mod may want.
        is_backtick = typed == "`" or (name == "`" and not (typed and (editor or bound)))
        is_console_key = name == "f1" or (is_backtick and (self.console.is_open or not editor))
        if editor and editor.composition:
            pass  # The input method's.
        elif self.page == "settings" and self.settings.waits_for_key and not editor:
            self.settings.take_key(event)
        elif is_console_key or (name == "escape" and self.console.is_open):
            self.toggle_console()
        elif self.console.is_open:
            if name == "c" and event.mod & pygame.KMOD_CTRL:
                self._requests.stop_typed()
            self.console.press(key, event.mod)
        elif name == "tab":
            self.toggle_mods()
        elif name == "escape" and (self.page or view):
            self._escape(view)
        elif self.page == "mods":
            self._mod_list.press(key)
        elif self.page:
            self._pages[self.page].press(key, event.mod)
        elif view and (editor or name in _NAVIGATION):
            view.press(key, event.mod)
        elif key in _SKIP_KEYS:
            self._skipped_at = -_TICKS_PER_SKIP
            return self._line is not None
        elif line := self._line:
            self._dialogue.press(key, line)
        elif bound:
            self._send_own(f"press {bound}")
        else:
            return False
        return True

    def _escape(self, view: PanelView | None) -> None:
        if view and view.state.editor:
            view.blur(keep_text=False)
        elif self.page:
            self.page = None
        else:
            self.panels.close_front_window()

    def _write(self, text: str) -> bool:
        if self.console.is_open:
            self.console.editor.write(text.replace("`", ""))
        elif (view := self._view) and view.state.editor:
            view.write("" if text == " " and not self._is_typing else text)
        else:
            return False
        return True

    def _compose(self, text: str, start: int) -> bool:
        if self.console.is_open:
            self.console.editor.compose(text, start)
        elif (view := self._view) and view.state.editor:
            view.compose(text, start)
        else:
            return False
        return True

    def _point(self, event: Event) -> bool:
        is_click = event.type == pygame.MOUSEBUTTONDOWN
        if event.type != pygame.MOUSEMOTION and event.button != pygame.BUTTON_LEFT:
            return is_click and self.covers(event.pos)
        if not (view := self._view if self.page else None):
            self.panels.follow_mouse(event)
        elif event.type == pygame.MOUSEMOTION:
            view.hover(event.pos)
        elif not is_click:
            view.release()
        if action := is_click and self._painter.action_at(event.pos):
            action()
        return bool(action)

    def _scroll(self, rows: int) -> bool:
        if self.console.is_open:
            self.console.scroll(rows)
        elif view := self._view_at(self._painter.mouse):
            view.scroll(self._painter.mouse, rows)
        elif self.page or self._line:
            (self._mod_list if self.page else self._dialogue).scroll(rows)
        else:
            return False
        return True

    def _change_setting(self, line: str) -> None:
        def show(reply: str) -> None:
            # A refusal names the mod or the file. A change begins with what was changed.
            if ": " in re.split(" = |  ", reply)[0]:
                self.messages.toasts.add(reply, "red")

        self._requests.send(f"host:{line}", show)

    def _change_mods(self, line: str) -> None:
        def show(reply: str) -> None:
            self.messages.toasts.add(reply, "blue")
            if self.page == "presets":
                self._presets.refresh()

        self._requests.send(f"host:{line}", show)

    def _use_key(self, key: str) -> None:
        self.page = None
        self._send_own(f"press {key}")

    def _send_own(self, line: str) -> None:
        """Send a line to the game's command or the host's, though a mod has one of that name."""
        commands, name = self._host.commands, line.partition(" ")[0]
        if (found := commands.find(name)) and found.owner.is_mod:
            line = f"game:{line}" if commands.find(f"game:{name}") else f"host:{line}"
        self.send(line)


class _HintingPainter(Painter):
    """A painter whose buttons call each key what `label` does."""

    def __init__(self, label: Callable[[str], str]) -> None:
        super().__init__(Surface((0, 0)))
        self._label = label

    def buttons(self, x: int, y: int, *buttons: Button, align: float = 0) -> int:
        named = [(self._label(key), text, action) for key, text, action in buttons]
        return super().buttons(x, y, *named, align=align)


def _messages_of(host: AnyHost) -> Messages:
    messages, stack = Messages(), ExitStack()
    for fault in host.faults:
        messages.show(str(fault), "red")
    stack.enter_context(forward_messages(host, messages.show))
    host.on_close.add(stack.close)
    return messages


def _draw_tooltip(painter: Painter, text: str) -> None:
    """Draw text beside the mouse."""
    if text:
        rows = painter.wrap(text, _TOOLTIP_WIDTH, "small", most=12)
        width = max(painter.width(row, "small") for row in rows) + 20
        box = Rect(14, 18, width, len(rows) * _TOOLTIP_ROW + 10).move(painter.mouse)
        painter.box(box := box.clamp(painter.surface.get_rect()), "night")
        painter.rows(rows, (box.x + 10, box.y + 14), _TOOLTIP_ROW, style="small")
