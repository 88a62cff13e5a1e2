"""Handles one Lua mod's calls into Python. An exception enters Lua only as text."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from modhost.bridge.members import Getter, Member, Method, Setter, call_function, member_table
from modhost.bridge.records import record_type
from modhost.core.errors import ModError
from modhost.core.exposure.expose import member_users
from modhost.core.exposure.functions import is_function
from modhost.core.text import with_article
from modhost.hooks.hookable import Hookable
from modhost.lua.bridge.fast_methods import make_fast_method
from modhost.lua.bridge.flags import Status
from modhost.lua.bridge.marshalling import SMALL_VALUE, Marshaller
from modhost.lua.bridge.serialization import LuaEncoder


class PythonCalls:
    """The functions through which the host's scripts use exposed objects."""

    def __init__(self, marshaller: Marshaller) -> None:
        self._marshaller = marshaller
        self._handles = marshaller.handles
        self._budget = marshaller.budget
        self._classes = marshaller.handles.classes
        self._described: set[type] = set()
        # Member 1 calls a function, and 0 is never used.
        self._members = [Member("", call_function, object)] * 2
        member_users.add(self)

    def forget_members(self, cls: type) -> None:
        """Let go of a class's members, whose numbers Lua may go on using."""
        self._described = {each for each in list(self._described) if cls not in each.__mro__}
        for number, member in enumerate(self._members):
            if cls in member.cls.__mro__:
                self._members[number] = member.forwarding()

    def register_proxy(self, handle: int) -> int:
        """Hold the object of a new proxy, and return its class's number, or -1 for a function."""
        target = self._handles.hold(handle)
        # A hooked object is not held, so it is gone if the game dropped it as it returned it.
        cls = Hookable if target is None else type(target)
        if cls not in self._classes and is_function(target):
            return -1
        return self._classes.setdefault(cls, len(self._classes))

    def describe_class(self, number: int, is_known: bool) -> tuple[int, bytes] | None:
        """Return the offset of a class's members and their description, unless Lua has them."""
        cls = list(self._classes)[number]
        if is_known and cls in self._described:
            return None
        table, offset = member_table(cls), len(self._members)
        if table.packed is None:
            encoder = LuaEncoder(self._handles, self._marshaller.references, self._budget.limits)
            table.packed = encoder.pack([table.description])
        self._marshaller.heap.make_room(len(table.packed))
        self._members += table.members
        self._described.add(cls)
        return offset, table.packed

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
        action, invoke = self._members[member].action, functools.partial(self.invoke, member)
        if isinstance(action, Method | Getter | Setter) and not hasattr(action.cls, "__weight__"):
            return make_fast_method(self._marshaller, action, count, invoke)
        return invoke

    def invoke(self, member: int, handle: int, *args: Any) -> Any:
        return self._invoke(member, handle, self._decode, args)

    def invoke_packed(self, member: int, handle: int, packed: bytes) -> Any:
        return self._invoke(member, handle, self._marshaller.unpack, packed)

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
            name, action, cls, allow_disposed, _ = self._members[number]
            target = self._handles.find(handle) if allow_disposed else self._handles.usable(handle)
            if not isinstance(target, cls):
                return self._wrong_self(name, cls, target)
            result = action(target, decode(raw))
            if raw and name != "index" and hasattr(cls, "__weight__"):
                self._handles.weigh(handle)
                self._marshaller.sweep_handles()
            return self._marshaller.finish_call(name, result)
        except BaseException as error:
            return self._marshaller.encode_error(error)

    def _decode(self, args: tuple[Any, ...]) -> list[Any]:
        return [self._marshaller.text(each) if type(each) is bytes else each for each in args]

    def _wrong_self(self, name: str, cls: type, target: object) -> Any:
        table = member_table(cls)
        if target is None and issubclass(cls, Hookable):  # Dropped by the game.
            known = {"disposed": True, "alive": False}
            return known[name] if name in known else self._marshaller.encode_result(table.noun)
        raise ModError(f"'{name}' is a method of {table.subject}. Call it with a colon.")
