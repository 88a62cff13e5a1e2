"""The keys that mods may bind, and their bindings."""

from collections.abc import Callable
from typing import Final

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError

SHOWN_LENGTH: Final = 200

_NAMED_KEYS: Final = (
    *("up", "down", "left", "right"),
    *("space", "return", "home", "end", "insert", "delete", "page_up", "page_down"),
    *(f"f{n}" for n in (2, 3, 4, 6, 7, 8, 10, 11, 12)),
)


def is_free_key(key: str) -> bool:
    """Return whether mods may use this key. The overlay and the game keep the others."""
    return key in _NAMED_KEYS or (len(key) == 1 and key.isprintable() and key not in "` ")


def checked_key(key: str) -> str:
    """Return a key's name in lower case, or raise `ModError` if mods may not use it."""
    name = str(key)[:20].lower()
    if not is_free_key(name):
        named = ", ".join(_NAMED_KEYS)
        raise ModError(f"{name!r} is not a valid key for a mod. Use one character, or: {named}.")
    return name


class KeyBinding(Callback):
    """A mod's function for one key."""

    __slots__ = ("help", "key")

    def __init__(self, key: str, fn: Callable[[], object], help: str) -> None:
        self.key: Final = checked_key(key)
        self.help: Final = str(help)[:SHOWN_LENGTH]
        super().__init__(fn, f"the key {self.key}", waits=True)
