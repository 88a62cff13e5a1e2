"""Checks what Lua passes against a Python annotation, with pydantic.

Scalars are strict, but for what Lua cannot tell apart: `3.0` serves as an integer, and an empty
table as a list or a mapping.
"""

import dataclasses
import functools
import operator
import os
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Union

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    InstanceOf,
    Strict,
    TypeAdapter,
    ValidationError,
)

from modhost.core.expose import hints_of, noun_of
from modhost.core.files import resource
from modhost.core.foreign import ForeignObject
from modhost.core.text import did_you_mean, shorten, with_article

_CONFIG: Final = ConfigDict(arbitrary_types_allowed=True)
_WORDS: Final[dict[Any, str]] = {
    int: "an integer",
    float: "a number",
    str: "a string",
    bytes: "a string",
    bool: "true or false",
    type(None): "nil",
    Callable: "a function",
}
_LISTS: Final[dict[Any, Any]] = {
    **{cls: cls for cls in (list, tuple, set, frozenset)},
    **dict.fromkeys((Iterable, Collection, Sequence), list),
}


class MismatchError(Exception):
    """The end of a sentence that starts with an argument's name."""


def checker(annotation: Any) -> Callable[[Any], Any]:
    """A function that gives a value as `annotation` wants it, or raises `MismatchError`."""
    fitted = _fit(annotation)
    if fitted is Any:
        return lambda value: value
    # Inside a tuple, since a model or dataclass at the top would refuse the configuration.
    adapter = TypeAdapter(tuple[fitted], config=_CONFIG)  # type: ignore[valid-type]

    def check(value: Any) -> Any:
        try:
            return adapter.validate_python((value,))[0]
        except ValidationError as error:
            raise MismatchError(_explain(annotation, value, error)) from None

    return check


def exact_types(annotation: Any) -> frozenset[type]:
    """The types of scalar that suit `annotation` as they are, with no check."""
    if annotation in (Any, object):
        return frozenset({int, float, bool, str, type(None)})
    if _is_union(annotation):
        return frozenset().union(*map(exact_types, typing.get_args(annotation)))
    if annotation is float:
        return frozenset({int, float})
    return frozenset({annotation} if annotation in (int, bool, str, type(None)) else ())


def takes_mapping(annotation: Any) -> bool:
    """Whether a table with named keys is a value for it, and not keyword arguments."""
    annotation = _bare(annotation)
    if _is_union(annotation):
        return any(map(takes_mapping, typing.get_args(annotation)))
    origin = typing.get_origin(annotation) or annotation
    if origin in (Any, object) or not isinstance(origin, type):
        return origin is not Literal
    return issubclass(origin, Mapping | BaseModel)


def field_names(annotation: Any) -> set[str]:
    """The keys of a table that stands for it, if it is a dataclass."""
    annotation = _bare(annotation)
    if _is_union(annotation):
        return set().union(*map(field_names, typing.get_args(annotation)))
    is_dataclass = dataclasses.is_dataclass(annotation)
    return {field.name for field in dataclasses.fields(annotation)} if is_dataclass else set()


