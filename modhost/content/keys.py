"""Dotted keys such as `resist.fire`, which name a value inside a definition's field."""

import re
from typing import Any, Final, TypeAlias

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.text import shorten

KeyPath: TypeAlias = tuple[str, ...]
"""A field, and the keys that lead into it."""

KEY_DEPTH: Final = FixedLimit(32, "parts in a definition's dotted key", "Flatten its tables.")

_PART: Final = re.compile(r'"(?:[^"]|"")*+"|[^."][^.]*+')
_KEY: Final = re.compile(rf"(?:{_PART.pattern})(?:\.(?:{_PART.pattern}))*+")


class Section(dict[str, Any]):
    """A table whose keys merge into the table below, as those under a TOML header do."""


def split_key(key: str) -> KeyPath:
    """Return the parts of a dotted key. A part in double quotes may have dots of its own."""
    if not _KEY.fullmatch(key):
        raise ModError(
            f"'{shorten(key, 100)}' is not a valid key. Write a name, or names with dots between "
            "them, and put a name that has a dot in double quotes."
        )
    parts = _PART.findall(key)
    return tuple(each[1:-1].replace('""', '"') if each[0] == '"' else each for each in parts)


def join_key(path: KeyPath) -> str:
    """Return the dotted key that `split_key` turns into `path`."""
    return ".".join(map(_quoted, path))


def _quoted(part: str) -> str:
    is_plain = part and part[0] != '"' and "." not in part
    return part if is_plain else '"' + part.replace('"', '""') + '"'
