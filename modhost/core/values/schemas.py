"""The rules that are added to a pydantic schema, at every depth, to validate what a mod passes."""

import functools
import math
import operator
import os
import typing
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final, TypeAlias

from pydantic_core import PydanticCustomError, core_schema

from modhost.core.values.converters import converter_for

Schema: TypeAlias = Any
_Rule: TypeAlias = Callable[[Schema], Schema]

NOT_A_NUMBER: Final = "cannot be NaN, which 0/0 gives. Check the number that you divide by."

_GROUPS: Final = ("fields", "choices", "steps", "definitions")
_CLASSES: Final = {
    **{cls.__name__: cls for cls in (list, tuple, set, frozenset, deque, dict, bytes)},
    **dict.fromkeys(("typed-dict", "ordered-dict", "counter"), dict),
}
"""The class of each kind of schema that does not name one."""


def confined(schema: Schema) -> Schema:
    """Keep paths inside the running mod, and refuse a table in place of a game object."""
    guarded = _rewrite(schema, _confine)
    return schema if guarded == schema else _rewrite(guarded, _use_own_fields)


def for_mods(schema: Schema, *, strict: bool) -> Schema:
    """Confine a schema, and let each type be given as its converter accepts it.

    With `strict`, only the right scalar types are accepted, but `3.0` still counts as an integer.
    A pydantic model keeps its own rules on scalars.
    """
    if strict:
        schema = _rewrite(schema, _make_strict, skip="model")
    return _rewrite(_rewrite(_rewrite(schema, _confine), _accept_plain), _use_own_fields)


def _rewrite(node: Schema, rule: _Rule, skip: str = "") -> Schema:
    """Return a copy of a schema with `rule` applied to each part, the innermost first."""
    if isinstance(node, list | tuple):
        return type(node)(_rewrite(each, rule, skip) for each in node)
    if not isinstance(node, dict) or node.get("type") == skip:
        return node
    copy = dict(node)
    for key, value in node.items():
        if key in _GROUPS and isinstance(value, dict):
            copy[key] = {name: _rewrite(each, rule, skip) for name, each in value.items()}
        elif key in _GROUPS or key.endswith("schema"):
            copy[key] = _rewrite(value, rule, skip)
    ref = copy.pop("ref", None)
    copy = rule(copy) if "type" in copy else copy
    return copy if ref is None else {**copy, "ref": ref}


def _confine(node: Schema) -> Schema:
    match node:
        case {"type": "is-instance", "cls": type() as cls} if issubclass(cls, os.PathLike):
            return core_schema.no_info_before_validator_function(_inside_the_mod, node)
        case {"type": "lax-or-strict", "strict_schema": {"python_schema": path}} if _is_path(path):
            return path
        case {"type": "union", "choices": choices} if any(map(_is_path, choices)):
            # Otherwise `str | Path` would let any path through as a string.
            others = [e for e in choices if not (isinstance(e, dict) and e["type"] == "str")]
            return {**node, "choices": others}
        case {"type": "model" | "dataclass", "cls": cls} if hasattr(cls, "__hook_set__") or any(
            name.startswith("_") for name in node.get("fields", ())
        ):
            return core_schema.is_instance_schema(cls)
    return node


def _is_path(node: Schema) -> bool:
    if not isinstance(node, dict) or not node["type"].startswith("function-"):
        return False
    return node["function"]["function"] is _inside_the_mod or _is_path(node.get("schema"))


def _inside_the_mod(value: object) -> object:
    return _converted(Path, value)


def _converted(cls: type, value: object) -> object:
    converter = converter_for(cls)
    return value if converter is None else converter.from_plain(cls, value)


