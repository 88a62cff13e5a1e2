"""Reads the TOML that people write, and finds the line of each error."""

import contextlib
import os
import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit

TOML_LENGTH: Final = FixedLimit(1_000_000, "characters in a TOML file", "Shorten it.")
TOML_DEPTH: Final = FixedLimit(32, "levels of nesting in a TOML file", "Flatten it.")

_POSITION: Final = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONGEST_QUOTE: Final = 80
_PRIVATE_ADDRESS: Final = re.compile(r"://[^@?]{0,200}[@?].*")
# tomllib takes time and memory that grow with the square of a dotted key's length.
_KEY_PART: Final = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY: Final = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{TOML_DEPTH.value}}}", re.MULTILINE
)
_BARE_VALUE: Final = re.compile(r"""=[ \t\[]*+(?:[^\W\d]|["'\u2018-\u201e])""")
_STATEMENT_START: Final = re.compile(
    r"^(?=[ \t]*+(?:\[|[^\s#\"',\]]|[\"'][^\n=]*+=))", re.MULTILINE
)
_BRACE_OR_TEXT: Final = re.compile(
    r"""\{(?=(\s*+\})?)|#.*+|"{3}(?:[^"\\]++|\\[\s\S]|"{1,2}(?!"))*+"{3,5}"""
    r"""|'{3}(?:[^']++|'{1,2}(?!'))*+'{3,5}|"(?:[^"\\]++|\\.)*+"|'[^']*+'"""
)
_INLINE: Final = os.urandom(16).hex()
"""A key that no file has."""
_QUOTES: Final = (
    'Text needs straight quotes, as in name = "text", and true and false are in lower case.'
)
_FORM: Final = "Each line is name = value, or a [table], with ordinary spaces."
_TOO_LARGE: Final = "this whole number does not fit in 64 bits. Use a smaller one."


def parse(text: str, shown: str) -> dict[str, Any]:
    if len(text) > TOML_LENGTH.value:
        raise TOML_LENGTH.exceeded(where=shown)
    if deep := _DEEP_KEY.search(text):
        raise TOML_DEPTH.exceeded(where=_line_at(text, shown, deep.start()))
    data = _loads(text, shown)
    _check_limits(data, (), text, shown)
    return data


def parse_with_sections(text: str, shown: str, section: Callable[[Any], Any]) -> dict[str, Any]:
    """Parse, and call `section` on each table that a header or a dotted key makes.

    tomllib cannot tell those from inline tables, and tomlkit is many times slower. So a copy of the
    text is parsed too, with one more key in each inline table.
    """
    data = parse(text, shown)
    marked = _BRACE_OR_TEXT.sub(_mark_inline, text) if "{" in text else text
    return _with_sections(data, data if marked == text else tomllib.loads(marked), section)


def _mark_inline(found: re.Match[str]) -> str:
    if found[0] != "{":
        return found[0]
    return f"{{{_INLINE} = 0{'' if found[1] else ','}"


def _with_sections(
    table: dict[str, Any], marked: dict[str, Any], section: Callable[[Any], Any]
) -> dict[str, Any]:
    for key, value in table.items():
        if isinstance(value, dict) and _INLINE not in marked[key]:
            table[key] = section(_with_sections(value, marked[key], section))
    return table


def salvage(text: str) -> dict[str, Any]:
    """Return what the valid statements of an invalid file say. Of equal keys, the first counts."""
    data: dict[str, Any] = {}
    header = ""
    for statement in _STATEMENT_START.split(text[: TOML_LENGTH.value]):
        if is_header := statement.lstrip().startswith("["):
            header = statement.partition("\n")[0] + "\n"
        with contextlib.suppress(ModError):
            _merge(data, parse(header if is_header else header + statement, ""))
    return data


def _merge(data: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(data.get(key), dict):
            _merge(data[key], value)
        else:
            data.setdefault(key, value)


def _check_limits(value: object, keys: tuple[object, ...], text: str, shown: str) -> None:
    if len(keys) > TOML_DEPTH.value:
        raise TOML_DEPTH.exceeded(where=locate(text, shown, keys[:1]))
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_limits(item, (*keys, key), text, shown)
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        names = [key for key in keys if isinstance(key, str)]
        raise ModError(_TOO_LARGE, where=locate(text, shown, names))


def _loads(text: str, shown: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise TOML_DEPTH.exceeded(where=shown) from None
    except tomllib.TOMLDecodeError as error:
        position = _POSITION.search(str(error))
        lines = text.rstrip().split("\n")
        line = min(int(position[1]), len(lines)) if position and position[1] else len(lines)
        # Quoted with escapes, which show a character that only looks like a space.
        quoted = repr(_PRIVATE_ADDRESS.sub("://...", lines[line - 1])[:_LONGEST_QUOTE])
        cure = _QUOTES if _BARE_VALUE.search(lines[line - 1]) else _FORM
        raise ModError(
            f"{quoted} is not valid TOML: {_POSITION.sub('', str(error))}. {cure}",
            where=f"{shown}:{line}",
        ) from None
    except ValueError:  # More digits than Python converts.
        raise ModError(_TOO_LARGE, where=shown) from None


def locate(text: str, shown: str, keys: Sequence[object]) -> str:
    """Return `file:line` of a nested key, or of as much of it as the text has."""
    at = 0
    for key in keys:
        pattern = rf"^[^#=\n]{{0,200}}?(?<![\w-]){re.escape(str(key))}[\"']?[ \t]{{0,80}}+[=.\]]"
        if found := re.compile(pattern, re.MULTILINE).search(text, at):
            at = found.start()
    return _line_at(text, shown, at)


def _line_at(text: str, shown: str, at: int) -> str:
    line = text.count("\n", 0, at) + 1
    return f"{shown}:{line}"
