"""Outlining what a timer's function shares with the top level, which no save holds."""

import dis
import functools
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from modhost.core.faults.fault import MOD_MARK
from modhost.core.state.dumper import CONTAINERS, fields
from modhost.core.state.referents import is_from_mod
from modhost.python.checks import DEFAULTS
from modhost.python.top_level import TopLevel, cell_contents

_MOST_ENTRIES: Final = 200
"""Of one container. A larger one counts as that many."""


def top_level_reads(
    function: Callable[..., Any], top: TopLevel, storage: dict[Any, Any]
) -> dict[str, str]:
    """Return an outline by name."""
    reads, seen = {}, {id(storage)}
    pending: list[tuple[str, Any, bool]] = [("", function, False)]
    for name, value, is_global in pending:
        is_code = isinstance(value, FunctionType | MethodType | functools.partial)
        if id(value) in seen and (is_code or not _is_scalar(value)):
            continue
        seen.add(id(value))
        if is_code:
            pending += _used_by(value)
        elif (is_global or id(value) in top.names) and not isinstance(value, type | ModuleType):
            reads[name] = _outline(value)
    return reads


def _used_by(function: Any) -> Iterator[tuple[str, Any, bool]]:
    if isinstance(function, MethodType):
        yield from (("", function.__func__, False), ("self", function.__self__, False))
    elif isinstance(function, functools.partial):
        parts = function.func, *function.args, *function.keywords.values()
        yield from (("an argument", each, False) for each in parts)
    elif MOD_MARK in (scope := function.__globals__):
        code = function.__code__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield name, cell_contents(cell), False
        used = (name for name in _names(code) if name not in DEFAULTS)
        yield from ((name, scope[name], True) for name in used if name in scope)


def _names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if "GLOBAL" in each.opname)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _is_scalar(value: object) -> bool:
    return value is None or type(value) in (bool, int, float, str)


def _brief(value: object) -> str:
    is_huge = type(value) is int and value.bit_length() > 64
    return ascii(value) if _is_scalar(value) and not is_huge else type(value).__name__


def _outline(value: Any) -> str:
    if not isinstance(value, CONTAINERS):
        return _outline(fields(value)) if is_from_mod(type(value)) else _brief(value)
    if len(value) > _MOST_ENTRIES:
        return "large"
    pairs = value.items() if isinstance(value, dict) else ((each, None) for each in value)
    return ",".join(sorted(f"{_brief(key)}={_brief(item)}" for key, item in pairs))
