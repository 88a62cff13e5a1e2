"""The JSON Schemas of `mod.toml` and of the content files of a game's registries."""

import contextlib
import functools
import inspect
import json
import re
import typing
from collections.abc import Callable, Iterator
from typing import Any, Final, NamedTuple

from pydantic import PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NullableSchema

from modhost import Registry, Resource
from modhost.cli.sdkgen.docstrings import NOTICE, member_doc
from modhost.content.fields import ClassFields, is_definition_class
from modhost.content.registry import all_registries
from modhost.content.reviser import BASED_ON
from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.introspection import (
    annotations_of,
    field_aliases,
    field_hint,
    hints_of,
    signature_of,
)
from modhost.core.values.validation import parts_of
from modhost.loader.manifests.manifest import Manifest

_BASE: Final = {"type": "string", "description": "The definition whose values it begins with."}


class _TomlSchemaGenerator(GenerateJsonSchema):
    """A schema generator that writes no titles and no nulls."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # TOML has no null.


class RegistryType(NamedTuple):
    """A registry, as far as it is known without an instance of the game."""

    name: str
    registry_class: type[Registry[Any]]
    cls: type
    key: str | None = None


def registries_of(game: type, is_games: Callable[[type], bool]) -> list[RegistryType]:
    """Return those that the game's modules make when imported, and those that it annotates."""
    made = [each for each in all_registries() if type(each) is Registry and is_games(each.cls)]
    found = {each.cls: RegistryType(each.name, Registry, each.cls, each.key) for each in made}
    names = (name for base in game.__mro__ for name in annotations_of(base))
    for hint in (part for name in names for part in parts_of(field_hint(game, name))):
        origin = typing.get_origin(hint) or hint
        if isinstance(origin, type) and issubclass(origin, Registry):
            generics = (hint, *getattr(origin, "__orig_bases__", ()))
            arguments = (each for generic in generics for each in typing.get_args(generic))
            if cls := next(filter(is_definition_class, arguments), None):
                name, key = _call_in_source(game, cls) or (noun_of(cls).replace(" ", "_"), None)
                found.setdefault(cls, RegistryType(name, origin, cls, key))
    return sorted(found.values(), key=lambda each: each.name)


def _call_in_source(game: type, cls: type) -> tuple[str, str | None] | None:
    """Return the name and the key of a call of `Registry` for `cls` in the game's modules."""
    call = re.compile(
        rf"""Registry(?:\[\w+\])?\(\s*["'](\w+)["'],\s*(?:cls=)?{cls.__name__}\b"""
        r"""(?:(?:[^()]|\([^()]*\))*?\bkey=["'](\w+))?"""
    )
    for module in filter(None, map(inspect.getmodule, (*game.__mro__[:-1], cls))):
        with contextlib.suppress(OSError, TypeError):  # It has no source.
            if found := call.search(inspect.getsource(module)):
                return found[1], found[2]
    return None


def manifest_schema() -> str:
    schema = Manifest.model_json_schema(
        ref_template="#/definitions/{model}", schema_generator=_TomlSchemaGenerator
    )
    models, keys = schema.pop("$defs"), schema["properties"]
    for key in models["Setting"]["properties"].values():
        if key.get("default", ...) is None:
            del key["default"]

    # The loader fills in missing keys and expands short forms before the model sees them.
    del schema["required"]
    keys["version"]["type"] = ["string", "integer"]
    for key in keys.values():
        if key.get("type") == "array":
            key["type"] = ["array", "string"]
    bare_default = models["Setting"]["properties"]["default"]["anyOf"]
    setting = keys["settings"]["additionalProperties"]
    keys["settings"]["additionalProperties"] = {"anyOf": [setting, *bare_default]}
    return _as_file(schema | {"definitions": models})


def content_schema(registry: RegistryType) -> str:
    fields = list(_fields(registry))
    keys = {name: _with_optional_keys(schema) for name, schema, _ in fields}
    is_open = registry.registry_class.define is not Registry.define
    patch = define = {"type": "object", "properties": keys, "additionalProperties": is_open}
    required = _required([name for name, _, is_required in fields if is_required], registry)
    if BASED_ON in keys:
        define = patch | required
    else:
        define = patch | {"properties": keys | {BASED_ON: _BASE}}
        define |= {"if": {"required": [BASED_ON]}, "else": required}
    tables = {
        "define": define,
        "patch": patch,
        "append": _lists_in(patch, with_keys=False),
        "remove": _lists_in(patch, with_keys=True),
        "alias": {"type": "string"},
    }
    schema = {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            name: {"type": "object", "additionalProperties": each} for name, each in tables.items()
        },
    }
    return _as_file(schema)


