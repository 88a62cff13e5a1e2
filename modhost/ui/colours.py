"""The colours that have names, and checking any other."""

import re
from collections.abc import Sequence
from typing import Final

from modhost.core.errors import ModError
from modhost.core.text import did_you_mean

COLOURS: Final = {
    "red": "#ff6b74",
    "orange": "#ffa45e",
    "yellow": "#ffd45e",
    "green": "#7ddc6a",
    "cyan": "#6fe3e1",
    "blue": "#6cb2ff",
    "purple": "#a98bff",
    "magenta": "#e58fe0",
    "brown": "#b08560",
    "white": "#eef0f8",
    "grey": "#9aa1bd",
    "gray": "#9aa1bd",
    "black": "#000000",
    "night": "#100f1a",
    "panel": "#1c1b2e",
    "raised": "#2c2c47",
    "edge": "#45486b",
}
"""The colours that have names. The last four are the overlay's backgrounds."""

_HEX: Final = re.compile(r"#([0-9a-fA-F]{2}){3,4}")
_SHORT_HEX: Final = re.compile(r"#[0-9a-fA-F]{3}")


def checked_colour(colour: str | Sequence[int]) -> str:
    """Return a colour's name or its `#rrggbb`, from either of those or from three numbers."""
    if not isinstance(colour, str):
        if len(colour) in (3, 4) and all(type(n) is int and 0 <= n <= 255 for n in colour):
            return f"#{bytes(colour).hex()}"
        raise ModError("a colour's red, green and blue are whole numbers from 0 to 255.")
    if colour in COLOURS or _HEX.fullmatch(colour):
        return colour
    if _SHORT_HEX.fullmatch(colour):
        return "#" + "".join(digit * 2 for digit in colour[1:])
    hint = did_you_mean(colour[:20], COLOURS) or f" Use #rrggbb, or: {', '.join(COLOURS)}."
    raise ModError(f"there is no colour {colour[:20]!r}.{hint}")
