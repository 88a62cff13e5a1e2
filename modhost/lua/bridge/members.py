"""What Lua can do with an object of some class, worked out from `@expose` and annotations."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Final, TypeAlias
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError
from modhost.core.expose import Field, exposed_members, noun_of
from modhost.core.text import did_you_mean, it_has, with_article
from modhost.core.values.signatures import Parameter, Signature

Action: TypeAlias = Callable[[Any, Sequence[Any]], Any]
"""Does something to an object, with Lua's arguments."""


class Members:
    """One class's members."""

    def __init__(self, cls: type) -> None:
        exposed = exposed_members(cls)
        self.noun: Final = noun_of(cls)
        self.subject: Final = with_article(self.noun)
        self.names: Final = [name for name in exposed if not name.startswith("__")]
        self.fields: Final = {
            name: member for name, member in exposed.items() if isinstance(member, Field)
        }
        self.methods: Final = {
            name: Method(cls, name) for name in exposed if name not in self.fields
        }

    def getter(self, name: str) -> Action:
        return lambda target, _: getattr(target, name)

    def setter(self, name: str) -> Action:
        parameter = functools.cache(lambda: Parameter(name, self.fields[name].annotation()))
        return lambda target, args: setattr(target, name, parameter().check(args[0], self.subject))

    def index(self, target: Any, args: Sequence[Any]) -> Any:
        (key,) = args
        if isinstance(key, int) and "__iter__" in self.methods:
            return next(itertools.islice(target, key - 1, None), None) if key > 0 else None
        if "__getitem__" in self.methods:
            try:
                return self.methods["__getitem__"](target, args)
            except KeyError:
                return None  # As in a table.
        raise self._no_member(key, it_has(self.names))

    def newindex(self, target: Any, args: Sequence[Any]) -> Any:
        if args[0] in self.names:
            raise ModError(f"'{args[0]}' of {self.subject} is read-only.")
        if "__setitem__" in self.methods:
            return self.methods["__setitem__"](target, args)
        raise self._no_member(args[0], " Keep your own data in a table with the object as key.")

    def items(self, target: Any, args: Sequence[Any]) -> list[Any]:
        if "__iter__" not in self.methods:
            raise ModError(f"{self.subject} is no collection. It has: {', '.join(self.names)}.")
        return list(target)

    def len(self, target: Any, args: Sequence[Any]) -> int:
        return len(target if "__len__" in self.methods else self.items(target, args))

    def tostring(self, target: Any, args: Sequence[Any]) -> str:
        # Never a default repr, which shows an address, or a dataclass's, which shows all fields.
        return str(target) if "__str__" in self.methods else self.noun

    def _no_member(self, key: object, otherwise: str = "") -> ModError:
        hint = did_you_mean(key, self.names) if isinstance(key, str) else ""
        return ModError(f"{self.subject} has no member {key!r}.{hint or otherwise}")


class Method:
    def __init__(self, cls: type, name: str) -> None:
        self.cls: Final = cls
        self.name: Final = name

    @cached_property
    def signature(self) -> Signature:
        return Signature(getattr(self.cls, self.name), self.name, self.cls, skip=1)

    def __call__(self, target: Any, args: Sequence[Any]) -> Any:
        arguments, keywords = self.signature.bind(args)
        return getattr(target, self.name)(*arguments, **keywords)


def call_function(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    if not inspect.isfunction(function):
        return function(*args)
    if (signature := vars(function).get("__lua_signature__")) is None:
        signature = vars(function)["__lua_signature__"] = Signature(function, function.__name__)
    arguments, keywords = signature.bind(args)
    return function(*arguments, **keywords)


_has_members: Final[WeakKeyDictionary[type, bool]] = WeakKeyDictionary()


def has_members(cls: type) -> bool:
    if cls not in _has_members:
        _has_members[cls] = bool(exposed_members(cls))
    return _has_members[cls]
