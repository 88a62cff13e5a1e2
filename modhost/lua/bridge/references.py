"""Lua's functions and tables as Python holds them: by number, never by a lupa wrapper."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Final, Protocol

from modhost.bridge.arguments import argument_viewer
from modhost.bridge.references import HeapReference, HeapReferences
from modhost.core.dispatch.callbacks import Callback
from modhost.core.exposure.foreign import ForeignFunction, ForeignObject, Returns
from modhost.core.ownership.owner import Owner
from modhost.core.values.converters import to_text
from modhost.lua.bridge.flags import CallFlags
from modhost.lua.tracebacks import SourceMap

_RESULT_FLAGS: Final[dict[Returns, int]] = {"all": CallFlags.EXPORTS, "shown": CallFlags.SHOWN}


class LuaCaller(Protocol):
    """The part of `LuaVM` through which the bridge calls into Lua."""

    def make_entry(self, function: LuaFunction, flags: int, given: int | None) -> Any: ...
    def call(self, function: LuaFunction, flags: int, args: Sequence[Any]) -> Any: ...
    def helper(self, name: str) -> LuaFunction: ...
    def call_helper(self, name: str, *args: Any) -> Any: ...
    def code_of(self, number: int) -> Hashable: ...


class LuaReference(HeapReference[LuaCaller]):
    """A value that stays in Lua."""


class LuaFunction(LuaReference, ForeignFunction):
    """A Lua function that Python can call."""

    unbound: LuaFunction | None = None
    """The method that it calls with its `self`, if it does."""

    def __init__(
        self,
        references: References,
        number: int,
        where: str = "",
        parameters: tuple[str, ...] = (),
        arity: int | None = None,
    ) -> None:
        super().__init__(references, number)
        self.owner = references.owner
        self.where = where
        self.parameters = parameters
        self.arity = arity
        """How many arguments it reads, or None if it takes any number."""

    def __repr__(self) -> str:
        return f"<Lua function at {self.where or 'the host'}>"

    def entry(self, *, waits: bool, returns: Returns, given: int | None = None) -> Any:
        flags = (CallFlags.WAITS if waits else 0) | (CallFlags.RETURNS if returns else 0)
        flags |= _RESULT_FLAGS.get(returns, 0)
        return self.vm.make_entry(self, flags, given)

    def sharing(self, name: str, annotation: Callable[[], Any]) -> Callable[[Any], Any]:
        return argument_viewer(name, annotation)

    def code(self) -> Hashable:
        return self.vm.code_of((self.unbound or self).number)

    def is_true(self, result: object) -> bool:
        return result is not None and result is not False  # 0 and "" are true.

    def changes_only(self) -> LuaFunction:
        function: LuaFunction = self.vm.call_helper("changes_only", self) or self
        function.where = self.where
        return function

    def __call__(self, *args: Any) -> Any:
        return Callback(self, "a callback", owner=self.owner)(*args)


class LuaTable(LuaReference, ForeignObject):
    """A Lua table that stays in Lua, and whose functions Python can call."""

    def operator(self) -> ForeignFunction:
        return self.vm.helper("operate")

    def contents(self) -> Any:
        return self.vm.call_helper("contents", self)

    def weakly(self) -> Callable[[], LuaTable | None]:
        vm, number = self.vm, self.vm.call_helper("remember", self)
        return lambda: vm.call_helper("recall", number)

    def methods(self) -> dict[str, ForeignFunction]:
        found = self.vm.call_helper("methods", self) or {}
        return {name: _bound(*forms) for name, forms in found.items()}


def _bound(function: LuaFunction, with_self: LuaFunction | None = None) -> LuaFunction:
    if with_self is None:
        return function
    with_self.where, with_self.parameters = function.where, function.parameters[1:]
    with_self.arity = function.arity and function.arity - 1
    with_self.unbound = function
    return with_self


def _parse_heading(source_map: SourceMap, data: bytes) -> tuple[str, tuple[str, ...], int | None]:
    listed, _, location = to_text(data).partition("@")
    names = tuple(sys.intern(name) for name in listed.split(",") if name not in ("", "..."))
    return source_map.locate(location), names, None if listed.endswith("...") else len(names)


class References(HeapReferences[LuaCaller]):
    """The functions and tables of one Lua state."""

    def __init__(self, vm: LuaCaller, owner: Owner, source_map: SourceMap) -> None:
        super().__init__(vm)
        self.owner: Final = owner
        self._parse = functools.lru_cache()(functools.partial(_parse_heading, source_map))

    def function(self, number: int, heading: bytes) -> Any:
        """`heading` has its parameters, an @ and its location."""
        if (function := self._live.get(number)) is None:
            function = self._live[number] = LuaFunction(self, number, *self._parse(heading))
        return function

    def table(self, number: int) -> Any:
        if (table := self._live.get(number)) is None:
            table = self._live[number] = LuaTable(self, number)
        return table

    def owns(self, value: object) -> bool:
        return isinstance(value, LuaReference) and value.vm is self.vm
