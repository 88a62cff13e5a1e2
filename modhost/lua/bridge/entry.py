"""The fast path from Python into a Lua function, generated for each number of arguments.

It handles numbers, short strings and objects of classes that the mod has seen, unless the mod is
already running. Everything else goes through `LuaVM.call`.
"""

import functools
from collections.abc import Callable
from types import FrameType, MethodType
from typing import Any, Final
from weakref import ref

from lupa.lua54 import LuaError

from modhost.bridge.records import MOST_TEXT
from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.flags import CallFlags
from modhost.lua.bridge.marshalling import Marshaller
from modhost.lua.bridge.references import LuaFunction
from modhost.lua.budget import UNCHECKED

_MAX_FAST_ARGUMENTS: Final = 16

_ENTRY: Final = """\
def entry(self, {parameters}):
    budget = self.budget
    if budget.call is not None or budget.error is not None:
        return self.call_slowly({arguments})
    flags, fields = self.flags, None
{conversions}
    budget.instructions = 0
    try:
        budget.call = UNCHECKED
        if not fields:
            result = self.vm.lua_call(self.number, flags, {crossing})
        else:
            values = ({count}, self.number, flags, {crossing}) + fields
            result = self.vm.lua_call_with_record(*values)
    except LuaError as error:
        result = self.vm.error_result(error)
    except OverflowError:  # An integer too large for Lua, which the slow path reports.
        return self.call_slowly({arguments})
    finally:
        budget.call = None
    if result is None and budget.error is None:
        return None
    return self.vm.convert_result(self.function, result)
"""

_CONVERSION: Final = """\
    if (kind := type(a{n})) is int or kind is float or a{n} is None:
        b{n} = a{n}
{usual}{record}    elif (b{n} := self.known.get(id(a{n}))) is not None:
        flags += {bit}
{remember}    elif kind is bool:
        b{n} = a{n}
    elif (b{n} := self.marshaller.new_handle(a{n})) is not None:
        flags += {bit}
    elif (b{n} := self.marshaller.short_text(a{n})) is None:
        return self.call_slowly({arguments})
"""

# A hook on one object gets that object every time, and often its owner too.
_USUAL_OBJECTS: Final = 2
_USUAL: Final = """\
    elif a{n} is self.usual{n}():
        b{n} = self.usual_number{n}
        flags += {bit}
"""
_REMEMBER: Final = """\
        if self.usual{n} is object and kind.__weakrefoffset__:
            self.usual{n}, self.usual_number{n} = ref(a{n}), b{n}
"""

_RECORD: Final = """\
    elif (
        (known := self.records.get(kind))
        and (not known[1].has_text or self.marshaller.heap.has_room(MOST_TEXT))
        and (fields := known[1].flatten(a{n}))
    ):
        b{n} = known[0]
"""


class _Target:
    """What an entry is bound to. Entries share their code, which keeps the interpreter quick."""

    __slots__ = (
        "budget",
        "flags",
        "function",
        "known",
        "marshaller",
        "number",
        "records",
        "usual0",
        "usual1",
        "usual_number0",
        "usual_number1",
        "vm",
    )

    def __init__(self, marshaller: Marshaller, function: LuaFunction, flags: int) -> None:
        self.function, self.number, self.flags = function, function.number, flags
        self.vm, self.marshaller, self.budget = function.vm, marshaller, marshaller.budget
        self.known, self.records = marshaller.handles.by_identity, marshaller.handles.records
        self.usual0 = self.usual1 = object  # Like a weak reference to nothing that is passed.

    def call_slowly(self, *args: Any) -> Any:
        return self.vm.call(self.function, self.flags, args)

    def call_with_all(self, *args: Any) -> Any:
        """Call a function that takes any number of arguments."""
        if not 2 <= len(args) <= _MAX_FAST_ARGUMENTS:  # The fast path would add nils.
            return self.call_slowly(*args)
        return _entry(len(args), len(args))(self, *args)


def make_entry(
    marshaller: Marshaller, function: LuaFunction, flags: int, given: int | None
) -> Callable[..., Any]:
    """Return a callable for `function`. Arguments beyond those it declares are not converted."""
    target = _Target(marshaller, function, flags)
    if function.arity is None:
        return target.call_with_all
    if function.arity > _MAX_FAST_ARGUMENTS:
        return target.call_slowly
    return MethodType(_entry(function.arity, given), target)


def vm_entered_by(frame: FrameType, inner: FrameType) -> Any:
    """Return the `LuaVM` that a frame has called into, if any. `inner` is the frame above it."""
    if frame.f_code.co_qualname == "LuaVM._enter":
        return frame.f_locals["self"]
    is_fast = frame.f_code.co_name == "entry" and inner.f_code is not _Target.call_slowly.__code__
    target = frame.f_locals.get("self") if is_fast else None
    return target.vm if isinstance(target, _Target) else None


@functools.cache
def _entry(count: int, given: int | None) -> Callable[..., Any]:
    arguments = "".join(f"a{n}, " for n in range(count))

    def conversion(n: int) -> str:
        names = {"n": n, "bit": CallFlags.FIRST_HANDLE << n, "arguments": arguments}
        return _CONVERSION.format(
            **names,
            usual=_USUAL.format(**names) * (n < _USUAL_OBJECTS),
            remember=_REMEMBER.format(**names) * (n < _USUAL_OBJECTS),
            record=_RECORD.format(**names) * (n == count - 1),
        )

    # Python inlines a call only if the function takes exactly what it is given.
    is_exact = given is not None and given >= count
    exact = "".join(f"a{n}, " for n in range(given or 0))
    source = _ENTRY.format(
        parameters=exact if is_exact else arguments.replace(",", "=None,") + "*_",
        arguments=arguments,
        conversions="".join(map(conversion, range(count))),
        count=count,
        crossing=arguments.replace("a", "b"),
    )
    return define(
        "entry", source, ref=ref, LuaError=LuaError, MOST_TEXT=MOST_TEXT, UNCHECKED=UNCHECKED
    )
