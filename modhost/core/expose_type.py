"""Exposing a class from outside, for those that the game cannot or would rather not edit."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, TypeAlias

from modhost.core.errors import ModError
from modhost.core.expose import HELD_TYPE, Field, Member, declared_field, expose_members
from modhost.core.text import did_you_mean
from modhost.core.values.converters import Converter, register

Fields: TypeAlias = Iterable[str] | Mapping[str, Any]

_CONSTRUCTOR_ERRORS: Final = (TypeError, ValueError, OverflowError, AttributeError)


def expose_type(
    cls: type,
    *,
    fields: Fields = (),
    readonly: Fields = (),
    methods: Iterable[str] = (),
    construct: bool = False,
) -> None:
    """Let Lua use members of a class without touching it, as `@expose` and `Exposed` would.

    `fields` and `readonly` are names, typed by the class's annotations, or a mapping to types. A
    field with no known type accepts only the type that it holds. Arithmetic and comparison methods
    become Lua's operators. With `construct`, `{1, 2}` or `{x = 1, y = 2}` is accepted where the
    class is expected.
    """
    if not isinstance(cls, type):
        raise ModError(f"expose_type requires a class, not {cls!r}.")
    if any(isinstance(each, str) for each in (fields, readonly, methods)):
        raise ModError('expose_type takes lists of names, as in fields=["x"].')
    members: dict[str, Member] = {
        **{name: _field(cls, name, fields, writable=True) for name in fields},
        **{name: _field(cls, name, readonly, writable=False) for name in readonly},
    }
    for name in methods:
        if not callable(getattr(cls, name, None)):
            hint = did_you_mean(name, dir(cls))
            raise ModError(f"{cls.__name__} has no method '{name}' to expose.{hint}")
        members[name] = name
    expose_members(cls, members)
    if construct:
        names = [name for name, each in members.items() if isinstance(each, Field)]
        register(Converter(cls, "object", from_plain=functools.partial(_construct, names)))


def _field(cls: type, name: str, given: Fields, *, writable: bool) -> Field:
    declared = declared_field(cls, name) or Field(lambda: HELD_TYPE, writable=True)
    annotation: Callable[[], Any] = declared.annotation
    if isinstance(given, Mapping):
        annotation = functools.partial(given.__getitem__, name)
    return Field(annotation, writable and declared.writable, declared.doc, declared.is_computed)


def _construct(names: list[str], cls: type, value: Any) -> Any:
    """Make an instance from a table, or return the table for the caller to refuse."""
    try:
        if isinstance(value, list):
            return cls(*value)
        if isinstance(value, dict) and value.keys() <= set(names):
            return _from_fields(cls, {name: value[name] for name in names if name in value})
    except _CONSTRUCTOR_ERRORS:
        pass
    return value


def _from_fields(cls: type, fields: dict[str, Any]) -> Any:
    try:
        return cls(**fields)
    except TypeError:  # Types written in C often take no keywords.
        made = cls(*fields.values())
    if any(getattr(made, name) != item for name, item in fields.items()):
        raise ValueError("these are not the constructor's arguments")
    return made
