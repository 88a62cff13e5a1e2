"""Describing a Python function as Lua calls it."""

import inspect
import typing
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from modhost.cli.sdkgen.model import Function, Value
from modhost.cli.sdkgen.notation import TypeFormatter, literal, unwrap
from modhost.core.exposure.introspection import hints_of
from modhost.core.values.signatures import parameters_of
from modhost.events.event_types import NameOrType


def describe(
    function: Callable[..., Any],
    notation: TypeFormatter,
    cls: type | None = None,
    name: str = "",
    *,
    is_hook: bool = False,
) -> Function:
    """Describe a function, or a method of `cls` without its `self`. Lua implements a hook."""
    hints = hints_of(function, cls)
    own = {each: each.__name__ for each in _variables(list(hints.values()))}
    own = {each: written for each, written in own.items() if each not in notation.variables}
    notation = replace(notation, variables={**notation.variables, **own})
    declared = parameters_of(function, 1 if cls else 0)
    parameter_type = replace(notation, is_input=not is_hook)
    positional, keywords, other_keywords = [], [], ""
    for each in declared:
        type_ = parameter_type(hints.get(each.name, Any))
        given = type_ if type_.startswith("fun(") else type_.removesuffix("|nil")
        optional = each.default is not each.empty or given != type_
        value = Value(each.name, given, optional=optional, default=literal(each.default))
        if each.kind is each.VAR_KEYWORD:
            other_keywords = type_
        elif each.kind is each.VAR_POSITIONAL:
            positional.append(Value("...", type_))
        elif each.kind is each.KEYWORD_ONLY:
            keywords.append(value)
        else:
            positional.append(value)
    result = hints.get("return", Any)
    return Function(
        name or function.__name__,
        inspect.cleandoc(function.__doc__ or ""),
        tuple(positional),
        replace(notation, is_input=is_hook).result(result),
        waits=inspect.iscoroutinefunction(function) or typing.get_origin(result) is Awaitable,
        keywords=tuple(keywords),
        other_keywords=other_keywords,
        generics=tuple(own.values()),
        listens=[unwrap(hints.get(each.name)) for each in declared[:2]]
        == [NameOrType, Callable[[Any], object]],
    )


def _variables(annotation: Any) -> Iterator[TypeVar]:
    if isinstance(annotation, TypeVar):
        yield annotation
    for each in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from _variables(each)
