"""The world's definitions, and what its registries add to `Registry`."""

import copy
import dataclasses
import functools
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar, cast

from modhost import Callback, ModError, Registry, Resource, expose
from modhost.world.checks import Fields, as_dict, as_json, refuse_misspelt


@expose
@dataclass(frozen=True, kw_only=True)
class Definition:
    """The fields that every kind of content has."""

    name: str
    """The full name: `modid:name`, or the bare name for the game's own."""
    sprite: str | Resource | None = None
    """Its picture, among the files of the mod that set it."""
    properties: Mapping[str, Any]
    """The other arguments of `define`. The world keeps them for the game and for other mods."""


@dataclass(frozen=True, kw_only=True)
class Item(Definition):
    """Something that the hero can pick up."""

    modifiers: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    on_pickup: Callback | None = None
    on_use: Callback | None = None


@expose
@dataclass(frozen=True, kw_only=True)
class EnemyKind(Definition):
    """A kind of enemy, with the figures that each enemy of that kind starts with."""

    hp: int
    """Hit points."""
    atk: int
    """Attack."""
    defence: int
    """Defence."""
    gold: int = 0
    """The reward for beating one."""
    specials: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The settings of each special, by its full name."""


D = TypeVar("D", bound=Definition)
F = TypeVar("F", bound=Callable[..., Any])


def takes_table(define: F) -> F:
    """Let Python give `define` its keywords as a dict after the name, as Lua gives a table."""

    @functools.wraps(define)
    def with_table(self: Any, /, *args: Any, **keywords: Any) -> Any:
        if len(args) > 1 and hasattr(args[-1], "keys"):  # Another mod's table too.
            args, keywords = args[:-1], as_dict(copy.copy(args[-1]), "a definition") | keywords
        if args and "name" in keywords:
            raise ModError("define was given 'name' twice. Give the name only before the fields.")
        return define(self, *args, **keywords)

    return cast(F, with_table)


class WorldRegistry(Registry[D]):
    """A registry of the world's. Fields that its class lacks are kept as `properties`."""

    functions: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a function."""

    def sprite_file(self, full_name: str) -> Resource | None:
        """Return the file of a definition's `sprite`, from the mod that set that field."""
        return self.file(full_name if ":" in full_name else f"game:{full_name}", "sprite")

    def prepare_class(self) -> None:
        declared = dataclasses.fields(self.cls)
        self._own_fields = {each.name for each in declared} - {"name", "properties"}
        needed = (f.name for f in declared if f.default is f.default_factory is dataclasses.MISSING)
        self._required = [each for each in needed if each in self._own_fields]

    def check_fields(self, name: str, fields: Fields) -> Fields:
        for key in fields:
            if key in self._own_fields and key not in self.functions and callable(fields[key]):
                raise ModError(
                    f"'{key}' takes a value, not a function. To build on the old value, pass "
                    "patch one function, from the old values to a table of new ones."
                )
        checked = {key: self._field(key, value) for key, value in fields.items()}
        return {**checked, **self._plain_data(name, checked)}

    def merge(self, name: str, below: Fields, changes: Fields) -> Fields:
        for key in changes:
            if key not in below:  # A definition may have properties that only resemble a field.
                what = f"field of the {self.noun} '{name}'"
                refuse_misspelt(key, self._own_fields, what, 0.85 if below else 1)
        return super().merge(name, below, changes)

    def build(self, name: str, fields: Fields) -> D:
        if missing := [key for key in self._required if key not in fields]:
            raise ModError(f"the {self.noun} '{name}' requires the field '{missing[0]}'.")
        properties = {**fields, **self._plain_data(name, fields)}
        own = {key: properties.pop(key) for key in self._own_fields & fields.keys()}
        return self.cls(name=name, properties=properties, **own)

    def defaults_of(self, definition: D) -> Fields:
        return {key: getattr(definition, key) for key in sorted(self._own_fields)}

    def _define(self, name: str, properties: Fields, /, **own: Any) -> D | None:
        """Define a name. A field that is None is left to the base, or to the default."""
        given = {key: value for key, value in own.items() if value is not None}
        return self.add_definition(name, given | properties)

    def _field(self, key: str, value: Any) -> Any:
        """Return a field's value as it is stored. A subclass checks its own fields."""
        if key == "sprite" and not isinstance(value, str | Resource | None):
            raise ModError(f"a sprite is the name of a file, not {value!r:.60}.")
        return value

    def _plain_data(self, name: str, fields: Fields) -> Fields:
        """Return a copy of all fields but functions and files. It shares nothing with a mod."""
        data = {k: v for k, v in fields.items() if not isinstance(v, Callback | Resource)}
        text = as_json(data, f"the {self.noun} '{name}'")
        self.limits.check("definition_length", len(text), f"'{name}' has too much data")
        return dict(json.loads(text))
