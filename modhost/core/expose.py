"""`@expose`: what Lua may see of a Python class. The bridge works from this alone."""

import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Final, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError
from modhost.core.introspection import annotations_of, hints_of, resolve
from modhost.core.text import snake_case

_T = TypeVar("_T")
_MARK: Final = "__modhost_exposed__"

Exposed: TypeAlias = Annotated[_T, _MARK]
"""Exposes one field: `speed: Exposed[float]`. `Final[Exposed[float]]` is read-only in Lua."""


HELD_TYPE: Final[Any] = object()
"""The annotation of a field that accepts only the type that it holds."""

_CACHE: Final = "__modhost_cache__"
_from_outside: Final[WeakKeyDictionary[type, dict[str, "Member"]]] = WeakKeyDictionary()
_builtin_caches: Final[dict[type, dict[Any, Any]]] = {}
_has_members: Final[WeakKeyDictionary[type, bool]] = WeakKeyDictionary()
_generation: Final = [0]
"""Counts the calls of `expose_members`, each of which outdates every class's cache."""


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
    is_computed: bool = False
    """Whether it is a property, which may make its value anew for each read."""


Member: TypeAlias = Field | str
"""A field, or the name of a method."""


def exposed_members(cls: type) -> dict[str, Member]:
    """Return the exposed members of `cls`. An override of an exposed member is exposed too."""
    members: dict[str, Member] = {}
    for base in reversed(cls.__mro__):
        members.update(_fields(base))
        members.update(_from_outside.get(base, {}))
        for name, value in vars(base).items():
            if name in _from_outside.get(base, ()):
                continue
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


def expose_members(cls: type, members: dict[str, Member]) -> None:
    """Add to a class's exposed members from outside."""
    _from_outside.setdefault(cls, {}).update(members)
    _has_members.clear()
    _generation[0] += 1


def class_cache(cls: type) -> dict[Any, Any]:
    """Return a dict for what is derived from a class's members. It keeps no mod's class alive."""
    cache: dict[Any, Any] | None = vars(cls).get(_CACHE) or _builtin_caches.get(cls)
    if cache is None or cache[None] != _generation[0]:
        cache = {None: _generation[0]}
        try:
            type.__setattr__(cls, _CACHE, cache)
        except TypeError:  # Written in C, and so never freed.
            _builtin_caches[cls] = cache
    return cache


def has_members(cls: type) -> bool:
    """Return whether a class has any exposed member."""
    if cls not in _has_members:
        _has_members[cls] = bool(exposed_members(cls))
    return _has_members[cls]


def declared_field(cls: type, name: str) -> Field | None:
    """Return what a class's annotations or property say of a field, exposed or not."""
    for base in cls.__mro__:
        if isinstance(found := vars(base).get(name), property):
            return _property(found, base, HELD_TYPE)
        if name in annotations_of(base):
            return _fields(base, everything=True)[name]
    return None


def noun_of(cls: type) -> str:
    """Return what messages call an instance: the class's `__noun__`, or its name in words."""
    noun: str = getattr(cls, "__noun__", "")
    return noun or snake_case(cls.__name__.strip("_")).replace("_", " ")


def _property(value: property, cls: type, unknown: Any = Any) -> Field:
    getter = typing.cast(Callable[..., Any], value.fget)
    return Field(
        lambda: hints_of(getter, cls).get("return", unknown),
        writable=value.fset is not None,
        doc=inspect.getdoc(value) or "",
        is_computed=True,
    )


def _fields(cls: type, *, everything: bool = False) -> dict[str, Field]:
    frozen = dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
    names = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    fields = {}
    for name, annotation in annotations_of(cls).items():
        text = str(annotation)
        marked = _MARK in text or "Exposed[" in text
        if marked or everything or (_MARK in vars(cls) and not name.startswith("_")):
            fields[name] = Field(
                lambda hint=annotation: resolve(hint, names, cls),  # type: ignore[misc]
                writable=not (frozen or "Final" in text or "ClassVar" in text),
            )
    return fields
