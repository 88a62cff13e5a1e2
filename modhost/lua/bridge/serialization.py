"""Encodes values as bytes, as serialization.lua does. Objects are encoded as their numbers."""

import struct
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final

from modhost.bridge.field_views import FieldView
from modhost.bridge.handles import Handles
from modhost.bridge.records import record_checker, record_type
from modhost.bridge.view_limits import note_view, note_written
from modhost.bridge.views import ReadOnly, View
from modhost.core.errors import ModError
from modhost.core.exposure.expose import has_members
from modhost.core.limits import Limits
from modhost.core.values.converters import as_key, converter_for, key_order, to_bytes, to_text
from modhost.lua.bridge.references import LuaReference, References

_INTEGER: Final = struct.Struct("<cq")
_FLOAT: Final = struct.Struct("<cd")
_SIZED: Final = struct.Struct("<cI")
_SIZE: Final = struct.Struct("<I")
_BUILT_IN: Final = frozenset({type(None), bool, int, float, str, bytes, list, dict, ReadOnly})
_CHANGEABLE: Final = frozenset({dict, list, set, defaultdict, OrderedDict, Counter})
_SHAPES: Final[dict[str, Any]] = {"u": tuple, "e": set, "E": frozenset}
"""The tags of the lists that Lua hands back as what they were, unless it has changed them."""


def crosses_as_handle(value: object) -> bool:
    """Return whether Lua gets a proxy for the value, as opposed to a copy or a view."""
    cls = type(value)
    if cls in _BUILT_IN or isinstance(value, View):
        return False
    if has_members(cls):
        return record_type(cls) is None
    converter = converter_for(cls)
    return converter is None or converter.kind == "object"


class LuaEncoder:
    """Encodes one list of values for Lua.

    Between mods, `tables` lists the containers that have crossed in the call so far, in either
    direction. One that crosses again is only its place in that list.
    """

    def __init__(
        self,
        handles: Handles,
        references: References,
        limits: Limits,
        tables: list[Any] | None = None,
    ) -> None:
        self._tables = tables
        self._numbers = {id(each): number for number, each in enumerate(tables or (), 1)}
        self._handles = handles
        self._references = references
        self._limits = limits
        self._out = bytearray()
        self._objects: list[tuple[int, Any]] = []

    def pack(self, values: Sequence[Any]) -> bytes:
        self._put_list(values, 0, read_only=False)
        # Objects get their numbers last. An iterator may call into Lua, and a sweep there would
        # free a number that Lua has not received yet.
        for offset, value in self._objects:
            if self._references.owns(value):
                _INTEGER.pack_into(self._out, offset, b"r", value.number)
            else:
                _INTEGER.pack_into(self._out, offset, b"h", self._handles.number_of(value))
        return bytes(self._out)

    def _put(self, value: Any, depth: int, read_only: bool) -> None:
        out, cls = self._out, type(value)
        if value is None or cls is bool:
            out += b"n" if value is None else b"t" if value else b"f"
        elif cls is int:
            if not -(1 << 63) <= value < 1 << 63:
                raise ModError(
                    "an integer from Python does not fit in Lua's 64 bits. "
                    "The Python code must pass it as a string."
                )
            out += _INTEGER.pack(b"i", value)
        elif cls is str or cls is bytes:
            data = to_bytes(value) if cls is str else value
            out += _SIZED.pack(b"s", len(data))
            out += data
        elif cls is float:
            out += _FLOAT.pack(b"d", value)
        elif cls not in _CHANGEABLE and (
            isinstance(value, LuaReference) or crosses_as_handle(value)
        ):
            self._put_object(value)
        elif depth > self._limits.value_depth:
            raise self._limits.exceeded("value_depth", "a value for Lua nests too deeply")
        elif self._tables is None or read_only:
            self._put_converted(value, depth, read_only)
        else:
            self._put_between_mods(value, depth, self._tables)
        if len(out) > self._limits.value_bytes:
            raise self._limits.exceeded("value_bytes", "a value for Lua is too large")

    def _put_object(self, value: object) -> None:
        self._objects.append((len(self._out), value))
        self._out += bytes(_INTEGER.size)

    def _put_between_mods(self, value: Any, depth: int, tables: list[Any]) -> None:
        if number := self._numbers.get(id(value)):
            self._out += _INTEGER.pack(b"B", number)
            return
        if (cls := type(value)) in _CHANGEABLE:
            tables.append(value)
            self._out += b"T"
            number = len(tables)
        if cls is not dict and cls is not list:
            self._out += "".join(t for t, each in _SHAPES.items() if issubclass(cls, each)).encode()
        self._put_converted(value, depth, False)
        if number:  # Only now, so that one which contains itself is refused.
            self._numbers[id(value)] = number

    def _put_converted(self, value: Any, depth: int, read_only: bool) -> None:
        cls = type(value)
        names = getattr(cls, "_fields", ()) if issubclass(cls, tuple) else ()
        prefix = b"z" if read_only else b""
        if cls is ReadOnly:
            value, names, is_computed = value
            cls, prefix, read_only = type(value), b"c" if is_computed else b"z", True
        if isinstance(value, View):
            return self._put_view(value)
        if (converter := converter_for(cls)) is None or converter.kind == "object":
            return self._put_record(value)
        plain = converter.to_plain(value)
        if converter.kind not in ("list", "mapping"):
            return self._put(plain, depth, read_only)
        self._out += prefix
        if names:
            self._out += b"N"
            self._put(",".join(names), depth, False)
        put = self._put_list if converter.kind == "list" else self._put_mapping
        return put(plain, depth, read_only)

    def _put_record(self, value: object) -> None:
        record = record_type(type(value))
        assert record is not None
        self._out += _INTEGER.pack(b"R", self._handles.record_number(type(value), record))
        self._put_list([getattr(value, name) for name in record.names], 0, read_only=False)

    def _put_view(self, view: View) -> None:
        if self._references.owns(origin := getattr(view, "origin", None)):
            return self._put_object(origin)
        self._out += _INTEGER.pack(b"V", view.identity)
        self._put(view.kind, 0, False)
        self._put_object(view)
        if not isinstance(view, FieldView):
            return self._put(None, 0, False)
        note_view(self._handles, view, self._limits.value_bytes)
        # Lua keeps the object's proxy with the view, so that the object's weight still counts.
        return self._put_object(view.root.target())

    def _put_mapping(self, mapping: Mapping[Any, Any], depth: int, read_only: bool) -> None:
        self._out += _SIZED.pack(b"m", len(mapping))
        for key, item in mapping.items():
            if key is None or key != key:
                raise ModError(f"a Lua table cannot have the key {key!r}.")
            self._put(key, depth + 1, read_only)
            self._put(item, depth + 1, read_only)

    def _put_list(self, values: Iterable[Any], depth: int, read_only: bool) -> None:
        header, size = len(self._out), 0
        self._out += _SIZED.pack(b"l", 0)
        for value in values:
            self._put(value, depth + 1, read_only)
            size += 1
        _SIZE.pack_into(self._out, header + 1, size)


