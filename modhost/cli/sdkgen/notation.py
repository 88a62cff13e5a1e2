"""Converting Python annotations to LuaLS types, as the bridge converts their values."""

import enum
import numbers
import os
import re
import types
import typing
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Final, Literal, Self, TypeVar

from modhost.core.expose import has_members

_SCALARS: Final[dict[Any, str]] = {
    type(None): "nil",
    bool: "boolean",
    numbers.Integral: "integer",
    numbers.Real: "number",
    str | bytes | bytearray | os.PathLike: "string",
}


def literal(value: object) -> str:
    """Return a scalar as Lua source, or "" for any other value."""
    if isinstance(value, enum.Enum):
        return literal(value.value)
    if isinstance(value, str):
        escaped = re.sub(r'[\x00-\x1f\x7f"\\`]', lambda found: f"\\{ord(found[0]):03}", value)
        return f'"{escaped}"'
    return str(value).lower() if isinstance(value, int | float) else ""


def unwrap(annotation: Any) -> Any:
    while typing.get_origin(annotation) in (Annotated, Final, ClassVar):
        annotation = typing.get_args(annotation)[0]
    return getattr(annotation, "__supertype__", annotation)


def union(choices: Iterable[str]) -> str:
    """Return a union type, sorted because `typing` caches unions regardless of their order."""
    ordered = sorted(set(choices), key=lambda each: (each == "nil", each))
    if "any" in ordered or not ordered:
        return "any"
    return "|".join(map(parenthesize, ordered)) if len(ordered) > 1 else ordered[0]


def parenthesize(type_: str) -> str:
    """Put a function type in parentheses, so that what follows is not read as its result."""
    return f"({type_})" if type_.startswith(("fun(", "async fun(")) else type_


@dataclass(frozen=True)
class TypeFormatter:
    """A converter of one class's annotations to LuaLS types."""

    name_of: Callable[[type], tuple[str, int]]
    """Returns a class's name, and how many type arguments it takes."""
    variables: Mapping[Any, str]
    """What `Self` and the class's type variables stand for."""

    def __call__(self, annotation: Any) -> str:
        return union(self._choices(annotation))

    def result(self, annotation: Any) -> str:
        written = self(annotation)
        return "" if written == "nil" else written

    def _choices(self, annotation: Any) -> list[str]:
        annotation = unwrap(annotation)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if annotation is Self or isinstance(annotation, TypeVar):
            return [self.variables.get(annotation, "any")]
        if type(annotation).__name__ == "TypeAliasType":
            if annotation in self.variables:  # It contains itself.
                return ["any"]
            inside = replace(self, variables={**self.variables, annotation: "any"})
            return inside._choices(annotation.__value__)
        if origin in (typing.Union, types.UnionType):
            return [choice for each in arguments for choice in self._choices(each)]
        if origin is Literal:
            return [literal(each) or "nil" for each in arguments]
        cls = type(None) if annotation is None else origin or annotation
        if cls is type:
            return []  # Lua has no classes to pass.
        if isinstance(cls, enum.EnumMeta):
            members: Iterable[enum.Enum] = cls.__members__.values()
            return [literal(member) or "any" for member in members]
        if not isinstance(cls, type) or cls in (Any, object):
            return ["any"]
        return [self._object(cls, arguments) if has_members(cls) else self._plain(cls, arguments)]

    def _object(self, cls: type, arguments: tuple[Any, ...]) -> str:
        name, count = self.name_of(cls)
        given = [parenthesize(self(each)) for each in (*arguments, *[Any] * count)[:count]]
        return f"{name}<{', '.join(given)}>" if given else name

    def _plain(self, cls: Any, arguments: tuple[Any, ...]) -> str:
        for kind, name in _SCALARS.items():
            if issubclass(cls, kind):
                return name
        if cls is Callable:
            return self._function(*arguments) if arguments else "function"
        if cls is Awaitable:
            return self(arguments[0]) if arguments else "any"
        if issubclass(cls, Mapping):
            inner = [parenthesize(self(each)) for each in arguments]
            return f"table<{', '.join(inner)}>" if len(inner) == 2 else "table"
        if cls is tuple and arguments and arguments[-1] is not ...:
            return f"[{', '.join(parenthesize(self(each)) for each in arguments)}]"
        if cls in (Iterable, Collection) or issubclass(cls, Sequence | AbstractSet | Iterator):
            item = self(arguments[0]) if arguments else "any"
            return f"({item})[]" if "|" in item else f"{parenthesize(item)}[]"
        if getattr(cls, "_is_protocol", False) or hasattr(cls, "tolist"):
            return "any"
        return self._object(cls, arguments)

    def _function(self, parameters: Any, result: Any) -> str:
        if not isinstance(parameters, list):
            return "function"
        listed = (f"arg{n}: {parenthesize(self(each))}" for n, each in enumerate(parameters, 1))
        returns = self.result(result)
        return f"fun({', '.join(listed)}){f': {returns}' if returns else ''}"
