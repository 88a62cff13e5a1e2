"""`@expose`: what Lua may see of a Python class. The bridge works from this alone."""

import dataclasses
import functools
import inspect
import sys
import typing
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Any, Final, Protocol, TypeAlias, TypeVar, overload
from weakref import WeakKeyDictionary, WeakSet

from modhost.core.errors import ModError
from modhost.core.exposure.introspection import annotations_of, field_aliases, field_hint, hints_of
from modhost.core.exposure.old_names import (
    OldNames,
    checked_old_names,
    keep_old_names,
    old_names_of,
)
from modhost.core.text import snake_case

_T = TypeVar("_T")
_MARK: Final = "__modhost_exposed__"

Exposed: TypeAlias = Annotated[_T, _MARK]
"""Exposes one field: `speed: Exposed[float]`. `Final[Exposed[float]]` is read-only in Lua."""


HELD_TYPE: Final[Any] = object()
"""The annotation of a field that accepts only the type that it holds."""

WAITING_METHODS: Final[set[str]] = set()
"""The names of the exposed methods that are `async def`."""

_CACHE: Final = "__modhost_cache__"
_from_outside: Final[dict[type, list[dict[str, "Member"]]]] = {}
"""The members that each call of `expose_type` added."""
_builtin_caches: Final[dict[type, dict[Any, Any]]] = {}
_has_members: Final[WeakKeyDictionary[type, bool]] = WeakKeyDictionary()
_generation: Final = [0]
_cached: Final[WeakSet[type]] = WeakSet()


class MemberUser(Protocol):
    """Something that holds exposed members, and must let go of them when they change."""

    def forget_members(self, cls: type) -> None: ...


member_users: Final[WeakSet[MemberUser]] = WeakSet()


@overload
def expose(member: _T, /) -> _T: ...
@overload
def expose(*, renamed_from: OldNames) -> Callable[[_T], _T]: ...
def expose(member: Any = None, /, *, renamed_from: OldNames = ()) -> Any:
    """Let Lua use a method, a property or, on a class, all its public annotated fields.

    Exposing `__iter__` enables `pairs`, `ipairs` and `#`; `__getitem__` and `__setitem__` handle
    names that are not members; `__call__` makes the object callable.
    `renamed_from` is an earlier name of a method or property, or several, which go on working.
    """
    old_names = checked_old_names(renamed_from)

    def declare(member: Any) -> Any:
        if inspect.iscoroutinefunction(member):
            WAITING_METHODS.update((member.__name__, *old_names))
        if old_names and isinstance(member, type):
            raise ModError('to rename a field, use expose_type(cls, renamed={"old": "new"}).')
        function = member.fget if isinstance(member, property) else member
        setattr(function, _MARK, True)
        keep_old_names(function, old_names, sys._getframe(1).f_locals if old_names else {})
        return member

    return declare if member is None else declare(member)


@dataclass(frozen=True, slots=True)
class Field:
    """An exposed field or property."""

    annotation: Callable[[], Any]
    """Returns the type. It is lazy, so that forward references can be resolved."""
    writable: bool
    doc: str = ""
    is_computed: bool = False
    """Whether it is a property, which may make its value anew for each read."""


Member: TypeAlias = Field | str | Callable[..., Any]
"""A field, the name of a method, or a function whose signature stands for a method's own."""


def exposed_members(cls: type) -> dict[str, Member]:
    """Return the exposed members of `cls`. An override of an exposed member is exposed too."""
    members: dict[str, Member] = {}
    outside: dict[str, Member] = {}
    for base in reversed(cls.__mro__):
        members.update(_fields(base))
        for name, value in vars(base).items():
            if isinstance(value, cached_property):
                if name in members or hasattr(value, _MARK) or hasattr(value.func, _MARK):
                    members[name] = _override(property(value.func), base, outside.get(name))
            elif isinstance(value, property):
                if name in members or hasattr(value.fget, _MARK):
                    members[name] = _override(value, base, outside.get(name))
            elif isinstance(value, staticmethod | classmethod):
                if hasattr(value, _MARK) or hasattr(value.__func__, _MARK):
                    raise ModError(
                        f"{base.__name__}.{name} cannot be exposed as a {type(value).__name__}, "
                        "since Lua calls methods on an object. Make it a plain method."
                    )
            elif inspect.isfunction(value) and (
                hasattr(value, _MARK) or (name in members and not callable(members[name]))
            ):
                members[name] = name
        for added in _from_outside.get(base, ()):
            members.update(added)
            outside.update(added)
    return members


