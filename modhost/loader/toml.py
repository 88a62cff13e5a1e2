"""Reads the TOML that people write, and finds the line to blame."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any, Final

from modhost.core.errors import ModError

_POSITION: Final = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONGEST_QUOTE: Final = 80


def parse(text: str, shown: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        position = _POSITION.search(str(error))
        lines = text.rstrip().split("\n")
        line = min(int(position[1]), len(lines)) if position and position[1] else len(lines)
        # Quoted with escapes, which show a character that only looks like a space.
        culprit = repr(lines[line - 1][:_LONGEST_QUOTE])
        raise ModError(
            f"{culprit} is not valid TOML: {_POSITION.sub('', str(error))}. Text needs straight "
            'quotes, as in name = "text", and true and false are in lower case.',
            where=f"{shown}:{line}",
        ) from None


def locate(text: str, shown: str, keys: Sequence[object]) -> str:
    """`file:line` of a nested key, or of as much of it as the text has."""
    at = 0
    for key in keys:
        pattern = rf"^[^#=\n]*?(?<![\w-]){re.escape(str(key))}[\"']?\s*[=.\]]"
        if found := re.compile(pattern, re.MULTILINE).search(text, at):
            at = found.start()
    return f"{shown}:{text.count(chr(10), 0, at) + 1}"
