"""Frozen records of scalars, such as a `Step`. Their fields cross, and they need no handle."""

import dataclasses
import enum
import operator
import types
import typing
from collections.abc import Callable
from typing import Any, Final, Literal, NamedTuple

from modhost.core.expose import Field, class_cache, exposed_members, noun_of

_MOST_FIELDS: Final = 150
"""A Lua function cannot have many more parameters."""


class RecordType(NamedTuple):
    """The fields of a record class."""

    noun: str
    names: tuple[str, ...]
    values: Callable[[Any], tuple[Any, ...]]
    last: list[Any]
    """The record that crossed last and its encoded fields, as every mod gets the same one."""


def record_type(cls: type) -> RecordType | None:
    """Return the fields of a frozen dataclass that is exposed as exactly its scalar fields."""
    cache = class_cache(cls)
    if RecordType not in cache:
        cache[RecordType] = _record_type(cls)
    found: RecordType | None = cache[RecordType]
    return found


def _record_type(cls: Any) -> RecordType | None:
    options = getattr(cls, "__dataclass_params__", None)
    if not (options and options.frozen and options.eq) or hasattr(cls, "__hook_set__"):
        return None
    members, names = exposed_members(cls), tuple(each.name for each in dataclasses.fields(cls))
    if not 0 < len(names) <= _MOST_FIELDS or members.keys() != set(names):
        return None
    if not all(isinstance(m, Field) and _is_scalar(m.annotation()) for m in members.values()):
        return None
    values = operator.attrgetter(*names)
    return RecordType(
        noun_of(cls), names, values if names[1:] else lambda each: (values(each),), [None, None]
    )


def _is_scalar(annotation: Any) -> bool:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return all(map(_is_scalar, arguments))
    if origin in (typing.Annotated, Final):
        return _is_scalar(arguments[0])
    if isinstance(annotation, enum.EnumType):
        return all(type(each.value) in (int, str) for each in annotation.__members__.values())  # type: ignore[var-annotated]
    return origin is Literal or annotation in (int, float, bool, str, type(None))
