"""Dataclasses, named tuples and `TypedDict`s, which a mod gives as tables."""

import dataclasses
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NotRequired, Required

import typing_extensions
from pydantic import WrapValidator
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from modhost.core.exposure.introspection import annotations_of, field_hint, signature_of
from modhost.core.text import did_you_mean, shorten
from modhost.core.values.converters import converter_for


def is_structure(cls: type) -> bool:
    """Return whether a class is built from its fields, and has no pydantic rules of its own."""
    own_rules = ("__get_pydantic_core_schema__", "__pydantic_validator__", "__pydantic_config__")
    if any(hasattr(cls, name) for name in (*own_rules, "__hook_set__")):
        return False
    if not dataclasses.is_dataclass(cls):
        return typing_extensions.is_typeddict(cls) or _is_named_tuple(cls)
    fields = dataclasses.fields(cls)
    if any(each.name.startswith("_") or isinstance(each.default, FieldInfo) for each in fields):
        return False
    parameters = signature_of(cls).parameters.keys()
    return {each.name for each in fields if each.init} <= parameters <= {*cls.__dataclass_fields__}


def substitute(hint: Any, variables: Mapping[Any, Any]) -> Any:
    """Return an annotation with its type variables replaced."""
    if isinstance(hint, typing.TypeVar):
        return variables.get(hint, hint)
    own = getattr(hint, "__parameters__", ()) if typing.get_origin(hint) else ()
    return hint[tuple(variables.get(each, each) for each in own)] if own and variables else hint


def fit_structure(
    annotation: Any, fit: Callable[[Any], Any], allows_none: Callable[[Any], bool]
) -> Any:
    """Return an annotation that checks a table field by field, and builds the class from it.

    pydantic would read the fields' annotations itself, and ignore unknown keys.
    """
    cls = typing.get_origin(annotation) or annotation
    given = zip(getattr(cls, "__parameters__", ()), typing.get_args(annotation), strict=False)
    variables = dict(given)
    hints, required = _fields(cls)
    hints = {name: substitute(hint, variables) for name, hint in hints.items()}
    nullable = {name for name, hint in hints.items() if allows_none(hint)}
    # Lua cannot put nil in a table, so leaving such a field out is how it says None.
    implied = dict.fromkeys(name for name in hints if name in required and name in nullable)
    is_dataclass, is_tuple = dataclasses.is_dataclass(cls), _is_named_tuple(cls)
    computed = (
        [each.name for each in dataclasses.fields(cls) if not each.init] if is_dataclass else []
    )

    def build(value: Any, validate: Callable[[Any], Any]) -> Any:
        if converter := converter_for(cls):
            value = converter.from_plain(cls, value)
        if is_dataclass and isinstance(value, cls):
            return value
        if is_tuple and isinstance(value, list | tuple) and len(value) <= len(hints):
            pairs = zip(hints, value, strict=False)
            value = {name: item for name, item in pairs if item is not None or name in nullable}
        elif isinstance(value, list) and not value:
            value = {}
        if not isinstance(value, Mapping):
            raise PydanticCustomError("dict_type", "must be a table")
        value = implied | {key: item for key, item in value.items() if key not in computed}
        for key in value:
            if key not in hints:
                hint = did_you_mean(str(key), hints)
                raise _key_error(f"{cls.__name__} has no field {shorten(repr(key), 60)}.{hint}")
        if missing := [name for name in hints if name in required and name not in value]:
            raise _key_error(f"{cls.__name__} requires the field '{missing[0]}'.")
        return cls(**validate(value))

    fields = {name: fit(hint) for name, hint in hints.items()}
    table = typing_extensions.TypedDict(cls.__name__, fields, total=False)  # type: ignore[misc]
    return Annotated[table, WrapValidator(build)]


def _key_error(problem: str) -> PydanticCustomError:
    return PydanticCustomError("explained", "{why}", {"why": f"is not valid: {problem}"})


def _is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_field_defaults")


def _fields(cls: Any) -> tuple[dict[str, Any], set[str]]:
    """Return the annotation of each field that can be given, and the names of the required."""
    if _is_named_tuple(cls):
        names, required = cls._fields, {*cls._fields} - {*cls._field_defaults}
    elif typing_extensions.is_typeddict(cls):
        names, required = annotations_of(cls), {*cls.__required_keys__}
    else:
        names = signature_of(cls).parameters
        required = {name for name, each in names.items() if each.default is each.empty}
    hints = {}
    for name in names:
        hint = field_hint(cls, name)
        # `__required_keys__` misses a qualifier that is written in a string.
        if typing.get_origin(hint) is Required:
            required.add(name)
        elif typing.get_origin(hint) is NotRequired:
            required.discard(name)
        hints[name] = hint.type if isinstance(hint, dataclasses.InitVar) else hint
    return hints, required
