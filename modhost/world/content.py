"""The world's definitions, and what its registries add to `Registry`."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from modhost import Callback, ModError, Registry, Resource, expose
from modhost.world.checks import Fields, refuse_misspelt


@expose
@dataclass(frozen=True, kw_only=True)
class Definition:
    """The fields that every kind of content has."""

    name: str
    """The full name: `modid:name`, or the bare name for the game's own."""
    sprite: str | None = None
    """Its picture, among the files of the mod that set it."""
    properties: Mapping[str, Any]
    """The other arguments of `define`. The world keeps them for the game and for other mods."""


@dataclass(frozen=True, kw_only=True)
class Item(Definition):
    """Something that the hero can pick up."""

    modifiers: Mapping[str, Mapping[str, float]]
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
    gold: int
    """The reward for beating one."""
    specials: Mapping[str, Mapping[str, Any]]
    """The settings of each special, by its full name."""


D = TypeVar("D", bound=Definition)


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

    def check_fields(self, name: str, fields: Fields) -> Fields:
        for key in fields:
            if key in self._own_fields and key not in self.functions and callable(fields[key]):
                raise ModError(
                    f"'{key}' takes a value, not a function. To build on the old value, pass "
                    "patch one function, from the old values to a table of new ones."
                )
        checked = {key: self._field(key, value) for key, value in fields.items()}
        return {**checked, **self._plain_data(name, checked)}

    def merge(self, name: str, below: Fields, changes: Fields, *, by_key: bool) -> Fields:
        for key in changes:
            if key not in below:  # A definition may have properties that only resemble a field.
                what = f"field of the {self.noun} '{name}'"
                refuse_misspelt(key, self._own_fields, what, 0.85 if below else 1)
        return super().merge(name, below, changes, by_key=by_key)

    def build(self, name: str, fields: Fields) -> D:
        properties = {**fields, **self._plain_data(name, fields)}
        own = {key: properties.pop(key) for key in self._own_fields & fields.keys()}
        return self.cls(name=name, properties=properties, **own)

    def defaults_of(self, definition: D) -> Fields:
        return {}

    def _field(self, key: str, value: Any) -> Any:
        """Return a field's value as it is stored. A subclass checks its own fields."""
        if key == "sprite" and not isinstance(value, str | None):
            raise ModError(f"a sprite is the name of a file, not {value!r:.60}.")
        return value

    def _plain_data(self, name: str, fields: Fields) -> Fields:
        """Return a copy of all fields except functions, which shares nothing with any mod."""
        data = {key: value for key, value in fields.items() if not isinstance(value, Callback)}
        try:
            text = json.dumps(data, ensure_ascii=False, sort_keys=True)
        except (TypeError, ValueError, RecursionError) as error:
            raise ModError(
                f"the {self.noun} '{name}' takes only numbers, strings, booleans, lists and "
                f"tables with string keys as data: {error}."
            ) from None
        self.limits.check("definition_length", len(text), f"'{name}' has too much data")
        return dict(json.loads(text))
