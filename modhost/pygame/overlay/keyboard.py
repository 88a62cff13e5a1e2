"""The keyboard: the names of its keys, and its state while the player edits text."""

import ctypes
import sys
from contextlib import suppress
from typing import Final

import pygame
from pygame import Event

from modhost import is_free_key

_REPEAT: Final = (350, 35)


def key_name(key: int) -> str:
    """Return a key's own name, whatever is held with it."""
    if 0 < key <= sys.maxunicode and (character := _character(chr(key))):
        return character
    name = pygame.key.name(key).replace(" ", "_").strip("[]")  # The keypad has `[+]`.
    return {"enter": "return", "equals": "="}.get(name, name)


def bindable_names(event: Event) -> list[str]:
    """Return the names by which a mod may have bound a press, the most exact first."""
    own, typed, held = key_name(event.key), typed_by(event), getattr(event, "mod", 0)
    keys = [typed, own]
    # AltGr is reported as the right Alt, and on Windows as the left Ctrl too.
    if held & (pygame.KMOD_RALT | pygame.KMOD_MODE) and typed not in ("", own):
        keys, held = [typed], held & ~(pygame.KMOD_RALT | pygame.KMOD_LCTRL)
    prefix = "ctrl+" * bool(held & pygame.KMOD_CTRL) + "alt+" * bool(held & pygame.KMOD_ALT)
    shifts = ("shift+", "") if held & pygame.KMOD_SHIFT else ("",)
    names = (prefix + shift + key for key in dict.fromkeys(keys) for shift in shifts)
    return [name for name in names if is_free_key(name)]


def typed_by(event: Event) -> str:
    """Return the visible character that a press types, in lower case, or "" for none."""
    return _character(getattr(event, "unicode", ""))


class TypingMode:
    """Key repeat and text input, which are on while a field is edited, and else the game's."""

    def __init__(self) -> None:
        self._found: tuple[tuple[int, int], bool] | None = None

    def begin(self) -> None:
        if self._found is None and pygame.display.get_init():
            self._found = pygame.key.get_repeat(), _is_text_input_on()
            pygame.key.set_repeat(*_REPEAT)
            pygame.key.start_text_input()

    def end(self) -> None:
        found, self._found = self._found, None
        if found and pygame.display.get_init():
            repeat, had_text_input = found
            pygame.key.set_repeat(*repeat)
            if not had_text_input:
                pygame.key.stop_text_input()


def _character(text: str) -> str:
    return text.lower()[0] if len(text) == 1 and text.isprintable() and text != " " else ""


def _is_text_input_on() -> bool:
    """Ask pygame's SDL, since pygame does not tell. If that fails, assume pygame's default."""
    with suppress(OSError, AttributeError):
        library = "SDL2.dll" if sys.platform == "win32" else pygame.base.__file__
        return bool(ctypes.CDLL(library).SDL_IsTextInputActive())
    return True
