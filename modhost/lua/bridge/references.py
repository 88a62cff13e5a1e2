"""Lua's functions and tables as Python holds them: by number, never by a lupa wrapper."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, Self
from weakref import WeakValueDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.foreign import ForeignFunction, ForeignObject
from modhost.lua.bridge.entry import make_entry

if TYPE_CHECKING:
    from modhost.lua.runtime import Runtime


class Reference:
    """Keeps a Lua value alive. It must be the only one with its number, which it frees."""

    def __init__(self, runtime: Runtime, number: int) -> None:
        self.runtime: Final = runtime
        self.number: Final = number

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __del__(self) -> None:
        self.runtime.references.dropped.append(self.number)


class LuaFunction(Reference, ForeignFunction):
    def __init__(
        self, runtime: Runtime, number: int, where: str = "", parameters: tuple[str, ...] = ("...",)
    ) -> None:
        super().__init__(runtime, number)
        self.owner = runtime.owner
        self.where = where
        self.parameters = tuple(name for name in parameters if name != "...")
        self.arity = None if "..." in parameters else len(parameters)
        """How many arguments it reads, unless it takes any number."""

    def __repr__(self) -> str:
        return f"<Lua function at {self.where or 'the host'}>"

    def entry(self, *, waits: bool, returns: bool, given: int | None = None) -> Callable[..., Any]:
        return make_entry(self, waits=waits, returns=returns, given=given)

    def __call__(self, *args: Any) -> Any:
        return Callback(self, "a callback", owner=self.owner)(*args)


class LuaTable(Reference, ForeignObject):
    def methods(self) -> dict[str, ForeignFunction]:
        found = self.runtime.ask("methods", self) or {}
        return {name: _bound(*forms) for name, forms in found.items()}


def _bound(function: LuaFunction, with_self: LuaFunction | None = None) -> LuaFunction:
    if with_self is None:
        return function
    with_self.where, with_self.parameters = function.where, function.parameters[1:]
    with_self.arity = function.arity and function.arity - 1
    return with_self


class References:
    """One Python object for each Lua value, so that identity holds across the boundary."""

    def __init__(self, runtime: Runtime) -> None:
        self.dropped: Final[list[int]] = []
        self._runtime = runtime
        self._live: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def function(self, number: int, place: str, parameters: str) -> Any:
        if (function := self._live.get(number)) is None:
            names = tuple(map(sys.intern, parameters.split(","))) if parameters else ()
            where = self._runtime.places.locate(place)
            function = self._live[number] = LuaFunction(self._runtime, number, where, names)
        return function

    def table(self, number: int) -> Any:
        if (table := self._live.get(number)) is None:
            table = self._live[number] = LuaTable(self._runtime, number)
        return table

    def take_dropped(self) -> list[int]:
        count = len(self.dropped)
        numbers = [number for number in self.dropped[:count] if number not in self._live]
        del self.dropped[:count]
        return numbers
