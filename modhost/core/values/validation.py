"""Checks what a mod passes or returns against a Python annotation, with pydantic."""

import collections
import contextlib
import dataclasses
import functools
import operator
import os
import types
import typing
from collections import abc
from collections.abc import Callable, Collection, Iterable, Mapping, MutableMapping, Sequence
from typing import Annotated, Any, Final, Literal, NotRequired, Required, Union

from pydantic import (
    BaseModel,
    ConfigDict,
    InstanceOf,
    PlainValidator,
    PydanticUserError,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import PydanticCustomError, SchemaError, SchemaValidator
from typing_extensions import ReadOnly

from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.foreign import ForeignObject
from modhost.core.exposure.introspection import Unresolved, alias_value, field_hint, is_alias
from modhost.core.text import did_you_mean, shorten, with_article
from modhost.core.values.converters import converter_for
from modhost.core.values.schemas import Schema, for_mods
from modhost.core.values.structures import fit_structure, is_structure, substitute

_CONFIG: Final = ConfigDict(arbitrary_types_allowed=True)
_QUALIFIERS: Final = (Annotated, Final, Required, NotRequired, ReadOnly)
_WRAPPED: Final = ("__supertype__", "__value__", "__bound__")
_ITEMIZED: Final = (
    *(list, set, dict, collections.OrderedDict, collections.defaultdict, collections.Counter),
    *(Iterable, Collection, Sequence, abc.MutableSequence, abc.Set, abc.MutableSet),
    *(Mapping, MutableMapping),
)
"""The containers whose annotation says only what their keys and items are."""
NOT_TEXT: Final = (
    "must be text, but is not valid UTF-8. To cut text, find the place with utf8.offset."
)
_DEEPEST_DESCRIBED: Final = 4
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
    """A value does not match its annotation. The message follows the argument's name."""


def checker(annotation: Any) -> Callable[[Any], Any]:
    """Return a function that converts a value to `annotation`, or raises `MismatchError`."""
    fitted = _fit(annotation)
    if fitted is Any:
        return lambda value: value
    validator = SchemaValidator(for_mods(_schema(fitted), strict=True))

    def check(value: Any) -> Any:
        try:
            return validator.validate_python((value,))[0]
        except ValidationError as error:
            raise MismatchError(_explain(annotation, value, error)) from None

    return check


def exact_types(annotation: Any) -> frozenset[type]:
    """Return the scalar types that match `annotation` with no check or conversion."""
    if annotation in (Any, object):
        return frozenset({int, float, bool, str, type(None)})
    if _is_union(annotation):
        choices = typing.get_args(annotation)
        exact = frozenset().union(*map(exact_types, choices))
        return exact - {str} if any(map(_is_path, choices)) else exact
    if annotation is float:
        return frozenset({int, float})
    return frozenset({annotation} if annotation in (int, bool, str, type(None)) else ())


def is_optional(annotation: Any) -> bool:
    """Return whether an annotation names None as one of its choices."""
    annotation = _bare(annotation)
    return _is_union(annotation) and type(None) in map(_bare, typing.get_args(annotation))


def item_types(annotation: Any, cls: type) -> tuple[Any, Any, bool]:
    """Return the key and item types of a container of class `cls` that has this annotation.

    The third result is whether checking against those two is all that the annotation requires.
    """
    choice, is_complete = _choice_for(annotation, cls)
    origin, arguments = typing.get_origin(choice) or choice, typing.get_args(choice)
    if choice in (Any, object) or (origin in _ITEMIZED and not arguments) or hasattr(cls, "ndim"):
        return Any, Any, is_complete
    if origin not in _ITEMIZED:
        return Any, Any, False
    key, item = (*arguments, int)[:2] if issubclass(origin, Mapping) else (Any, arguments[0])
    return key, item, is_complete


def parts_of(annotation: Any, depth: int = 0) -> list[Any]:
    """Return an annotation and all that it is made of, apart from the signature of a function."""
    annotation = _bare(annotation)
    is_leaf = depth > _DEEPEST_DESCRIBED or typing.get_origin(annotation) in (Callable, Literal)
    inner = () if is_leaf else typing.get_args(annotation)
    return [annotation, *(part for each in inner for part in parts_of(each, depth + 1))]


def accepts_anything(annotation: Any) -> bool:
    return _bare(annotation) in (Any, object)


def tuple_item_types(annotation: Any, value: tuple[Any, ...]) -> list[Any] | None:
    """Return the type of each item of a tuple, if the annotation says no more than that."""
    choice, is_complete = _choice_for(annotation, type(value))
    arguments = list(typing.get_args(choice))
    if choice in (Any, object, tuple) or arguments[1:] == [...]:
        arguments = (arguments[:1] or [Any]) * len(value)
    elif hasattr(choice, "_fields"):
        arguments = [field_hint(choice, name) for name in choice._fields]
    return arguments if is_complete and len(arguments) == len(value) else None


def _choice_for(annotation: Any, cls: type) -> tuple[Any, bool]:
    """Return the part of an annotation that describes `cls`, and whether it has no constraints."""
    is_complete = True
    while typing.get_origin(annotation) in _QUALIFIERS:
        annotation, *metadata = typing.get_args(annotation)
        is_complete &= all(isinstance(each, str) for each in metadata)
    if _bare(annotation) is not annotation:
        inner = next(filter(None, (getattr(annotation, name, None) for name in _WRAPPED)))
    elif _is_union(annotation):
        fitting = [each for each in typing.get_args(annotation) if _may_describe(each, cls)]
        if len(fitting) != 1:
            return Any, False
        [inner] = fitting
    else:
        return annotation, is_complete
    choice, is_inner_complete = _choice_for(inner, cls)
    return choice, is_complete and is_inner_complete


def _may_describe(annotation: Any, cls: type) -> bool:
    origin = typing.get_origin(_bare(annotation)) or _bare(annotation)
    if origin in _ITEMIZED or origin is tuple:
        return issubclass(cls, origin)
    return origin not in _WORDS and origin is not Literal


def takes_mapping(annotation: Any) -> bool:
    """Return whether a table with named keys is a value for it, rather than keyword arguments."""
    annotation = _bare(annotation)
    if _is_union(annotation):
        return any(map(takes_mapping, typing.get_args(annotation)))
    origin = typing.get_origin(annotation) or annotation
    if origin in (Any, object) or not isinstance(origin, type):
        return origin is not Literal
    return issubclass(origin, Mapping | BaseModel)


def field_names(annotation: Any) -> set[str]:
    """Return the field names of a dataclass or named tuple annotation."""
    annotation = _bare(annotation)
    if _is_union(annotation):
        return set().union(*map(field_names, typing.get_args(annotation)))
    cls = typing.get_origin(annotation) or annotation
    if isinstance(cls, type) and (converter := converter_for(cls)) and converter.kind == "object":
        return {field.name for field in converter.table_fields(cls)}
    if dataclasses.is_dataclass(cls):
        return set(cls.__dataclass_fields__)
    return set(getattr(cls, "_fields", ()))


def _is_path(annotation: Any) -> bool:
    cls = typing.get_origin(_bare(annotation)) or _bare(annotation)
    return isinstance(cls, type) and issubclass(cls, os.PathLike)


def _is_union(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (Union, types.UnionType)


def _bare(annotation: Any) -> Any:
    """Return the type behind qualifiers, aliases, a `NewType` or a bounded type variable."""
    if typing.get_origin(annotation) in _QUALIFIERS:
        return _bare(typing.get_args(annotation)[0])
    if not isinstance(annotation, type) and typing.get_origin(annotation) is None:
        for name in _WRAPPED:
            if (inner := getattr(annotation, name, None)) is not None:
                return _bare(inner)
    return annotation


def _schema(annotation: Any) -> Schema:
    # Inside a tuple, since a model or dataclass at the top would refuse the configuration.
    return dict(TypeAdapter(tuple[annotation], config=_CONFIG).core_schema)


def _fit(annotation: Any, outer: tuple[Any, ...] = ()) -> Any:
    """Return an annotation that pydantic can make a schema for. `outer` are those around it."""
    if annotation in outer:  # It contains itself.
        return _fit_later(lambda: annotation)
    if isinstance(annotation, Unresolved):
        return _fit_later(lambda: _found_now(annotation))
    fit = functools.partial(_fit, outer=(*outer, annotation))
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        constraints = [each for each in arguments[1:] if not isinstance(each, str)]
        return Annotated[(fit(arguments[0]), *constraints)] if constraints else fit(arguments[0])
    if is_alias(alias := origin or annotation):
        variables = dict(zip(alias.__type_params__, arguments, strict=False))
        return fit(substitute(alias_value(alias), variables))
    if origin in _QUALIFIERS:
        return fit(arguments[0])
    if _bare(annotation) is not annotation:
        return fit(_bare(annotation))
    if _is_union(annotation):
        return functools.reduce(operator.or_, map(fit, arguments))
    cls: Any = origin or annotation
    if cls in (Literal, None, *_WORDS) and cls is not Callable:
        return annotation
    if cls is Callable:
        return Callable[..., Any]
    if not isinstance(cls, type):
        return Any  # Such as `Self`, or a type variable with no bound.
    if cls in (Any, object) or (getattr(cls, "_is_protocol", False) and cls is not os.PathLike):
        return Any
    if cls is tuple and annotation == tuple[()]:
        return annotation
    if cls in _LISTS or cls in (dict, Mapping, MutableMapping):
        plain = _LISTS.get(cls, dict)
        return plain[tuple(e if e is ... else fit(e) for e in arguments)] if arguments else plain
    if is_structure(cls):
        return fit_structure(annotation, fit, allows_none)
    if cls is not type and not hasattr(cls, "__hook_set__"):
        with contextlib.suppress(PydanticUserError, SchemaError, NameError):
            _schema(annotation)
            return annotation
    return InstanceOf[cls]  # type: ignore[misc]


def allows_none(annotation: Any) -> bool:
    return is_optional(annotation) or _bare(annotation) in (Any, object, type(None))


def _fit_later(find: Callable[[], Any]) -> Any:
    """Return an annotation that is found and fitted when a value is first checked against it."""

    @functools.cache
    def validator() -> SchemaValidator:
        return SchemaValidator(for_mods(_schema(_fit(find())), strict=True))

    return Annotated[Any, PlainValidator(lambda value: validator().validate_python((value,))[0])]


def _found_now(missing: Unresolved) -> Any:
    try:
        return missing.look_again()
    except (LookupError, AttributeError, TypeError):
        why = f"cannot be checked: {missing.problem}"
        raise PydanticCustomError("explained", "{why}", {"why": why}) from None


def _explain(annotation: Any, value: Any, error: ValidationError) -> str:
    deepest = max(error.errors(include_url=False), key=lambda each: len(each["loc"]))
    expected, found = _expected(annotation), deepest["input"]
    if any(each["type"] == "string_unicode" for each in error.errors()):
        return NOT_TEXT
    for each in error.errors():
        if each["type"] == "explained" and len(each["loc"]) == len(deepest["loc"]):
            return each["msg"]
    if deepest["type"] == "value_error" and isinstance(found, list | dict):
        cause = str(deepest["ctx"]["error"])
        return f"must be {expected}: {cause}{'' if cause.endswith(('.', '?')) else '.'}"
    if deepest["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"has no field {describe_value(deepest['loc'][-1])}."
    if deepest["type"] == "missing" and isinstance(deepest["loc"][-1], str):
        return f"requires the field {describe_value(deepest['loc'][-1])}."
    if deepest["type"] in ("too_long", "too_short") and deepest["ctx"]["field_type"] != "Tuple":
        return f"has the wrong length: {deepest['msg'].lower().replace(' after validation', '')}."
    choices = [choice for choice in _choices(annotation) if isinstance(choice, str)]
    hint = did_you_mean(found, choices) if isinstance(found, str) else ""
    if isinstance(value, list | dict) and found is not value and found != value:
        return f"must be {expected}, but holds {describe_value(found)}.{hint}"
    if (
        isinstance(value, list | dict)
        or "type" in deepest["type"]
        or "instance" in deepest["type"]
        or choices
    ):
        return f"must be {expected}, not {describe_value(value)}.{hint}"
    return f"cannot be {describe_value(value)}: {deepest['msg'].lower()}."


def _choices(annotation: Any) -> list[Any]:
    if typing.get_origin(_bare(annotation)) is Literal:
        return list(typing.get_args(_bare(annotation)))
    if members := getattr(annotation, "__members__", None):
        return [member.value for member in members.values()]
    return [choice for each in typing.get_args(annotation) for choice in _choices(each)]


def _expected(annotation: Any, depth: int = 0) -> str:
    if depth > _DEEPEST_DESCRIBED:  # An alias may refer to itself.
        return "a value"
    annotation, inner = _bare(annotation), functools.partial(_expected, depth=depth + 1)
    cls, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if _is_union(annotation):
        return " or ".join(dict.fromkeys(map(inner, arguments)))
    if cls is Literal or hasattr(cls, "__members__"):
        return "one of " + ", ".join(map(describe_value, _choices(annotation)))
    if cls in _WORDS or not isinstance(cls, type):
        return _WORDS.get(cls, "a value")
    if cls is tuple and arguments and arguments[-1] is not ...:
        return "{" + ", ".join(map(inner, arguments)) + "}"
    if cls in _LISTS:
        return f"a list with each item {inner(arguments[0])}" if arguments else "a list"
    if _is_path(cls):
        return "a path"
    return "a table" if issubclass(cls, Mapping) else with_article(noun_of(cls))


def describe_value(value: Any) -> str:
    """Return a value as a message shows it, in Lua's words."""
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, str | int | float):
        return shorten(repr(value), 60)
    if isinstance(value, dict) and any(isinstance(key, str) for key in value):
        return "a table with named keys"
    if isinstance(value, list | dict | ForeignObject):
        return "a table"
    return "a function" if callable(value) else with_article(noun_of(type(value)))