class LuaDecoder:
    """Decodes one list of values from Lua. `tables` is as for `LuaEncoder`."""

    def __init__(
        self, handles: Handles, references: References, data: bytes, tables: list[Any] | None = None
    ) -> None:
        self._tables = [] if tables is None else tables
        self._handles = handles
        self._references = references
        self._data = data
        self._at = 0
        note_written(handles, len(data))

    def take(self) -> Any:
        data, at = self._data, self._at
        tag = chr(data[at])
        if tag in "ntf":
            self._at += 1
            return None if tag == "n" else tag == "t"
        if tag == "s":
            self._at += 1
            return to_text(self._take_bytes())
        if tag in "lm":
            size = _SIZED.unpack_from(data, at)[1]
            self._at += _SIZED.size
            return [self.take() for _ in range(size)] if tag == "l" else self._take_mapping(size)
        if tag in "TueE":
            self._at += 1
            return self._take_numbered() if tag == "T" else self._take_shaped(_SHAPES[tag])
        number = (_FLOAT if tag == "d" else _INTEGER).unpack_from(data, at)[1]
        self._at += _INTEGER.size
        if tag in "id":
            return number
        if tag == "B":
            return self._tables[number - 1]
        if tag == "h":
            return self._handles.usable(number)
        if tag == "v":
            return self._handles.usable(number).as_value()
        if tag == "R":
            return record_checker(self._handles.record_class(number))(self.take())
        if tag == "F":
            return self._references.function(number, self._take_bytes())
        return self._references.table(number)

    def _take_numbered(self) -> Any:
        at = len(self._tables)
        self._tables.append(None)
        self._tables[at] = container = self.take()
        return container

    def _take_shaped(self, cls: Any) -> Any:
        items = self.take()
        try:
            return cls(items)
        except TypeError:  # A tuple in the set has been changed.
            return items

    def _take_bytes(self) -> bytes:
        start = self._at + _SIZE.size
        self._at = start + _SIZE.unpack_from(self._data, self._at)[0]
        return self._data[start : self._at]

    def _take_mapping(self, size: int) -> dict[Any, Any]:
        items = [(as_key(self.take()), self.take()) for _ in range(size)]
        items.sort(key=lambda item: key_order(item[0]))
        try:
            mapping = dict(items)
        except TypeError:
            problem = "a table whose key is a table with named keys cannot be passed to the game."
            raise ModError(problem) from None
        if len(mapping) < size:
            problem = "this table has keys that the game cannot tell apart, such as 1 and true."
            raise ModError(f"{problem} Keep only one of them.")
        return mapping
