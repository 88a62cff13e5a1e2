"""The way from Python into a Lua function, made once for each count of arguments.

It is short for numbers, short strings and objects of classes that the mod has met, while no other
Lua runs. All else goes by `Runtime.call`, which does the same at leisure.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any, Final

from lupa.lua54 import LuaError

from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.flags import How
from modhost.lua.budget import NOTICEABLE

if TYPE_CHECKING:
    from modhost.lua.bridge.references import LuaFunction

_MOST_ARGUMENTS: Final = 16

_ENTRY: Final = """\
def entry({parameters}):
    if stopwatch.runs_for is not None or budget.error is not None:
        return runtime.call(function, mode, ({arguments}))
    how = mode
{conversions}
    if budget.spent > {noticeable}:
        budget.renew()
    budget.instructions = 0
    try:
        stopwatch.runs_for = budget
        budget.started = now()
        result = runtime.way_in(number, how, {crossing})
    except LuaError as error:
        result = runtime.broke(error)
    except OverflowError:  # An integer too large for Lua, which crosses as a float.
        return runtime.call(function, mode, ({arguments}))
    finally:
        budget.spent += now() - budget.started
        budget.started = 0.0
        stopwatch.runs_for = None
    if result is None and budget.error is None:
        return None
    return runtime.outcome(function, result)
"""

_CONVERSION: Final = """\
    if type(a{n}) is int:
        b{n} = a{n}
    elif (b{n} := known(id(a{n}))) is not None:
        how += {bit}
    elif type(a{n}) in NATIVE:
        b{n} = a{n}
    elif type(a{n}) in classes and (b{n} := runtime.new_handle(a{n})) is not None:
        how += {bit}
    elif (b{n} := runtime.short_text(a{n})) is None:
        return runtime.call(function, mode, ({arguments}))
"""

_NAMES: Final = {
    "NATIVE": frozenset({float, bool, type(None)}),
    "LuaError": LuaError,
    "now": perf_counter,
}


def make_entry(
    function: LuaFunction, *, waits: bool, returns: bool, given: int | None
) -> Callable[..., Any]:
    """Arguments past those that the function declares do not cross at all."""
    mode = (How.WAITS if waits else 0) | (How.RETURNS if returns else 0)
    if function.arity is not None:
        return _entry(function, mode, function.arity, given)
    entries: dict[int, Callable[..., Any]] = {}

    def entry(*args: Any) -> Any:
        if not args:  # The short way would pass a nil, which this function could count.
            return function.runtime.call(function, mode, args)
        if (count := len(args)) not in entries:
            entries[count] = _entry(function, mode, count, count)
        return entries[count](*args)

    return entry


def _entry(function: LuaFunction, mode: int, count: int, given: int | None) -> Callable[..., Any]:
    runtime = function.runtime
    if count > _MOST_ARGUMENTS:
        return lambda *args: runtime.call(function, mode, args)
    return define(
        "entry",
        _source(count, given),
        **_NAMES,
        runtime=runtime,
        budget=runtime.budget,
        stopwatch=runtime.budget.stopwatch,
        known=runtime.handles.by_identity.get,
        classes=runtime.bridge.classes,
        function=function,
        number=function.number,
        mode=mode,
    )


@functools.cache
def _source(count: int, given: int | None) -> str:
    def each(text: str, **more: str) -> str:
        return "".join(text.format(n=n, bit=How.FIRST_HANDLE << n, **more) for n in range(count))

    arguments = each("a{n}, ")
    # Python inlines a call only if the function takes exactly what it is given.
    is_exact = given is not None and given >= count
    exact = "".join(f"a{n}, " for n in range(given or 0))
    return _ENTRY.format(
        parameters=exact if is_exact else each("a{n}=None, ") + "*_",
        arguments=arguments,
        noticeable=NOTICEABLE,
        conversions=each(_CONVERSION, arguments=arguments),
        crossing=each("b{n}, "),
    )