def aliases_of(cls: type) -> dict[str, str]:
    """Return the member that each other name stands for: an old name, or pydantic's alias."""
    members, names = exposed_members(cls), old_names_of(cls) | field_aliases(cls)
    return {
        other: name for other, name in names.items() if name in members and other not in members
    }


def signature_for(cls: type, member: str | Callable[..., Any]) -> Callable[..., Any]:
    """Return the function that has an exposed method's signature."""
    function: Callable[..., Any] = getattr(cls, member) if isinstance(member, str) else member
    return function


def add_members(cls: type, members: dict[str, Member]) -> None:
    """Add to a class's exposed members from outside."""
    _from_outside.setdefault(cls, []).append(members)
    forget_members(cls)


def remove_members(cls: type, members: dict[str, Member]) -> None:
    """Undo `add_members`."""
    if others := [each for each in _from_outside.pop(cls, ()) if each is not members]:
        _from_outside[cls] = others
    forget_members(cls)


def generation() -> int:
    """Return a number that changes whenever members are added or removed."""
    return _generation[0]


def forget_members(changed: type) -> None:
    """Drop what was derived from exposed members, since those of a class have changed."""
    _generation[0] += 1
    _has_members.clear()
    for cls in list(_cached):
        class_cache(cls).clear()
    for user in list(member_users):
        user.forget_members(changed)


def class_cache(cls: type) -> dict[Any, Any]:
    """Return a dict for what is derived from a class's members. It keeps no mod's class alive."""
    cache: dict[Any, Any] | None = vars(cls).get(_CACHE, _builtin_caches.get(cls))
    if cache is None:
        cache = {}
        try:
            type.__setattr__(cls, _CACHE, cache)
        except TypeError:  # Written in C, and so never freed.
            _builtin_caches[cls] = cache
        _cached.add(cls)
    return cache


def has_members(cls: type) -> bool:
    """Return whether a class has any exposed member."""
    if cls not in _has_members:
        _has_members[cls] = bool(exposed_members(cls))
    return _has_members[cls]


def declared_field(cls: type, name: str) -> Field | None:
    """Return what a class says of a field, exposed or not, or None if it cannot have one."""
    for base in cls.__mro__:
        if isinstance(found := vars(base).get(name), cached_property):
            found = property(found.func)
        if isinstance(found, property):
            return _property(found, base, lambda: HELD_TYPE)
        if name in annotations_of(base):
            return _fields(base, everything=True)[name]
    sources = (name, "__dict__", "__getattr__")
    if any(each in vars(base) for base in cls.__mro__ for each in sources):
        return Field(lambda: HELD_TYPE, writable=name not in getattr(cls, "_fields", ()))
    return None


def without_mark(annotation: Any) -> Any:
    """Return the `T` of `Exposed[T]`, unless the annotation says more."""
    is_bare = getattr(annotation, "__metadata__", None) == (_MARK,)
    return annotation.__origin__ if is_bare else annotation


def noun_of(cls: type) -> str:
    """Return what messages call an instance: the class's `__noun__`, or its name in words."""
    noun: str = getattr(cls, "__noun__", "")
    return noun or _in_words(cls.__name__)


@functools.lru_cache(maxsize=1024)
def _in_words(name: str) -> str:
    return snake_case(name.strip("_")).replace("_", " ")


def _override(value: property, cls: type, outside: Member | None) -> Field:
    """Describe a property. One that overrides a field of `expose_type` keeps its restrictions."""
    if not isinstance(outside, Field):
        return _property(value, cls, lambda: Any)
    field = _property(value, cls, outside.annotation)
    return replace(field, writable=field.writable and outside.writable)


def _property(value: property, cls: type, unknown: Callable[[], Any]) -> Field:
    getter = typing.cast(Callable[..., Any], value.fget)
    return Field(
        lambda: hints_of(getter, cls).get("return") or unknown(),
        writable=value.fset is not None,
        doc=inspect.getdoc(value) or "",
        is_computed=True,
    )


def _fields(cls: type, *, everything: bool = False) -> dict[str, Field]:
    frozen = dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
    fields = {}
    for name, annotation in annotations_of(cls).items():
        text = str(annotation)
        marked = _MARK in text or "Exposed[" in text
        if marked or everything or (_MARK in vars(cls) and not name.startswith("_")):
            fields[name] = Field(
                partial(field_hint, cls, name),
                writable=not (
                    frozen or issubclass(cls, tuple) or "Final" in text or "ClassVar" in text
                ),
            )
    return fields
