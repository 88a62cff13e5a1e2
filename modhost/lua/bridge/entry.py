"""The fast path from Python into a Lua function, generated for each number of arguments.

It handles numbers, short strings and objects of classes that the mod has seen, unless the mod is
already running. Everything else goes through `Runtime.call`.
"""

import functools
from collections.abc import Callable
from typing import Any, Final

from lupa.lua54 import LuaError

from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.flags import CallFlags
from modhost.lua.bridge.marshalling import Marshaller
from modhost.lua.bridge.references import LuaFunction
from modhost.lua.budget import UNCHECKED

_MAX_FAST_ARGUMENTS: Final = 16
_NATIVE: Final = frozenset({float, bool, type(None)})

_ENTRY: Final = """\
def entry({parameters}):
    if budget.call is not None or budget.error is not None:
        return runtime.call(function, flags, ({arguments}))
    call_flags = flags
{conversions}
    budget.instructions = 0
    try:
        budget.call = UNCHECKED
        if call_flags < {record_at}:
            result = runtime.lua_call(number, call_flags, {crossing})
        else:
            result = runtime.lua_call(number, call_flags, {crossing}*fields)
    except LuaError as error:
        result = runtime.error_result(error)
    except OverflowError:  # An integer too large for Lua, which the slow path reports.
        return runtime.call(function, flags, ({arguments}))
    finally:
        budget.call = None
    if result is None and budget.error is None:
        return None
    return runtime.convert_result(function, result)
"""

_CONVERSION: Final = """\
    if type(a{n}) is int:
        b{n} = a{n}
    elif (b{n} := known(id(a{n}))) is not None:
        call_flags += {bit}
    elif type(a{n}) in NATIVE:
        b{n} = a{n}
    elif type(a{n}) in classes and (b{n} := marshaller.new_handle(a{n})) is not None:
        call_flags += {bit}
{record}    elif (b{n} := marshaller.short_text(a{n})) is None:
        return runtime.call(function, flags, ({arguments}))
"""

_RECORD: Final = """\
    elif (b{n} := records.get(type(a{n}))) and (fields := marshaller.fields_of(a{n})):
        call_flags += {flag}
"""


def make_entry(
    marshaller: Marshaller, function: LuaFunction, flags: int, given: int | None
) -> Callable[..., Any]:
    """Return a callable for `function`. Arguments beyond those it declares are not converted."""
    runtime = function.runtime

    def generate(count: int, given: int | None) -> Callable[..., Any]:
        if count > _MAX_FAST_ARGUMENTS:
            return lambda *args: runtime.call(function, flags, args)
        return define(
            "entry",
            _source(count, given),
            NATIVE=_NATIVE,
            LuaError=LuaError,
            UNCHECKED=UNCHECKED,
            runtime=runtime,
            marshaller=marshaller,
            budget=marshaller.budget,
            known=marshaller.handles.by_identity.get,
            classes=marshaller.handles.classes,
            records=marshaller.handles.records,
            function=function,
            number=function.number,
            flags=flags,
        )

    if function.arity is not None:
        return generate(function.arity, given)
    entries: dict[int, Callable[..., Any]] = {}

    def entry(*args: Any) -> Any:
        if not args:  # The fast path would pass a nil, which a vararg function would count.
            return runtime.call(function, flags, args)
        if (count := len(args)) not in entries:
            entries[count] = generate(count, count)
        return entries[count](*args)

    return entry


@functools.cache
def _source(count: int, given: int | None) -> str:
    def record(n: int) -> str:
        return _RECORD.format(n=n, flag=CallFlags.RECORD_AT * count) if n == count - 1 else ""

    def each(text: str, **more: str) -> str:
        bit = CallFlags.FIRST_HANDLE
        return "".join(
            text.format(n=n, bit=bit << n, record=record(n), **more) for n in range(count)
        )

    arguments = each("a{n}, ")
    # Python inlines a call only if the function takes exactly what it is given.
    is_exact = given is not None and given >= count
    exact = "".join(f"a{n}, " for n in range(given or 0))
    return _ENTRY.format(
        parameters=exact if is_exact else each("a{n}=None, ") + "*_",
        arguments=arguments,
        conversions=each(_CONVERSION, arguments=arguments),
        record_at=CallFlags.RECORD_AT,
        crossing=each("b{n}, "),
    )
