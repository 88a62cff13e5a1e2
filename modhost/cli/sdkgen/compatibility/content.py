"""Comparing what two versions of a registry take in a content file."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any, Final

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from modhost.cli.sdkgen.compatibility.differences import Difference

_ALL_TYPES: Final = ["array", "boolean", "integer", "number", "object", "string"]
_BOUNDS: Final = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), operator.gt),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), operator.lt),
}
"""How to tell that a new bound is tighter than the old one."""


class JsonSchema(BaseModel):
    """The part of a JSON Schema that says which values are taken."""

    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)

    type: list[str] = _ALL_TYPES
    enum: list[Any] | None = None
    any_of: list[JsonSchema] | None = None
    properties: dict[str, JsonSchema] = {}
    additional_properties: JsonSchema | None = None
    required: list[str] = []
    without_base: JsonSchema | None = Field(default=None, alias="else")
    items: JsonSchema | None = None
    prefix_items: list[JsonSchema] = []
    pattern: str = ""
    bounds: dict[str, int | float] = {}

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, data: Any) -> Any:
        if isinstance(data, bool):
            return {} if data else {"anyOf": []}
        if not isinstance(data, dict):
            return data
        full: dict[str, Any] = {"bounds": {key: data[key] for key in _BOUNDS if key in data}}
        if isinstance(data.get("type"), str):
            full["type"] = [data["type"]]
        if "const" in data:
            full["enum"] = [data["const"]]
        if "oneOf" in data:
            full["anyOf"] = data["oneOf"]
        return data | full

    @property
    def choices(self) -> list[JsonSchema]:
        """What it takes, as schemas that have one type each."""
        if self.any_of is None:
            return [self.model_copy(update={"type": [each]}) for each in self.type]
        return [choice for each in self.any_of for choice in each.choices]

    @property
    def needed(self) -> list[str]:
        """The keys that a table must have, unless it is based on another."""
        return self.required + (self.without_base.required if self.without_base else [])


def compare_content(registry: str, old: str, new: str) -> Iterator[Difference]:
    """Compare the definitions that two schemas of a content file allow."""
    tables = (JsonSchema.model_validate_json(each).properties.get("define") for each in (old, new))
    before, now = (each and each.additional_properties for each in tables)
    return _compare(f"content {registry}", before, now)


def _compare(path: str, old: JsonSchema | None, new: JsonSchema | None) -> Iterator[Difference]:
    """Yield the differences in one place. No schema means any value."""
    if old == new:
        return
    before, now = (old or JsonSchema()).choices, (new or JsonSchema()).choices
    lost = []
    for each in before:
        kinds = [each.type, ["number"]] if each.type == ["integer"] else [each.type]
        if results := [list(_compare_choice(path, each, e)) for e in now if e.type in kinds]:
            yield from min(results, key=lambda found: sum(e.kind == "breaks" for e in found))
        else:
            lost += each.type
    if lost:
        yield Difference("breaks", path, f"it no longer takes any {' or '.join(lost)}")


def _compare_choice(path: str, old: JsonSchema, new: JsonSchema) -> Iterator[Difference]:
    for problem in _new_restrictions(old, new):
        yield Difference("breaks", path, problem)
    if old.type == ["array"]:
        yield from _compare(f"{path}[]", old.items, new.items)
        for at, pair in enumerate(zip(old.prefix_items, new.prefix_items, strict=False), 1):
            yield from _compare(f"{path}[{at}]", *pair)
    if old.type == ["object"]:
        for name in {**old.properties, **new.properties}:
            field = f"{path}.{name}"
            if name not in new.properties and (new.properties or not _is_open(new)):
                yield Difference("breaks", field, "it is gone")
            elif name in new.needed and name not in old.needed:
                yield Difference("breaks", field, "it is now required")
            elif name not in old.properties:
                yield Difference("added", field)
            else:
                taken = new.properties.get(name, new.additional_properties)
                yield from _compare(field, old.properties[name], taken)
        if _is_open(old) and not _is_open(new):
            yield Difference("breaks", path, "it no longer takes any other key")
        else:
            yield from _compare(f"{path}.*", old.additional_properties, new.additional_properties)


def _new_restrictions(old: JsonSchema, new: JsonSchema) -> Iterator[str]:
    if new.enum is not None and old.enum is None:
        yield f"it now takes only {', '.join(map(repr, new.enum))}"
    elif new.enum is not None and (lost := [e for e in old.enum or () if e not in new.enum]):
        yield f"it no longer takes {', '.join(map(repr, lost))}"
    if new.pattern not in ("", old.pattern):
        yield f"it must now match {new.pattern}"
    for key, bound in new.bounds.items():
        if key not in old.bounds or _BOUNDS[key](bound, old.bounds[key]):
            yield f"its {key} is now {bound}"


def _is_open(table: JsonSchema) -> bool:
    return table.additional_properties is None or bool(table.additional_properties.choices)
