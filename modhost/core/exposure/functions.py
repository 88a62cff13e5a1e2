"""Inspecting a function of either language."""

import functools
import inspect
from typing import Any

from modhost.core.errors import ModError
from modhost.core.exposure.expose import WAITING_METHODS
from modhost.core.exposure.foreign import ForeignFunction, OwnedFunction


def is_function(value: object) -> bool:
    """Return whether `value` is a function, as opposed to a class or a callable object."""
    return inspect.isroutine(value) or isinstance(value, functools.partial | OwnedFunction)


def is_positional(function: object) -> bool:
    """Return whether a function takes its arguments by position, however many, as Lua's do."""
    return isinstance(function, ForeignFunction) and function.is_positional


def defined_at(function: object) -> str:
    """Return `file:line` of the definition of a function of either language, or ""."""
    while isinstance(function, functools.partial):
        function = function.func
    if isinstance(function, OwnedFunction):
        return function.where
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return "" if code is None else f"{code.co_filename}:{code.co_firstlineno}"


def code_of(function: object) -> Any:
    """Return what tells a function's definition, without what it has captured."""
    while isinstance(function, functools.partial):
        function = function.func
    if isinstance(function, ForeignFunction):
        return function.code()
    return getattr(function, "__code__", None if callable(function) else function)


def may_return_unawaited(function: object) -> bool:
    """Return whether a Python function names an exposed method that waits."""
    code = getattr(function, "__code__", None)
    return code is not None and not WAITING_METHODS.isdisjoint(code.co_names)


def refuse_unawaited(result: Any) -> Any:
    """Return a result that nothing will await, or raise `ModError` if it is a coroutine."""
    if not inspect.iscoroutine(result):
        return result
    result.close()
    raise ModError(
        f"{result.__name__}(...) does nothing unless it is awaited. Write 'await' before it, in an "
        "'async def'. From a function that cannot wait, start that with mod.spawn."
    )