def _required(names: list[str], registry: RegistryType) -> dict[str, Any]:
    """Return the schema that requires fields. One that has aliases may have any of its names."""
    aliases = field_aliases(registry.cls)
    choices = [
        {"anyOf": [{"required": [e]} for e in (name, *(a for a in aliases if aliases[a] == name))]}
        for name in names
        if name in aliases.values()
    ]
    plain = [name for name in names if name not in (*aliases, *aliases.values())]
    return {"required": plain} | ({"allOf": choices} if choices else {})


def _with_optional_keys(schema: Any) -> Any:
    """Return a schema whose tables need no key, since the others may come from below."""
    if not isinstance(schema, dict):
        return schema
    result = {key: each for key, each in schema.items() if key != "required"}
    if "properties" in schema:
        result["properties"] = {k: _with_optional_keys(v) for k, v in schema["properties"].items()}
        result.setdefault("additionalProperties", False)
    if "additionalProperties" in schema:
        result["additionalProperties"] = _with_optional_keys(schema["additionalProperties"])
    if "anyOf" in schema:
        result["anyOf"] = [*map(_with_optional_keys, schema["anyOf"])]
    return result


def _lists_in(schema: Any, *, with_keys: bool) -> Any:
    """Return the schema of what `append` or `remove` takes in one place, or False for nothing.

    `with_keys` allows a list of a table's keys, as `remove` does.
    """
    if not isinstance(schema, dict):
        return schema
    inner = functools.partial(_lists_in, with_keys=with_keys)
    kinds = schema.get("type", ["array", "object"])
    choices = [*map(inner, schema.get("anyOf", ()))]
    if not choices and "array" in kinds:
        items = schema.get("items", {})
        choices.append(
            {"type": "array", "items": _with_optional_keys(items) if with_keys else items}
        )
    if "anyOf" not in schema and "object" in kinds:
        keys = {k: each for k, v in schema.get("properties", {}).items() if (each := inner(v))}
        others = inner(schema.get("additionalProperties", True))
        if keys or others:
            choices.append({"type": "object", "properties": keys, "additionalProperties": others})
        if with_keys and "properties" not in schema:
            choices.append({"type": "array"})
    if not (choices := [each for each in choices if each]):
        return False
    described = {key: schema[key] for key in schema.keys() & {"description"}}
    return described | (choices[0] if len(choices) == 1 else {"anyOf": choices})


def _as_file(schema: dict[str, Any]) -> str:
    # Draft 7 is the newest that the TOML editors read.
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "$comment": NOTICE}
    return json.dumps(head | schema, indent=2, sort_keys=True) + "\n"


def _fields(registry: RegistryType) -> Iterator[tuple[str, dict[str, Any], bool]]:
    fields = ClassFields(registry.cls, registry.name)
    if (define := registry.registry_class.define) is Registry.define:
        declared = {
            k: (fields.hint(k), need and k != (registry.key or "name"))
            for k, need in fields.required.items()
            if k != registry.key
        }
        declared |= {alias: declared[k] for alias, k in fields.aliases.items() if k in declared}
    else:
        hints, parameters = hints_of(define), list(signature_of(define).parameters.values())[2:]
        named = (each for each in parameters if each.kind is not inspect.Parameter.VAR_KEYWORD)
        # A default of None may only leave the field to the base, so the class is asked too.
        declared = {}
        for each in named:
            is_left = each.default is None and fields.required.get(each.name, False)
            if each.name != BASED_ON or BASED_ON in fields.required:
                declared[each.name] = (
                    hints.get(each.name, Any),
                    is_left or each.default is each.empty,
                )
    for name, (hint, is_required) in declared.items():
        if not any((typing.get_origin(each) or each) is Callable for each in parts_of(hint)):
            doc = member_doc(registry.cls, name)
            yield name, _schema_of(hint) | ({"description": doc} if doc else {}), is_required


def _schema_of(hint: Any) -> dict[str, Any]:
    if Resource in parts_of(hint):
        return {"type": ["string", "array", "object"]}
    try:
        schema = TypeAdapter(hint).json_schema(schema_generator=_TomlSchemaGenerator)
    except PydanticUserError:
        return {}
    return dict(_inlined(schema, schema.pop("$defs", {})))


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Replace references by what they refer to. One inside itself accepts anything."""
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(schema.get("$ref"), str):
        name = schema["$ref"].rpartition("/")[2]
        others = {key: each for key, each in definitions.items() if key != name}
        return _inlined(definitions.get(name, {}), others)
    return {key: _inlined(each, definitions) for key, each in schema.items()}
