"""Serves the host's messages."""

import marshal
from collections.abc import Callable
from typing import Any, Final

from modhost.sandbox import wire
from modhost.sandbox.guest import calls, declarations, shared, system, widgets
from modhost.sandbox.guest.link import decoder, encoder, forget_reads, objects, read_ahead
from modhost.sandbox.guest.program import GuestProgram
from modhost.sandbox.guest.proxies import held, object_for, set_fields
from modhost.sandbox.wire import Tables

output: Final = system.LogStream()

_OPERATIONS: Final[dict[str, Callable[..., Any]]] = {
    "hints": declarations.hints,
    "methods": calls.methods,
    "contents": shared.contents,
    "text": str,
    "operator": lambda is_data: shared.operate_on_data if is_data else shared.operate,
    "changes_only": widgets.changes_only,
    "take_mod": lambda mod: setattr(output, "log", mod.log),
}


class _Started:
    """The mod, once the host has named it."""

    id = ""
    program: GuestProgram


def serve(message: str) -> str:
    try:
        if read_ahead:
            forget_reads()
        if message[0] == wire.QUICK_CALL:
            number, flags, args, given = marshal.loads(message.encode("latin-1"))
            for place, cls, numbers in given:
                handle = args[place]
                args[place] = proxy = held[handle] if handle in held else object_for((handle, cls))
                if numbers:
                    set_fields(proxy, numbers)
                    read_ahead.append(numbers)
            result = objects[number](*args)
            return "" if result is None else calls.finish(result, flags, None)
        if message.startswith('["call"'):
            return calls.call(None, *decoder.scan(message, 0)[0][1:])
        if message[0] == wire.BETWEEN_MODS:
            tables = Tables()
            return calls.call(tables, *decoder.decode(message, 1, tables)[1:])
        (operation, *args), end = decoder.scan(message, 0)
        return _do(operation, [*args, message[end:]] if end < len(message) else args)
    except BaseException as error:
        return calls.failure(error, _Started.id)


def _do(operation: str, args: list[Any]) -> str:
    if operation in ("resume", "cancel"):
        return getattr(calls, operation)(*args)  # type: ignore[no-any-return]
    if operation == "start":
        _Started.id, _Started.program = args[0], GuestProgram(*args)
        return ""
    result = (_OPERATIONS.get(operation) or getattr(_Started.program, operation))(*args)
    if type(result) is bytes:  # A dump, which is JSON already.
        return result.decode()
    return "" if result is None else encoder.encode(result)
