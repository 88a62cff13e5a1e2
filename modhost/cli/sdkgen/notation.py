"""Converting Python annotations to LuaLS types, as the bridge converts their values."""

import enum
import re
import types
import typing
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Final, Literal, Self, TypeVar

from modhost.core.exposure.expose import has_members
from modhost.core.exposure.introspection import Unresolved
from modhost.core.values.converters import Converter, TableField, converter_for

_KEYWORD: Final = re.compile(
    "and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or|repeat|return"
    "|then|true|until|while"
)
_MODIFIERS: Final = frozenset({"package", "private", "protected", "public"})


def is_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not _KEYWORD.fullmatch(name)


def table_key(name: str) -> str:
    """Return a field's name as LuaLS reads it."""
    return name if is_name(name) and name not in _MODIFIERS else f"[{literal(name)}]"


def literal(value: object) -> str:
    """Return a scalar as Lua source, or "" for any other value."""
    if isinstance(value, enum.Enum):
        return literal(value.value)
    if isinstance(value, str):
        escaped = re.sub(r'[\x00-\x1f\x7f"\\`]', lambda found: f"\\{ord(found[0]):03}", value)
        return f'"{escaped}"'
    return str(value).lower() if isinstance(value, int | float) else ""


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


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
    alias_of: Callable[[type], str | None]
    """Returns the name for a class and the tables that may be given for it, if any may."""
    unresolved: list[str]
    """Collects the problem of each annotation that cannot be resolved."""
    is_input: bool = False
    """Whether Lua gives the value, and so may use any form that its converter accepts."""

    def __call__(self, annotation: Any) -> str:
        return union(self._choices(annotation))

    def result(self, annotation: Any) -> str:
        written = self(annotation)
        return "" if written == "nil" else written

    def _choices(self, annotation: Any) -> list[str]:
        annotation = unwrap(annotation)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if isinstance(annotation, Unresolved):
            self.unresolved.append(annotation.problem)
            return ["unknown"]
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
        if cls in (type, types.ModuleType):
            return []  # Lua has no classes to pass.
        if isinstance(cls, enum.EnumMeta):
            members: Iterable[enum.Enum] = cls.__members__.values()
            names = map(literal, cls.__members__ if self.is_input else ())
            return [*(literal(member) or "any" for member in members), *names]
        if not isinstance(cls, type) or cls in (Any, object):
            return ["any"]
        if self.is_input and (alias := self.alias_of(cls)):
            return [alias]
        if has_members(cls) or is_named_tuple(cls):
            return [self._object(cls, arguments)]
        return [self._plain(cls, arguments)]

    def _object(self, cls: type, arguments: tuple[Any, ...]) -> str:
        name, count = self.name_of(cls)
        given = [parenthesize(self(each)) for each in (*arguments, *[Any] * count)[:count]]
        return f"{name}<{', '.join(given)}>" if given else name

    def _plain(self, cls: Any, arguments: tuple[Any, ...]) -> str:
        if cls in (bool, type(None)):
            return "boolean" if cls is bool else "nil"
        if cls is Callable:
            return self._function(*arguments) if arguments else "function"
        if cls is Awaitable:
            return self(arguments[0]) if arguments else "any"
        # An annotation this wide matches no entry, and is given and received as a list.
        converter = converter_for(list if cls in (Iterable, Collection) else cls)
        if converter is not None and converter.kind != "object":
            return self._converted(converter, cls, arguments)
        return "any" if getattr(cls, "_is_protocol", False) else self._object(cls, arguments)

    def _converted(self, converter: Converter, cls: Any, arguments: tuple[Any, ...]) -> str:
        if converter.kind == "number":
            return "integer" if converter.to_plain is int else "number"
        if converter.kind == "mapping":
            inner = [parenthesize(self(each)) for each in arguments]
            return f"table<{', '.join(inner)}>" if len(inner) == 2 else "table"
        if cls is tuple and arguments and arguments[-1] is not ...:
            return f"[{', '.join(parenthesize(self(each)) for each in arguments)}]"
        if converter.kind == "list":
            item = self(arguments[0]) if arguments else "any"
            return f"({item})[]" if "|" in item else f"{parenthesize(item)}[]"
        return "string" if converter.kind == "string" else "any"

    def _function(self, parameters: Any, result: Any) -> str:
        if not isinstance(parameters, list):
            return "function"
        given = replace(self, is_input=not self.is_input)  # Whoever receives it, calls it.
        listed = (f"arg{n}: {parenthesize(given(each))}" for n, each in enumerate(parameters, 1))
        returns = self.result(result)
        return f"fun({', '.join(listed)}){f': {returns}' if returns else ''}"


def _or_nil(type_: str) -> str:
    return type_ if type_ == "any" or type_.endswith("|nil") else f"{type_}|nil"


def table_forms(fields: Sequence[TableField], notation: TypeFormatter) -> list[str]:
    """Return the types of the tables that give these fields, by position and by name."""
    given = replace(notation, is_input=True)
    types = {each.name: parenthesize(given(each.annotation)) for each in fields}
    items = [
        types[each.name] if each.required else _or_nil(types[each.name])
        for each in fields
        if each.positional
    ]
    keys = [f"{table_key(e.name)}{'?' * (not e.required)}: {types[e.name]}" for e in fields]
    by_name = f"{{ {', '.join(keys)} }}"
    needs_names = not items or any(each.required and not each.positional for each in fields)
    return [by_name] if needs_names else [f"[{', '.join(items)}]", by_name]
