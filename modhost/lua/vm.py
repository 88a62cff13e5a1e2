"""One mod's Lua state, and the host's calls into it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final, NamedTuple, TypeAlias

from lupa.lua54 import LuaError, LuaMemoryError

from modhost.bridge.calls import MemberCalls
from modhost.bridge.runtime import Code
from modhost.bridge.suspended import SuspendedCall
from modhost.core.errors import ModError
from modhost.core.faults.fault import blame
from modhost.core.values.converters import to_bytes, to_text
from modhost.lua.bridge.changes import from_lua
from modhost.lua.bridge.entry import make_entry
from modhost.lua.bridge.flags import CallFlags, Status
from modhost.lua.bridge.marshalling import Marshaller
from modhost.lua.bridge.python_calls import PythonCalls
from modhost.lua.bridge.references import LuaFunction, References
from modhost.lua.budget import LuaBudget
from modhost.lua.definitions import LuaCode
from modhost.lua.heap import Heap
from modhost.lua.interpreter import boot, new_interpreter
from modhost.lua.modules import ModuleFinder
from modhost.lua.tracebacks import SourceMap

Tables: TypeAlias = list[Any] | None
"""The containers that have crossed in a call, if it is an export's."""


class LuaVM:
    """One mod's Lua interpreter, with its budget and its bridge."""

    def __init__(self, code: Code, budget: LuaBudget, more: dict[str, Any]) -> None:
        """`more` has further functions for the host's scripts."""
        interpreter = new_interpreter()
        self.owner: Final = budget.owner
        self.budget: Final = budget
        self.heap: Final = Heap(interpreter, self.budget)
        self.exports: Final[dict[str, Any]] = {}
        """What scripts/boot.lua returns. Empty once closed."""
        self.source_map: Final = SourceMap(code)
        self.references: Final = References(self, self.owner, self.source_map)
        self.marshaller: Final = Marshaller(self.references, self.budget, self.heap, self.exports)
        self._helpers: dict[str, LuaFunction] = {}
        self.exports.update(boot(interpreter, self._host_module(ModuleFinder(code)) | more))
        self.lua_call: Any = self.exports["call"]
        self.lua_call_with_record: Any = self.exports["call_with_record"]
        self.lua_resume: Any = self.exports["resume"]
        self.heap.enforce_limit()

    def close(self) -> None:
        """Free the Lua state now, even if something still holds one of its functions."""
        self.budget.error = self.budget.error or ModError("the mod is unloaded")
        self.lua_call = self.lua_call_with_record = self.lua_resume = None
        self.budget.close()
        self.exports.clear()
        self.heap.close()
        self._helpers.clear()
        self.marshaller.handles.clear()

    def helper(self, name: str) -> LuaFunction:
        """Return a function of the host's scripts. It is kept, as a dropped reference is swept."""
        if name not in self._helpers:
            self._helpers[name] = LuaFunction(self.references, self.exports[name])
        return self._helpers[name]

    def call_helper(self, name: str, *args: Any) -> Any:
        return self.call(self.helper(name), CallFlags.RETURNS, args) if self.exports else None

    def call_unmetered(self, name: str, *args: Any) -> Any:
        """Call one of the host's scripts that runs none of the mod's code, unless it is closed."""
        with self.heap.unlimited():
            return self.exports[name](*args) if self.exports else None

    def make_entry(self, function: LuaFunction, flags: int, given: int | None) -> Any:
        return make_entry(self.marshaller, function, flags, given)

    def call(self, function: LuaFunction, flags: int, args: Sequence[Any]) -> Any:
        if self.budget.error is None:
            tables: Tables = [] if flags & CallFlags.EXPORTS else None
            try:
                packed = self.marshaller.pack(args, tables)
            except ModError:
                if self.budget.error is None:
                    raise
            else:
                flags |= CallFlags.PACKED
                return self._enter(function, tables, self.lua_call, function.number, flags, packed)
        return self._report_stop(function)

    def resume(self, function: LuaFunction, tables: Tables, number: int, reply: Any) -> Any:
        if self.budget.error is not None:
            return self._report_stop(function)
        reply = reply if isinstance(reply, tuple) else (reply,)
        return self._enter(function, tables, self.lua_resume, number, *reply)

    def cancel(self, function: LuaFunction, number: int) -> None:
        if self.budget.error is None:
            self._enter(function, None, self.exports["cancel"], number)

    def calling_line(self) -> str:
        """Return the mod's line that last called a member of a game object."""
        return self._line("calling_line")

    def waiting_line(self, number: int) -> str:
        """Return the mod's line at which a suspended call is waiting."""
        return self._line("waiting_line", number)

    def code_of(self, number: int) -> LuaCode | None:
        found = self.call_unmetered("code_of", number)
        return found and LuaCode(to_text(found[0]), found[1])

    def _line(self, export: str, *args: int) -> str:
        location = self.call_unmetered(export, *args)
        return self.source_map.locate(self.marshaller.text(location)) if location else ""

    def error_result(self, error: LuaError) -> tuple[bytes, int, bytes]:
        """Return the result of a call in which even the host's scripts ran out of heap or stack."""
        trace = b""
        if isinstance(error, LuaMemoryError):
            self.budget.out_of_memory()
            trace = self.call_unmetered("last_trace") or b""
        return to_bytes(str(error).partition("\n")[0]), Status.FAILED, trace

    def convert_result(self, function: LuaFunction, result: Any, tables: Tables = None) -> Any:
        """Return the value, or raise the error, that a result of calls.lua stands for."""
        value, status, trace = (*result, b"")[:3] if type(result) is tuple else (result, 0, b"")
        if self.budget.error is not None:
            self.marshaller.cancel_wait()
            return self._report_stop(function, trace)
        if not status:
            return self.marshaller.text(value) if type(value) is bytes else value
        if status == Status.PACKED:
            return self.marshaller.unpack(value)[0]
        if status == Status.CHANGED:
            tables = tables or []
            return from_lua(self.marshaller.unpack(value, tables), tables)
        if status == Status.WAITING:
            pending, self.marshaller.pending = self.marshaller.pending, None
            assert pending is not None
            return SuspendedCall(
                self.owner, _Coroutine(self, function, tables, int(value)), pending
            )
        raise self._error(value, trace, function.where)

    def _error(self, message: bytes, trace: bytes, where: str) -> ModError:
        """Return a call's error. One that Lua has only handed on is still its first mod's."""
        handed_on, self.marshaller.handed_on = self.marshaller.handed_on, None
        if handed_on is not None and message.endswith(handed_on[0]):
            text, fault = handed_on
            if not self.source_map.error(message.removesuffix(text), b"", "").message:
                return blame(fault.to_error(), fault)
        return self.source_map.error(message, trace, where)

    def _host_module(self, modules: ModuleFinder) -> dict[str, Any]:
        """Return what the host's scripts get from `require "host"`."""
        limits, members = self.owner.limits, MemberCalls(self.marshaller.handles)
        calls = PythonCalls(self.marshaller, members)
        too_large = limits.exceeded("value_bytes", "this is too large for the game")
        too_deep = limits.exceeded("value_depth", "this table nests too deeply")
        return {
            "value_bytes": limits.value_bytes,
            "value_depth": limits.value_depth,
            "lifecycle_seconds": limits.lifecycle_seconds,
            "save_bytes": limits.save_bytes,
            "too_large": to_bytes(str(too_large)),
            "too_deep": to_bytes(str(too_deep)),
            "register_proxy": members.class_of,
            "describe_class": calls.describe_class,
            "describe_record": calls.describe_record,
            "fast_method": calls.fast_method,
            "invoke_packed": calls.invoke_packed,
            "call_mod": calls.call_mod,
            "cancel_wait": self.marshaller.cancel_wait,
            "module_key": partial(calls.look_up, modules.key),
            "module_source": partial(calls.look_up, modules.source),
            "spend": self.budget.spend,
            "out_of_memory": self.budget.out_of_memory,
            "interrupt": self.budget.interrupt,
            "open_reserve": self.heap.open_reserve,
        }

    def _enter(
        self, function: LuaFunction, tables: Tables, export: Callable[..., Any], *args: Any
    ) -> Any:
        with self.budget.running():
            try:
                result = export(*args)
            except LuaError as error:
                result = self.error_result(error)
        return self.convert_result(function, result, tables)

    def _report_stop(self, function: LuaFunction, trace: bytes = b"") -> None:
        error = self.budget.error
        if not isinstance(error, Exception):
            if self.budget.call is None and self.exports:  # An exit has left Lua, and is no fault.
                self.budget.error = None
                self.exports["clear_stop"]()
                self.heap.enforce_limit()
            raise error  # type: ignore[misc]
        if self.budget.call is not None and not trace:
            return  # The mod's outer call is stopped next, and has a line number.
        if self.budget.on_stop is not None:
            self.budget.stop(self.source_map.error(to_bytes(str(error)), trace, function.where))


class _Coroutine(NamedTuple):
    """The `GuestCoroutine` of a Lua call, by its number in calls.lua."""

    vm: LuaVM
    function: LuaFunction
    tables: Tables
    number: int

    @property
    def where(self) -> str:
        return self.vm.waiting_line(self.number)

    def resume(self, value: Any = None, error: Exception | None = None) -> Any:
        marshaller = self.vm.marshaller
        try:
            reply = (
                marshaller.encode_result(value) if error is None else marshaller.encode_error(error)
            )
        except Exception as refusal:
            reply = marshaller.encode_error(refusal)
        return self.vm.resume(self.function, self.tables, self.number, reply)

    def close(self) -> None:
        self.vm.cancel(self.function, self.number)
