"""Reads the TOML that people write, and finds the line to blame."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, Final

from modhost.core.errors import ModError

_POSITION: Final = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONGEST_QUOTE: Final = 80
_LONGEST_FILE: Final = 1_000_000
_DEEPEST: Final = 32
# tomllib takes time and memory that grow with the square of a dotted key's length.
_KEY_PART: Final = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY: Final = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{_DEEPEST}}}", re.MULTILINE
)
_TOO_DEEP: Final = f"this is nested over {_DEEPEST} deep. Flatten it."
_TOO_LARGE: Final = "this whole number does not fit in 64 bits. Use a smaller one."


def parse(text: str, shown: str) -> dict[str, Any]:
    if len(text) > _LONGEST_FILE:
        raise ModError(f"this file may have at most {_LONGEST_FILE:,} characters.", where=shown)
    if deep := _DEEP_KEY.search(text):
        raise ModError(_TOO_DEEP, where=_line_at(text, shown, deep.start()))
    data = _loads(text, shown)
    if excess := next(_excesses(data, ()), None):
        keys, problem = excess
        raise ModError(problem, where=locate(text, shown, keys))
    return data


def _excesses(value: object, keys: tuple[object, ...]) -> Iterator[tuple[Sequence[object], str]]:
    if len(keys) > _DEEPEST:
        yield keys[:1], _TOO_DEEP
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _excesses(item, (*keys, key))
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        yield [key for key in keys if isinstance(key, str)], _TOO_LARGE


def _loads(text: str, shown: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ModError(_TOO_DEEP, where=shown) from None
    except tomllib.TOMLDecodeError as error:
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
    except ValueError:  # More digits than Python converts.
        raise ModError(_TOO_LARGE, where=shown) from None


def locate(text: str, shown: str, keys: Sequence[object]) -> str:
    """`file:line` of a nested key, or of as much of it as the text has."""
    at = 0
    for key in keys:
        pattern = rf"^[^#=\n]{{0,200}}?(?<![\w-]){re.escape(str(key))}[\"']?[ \t]{{0,80}}+[=.\]]"
        if found := re.compile(pattern, re.MULTILINE).search(text, at):
            at = found.start()
    return _line_at(text, shown, at)


def _line_at(text: str, shown: str, at: int) -> str:
    line = text.count("\n", 0, at) + 1
    return f"{shown}:{line}"
