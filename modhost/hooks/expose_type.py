"""Exposing a class from outside, for those that the game cannot or would rather not edit."""

import inspect
import sys
import typing
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, Final, TypeAlias
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError
from modhost.core.exposure.expose import (
    Field,
    Member,
    add_members,
    declared_field,
    exposed_members,
    remove_members,
)
from modhost.core.exposure.introspection import resolve
from modhost.core.exposure.old_names import OldName, old_names_for, renamed_members
from modhost.core.exposure.operators import SPECIAL_METHODS
from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.owner import current_owner
from modhost.core.state.referents import is_from_mod
from modhost.core.text import did_you_mean
from modhost.core.values.converters import register, unregister
from modhost.hooks.constructors import constructing
from modhost.hooks.methods import check_hookable, make_hookable

Fields: TypeAlias = Iterable[str] | Mapping[str, Any]
Methods: TypeAlias = Iterable[str] | Mapping[str, Callable[..., Any] | None]

declared_in: Final[WeakKeyDictionary[type, str]] = WeakKeyDictionary()
"""The file that last called `expose_type` for each class, by which the SDK knows the game's."""


def expose_type(
    cls: type,
    *,
    fields: Fields = (),
    readonly: Fields = (),
    methods: Methods = (),
    hooks: Iterable[str] = (),
    construct: bool | Callable[..., Any] = False,
    renamed: Mapping[str, str] | None = None,
) -> None:
    """Let Lua use members of a class without touching it, as `@expose` and `Exposed` would.

    `fields` and `readonly` are names, typed by the class's annotations, or a mapping to types. A
    field with no known type accepts only the type that it holds. Arithmetic and comparison methods
    become Lua's operators. With `construct`, `{1, 2}` or `{x = 1, y = 2}` is accepted where the
    class is expected. `hooks` names the methods to make `hookable`, which may also be static
    methods, class methods and properties. `renamed` maps old names of members to the new ones.

    For a class with no annotations, `methods` may be a mapping to functions, and `construct` a
    function. They are never called: their signatures stand for those of the real ones.
    What a Python mod exposes lasts until it is unloaded.
    """
    if not isinstance(cls, type):
        raise ModError(f"expose_type requires a class, not {cls!r}.")
    if cls.__module__ == "builtins":
        raise ModError(f"expose_type cannot change how Lua sees the built-in {cls.__name__}.")
    caller = sys._getframe(1).f_globals
    names = ChainMap(caller, getattr(sys.modules.get(cls.__module__), "__dict__", {}))
    writable, fixed = by_name("fields", fields), by_name("readonly", readonly)
    members: dict[str, Member] = {}
    for name in {**writable, **fixed}:
        field = _field(cls, name, fixed.get(name) or writable.get(name), names)
        members[name] = replace(field, writable=False) if name in fixed else field
    for name, declared in by_name("methods", methods).items():
        members[name] = _method(cls, name, declared)
    declared = None if isinstance(construct, bool) else stub_of("construct", construct)

    for name in (hooked := by_name("hooks", hooks)):
        check_hookable(cls, name)
    renames = checked_renames(cls, renamed, {*members, *hooked, *exposed_members(cls)})

    undo = ExitStack()
    undo.callback(remove_members, cls, members)
    # Not by who is running: a game's module may first be imported by a mod, and only once.
    if MOD_MARK in caller or is_from_mod(cls):
        current_owner().defer(undo.close)
    for name in hooked:
        undo.callback(make_hookable(cls, name, old_names_for(name, renames)))
    if construct:
        register(converter := constructing(cls, declared))
        undo.callback(unregister, converter)
    for old, new in renames.items():
        known = renamed_members.setdefault(cls, {})
        if old not in known:
            undo.callback(known.pop, old)
        known[old], is_new = new, old not in vars(cls)
        with suppress(TypeError):  # A class that is written in C has the old name in Lua alone.
            type.__setattr__(cls, old, OldName(new))
            if is_new:
                undo.callback(type.__delattr__, cls, old)
    add_members(cls, members)
    declared_in[cls] = caller.get("__file__") or ""


def by_name(argument: str, given: Any) -> dict[str, Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    names = list(given) if is_list else []
    if not is_list or not all(isinstance(name, str) for name in names):
        raise ModError(f'{argument} takes a list of names, as in {argument}=["x"], not {given!r}.')
    return dict(given) if isinstance(given, Mapping) else dict.fromkeys(names)


def checked_renames(holder: Any, renamed: Any, offered: set[str]) -> dict[str, str]:
    """Return the `renamed` of a class or a module, or raise `ModError`."""
    if not isinstance(renames := renamed or {}, Mapping):
        raise ModError(f'renamed takes a mapping, as in {{"old": "new"}}, not {renamed!r}.')
    for old, new in renames.items():
        subject = f"{holder.__name__}.{old} cannot be renamed to '{new}'"
        if new not in offered:
            raise ModError(f"{subject}, which mods are not offered.{did_you_mean(new, offered)}")
        found = inspect.getattr_static(holder, old, None)
        if not (found is None or isinstance(found, OldName) or found is getattr(holder, new, None)):
            raise ModError(f"{subject}, since it is still there. Delete it, or leave it out.")
    return dict(renames)


def _field(cls: type, name: str, annotation: Any, names: Mapping[str, Any]) -> Field:
    if callable(found := getattr(cls, name, None)) and inspect.isroutine(found):
        raise ModError(f"{cls.__name__}.{name} is a method. List it in methods.")
    field = declared_field(cls, name)
    if field is None:
        hint = did_you_mean(name, dir(cls))
        raise ModError(f"{cls.__name__} has no field '{name}' to expose.{hint}")
    if annotation is None:
        return field
    is_type = isinstance(annotation, type | str) or typing.get_origin(annotation)
    if not (is_type or type(annotation).__module__.startswith("typing")):
        raise ModError(f"the type of {cls.__name__}.{name} must be a type, not {annotation!r}.")
    return replace(field, annotation=lambda: resolve(annotation, {**names}, cls, name))


def _method(cls: type, name: str, declared: Any) -> Member:
    found = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
    if isinstance(found, property) or inspect.isdatadescriptor(found):
        raise ModError(f"{cls.__name__}.{name} is a field. List it in fields or readonly.")
    if found is None or not callable(method := getattr(cls, name)):
        hint = did_you_mean(name, dir(cls))
        raise ModError(f"{cls.__name__} has no method '{name}' to expose.{hint}")
    if isinstance(found, staticmethod) or getattr(method, "__self__", None) is cls:
        raise ModError(
            f"{cls.__name__}.{name} is a static or class method, and cannot be exposed, "
            "since Lua calls methods on an object."
        )
    if name.startswith("__") and name not in SPECIAL_METHODS:
        raise ModError(f"Lua has nothing that would call {cls.__name__}.{name}. Leave it out.")
    return name if declared is None else stub_of(f"methods['{name}']", declared)


def stub_of(argument: str, declared: Any) -> Callable[..., Any]:
    if not inspect.isfunction(declared):
        raise ModError(f"there must be a Python function as {argument}, not {declared!r}.")
    return declared
