"""Inspecting a function of either language."""

import functools
import inspect

from modhost.core.foreign import ForeignFunction


def is_function(value: object) -> bool:
    """Return whether `value` is a function, as opposed to a class or a callable object."""
    return inspect.isroutine(value) or isinstance(value, functools.partial | ForeignFunction)


def defined_at(function: object) -> str:
    """Return `file:line` of the definition of a function of either language, or ""."""
    while isinstance(function, functools.partial):
        function = function.func
    if isinstance(function, ForeignFunction):
        return function.where
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return "" if code is None else f"{code.co_filename}:{code.co_firstlineno}"
