"""`@expose`: what Lua may see of a Python class. The bridge works from this alone."""

import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Final, TypeAlias, TypeVar

from modhost.core.errors import ModError
from modhost.core.introspection import annotations_of, hints_of, resolve
from modhost.core.text import snake_case

_T = TypeVar("_T")
_MARK: Final = "__modhost_exposed__"

Exposed: TypeAlias = Annotated[_T, _MARK]
"""Exposes one field: `speed: Exposed[float]`. `Final[Exposed[float]]` is read-only in Lua."""


def expose(member: _T) -> _T:
    """Let Lua use a method, a property or, on a class, all its public annotated fields.

    Exposing `__iter__` enables `pairs`, `ipairs` and `#`; `__getitem__` and `__setitem__` handle
    names that are not members; `__call__` makes the object callable.
    """
    setattr(member.fget if isinstance(member, property) else member, _MARK, True)
    return member


@dataclass(frozen=True, slots=True)
class Field:
    """An exposed field or property."""

    annotation: Callable[[], Any]
    """Returns the type. It is lazy, so that forward references can be resolved."""
    writable: bool
    doc: str = ""


Member: TypeAlias = Field | str
"""A field, or the name of a method."""


def exposed_members(cls: type) -> dict[str, Member]:
    """Return the exposed members of `cls`. An override of an exposed member is exposed too."""
    members: dict[str, Member] = {}
    for base in reversed(cls.__mro__):
        members.update(_fields(base))
        for name, value in vars(base).items():
            if isinstance(value, property):
                if name in members or hasattr(value.fget, _MARK):
                    members[name] = _property(value, base)
            elif isinstance(value, cached_property):
                if name in members or hasattr(value, _MARK) or hasattr(value.func, _MARK):
                    members[name] = _property(property(value.func), base)
            elif isinstance(value, staticmethod | classmethod):
                if hasattr(value, _MARK) or hasattr(value.__func__, _MARK):
                    raise ModError(
                        f"{base.__name__}.{name} cannot be exposed as a {type(value).__name__}, "
                        "since Lua calls methods on an object. Make it a plain method."
                    )
            elif inspect.isfunction(value) and (name in members or hasattr(value, _MARK)):
                members[name] = name
    return members


def noun_of(cls: type) -> str:
    """Return what messages call an instance: the class's `__noun__`, or its name in words."""
    noun: str = getattr(cls, "__noun__", "")
    return noun or snake_case(cls.__name__.strip("_")).replace("_", " ")


def _property(value: property, cls: type) -> Field:
    getter = typing.cast(Callable[..., Any], value.fget)
    return Field(
        lambda: hints_of(getter, cls).get("return", Any),
        writable=value.fset is not None,
        doc=inspect.getdoc(value) or "",
    )


def _fields(cls: type) -> dict[str, Field]:
    frozen = dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
    names = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    fields = {}
    for name, annotation in annotations_of(cls).items():
        text = str(annotation)
        marked = _MARK in text or "Exposed[" in text
        if marked or (_MARK in vars(cls) and not name.startswith("_")):
            fields[name] = Field(
                lambda hint=annotation: resolve(hint, names, cls),  # type: ignore[misc]
                writable=not (frozen or "Final" in text or "ClassVar" in text),
            )
    return fields
