"""Encodes values as bytes, as serialization.lua does. Objects are encoded as their numbers."""

import enum
import numbers
import os
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.lua.bridge.handles import Handles
from modhost.lua.bridge.members import has_members
from modhost.lua.bridge.references import Reference, References

_INTEGER: Final = struct.Struct("<cq")
_FLOAT: Final = struct.Struct("<cd")
_SIZED: Final = struct.Struct("<cI")
_SIZE: Final = struct.Struct("<I")


def to_bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")


class LuaEncoder:
    """Encodes one list of values for Lua."""

    def __init__(self, handles: Handles, references: References, limits: Limits) -> None:
        self._handles = handles
        self._references = references
        self._limits = limits
        self._out = bytearray()
        self._objects: list[tuple[int, Any]] = []

    def pack(self, values: Sequence[Any]) -> bytes:
        self._put_list(values, 0)
        # Objects get their numbers last. An iterator may call into Lua, and a sweep there would
        # free a number that Lua has not received yet.
        for offset, value in self._objects:
            if self._references.owns(value):
                _INTEGER.pack_into(self._out, offset, b"r", value.number)
            else:
                _INTEGER.pack_into(self._out, offset, b"h", self._handles.number_of(value))
        return bytes(self._out)

    def _put(self, value: Any, depth: int) -> None:
        out = self._out
        if value is None or value is True or value is False:
            out += b"n" if value is None else b"t" if value else b"f"
        elif isinstance(value, enum.Enum):
            self._put(value.value, depth)
        elif isinstance(value, int) and -(1 << 63) <= value < 1 << 63:
            out += _INTEGER.pack(b"i", value)
        elif isinstance(value, str | bytes | bytearray):
            data = to_bytes(value) if isinstance(value, str) else value
            out += _SIZED.pack(b"s", len(data))
            out += data
        elif isinstance(value, int | float):
            out += _FLOAT.pack(b"d", float(value))
        elif isinstance(value, Reference) or crosses_as_handle(value):
            self._objects.append((len(out), value))
            out += bytes(_INTEGER.size)
        else:
            self._put_copy(value, depth)
        if len(out) > self._limits.value_bytes:
            raise self._limits.exceeded("value_bytes", "a value for Lua is too large")

    def _put_copy(self, value: Any, depth: int) -> None:
        if depth > self._limits.value_depth:
            raise self._limits.exceeded("value_depth", "a value for Lua nests too deeply")
        if isinstance(value, Mapping):
            self._out += _SIZED.pack(b"m", len(value))
            for key, item in value.items():
                if key is None or key != key:
                    raise ModError(f"a Lua table cannot have the key {key!r}.")
                self._put(key, depth + 1)
                self._put(item, depth + 1)
        elif isinstance(value, os.PathLike):
            self._put(os.fspath(value), depth)
        elif hasattr(value, "tolist"):  # numpy's arrays and scalars
            self._put(value.tolist(), depth)
        elif isinstance(value, numbers.Real):
            self._put(float(value), depth)
        elif isinstance(value, set | frozenset):
            self._put_list(sorted(value, key=key_order), depth)
        else:
            self._put_list(value, depth)

    def _put_list(self, values: Iterable[Any], depth: int) -> None:
        header, size = len(self._out), 0
        self._out += _SIZED.pack(b"l", 0)
        for value in values:
            self._put(value, depth + 1)
            size += 1
        _SIZE.pack_into(self._out, header + 1, size)


_COPIED: Final[tuple[type, ...]] = (
    *(type(None), str, bytes, bytearray, enum.Enum, numbers.Real, os.PathLike),
    *(Mapping, Sequence, Set, Iterator, type({}.values())),
)


def crosses_as_handle(value: object) -> bool:
    cls = type(value)
    if cls is list or cls is dict or cls is tuple:
        return False
    return has_members(cls) or not (isinstance(value, _COPIED) or hasattr(cls, "tolist"))


def key_order(key: object) -> tuple[int, Any]:
    """Sort numbers before strings. Lua's own order differs from one process to the next."""
    if isinstance(key, int | float):
        return 0, key
    return (1, key) if isinstance(key, str) else (2, 0)


class LuaDecoder:
    """Decodes one list of values from Lua. `errors` is the error handler for invalid UTF-8."""

    def __init__(
        self, handles: Handles, references: References, data: bytes, errors: str = "replace"
    ) -> None:
        self._handles = handles
        self._references = references
        self._data = data
        self._errors = errors
        self._at = 0

    def take(self) -> Any:
        data, at = self._data, self._at
        tag = data[at : at + 1]
        if tag in b"ntf":
            self._at += 1
            return None if tag == b"n" else tag == b"t"
        if tag == b"s":
            self._at += 1
            return self._take_text()
        if tag in b"lm":
            size = _SIZED.unpack_from(data, at)[1]
            self._at += _SIZED.size
            return [self.take() for _ in range(size)] if tag == b"l" else self._take_mapping(size)
        number = (_FLOAT if tag == b"d" else _INTEGER).unpack_from(data, at)[1]
        self._at += _INTEGER.size
        if tag == b"h":
            return self._handles.usable(number)
        if tag == b"F":
            return self._references.function(number, self._take_text(), self._take_text())
        return self._references.table(number) if tag == b"O" else number

    def _take_text(self) -> str:
        start = self._at + _SIZE.size
        self._at = start + _SIZE.unpack_from(self._data, self._at)[0]
        return self._data[start : self._at].decode(errors=self._errors)

    def _take_mapping(self, size: int) -> dict[Any, Any]:
        items = [(self.take(), self.take()) for _ in range(size)]
        items.sort(key=lambda item: key_order(item[0]))
        try:
            return dict(items)
        except TypeError:
            raise ModError("a table with a table as a key cannot be passed to the game.") from None
