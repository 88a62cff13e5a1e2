"""The rules that are added to a pydantic schema, at every depth, to validate what a mod passes."""

import operator
import os
from collections.abc import Callable, Mapping
from typing import Any, Final, TypeAlias

from pydantic import RootModel
from pydantic_core import core_schema

from modhost.core.resources import resource

Schema: TypeAlias = Any
_Rule: TypeAlias = Callable[[Schema], Schema]

_GROUPS: Final = ("fields", "choices", "steps", "definitions")
_SEQUENCES: Final = ("list", "tuple", "set", "frozenset", "deque")


def confined(schema: Schema) -> Schema:
    """Keep paths inside the running mod, and refuse a table in place of a game object."""
    guarded = _rewrite(schema, _confine)
    return schema if guarded == schema else _rewrite(guarded, _use_own_fields)


def strict(schema: Schema) -> Schema:
    """Accept only the right scalar types, except where Lua cannot tell them apart.

    `3.0` is accepted as an integer, and an empty table as a list or a mapping. A pydantic model
    keeps its own rules.
    """
    return _rewrite(schema, _make_strict, skip="model")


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
            others = [each for each in choices if each != core_schema.str_schema()]
            return {**node, "choices": others}
        case {"type": "model" | "dataclass", "cls": cls} if hasattr(cls, "hook_set") or any(
            name.startswith("_") for name in node.get("fields", ())
        ):
            return core_schema.is_instance_schema(cls)
    return node


def _is_path(node: Schema) -> bool:
    if not isinstance(node, dict) or not node["type"].startswith("function-"):
        return False
    return node["function"]["function"] is _inside_the_mod or _is_path(node.get("schema"))


def _inside_the_mod(value: object) -> object:
    """Resolve a string inside the mod. Only Python, which has the whole disk, passes a `Path`."""
    return resource(value).on_disk() if isinstance(value, str) else value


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
        if issubclass(cls, RootModel):
            return cls.model_construct(fields["root"])
        given = fields.pop("__pydantic_fields_set__", None)
        fields.update(fields.pop("__pydantic_extra__", None) or {})
        fields.pop("__pydantic_private__", None)
        if node["type"] == "dataclass" or node.get("custom_init"):
            return cls(**fields)
        return cls.model_construct(given, **fields)

    return core_schema.no_info_wrap_validator_function(build, draft_schema)


def _make_strict(node: Schema) -> Schema:
    kind, before = node["type"], core_schema.no_info_before_validator_function
    if kind in ("float", "str", "bool"):
        return {**node, "strict": True}
    if kind == "int":
        return before(_whole, {**node, "strict": True})
    if kind == "generator":  # It would be validated later, when the mod is no longer running.
        return before(_as_list, core_schema.list_schema(node.get("items_schema")))
    if kind in ("dict", "typed-dict"):
        return before(_as_mapping, node)
    return before(_as_list, node) if kind in _SEQUENCES else node


def _whole(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_foreign_integer = hasattr(value, "__index__") and not isinstance(value, int)
    return operator.index(value) if is_foreign_integer and not hasattr(value, "__len__") else value


def _as_list(value: Any) -> Any:
    return [] if isinstance(value, Mapping) and not value else value


def _as_mapping(value: Any) -> Any:
    return dict(enumerate(value, 1)) if isinstance(value, list) else value
