"""Giving a pyglet window's events to the overlay as pygame's."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import pygame
import pyglet
from pygame import Event

from modhost.pygame.drawing.line_editor import LineEditor
from modhost.pyglet.keys import key_event, types_character

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

WindowEvent: TypeAlias = tuple[Any, ...]
"""An event's name, followed by its arguments."""


class EventFilter:
    """Offers each event to `handle`, and returns those that are left for the game.

    The overlay needs a press together with its character, but pyglet sends two events, one right
    after the other. So the first waits for the second, or at most until the next event or flip.
    """

    def __init__(
        self,
        window: "BaseWindow",
        handle: Callable[[Event], bool],
        point_at: Callable[[float, float], tuple[int, int]],
        editor: Callable[[], LineEditor | None],
    ) -> None:
        self._window, self._handle, self._point_at, self._editor = window, handle, point_at, editor
        self._waiting: WindowEvent | None = None
        self._taken_key: Event | None = None
        """The latest press, while it is held, if the overlay took it."""
        self._is_repeating = self._took_click = False
        self._wheel = 0.0

    def filter(self, event: WindowEvent) -> list[WindowEvent]:
        """Take an event, and return the ones that the game should get now."""
        if (first := self._waiting) and {first[0], event[0]} == {"on_key_press", "on_text"}:
            self._waiting = None
            press, text = (event, first) if first[0] == "on_text" else (first, event)
            taken = {press: self._press(press[1], press[2], text[1]), text: self._take(text)}
            return [each for each in (first, event) if not taken[each]]
        left = self.flush()
        if _begins_pair(event):
            self._waiting = event
        elif not self._take(event):
            left.append(event)
        return left

    def flush(self) -> list[WindowEvent]:
        """Stop waiting for the second of a pair, and return the first if it is the game's."""
        event, self._waiting = self._waiting, None
        return [event] if event and not self._take(event) else []

    def _take(self, event: WindowEvent) -> bool:
        """Offer an event to the overlay, and return whether the game must not get it."""
        match event:
            case "on_key_press", symbol, modifiers:
                return self._press(symbol, modifiers)
            case "on_key_release", symbol, modifiers:
                self._handle(release := key_event(pygame.KEYUP, symbol, modifiers))
                if self._taken_key and release.key in (self._taken_key.key, pygame.K_UNKNOWN):
                    self._taken_key = None
            case "on_text", text:
                return self._handle(Event(pygame.TEXTINPUT, text=text)) or bool(self._taken_key)
            case "on_text_motion" | "on_text_motion_select", _:
                # pyglet repeats no press. A motion comes with the press, and then for each repeat.
                if self._taken_key and self._is_repeating and self._editor():
                    self._handle(self._taken_key)
                self._is_repeating = True
                return bool(self._taken_key or self._editor())
            case "on_mouse_motion" | "on_mouse_drag" as name, x, y, *_:
                self._handle(Event(pygame.MOUSEMOTION, pos=self._point_at(x, y)))
                return name == "on_mouse_drag" and self._took_click
            case "on_mouse_press", x, y, button, _:
                self._took_click = self._click(pygame.MOUSEBUTTONDOWN, x, y, button)
                return self._took_click
            case "on_mouse_release", x, y, button, _:
                self._took_click = self._click(pygame.MOUSEBUTTONUP, x, y, button)
            case "on_mouse_scroll", _, _, _, turn:
                rows = int(self._wheel + turn)  # A touchpad turns it by fractions.
                self._wheel += turn - rows
                return self._handle(Event(pygame.MOUSEWHEEL, y=rows))
            case "on_mouse_leave", _, _:
                self._handle(Event(pygame.WINDOWLEAVE))
            case ("on_deactivate",):
                self._taken_key = None
                self._handle(Event(pygame.WINDOWFOCUSLOST))
            case "on_file_drop", _, _, paths:
                taken = [self._handle(Event(pygame.DROPFILE, file=path)) for path in paths]
                return any(taken)
        return False

    def _press(self, symbol: int | None, modifiers: int, text: str = "") -> bool:
        press, key = key_event(pygame.KEYDOWN, symbol, modifiers, text), pyglet.window.key
        # pygame has no clipboard without a window of its own.
        if (
            (editor := self._editor())
            and symbol == key.V
            and modifiers & key.MOD_ACCEL
            and not text
        ):
            editor.write(self._window.get_clipboard_text())
        self._taken_key, self._is_repeating = press if self._handle(press) else None, False
        return self._taken_key is not None

    def _click(self, kind: int, x: float, y: float, button: int) -> bool:
        button = pygame.BUTTON_LEFT if button == pyglet.window.mouse.LEFT else pygame.BUTTON_RIGHT
        return self._handle(Event(kind, pos=self._point_at(x, y), button=button))


def _begins_pair(event: WindowEvent) -> bool:
    if pyglet.compat_platform == "darwin":  # It sends the text first.
        return bool(event[0] == "on_text")
    return event[0] == "on_key_press" and types_character(*event[1:])