def _is_union(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (Union, types.UnionType)


def _bare(annotation: Any) -> Any:
    while typing.get_origin(annotation) in (Annotated, Final):
        annotation = typing.get_args(annotation)[0]
    return getattr(annotation, "__supertype__", annotation)


def _fit(annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        constraints = [each for each in arguments[1:] if not isinstance(each, str)]
        inner = arguments[0]
        return Annotated[(_fit(inner), *constraints)] if constraints else _fit(inner)
    if _bare(annotation) is not annotation:
        return _fit(_bare(annotation))
    if _is_union(annotation):
        return functools.reduce(operator.or_, map(_fit, arguments))
    if annotation is int:
        return Annotated[int, Strict(), BeforeValidator(_whole)]
    if annotation in (float, str, bool):
        return Annotated[annotation, Strict()]
    cls: Any = origin or annotation
    if cls is Literal or annotation in (None, type(None)):
        return annotation
    if cls is Callable:
        return Callable[..., Any]
    if not isinstance(cls, type) or cls in (Any, object) or getattr(cls, "_is_protocol", False):
        return Any
    if cls is type:
        return InstanceOf[type]
    if issubclass(cls, os.PathLike):
        return Annotated[Any, BeforeValidator(_inside_the_mod)]
    if cls.__module__ in ("builtins", "collections.abc") and cls is not bytes:
        return _fit_collection(cls, [each if each is ... else _fit(each) for each in arguments])
    return cls if origin is None and _may_be_built(cls) else InstanceOf[cls]  # type: ignore[misc]


def _may_be_built(annotation: Any, seen: tuple[type, ...] = ()) -> bool:
    """Whether a table may stand for it. It must not forge a game object or a path of its own."""
    if not isinstance(annotation, type) or typing.get_origin(annotation):
        return all(_may_be_built(each, seen) for each in typing.get_args(annotation))
    if annotation in seen:
        return True
    if issubclass(annotation, os.PathLike) or hasattr(annotation, "hook_family"):
        return False
    if issubclass(annotation, BaseModel):
        fields = {name: field.annotation for name, field in annotation.model_fields.items()}
    elif dataclasses.is_dataclass(annotation):
        fields = hints_of(annotation.__init__, annotation)
    else:
        return True
    seen = (*seen, annotation)
    return all(name[0] != "_" and _may_be_built(each, seen) for name, each in fields.items())


def _fit_collection(cls: Any, arguments: list[Any]) -> Any:
    if issubclass(cls, Mapping):
        mapping = dict[tuple(arguments)] if arguments else dict  # type: ignore[misc]
        return Annotated[mapping, BeforeValidator(_as_mapping)]
    if cls not in _LISTS:
        return InstanceOf[cls]  # type: ignore[misc]
    cls = _LISTS[cls]
    return Annotated[cls[tuple(arguments)] if arguments else cls, BeforeValidator(_as_list)]


def _inside_the_mod(value: Any) -> Path:
    if not isinstance(value, str):
        raise ValueError("a path is a string")
    return resource(value).on_disk()


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_list(value: Any) -> Any:
    return [] if value == {} else value


def _as_mapping(value: Any) -> Any:
    return dict(enumerate(value, 1)) if isinstance(value, list) else value


def _explain(annotation: Any, value: Any, error: ValidationError) -> str:
    deepest = max(error.errors(include_url=False), key=lambda each: len(each["loc"]))
    expected, found = _expected(annotation), deepest["input"]
    choices = [choice for choice in _choices(annotation) if isinstance(choice, str)]
    hint = did_you_mean(found, choices) if isinstance(found, str) else ""
    if isinstance(value, list | dict) and found is not value and found != value:
        return f"must be {expected}, but holds {_shown(found)}.{hint}"
    if (
        isinstance(value, list | dict)
        or "type" in deepest["type"]
        or "instance" in deepest["type"]
        or choices
    ):
        return f"must be {expected}, not {_shown(value)}.{hint}"
    return f"cannot be {_shown(value)}: {deepest['msg'].lower()}."


def _choices(annotation: Any) -> list[Any]:
    if typing.get_origin(annotation) is Literal:
        return list(typing.get_args(annotation))
    if members := getattr(annotation, "__members__", None):
        return [member.value for member in members.values()]
    return [choice for each in typing.get_args(annotation) for choice in _choices(each)]


def _expected(annotation: Any) -> str:
    annotation = _bare(annotation)
    cls, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if _is_union(annotation):
        return " or ".join(dict.fromkeys(map(_expected, arguments)))
    if cls is Literal or hasattr(cls, "__members__"):
        return "one of " + ", ".join(map(_shown, _choices(annotation)))
    if cls in _WORDS or not isinstance(cls, type):
        return _WORDS.get(cls, "a value")
    if cls is tuple and arguments and arguments[-1] is not ...:
        return "{" + ", ".join(map(_expected, arguments)) + "}"
    if cls in _LISTS:
        return f"a list with each item {_expected(arguments[0])}" if arguments else "a list"
    return "a table" if issubclass(cls, Mapping) else with_article(noun_of(cls))


def _shown(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, str | int | float):
        return shorten(repr(value), 60)
    if isinstance(value, dict) and any(isinstance(key, str) for key in value):
        return "a table with named keys"
    if isinstance(value, list | dict | ForeignObject):
        return "a table"
    return "a function" if callable(value) else with_article(noun_of(type(value)))
