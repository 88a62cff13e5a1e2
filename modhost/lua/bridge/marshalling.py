"""Passes values and errors to and from a Lua state, and frees what either side has dropped."""

import inspect
import struct
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any, Final

from modhost.bridge.handles import Handles
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import Results
from modhost.core.faults.fault import Fault, blamed, ends_the_game, summarize
from modhost.core.scheduling.future import Future
from modhost.core.text import shorten
from modhost.core.values.converters import to_bytes, to_text
from modhost.core.values.validation import NOT_TEXT
from modhost.lua.bridge.changes import Reply
from modhost.lua.bridge.flags import Status
from modhost.lua.bridge.references import References
from modhost.lua.bridge.serialization import LuaDecoder, LuaEncoder, crosses_as_handle
from modhost.lua.budget import LuaBudget
from modhost.lua.heap import Heap

SMALL_VALUE: Final = 1024
"""The most bytes of heap that a short string or a wrapped function takes."""
_SWEEP_AFTER: Final = 256


class Marshaller:
    """Converts one mod's values within its limits. `exports` are the functions of boot.lua."""

    def __init__(
        self, references: References, budget: LuaBudget, heap: Heap, exports: Mapping[str, Any]
    ) -> None:
        self.handles: Final = Handles()
        self.references: Final = references
        self.budget: Final = budget
        self.heap: Final = heap
        self.pending: Awaitable[Any] | None = None
        """What the call that is about to yield waits for."""
        self.handed_on: tuple[bytes, Fault] | None = None
        """The last error of a passed function that has entered Lua, and its text there."""
        self._exports = exports
        self._sweep_at = _SWEEP_AFTER

    def pack(self, values: Sequence[Any], tables: list[Any] | None = None) -> bytes:
        self.sweep_handles()
        data = LuaEncoder(self.handles, self.references, self.budget.limits, tables).pack(values)
        self.heap.make_room(len(data))
        return data

    def unpack(self, data: bytes, tables: list[Any] | None = None) -> Any:
        values = LuaDecoder(self.handles, self.references, data, tables).take()
        self.sweep_handles()
        return values

    def new_handle(self, target: object) -> int | None:
        """Return the number for a new object, or None if that takes more than a number."""
        handles, cls = self.handles, type(target)
        if cls not in handles.classes:
            return None
        if len(handles.by_number) >= self._sweep_at or hasattr(cls, "__weight__"):
            return None
        return handles.number_of(target)

    def short_text(self, value: object) -> bytes | None:
        """Return `value` encoded, if it is a short string and the heap has room for it."""
        if type(value) is str and len(value) < SMALL_VALUE and self.heap.has_room(SMALL_VALUE):
            return to_bytes(value)
        return None

    def text(self, data: bytes, *, strict: bool = False) -> str:
        """Return a Lua string as text. With `strict`, refuse one that is not UTF-8."""
        if len(data) > self.budget.limits.value_bytes:
            raise self.budget.limits.exceeded("value_bytes", "this string is too long for the game")
        text = to_text(data)
        if strict and type(text) is not str:
            raise ModError(f"this argument {NOT_TEXT}")
        return text

    def cancel_wait(self) -> None:
        pending, self.pending = self.pending, None
        if close := getattr(pending, "close", None):
            close()

    def finish_call(self, name: str, result: Any) -> Any:
        """Encode a member's result for `receive` in calls.lua. An awaitable makes Lua wait."""
        if self.budget.is_due:
            self.budget.spend(0)
        if isinstance(result, Future) and result.done:
            result = result.result()
        if result is not None and inspect.isawaitable(result):
            self.pending = result
            self.heap.make_room(SMALL_VALUE)
            return to_bytes(name or "this function"), Status.WAITING
        return self.encode_result(result) if self.budget.error is None else (b"", Status.STOPPED)

    def encode_result(self, value: Any) -> Any:
        kind = type(value)
        is_native = kind is bool or kind is float or (kind is int and value.bit_length() < 64)
        if value is None or is_native:
            return value
        if (text := self.short_text(value)) is not None:
            return text
        if kind is Reply:
            return self.pack(value.values, value.tables), Status.CHANGED
        if kind is Results:
            return self.pack(value), Status.SEVERAL
        if crosses_as_handle(value) and not self.references.owns(value):
            self.sweep_handles()
            return self.handles.number_of(value), Status.HANDLE
        return self.pack([value]), Status.PACKED

    def encode_error(self, error: BaseException) -> tuple[bytes, int]:
        if ends_the_game(error):
            self.budget.interrupt(error)
        self.budget.spend(0)
        status, text = Status.FAILED, summarize(error)
        if (fault := blamed(error)) is not None:
            is_own = fault.mod == self.references.owner.id
            status, text = Status.FAILED_WITH_LINE, str(fault.to_error())
            text = text.removeprefix(f"{fault.mod}: ") if is_own else text
        elif isinstance(error, ModError):
            is_own = error.mod in (None, self.references.owner.id)
            text = error.message if is_own else str(error)
            if is_own and error.where:
                status, text = Status.FAILED_WITH_LINE, f"{error.where}: {text}"
        data = to_bytes(shorten(text, self.budget.limits.log_line_length))
        if fault is not None:
            self.handed_on = data, fault
        if self.budget.error is None and self.heap.has_room(len(data)):
            return data, status
        return b"", Status.STOPPED

    def sweep_handles(self) -> None:
        """Release what either side has dropped, once enough of it may have accumulated."""
        handles, limits = self.handles, self.budget.limits
        count, dropped = len(handles.by_number), len(self.references.dropped)
        is_full = count >= limits.handles or handles.weight > limits.memory_bytes
        if not self._exports or not (is_full or count >= self._sweep_at or dropped >= _SWEEP_AFTER):
            return
        numbers = self.references.take_dropped()
        with self.heap.unlimited():
            gone = self._exports["sweep"](struct.pack(f"<{len(numbers)}q", *numbers), is_full)
        for (number,) in struct.iter_unpack("<q", gone):
            handles.release(number)
        self._sweep_at = min(len(handles.by_number) + _SWEEP_AFTER, limits.handles)
        if len(handles.by_number) >= limits.handles:
            raise limits.exceeded("handles", "it holds too many game objects")
        if handles.weight > limits.memory_bytes:
            self.budget.out_of_memory()
