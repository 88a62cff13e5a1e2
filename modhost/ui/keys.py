"""The names of the keys that mods may bind."""

import re
import unicodedata
from typing import Final

from modhost.core.errors import ModError

SHOWN_LENGTH: Final = 200

_MODIFIERS: Final = ("ctrl+", "alt+", "shift+")
_MODIFIER: Final = re.compile(r"(?:ctrl|alt|shift)\+")
_NAMED_KEYS: Final = (
    *("up", "down", "left", "right"),
    *("space", "return", "home", "end", "insert", "delete", "page_up", "page_down"),
    *(f"f{n}" for n in (2, 3, 4, 6, 7, 8, 10, 11, 12)),
)


def is_free_key(key: str) -> bool:
    """Return whether mods may use this key. The overlay and the game keep the others."""
    try:
        checked_key(key)
    except ModError:
        return False
    return True


def checked_key(key: str) -> str:
    """Return a key's usual name, such as "ctrl+shift+g". Raise `ModError` if it is not for mods."""
    given = str(key)[:40]
    # Python's lower case of the Turkish İ is two characters.
    name = unicodedata.normalize("NFC", given).replace("İ", "i").lower()
    held = set()
    while modifier := _MODIFIER.match(name):
        held.add(modifier[0])
        name = name[modifier.end() :]
    if not (name in _NAMED_KEYS or (len(name) == 1 and name.isprintable() and name not in "` ")):
        raise ModError(
            f"{given!r} is not a valid key for a mod. Use one character other than `, or: "
            f"{', '.join(_NAMED_KEYS)}. Before it may stand {', '.join(_MODIFIERS)}."
        )
    if "shift+" in held and len(name) == 1 and not name.isalpha():
        raise ModError(
            f"{given!r} is not a valid key for a mod: shift+ goes with letters and named keys. "
            "Write the character that it types, such as ? for shift+/."
        )
    return "".join(each for each in _MODIFIERS if each in held) + name
