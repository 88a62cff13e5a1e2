"""One mod's Lua state, and the host's calls into it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, Final

from lupa.lua54 import LuaError, LuaMemoryError

from modhost.core.clock import ambient_clock
from modhost.core.errors import ModError
from modhost.core.limits import MEGABYTE
from modhost.core.owner import Owner
from modhost.core.program import Code
from modhost.lua.bridge import Bridge
from modhost.lua.budget import Budget
from modhost.lua.entry import PACKED_ARGUMENTS
from modhost.lua.handles import Handles
from modhost.lua.interpreter import host_scripts, new_interpreter
from modhost.lua.places import Places
from modhost.lua.references import LuaFunction, Reference, References
from modhost.lua.status import Status
from modhost.lua.waiting import Suspended
from modhost.lua.wire import Packer, Unpacker, to_bytes

_HEADROOM: Final = MEGABYTE // 4
"""lupa pushes values outside any protected call, where a full heap would abort the process."""
_SWEEP_AFTER: Final = 256


class Runtime:
    def __init__(self, code: Code, owner: Owner, on_stop: Callable[[Exception], None]) -> None:
        self.owner: Final = owner
        self.code: Final = code
        self.places: Final = Places(code)
        self.budget: Final = Budget(owner.limits, owner.clock or ambient_clock())
        self.handles: Final = Handles()
        self.references: Final = References(self)
        self.bridge: Final = Bridge(self)
        self._on_stop: Callable[[Exception], None] | None = on_stop
        self._sweep_at = _SWEEP_AFTER
        self._lua = new_interpreter()
        self.lua: dict[str, Any] = self._boot()
        """The ways in that scripts/boot.lua gives. Empty once closed."""
        self._helpers: dict[str, LuaFunction] = {}
        self.set_memory_limit()

    @property
    def memory_used(self) -> int:
        return self._lua.get_memory_used() if self.lua else 0

    def close(self) -> None:
        """Frees the Lua state now, whoever still holds one of its functions."""
        self.budget.error = self.budget.error or ModError("the mod is unloaded")
        self.lua, self._lua, self._on_stop = {}, None, None
        self._helpers.clear()
        self.handles.clear()

    def ask(self, name: str, *args: Any) -> Any:
        """Calls one of the functions of scripts/program.lua."""
        if name not in self._helpers and self.lua:
            self._helpers[name] = LuaFunction(self, self.lua[name])
        return self.call(self._helpers[name], 2, PACKED_ARGUMENTS, args) if self.lua else None

    def call(self, function: LuaFunction, mode: int, mask: int, args: Sequence[Any]) -> Any:
        if self.budget.error is not None:
            return self._stopped(function)
        if mask == PACKED_ARGUMENTS:
            try:
                args = (self.pack(args),)
            except ModError:
                if self.budget.error is None:
                    raise
                return self._stopped(function)
        return self._enter(function, self.lua["call"], function.number, mode, mask, *args)

    def resume(self, function: LuaFunction, number: int | None, reply: Any) -> Any:
        if self.budget.error is not None:
            return self._stopped(function)
        reply = reply if isinstance(reply, tuple) else (reply,)
        return self._enter(function, self.lua["resume"], number, *reply)

    def cancel(self, function: LuaFunction, number: int) -> None:
        if self.budget.error is None:
            try:
                self._enter(function, self.lua["cancel"], number)
            except ModError as error:
                self.owner.report(error, hook="__close")

    def pack(self, values: Sequence[Any], *, sweep: bool = True) -> bytes:
        if sweep:
            self.tidy()
        data = Packer(self).pack(values)
        if sweep:
            self.make_room(len(data))
        return data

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
        return self.places.locate(self.text(self.lua["calling_line"]())) if self.lua else ""

    def has_room(self, size: int) -> bool:
        """Whether `size` more bytes fit in the heap. If not, the mod is stopped."""
        if self.lua and self.memory_used + size > self.owner.limits.memory_bytes:
            self.lua["collect"]()
            if self.memory_used + size > self.owner.limits.memory_bytes:
                self.budget.out_of_memory()
        return self.budget.error is None

    def make_room(self, size: int) -> None:
        if not self.has_room(size):
            raise ModError("the mod was stopped")

    def set_memory_limit(self) -> None:
        if self.budget.error is None:
            self._lua.set_max_memory(self.owner.limits.memory_bytes + _HEADROOM)

    def lift_memory_limit(self) -> None:
        """For the host's own work, while none of the mod's code can run."""
        if self._lua is not None:
            self._lua.set_max_memory(0)

    def tidy(self) -> None:
        """Now and then, lets each side forget what the other has dropped."""
        handles, limit = self.handles.by_number, self.owner.limits.handles
        if not self.lua or (
            len(handles) < self._sweep_at and len(self.references.dropped) < _SWEEP_AFTER
        ):
            return
        if len(handles) >= limit:
            self.lua["collect"]()
        dropped = self.references.take_dropped()
        self.make_room(8 * len(dropped))
        gone = self.lua["sweep"](struct.pack(f"<{len(dropped)}q", *dropped))
        for (number,) in struct.iter_unpack("<q", gone):
            self.handles.release(number)
        self._sweep_at = min(len(handles) + _SWEEP_AFTER, limit)
        if len(handles) >= limit:
            raise self.owner.limits.exceeded("handles", "it holds too many game objects")

    def _enter(self, function: LuaFunction, way_in: Callable[..., Any], *args: Any) -> Any:
        budget = self.budget
        if outermost := not budget.started:
            budget.enter()
        else:
            began, nested = perf_counter(), budget.nested
        try:
            result = way_in(*args)
        except LuaMemoryError:
            budget.out_of_memory()
            result = b"", Status.STOPPED, b""
        except LuaError as error:  # Lua's own stack is too deep even for the host's scripts.
            result = to_bytes(str(error).partition("\n")[0]), Status.FAILED, b""
        finally:
            if outermost:
                budget.leave()
            else:
                budget.nested = nested + perf_counter() - began
        if type(result) is tuple:
            return self._outcome(function, *result)
        if budget.error is not None:
            return self._stopped(function)
        return self.text(result) if type(result) is bytes else result

    def _outcome(self, function: LuaFunction, value: Any, status: int, trace: bytes = b"") -> Any:
        if self.budget.error is not None:
            self.bridge.refuse_wait()
            return self._stopped(function, trace)
        if status == Status.PACKED:
            return self.unpack(value)[0]
        if status == Status.WAITING:
            pending, self.bridge.pending = self.bridge.pending, None
            assert pending is not None
            return Suspended(function, value, pending)
        raise self.places.error(value, trace, function.where)

    def _stopped(self, function: LuaFunction, trace: bytes = b"") -> None:
        error = self.budget.error
        if not isinstance(error, Exception):
            self.budget.error = self.budget.error if self.budget.started else None
            raise error  # type: ignore[misc]
        on_stop, self._on_stop = self._on_stop, None
        if on_stop is not None:
            on_stop(self.places.error(to_bytes(str(error)), trace, function.where))

    def _boot(self) -> dict[str, Any]:
        limits, bridge, budget = self.owner.limits, self.bridge, self.budget
        spawn = "Move it into mod:spawn(function() ... end)."
        settings = {
            "value_bytes": limits.value_bytes,
            "value_depth": limits.value_depth,
            "too_large": str(limits.exceeded("value_bytes", "this is too large for the game")),
            "too_deep": str(limits.exceeded("value_depth", "this table nests too deeply")),
            "cannot_wait": f" has to wait, which awake and sync hooks cannot. {spawn}",
            "cannot_yield": f" has to wait, which a callback of a library function cannot. {spawn}",
        }
        functions = {
            "adopt": bridge.adopt,
            "describe": bridge.describe,
            "invoke": bridge.invoke,
            "invoke_packed": bridge.invoke_packed,
            "find_module": bridge.find_module,
            "refuse_wait": bridge.refuse_wait,
            "spend": budget.spend,
            "out_of_memory": budget.out_of_memory,
            "interrupt": budget.interrupt,
            "lift_memory_limit": self.lift_memory_limit,
        }
        host = {
            name.encode(): to_bytes(value) if isinstance(value, str) else value
            for name, value in {**settings, **functions}.items()
        }
        scripts, table = host_scripts(), self._lua.table_from
        boot = self._lua.globals().load(scripts[b"boot"], b"boot", b"b")
        return {name.decode(): way for name, way in boot(table(scripts), table(host)).items()}
