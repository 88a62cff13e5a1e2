"""One mod's Lua state, and the host's calls into it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any, Final

from lupa.lua54 import LuaError, LuaMemoryError

from modhost.core.errors import ModError
from modhost.core.owner import Owner
from modhost.core.program import Code
from modhost.core.scheduling.clock import ambient_clock, clock_of
from modhost.lua.bootstrap import boot
from modhost.lua.bridge.flags import How, Status
from modhost.lua.bridge.handles import Handles
from modhost.lua.bridge.python_calls import Bridge
from modhost.lua.bridge.references import LuaFunction, Reference, References
from modhost.lua.bridge.serialization import Packer, Unpacker, to_bytes
from modhost.lua.bridge.suspended import Suspended
from modhost.lua.budget import Budget
from modhost.lua.heap import Heap
from modhost.lua.interpreter import new_interpreter
from modhost.lua.tracebacks import Places

_SHORT_TEXT: Final = 1024
_SWEEP_AFTER: Final = 256


class Runtime:
    def __init__(self, code: Code, owner: Owner, on_stop: Callable[[Exception], None]) -> None:
        self.owner: Final = owner
        self.code: Final = code
        self.places: Final = Places(code)
        self.budget: Final = Budget(owner.limits, clock_of(owner) or ambient_clock())
        self.handles: Final = Handles()
        self.references: Final = References(self)
        self.bridge: Final = Bridge(self)
        self._on_stop: Callable[[Exception], None] | None = on_stop
        self._sweep_at = _SWEEP_AFTER
        interpreter = new_interpreter()
        self.heap: Final = Heap(interpreter, self.budget)
        self.lua: dict[str, Any] = boot(interpreter, self)
        """The ways in that scripts/boot.lua gives. Empty once closed."""
        self.way_in: Any = self.lua["call"]
        self._helpers: dict[str, LuaFunction] = {}
        self.heap.enforce_limit()

    def close(self) -> None:
        """Frees the Lua state now, whoever still holds one of its functions."""
        self.budget.error = self.budget.error or ModError("the mod is unloaded")
        self.lua, self.way_in, self._on_stop = {}, None, None
        self.heap.close()
        self._helpers.clear()
        self.handles.clear()

    def ask(self, name: str, *args: Any) -> Any:
        """Calls one of the functions of scripts/program.lua."""
        return self.call(self.helper(name), How.RETURNS, args) if self.lua else None

    def helper(self, name: str) -> LuaFunction:
        """Return a function of the host's scripts. It is kept, as a dropped reference is swept."""
        if name not in self._helpers:
            self._helpers[name] = LuaFunction(self, self.lua[name])
        return self._helpers[name]

    def call(self, function: LuaFunction, mode: int, args: Sequence[Any]) -> Any:
        if self.budget.error is not None:
            return self._stopped(function)
        try:
            packed = self.pack(args)
        except ModError:
            if self.budget.error is None:
                raise
            return self._stopped(function)
        return self._enter(function, self.way_in, function.number, mode | How.PACKED, packed)

    def resume(self, function: LuaFunction, number: int | None, reply: Any) -> Any:
        if self.budget.error is not None:
            return self._stopped(function)
        self.budget.charge_wake()
        reply = reply if isinstance(reply, tuple) else (reply,)
        return self._enter(function, self.lua["resume"], number, *reply)

    def cancel(self, function: LuaFunction, number: int) -> None:
        """Raises the error of a `__close`, as a Python `finally` would."""
        if self.budget.error is None:
            self._enter(function, self.lua["cancel"], number)

    def pack(self, values: Sequence[Any]) -> bytes:
        self.tidy()
        data = Packer(self).pack(values)
        self.heap.make_room(len(data))
        return data

    def new_handle(self, target: object) -> int | None:
        """The number for a new object, unless it is time for `tidy`."""
        handles = self.handles
        if len(handles.by_number) >= self._sweep_at or hasattr(type(target), "__weight__"):
            return None
        return handles.number_of(target)

    def short_text(self, value: object) -> bytes | None:
        """A short string as it can be pushed, if it is one and there is room."""
        if type(value) is str and len(value) < _SHORT_TEXT and self.heap.has_room(_SHORT_TEXT):
            return to_bytes(value)
        return None

    def unpack(self, data: bytes) -> Any:
        values = Unpacker(self, data).take()
        self.tidy()
        return values

    def text(self, data: bytes) -> str:
        if len(data) > self.owner.limits.value_bytes:
            raise self.owner.limits.exceeded("value_bytes", "this string is too long for the game")
        return data.decode(errors="replace")

    def owns(self, value: object) -> bool:
        return isinstance(value, Reference) and value.runtime is self

    def calling_line(self) -> str:
        if not self.lua:
            return ""
        with self.heap.unlimited():
            return self.places.locate(self.text(self.lua["calling_line"]()))

    def tidy(self) -> None:
        """Now and then, lets each side forget what the other has dropped."""
        handles, limits = self.handles, self.owner.limits
        count, dropped = len(handles.by_number), len(self.references.dropped)
        is_full = count >= limits.handles or handles.weight > limits.memory_bytes
        if not self.lua or not (is_full or count >= self._sweep_at or dropped >= _SWEEP_AFTER):
            return
        numbers = self.references.take_dropped()
        with self.heap.unlimited():
            if is_full:
                self.lua["collect"]()
            gone = self.lua["sweep"](struct.pack(f"<{len(numbers)}q", *numbers))
        for (number,) in struct.iter_unpack("<q", gone):
            handles.release(number)
        self._sweep_at = min(len(handles.by_number) + _SWEEP_AFTER, limits.handles)
        if len(handles.by_number) >= limits.handles:
            raise limits.exceeded("handles", "it holds too many game objects")
        if handles.weight > limits.memory_bytes:
            self.budget.out_of_memory()

    def broke(self, error: LuaError) -> tuple[bytes, int, bytes]:
        """The result of a call in which even the host's scripts ran out of heap or stack."""
        trace = b""
        if isinstance(error, LuaMemoryError):
            self.budget.out_of_memory()
            with self.heap.unlimited():
                trace = self.lua["last_trace"]()
        return to_bytes(str(error).partition("\n")[0]), Status.FAILED, trace

    def outcome(self, function: LuaFunction, result: Any) -> Any:
        """What a call gives, or raises, for a result of scripts/calls.lua."""
        value, status, trace = (*result, b"")[:3] if type(result) is tuple else (result, 0, b"")
        if self.budget.error is not None:
            self.bridge.refuse_wait()
            return self._stopped(function, trace)
        if not status:
            return self.text(value) if type(value) is bytes else value
        if status == Status.PACKED:
            return self.unpack(value)[0]
        if status == Status.WAITING:
            pending, self.bridge.pending = self.bridge.pending, None
            assert pending is not None
            return Suspended(function, int(value), pending)
        raise self.places.error(value, trace, function.where)

    def _enter(self, function: LuaFunction, way_in: Callable[..., Any], *args: Any) -> Any:
        with self.budget.running():
            try:
                result = way_in(*args)
            except LuaError as error:
                result = self.broke(error)
        return self.outcome(function, result)

    def _stopped(self, function: LuaFunction, trace: bytes = b"") -> None:
        error = self.budget.error
        if not isinstance(error, Exception):
            if not self.budget.started and self.lua:  # Ctrl-C has left Lua, and is no fault.
                self.budget.error = None
                self.lua["revive"]()
                self.heap.enforce_limit()
            raise error  # type: ignore[misc]
        if self.budget.started and not trace:
            return  # The mod's outer call is stopped next, and knows a line.
        on_stop, self._on_stop = self._on_stop, None
        if on_stop is not None:
            on_stop(self.places.error(to_bytes(str(error)), trace, function.where))
