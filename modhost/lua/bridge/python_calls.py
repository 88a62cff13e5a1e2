"""Serves one Lua mod's calls into Python. Nothing raised here enters Lua but as text."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, Final

from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.functions import is_function
from modhost.core.scheduling.future import Future
from modhost.core.text import shorten
from modhost.hooks.hookable import Hookable
from modhost.lua.bridge.catalogue import Member, catalogue_of
from modhost.lua.bridge.fast_methods import make_shortcut
from modhost.lua.bridge.flags import Status
from modhost.lua.bridge.members import Method, call_function
from modhost.lua.bridge.serialization import Packer, crosses_as_handle, to_bytes
from modhost.lua.budget import NOTICEABLE
from modhost.lua.modules import Modules

if TYPE_CHECKING:
    from modhost.lua.runtime import Runtime

_SMALL: Final = 1024
"""Bytes of heap that a name or a wrapped function takes, at most."""


class Bridge:
    def __init__(self, runtime: Runtime) -> None:
        self.pending: Awaitable[Any] | None = None
        """What the call that is about to yield waits for."""
        self._runtime = runtime
        self._handles = runtime.handles
        self._budget = runtime.budget
        self._modules = Modules(runtime.code)
        self.classes: Final[dict[type, int]] = {}
        calling = Member("", call_function, object)
        self._members = [calling, calling]  # Number 1 calls a function, and 0 is never used.

    def adopt(self, handle: int) -> int:
        """Lua is making a proxy. Gives its class's number, or -1 for a function."""
        target = self._handles.hold(handle)
        # A hooked object is not held, so it is gone if the game dropped it as it returned it.
        cls = Hookable if target is None else type(target)
        if cls not in self.classes and is_function(target):
            return -1
        return self.classes.setdefault(cls, len(self.classes))

    def describe(self, number: int) -> tuple[int, bytes]:
        """The offset of a class's members, and what its metatable is made from."""
        catalogue, offset = catalogue_of(list(self.classes)[number]), len(self._members)
        if catalogue.packed is None:
            catalogue.packed = Packer(self._runtime).pack([catalogue.description])
        self._runtime.heap.make_room(len(catalogue.packed))
        self._members += catalogue.members
        return offset, catalogue.packed

    def shortcut(self, member: int, count: int) -> Callable[..., Any]:
        """What Lua calls with a handle and `count` scalars."""
        self._runtime.heap.make_room(_SMALL)
        action, invoke = self._members[member].action, functools.partial(self.invoke, member)
        if isinstance(action, Method) and not hasattr(action.cls, "__weight__"):
            return make_shortcut(self._runtime, action, count, invoke)
        return invoke

    def invoke(self, member: int, handle: int, *args: Any) -> Any:
        return self._serve(member, handle, self._decode, args)

    def invoke_packed(self, member: int, handle: int, packed: bytes) -> Any:
        return self._serve(member, handle, self._runtime.unpack, packed)

    def module_key(self, name: bytes) -> Any:
        return self._look_up(self._modules.key, name)

    def module_source(self, name: bytes) -> Any:
        return self._look_up(self._modules.source, name)

    def refuse_wait(self) -> None:
        pending, self.pending = self.pending, None
        if close := getattr(pending, "close", None):
            close()

    def deliver(self, name: str, result: Any) -> Any:
        """What a member returned, as scripts/calls.lua receives it."""
        if isinstance(result, Future) and result.done:
            result = result.result()
        if result is not None and inspect.isawaitable(result):
            self.pending = result
            self._runtime.heap.make_room(_SMALL)
            return to_bytes(name or "this function"), Status.WAITING
        return self.reply(result) if self._budget.error is None else (b"", Status.STOPPED)

    def reply(self, value: Any) -> Any:
        """A result as scripts/calls.lua receives it."""
        kind = type(value)
        if (
            value is None
            or kind is bool
            or kind is float
            or (kind is int and value.bit_length() < 64)
        ):
            return value
        if (text := self._runtime.short_text(value)) is not None:
            return text
        if crosses_as_handle(value) and not self._runtime.owns(value):
            self._runtime.tidy()
            return self._handles.number_of(value), Status.HANDLE
        return self._runtime.pack([value]), Status.PACKED

    def refusal(self, error: BaseException) -> tuple[bytes, int]:
        """An error as scripts/calls.lua receives it."""
        if isinstance(error, KeyboardInterrupt):
            self._budget.interrupt(error)
        status, text = Status.FAILED, summarize(error)
        if isinstance(error, ModError):
            is_own = error.mod in (None, self._runtime.owner.id)
            text = error.message if is_own else str(error)
            if is_own and error.where:
                status, text = Status.FAILED_THERE, f"{error.where}: {text}"
        data = to_bytes(shorten(text, self._runtime.owner.limits.log_line_length))
        if self._budget.error is None and self._runtime.heap.has_room(len(data)):
            return data, status
        return b"", Status.STOPPED

    def _serve(
        self, number: int, handle: int, decode: Callable[[Any], Sequence[Any]], raw: Any
    ) -> Any:
        budget = self._budget
        if budget.error is not None:
            return b"", Status.STOPPED
        began, aside = perf_counter(), budget.aside
        try:
            name, action, cls, needs_life = self._members[number]
            target = self._handles.usable(handle) if needs_life else self._handles.find(handle)
            if not isinstance(target, cls):
                return self._wrong_self(name, cls, target)
            result = action(target, decode(raw))
            if raw and name != "index" and hasattr(cls, "__weight__"):
                self._handles.weigh(handle)
                self._runtime.tidy()
            return self.deliver(name, result)
        except BaseException as error:
            return self.refusal(error)
        finally:
            if perf_counter() - began > NOTICEABLE:
                budget.end_host_call(began, aside)

    def _look_up(self, query: Callable[[str], object], name: bytes) -> Any:
        try:
            return self.reply(query(self._runtime.text(name)))
        except BaseException as error:
            return self.refusal(error)

    def _decode(self, args: tuple[Any, ...]) -> list[Any]:
        return [self._runtime.text(each) if type(each) is bytes else each for each in args]

    def _wrong_self(self, name: str, cls: type, target: object) -> Any:
        catalogue = catalogue_of(cls)
        if target is None and issubclass(cls, Hookable):  # Dropped by the game.
            return True if name == "disposed" else self.reply(catalogue.noun)
        raise ModError(f"'{name}' is a method of {catalogue.subject}. Call it with a colon.")
