"""pyglet's keys and modifiers as pygame's."""

from functools import cache
from typing import Final

import pygame
import pyglet

_NAMES: Final = (
    *("UP", "DOWN", "LEFT", "RIGHT", "HOME", "END", "PAGEUP", "PAGEDOWN", "INSERT", "DELETE"),
    *("SPACE", "RETURN", "ESCAPE", "TAB", "BACKSPACE", "LCTRL", "RCTRL"),
    *(f"F{n}" for n in range(1, 13)),
)
"""The keys that both libraries spell alike."""


def types_character(symbol: int | None, modifiers: int) -> bool:
    """Return whether a press may come with a visible character."""
    key = pyglet.window.key
    if modifiers & (key.MOD_CTRL | key.MOD_ALT) == key.MOD_CTRL:
        return False
    return (
        symbol is None  # A key that pyglet does not know, on macOS.
        or symbol >= key.user_key(1)  # The same elsewhere.
        or _is_ascii(symbol)
        or key.NUM_MULTIPLY <= symbol <= key.NUM_9
    )


def key_event(kind: int, symbol: int | None, modifiers: int, text: str = "") -> pygame.Event:
    """Return pygame's event for a key, which typed `text`."""
    text = text if types_character(symbol, modifiers) else ""
    if symbol and _is_ascii(symbol):
        code = symbol
    else:
        code = _named_keys().get(symbol) or ord(text.lower()[:1] or "\0")
    return pygame.Event(kind, key=code, mod=_held(modifiers), unicode=text)


def _is_ascii(symbol: int) -> bool:
    return ord("!") <= symbol <= ord("~")


def _held(modifiers: int) -> int:
    key = pyglet.window.key
    flags = {
        key.MOD_SHIFT: pygame.KMOD_LSHIFT,
        key.MOD_CTRL: pygame.KMOD_LCTRL,
        # On Windows AltGr is Ctrl with Alt, and the overlay knows it by the right Alt.
        key.MOD_ALT: pygame.KMOD_RALT if modifiers & key.MOD_CTRL else pygame.KMOD_LALT,
        key.MOD_COMMAND: pygame.KMOD_LMETA,
    }
    return sum(flag for own, flag in flags.items() if modifiers & own)


@cache
def _named_keys() -> dict[int | None, int]:
    """Not a constant, since importing pyglet's keys needs a display."""
    key = pyglet.window.key
    alike = {getattr(key, name): getattr(pygame, f"K_{name}") for name in _NAMES}
    return alike | {key.NUM_ENTER: pygame.K_KP_ENTER}
