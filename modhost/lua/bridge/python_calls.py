"""Handles one Lua mod's calls into Python. An exception enters Lua only as text."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.bridge.calls import MemberCalls
from modhost.bridge.members import Getter, MemberTable, Method, Setter
from modhost.bridge.records import record_type
from modhost.core.text import with_article
from modhost.lua.bridge.changes import to_lua
from modhost.lua.bridge.fast_methods import make_fast_method
from modhost.lua.bridge.flags import Status
from modhost.lua.bridge.marshalling import SMALL_VALUE, Marshaller
from modhost.lua.bridge.serialization import LuaEncoder

_descriptions: Final = WeakKeyDictionary[MemberTable, bytes]()
"""Each class's members as proxies.lua reads them. All mods share these."""


class PythonCalls:
    """The functions through which the host's scripts use exposed objects."""

    def __init__(self, marshaller: Marshaller, calls: MemberCalls) -> None:
        self._marshaller = marshaller
        self._handles = marshaller.handles
        self._budget = marshaller.budget
        self._calls = calls

    def describe_class(self, number: int, is_known: bool) -> tuple[int, bytes] | None:
        """Return the offset of a class's members and their description, unless Lua has them."""
        if (numbered := self._calls.number_members(number, is_known=is_known)) is None:
            return None
        offset, table = numbered
        if table not in _descriptions:
            encoder = LuaEncoder(self._handles, self._marshaller.references, self._budget.limits)
            _descriptions[table] = encoder.pack([table.description])
        self._marshaller.heap.make_room(len(_descriptions[table]))
        return offset, _descriptions[table]

    def describe_record(self, number: int) -> bytes:
        """Return what views.lua needs to know of a record class."""
        record = record_type(self._handles.record_class(number))
        assert record is not None
        names = [f"{name}={'word' if name in record.word_fields else ''}" for name in record.names]
        parts = record.noun, with_article(record.noun), ",".join(names), ",".join(record.words)
        text = "".join(f"{part}\0" for part in parts)
        self._marshaller.heap.make_room(len(text))
        return text.encode()

    def fast_method(self, member: int, count: int) -> Callable[..., Any]:
        """Return the function that Lua calls with a handle and `count` scalars."""
        self._marshaller.heap.make_room(SMALL_VALUE)
        action, invoke = self._calls.members[member].action, functools.partial(self.invoke, member)
        if isinstance(action, Method | Getter | Setter) and not hasattr(action.cls, "__weight__"):
            return make_fast_method(self._marshaller, action, count, invoke)
        return invoke

    def invoke(self, member: int, handle: int, *args: Any) -> Any:
        return self._invoke(member, handle, self._decode, args)

    def invoke_packed(self, member: int, handle: int, packed: bytes) -> Any:
        return self._invoke(member, handle, self._marshaller.unpack, packed)

    def call_mod(self, handle: int, packed: bytes) -> Any:
        """Call another mod's function."""
        if self._budget.error is not None:
            return b"", Status.STOPPED
        try:
            function, tables = self._handles.usable(handle), list[Any]()
            args = tuple(self._marshaller.unpack(packed, tables))
            result = function.call(args, {}, functools.partial(to_lua, tables))
            return self._marshaller.finish_call("", result)
        except BaseException as error:
            return self._marshaller.encode_error(error)

    def look_up(self, query: Callable[[str], object], name: bytes) -> Any:
        try:
            return self._marshaller.encode_result(query(self._marshaller.text(name)))
        except BaseException as error:
            return self._marshaller.encode_error(error)

    def _invoke(
        self, number: int, handle: int, decode: Callable[[Any], Sequence[Any]], raw: Any
    ) -> Any:
        if self._budget.error is not None:
            return b"", Status.STOPPED
        try:
            member = self._calls.members[number]
            result = self._calls.call(number, handle, decode(raw))
            if raw and hasattr(member.cls, "__weight__"):
                self._marshaller.sweep_handles()
            return self._marshaller.finish_call(member.name, result)
        except BaseException as error:
            return self._marshaller.encode_error(error)

    def _decode(self, args: tuple[Any, ...]) -> list[Any]:
        return [self._marshaller.text(each) if type(each) is bytes else each for each in args]
