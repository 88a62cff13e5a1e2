"""Reading the LuaLS types that `notation.py` writes."""

import functools
import re
from collections import deque
from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

_TOKEN: Final = re.compile(r'"[^"]*"|[\w.+-]+|\[\]|\S')


class TypeTerm(NamedTuple):
    """One choice of a union: a name or a literal, with any type arguments.

    A list is named "[]", and a tuple "[". A function is "fun(", and its result is its last
    argument. A table with fixed keys is "{", and has an argument for each of its `keys`.
    """

    name: str
    arguments: tuple["Union", ...] = ()
    keys: tuple[str, ...] = ()


Union: TypeAlias = tuple[TypeTerm, ...]

NIL: Final[Union] = (TypeTerm("nil"),)


@functools.cache
def parse_type(text: str) -> Union:
    """Return a type's choices. No text is nil, and what cannot be read is one name."""
    tokens = deque(_TOKEN.findall(text or "nil"))
    tokens.append("")
    try:
        parsed = _union(tokens)
        _expect(tokens, "")
    except (IndexError, ValueError, RecursionError):
        return (TypeTerm(f"`{text}`"),)
    return parsed


def _union(tokens: deque[str]) -> Union:
    choices: Union = ()
    while not choices or _skip(tokens, "|"):
        choice = _single(tokens)
        while _skip(tokens, "[]"):
            choice = (TypeTerm("[]", (choice,)),)
        choices += choice
    return choices


def _single(tokens: deque[str]) -> Union:
    name = tokens.popleft()
    if name == "(":
        inner = _union(tokens)
        _expect(tokens, ")")
        return inner
    if name == "[":
        return (TypeTerm(name, _items(tokens, _union, "]")),)
    if name == "{":
        entries = dict(_items(tokens, _entry, "}"))
        return (TypeTerm(name, tuple(entries.values()), tuple(entries)),)
    if name == "fun" and _skip(tokens, "("):
        parameters = [type_ for _, type_ in _items(tokens, _entry, ")")]
        return (TypeTerm("fun(", (*parameters, _union(tokens) if _skip(tokens, ":") else NIL)),)
    if name == "[]":
        raise ValueError("a list has no type")
    return (TypeTerm(name, _items(tokens, _union, ">") if _skip(tokens, "<") else ()),)


def _entry(tokens: deque[str]) -> tuple[str, Union]:
    """Read `name: type`, `name?: type` or `["name"]: type`."""
    if (key := tokens.popleft()) == "[":
        key = tokens.popleft()
        _expect(tokens, "]")
    optional = NIL if _skip(tokens, "?") else ()
    _expect(tokens, ":")
    return key, _union(tokens) + optional


def _items(tokens: deque[str], read: Callable[[deque[str]], T], end: str) -> tuple[T, ...]:
    items = []
    while not _skip(tokens, end):
        items.append(read(tokens))
        _skip(tokens, ",")
    return tuple(items)


def _skip(tokens: deque[str], token: str) -> bool:
    if is_next := tokens[0] == token:
        tokens.popleft()
    return is_next


def _expect(tokens: deque[str], token: str) -> None:
    if not _skip(tokens, token):
        raise ValueError(f"{token!r} is missing")