def _use_own_fields(node: Schema) -> Schema:
    """Make pydantic follow this schema for its own classes, and not the one built into them."""
    cls = node.get("cls")
    if node["type"] not in ("model", "dataclass") or not hasattr(cls, "__pydantic_validator__"):
        return node
    own_steps = ("post_init", "custom_init", "slots", "generic_origin")
    draft_schema = {key: value for key, value in node.items() if key not in own_steps}
    draft_schema["cls"] = type(cls.__name__, (), {})

    def build(value: Any, validate: Callable[[Any], Any]) -> Any:
        if isinstance(value, cls):
            return value
        fields = vars(validate(value))
        if getattr(cls, "__pydantic_root_model__", False):
            return cls.model_construct(fields["root"])
        given = fields.pop("__pydantic_fields_set__", None)
        fields.update(fields.pop("__pydantic_extra__", None) or {})
        fields.pop("__pydantic_private__", None)
        if node["type"] == "dataclass" or node.get("custom_init"):
            return cls(**fields)
        return cls.model_construct(given, **fields)

    return core_schema.no_info_wrap_validator_function(build, draft_schema)


def _accept_plain(node: Schema) -> Schema:
    kind, before = node["type"], core_schema.no_info_before_validator_function
    if kind in ("model-fields", "dataclass-args"):
        return _by_name_too(node)
    if kind == "model" and "extra_fields_behavior" not in (config := node.get("config", {})):
        # Or a misspelled key would be dropped, and its field be given the default.
        node = {**node, "config": {**config, "extra_fields_behavior": "forbid"}}
    if kind == "int":
        return before(_whole, node)
    if kind == "float":
        return core_schema.no_info_after_validator_function(_not_nan, node)
    if kind == "union":
        return _keep_kinds(node)
    if kind == "generator":  # It would be validated later, when the mod is no longer running.
        kind, node = "list", core_schema.list_schema(node.get("items_schema"))
    cls = _CLASSES.get(kind) or node.get("cls") or (kind == "call" and node["function"])
    cls = typing.get_origin(cls) or cls
    if isinstance(cls, type) and not issubclass(cls, os.PathLike) and converter_for(cls):
        return before(functools.partial(_converted, cls), node)
    return node


def _by_name_too(node: Schema) -> Schema:
    """Accept a field that has an alias under its own name as well."""

    def widened(name: str, field: Schema) -> Schema:
        if (alias := field.get("validation_alias")) is None:
            return field
        paths = (
            [[alias]] if isinstance(alias, str) else alias if type(alias[0]) is list else [alias]
        )
        return {**field, "validation_alias": [*paths, [name]]}

    if isinstance(fields := node["fields"], dict):
        return {**node, "fields": {name: widened(name, each) for name, each in fields.items()}}
    return {**node, "fields": [widened(each["name"], each) for each in fields]}


def _keep_kinds(node: Schema) -> Schema:
    """Where a union has both a list and a dict, do not convert the one to the other."""
    choices = list(node["choices"])
    converted = {n: each["schema"] for n, each in enumerate(choices) if _is_converted(each)}
    kinds = {n: _CLASSES.get(each["type"]) for n, each in converted.items()}
    lists = [n for n, cls in kinds.items() if cls not in (None, dict, bytes)]
    for n, cls in kinds.items():
        has_dict = any(each["type"] == "dict" for each in converted.values())
        if (cls is dict and lists) or (n in lists and has_dict):
            choices[n] = converted[n]
    return {**node, "choices": choices}


def _is_converted(node: Schema) -> bool:
    is_before = isinstance(node, dict) and node["type"] == "function-before"
    return is_before and getattr(node["function"]["function"], "func", None) is _converted


def _make_strict(node: Schema) -> Schema:
    if node["type"] in ("typed-dict", "dataclass-args") and node.get("extra_behavior") != "allow":
        return {**node, "extra_behavior": "forbid"}  # Or a misspelled key would be dropped.
    return {**node, "strict": True} if node["type"] in ("int", "float", "str", "bool") else node


def _whole(value: Any) -> Any:
    # A larger float has been rounded, and could not go back to Lua as an integer.
    if isinstance(value, float) and value.is_integer() and -(2**63) <= value < 2**63:
        return int(value)
    is_foreign_integer = hasattr(value, "__index__") and not isinstance(value, int)
    return operator.index(value) if is_foreign_integer and not hasattr(value, "__len__") else value


def _not_nan(value: float) -> float:
    if math.isnan(value):
        raise PydanticCustomError("explained", NOT_A_NUMBER)
    return value
