"""The host's calls of a mod's functions, and of the methods of its objects."""

import inspect
import itertools
import sys
from collections.abc import Coroutine
from typing import Any, Final, NamedTuple

from modhost.core.exposure.functions import refuse_unawaited
from modhost.core.faults.fault import MOD_MARK, describe
from modhost.sandbox import wire
from modhost.sandbox.guest import link
from modhost.sandbox.guest.link import GuestEncoder, NotInSandboxError, encoder, objects
from modhost.sandbox.guest.proxies import HostHandle, HostObject
from modhost.sandbox.wire import RETURNS, SHOWN, WAITS, Tables


class CancelledError(BaseException):
    """Raised where a call waits, when the host cancels it."""


class _WaitingCall(NamedTuple):
    """A call that the host has yet to resume."""

    coroutine: Coroutine[Any, Any, Any]
    flags: int
    tables: Tables | None


_waiting: Final[dict[int, _WaitingCall]] = {}
_next_number: Final = itertools.count(1).__next__


def call(tables: Tables | None, number: int, flags: int, args: Any, keywords: Any = None) -> str:
    return finish(objects[number](*args, **keywords or {}), flags, tables)


def finish(result: Any, flags: int, tables: Tables | None) -> str:
    """Return the reply for what a function has returned."""
    if not flags & WAITS:
        refuse_unawaited(result)
    elif inspect.isawaitable(result):
        coroutine = result if inspect.iscoroutine(result) else _awaiting(result)
        return _advance(_WaitingCall(coroutine, flags, tables))
    return _reply(result, flags, tables)


def resume(number: int) -> str:
    return _advance(_waiting.pop(number))


def cancel(number: int) -> str:
    coroutine = _waiting.pop(number).coroutine
    try:
        coroutine.throw(CancelledError())
    except (CancelledError, StopIteration):
        return ""
    coroutine.close()  # It waits again, in its clean-up.
    return ""


async def _awaiting(awaitable: Any) -> Any:
    return await awaitable


def _advance(call: _WaitingCall) -> str:
    coroutine = call.coroutine
    try:
        while not isinstance(awaited := coroutine.send(None), HostHandle):
            coroutine.throw(NotInSandboxError("a sandboxed mod can await only the game and mods."))
    except StopIteration as stop:
        return _reply(stop.value, call.flags, call.tables)
    _waiting[number := _next_number()] = call
    return wire.WAITING + encoder.encode_all([number, awaited.__handle__, _place(coroutine)])


def _place(coroutine: Any) -> str:
    frame = coroutine.cr_frame
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if MOD_MARK in frame.f_globals else ""


def _reply(result: Any, flags: int, tables: Tables | None) -> str:
    if tables is not None:
        return GuestEncoder(encoder.limits, tables).encode_all([result, tuple(tables.changes())])
    if result is None or not flags & RETURNS:
        return ""
    return encoder.encode(str(result) if flags & SHOWN else result)


def failure(error: BaseException, mod_id: str) -> str:
    """Return the reply for an error, which has the mod's own lines."""
    kind = "error"
    if getattr(error, link.IS_HANDED_ON, False):
        kind = "handed on"
    elif isinstance(error, MemoryError) or (
        isinstance(error, SystemError) and isinstance(error.__cause__, MemoryError)  # From `+=`.
    ):
        kind = "memory"
    elif isinstance(error, NotInSandboxError | ModuleNotFoundError | OSError):
        kind = "rights"
    elif isinstance(error, ValueError | AssertionError):
        kind = "refusal"
    fault = describe(error, mod=mod_id, where="", hook="", length=encoder.limits.log_line_length)
    link.last_error[:] = link.last_error[0] + 1, error
    message = fault.message
    if type(error) is ModuleNotFoundError:
        message += _cure_for_import((error.name or "").partition(".")[0])
    details = kind, message, fault.where, fault.trace, link.last_error[0]
    return wire.FAILED + encoder.encode_all(details)


def _cure_for_import(name: str) -> str:
    if name in ("asyncio", "anyio", "trio"):
        return ". Wait with mod.wait, and start a task with mod.spawn"
    if name in sys.stdlib_module_names:
        return ". The sandbox lacks this part of the standard library"
    return ". Check its spelling. The sandbox has no installed packages"


def methods(target: Any) -> dict[str, Any]:
    """Return an object's functions by name, without running its properties."""
    if isinstance(target, dict):
        return {name: each for name, each in target.items() if type(name) is str and callable(each)}
    found = {}
    for name in (each for each in dir(target) if not each.startswith("__")):
        static = inspect.getattr_static(target, name, None)
        is_function = callable(static) or isinstance(static, classmethod)
        if is_function and not isinstance(static, type | HostHandle) and not _is_proxys(static):
            found[name] = getattr(target, name)
    return {name: each for name, each in found.items() if link.is_function(each)}


def _is_proxys(function: Any) -> bool:
    return getattr(function, "__module__", "") == HostObject.__module__
