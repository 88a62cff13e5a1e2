"""Definitions: their common fields, their names and their data."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final

from modhost import Callback, ModError, Registration, current_owner, expose
from modhost.world.checks import Fields
from modhost.world.limits import WorldLimits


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


class DefinitionEntry(Registration):
    """A definition as its owner gave it, before any patches."""

    __noun__ = "definition"

    def __init__(self, fields: Fields, forget: Callable[[], None]) -> None:
        super().__init__()
        self.fields: Final = fields
        self.forget = forget

    def release(self) -> None:
        self.forget()


def own_name(name: str, kind_name: str, limits: WorldLimits) -> str:
    """Return the full name under which the current owner defines `name`."""
    owner = current_owner()
    name = limits.checked_name(name, f"the {kind_name}'s name")
    bare = name.removeprefix(f"{owner.id}:")
    if not bare or any(mark in bare for mark in ":/#"):
        raise ModError(
            f"'{name}' cannot be defined: a name is not empty and has no ':', '/' or '#'. "
            "Use a bare name, which is prefixed with the mod's id."
        )
    full_name = f"{owner.id}:{bare}" if owner.is_mod else bare
    return limits.checked_name(full_name, f"the {kind_name}'s name")


def plain_data(name: str, fields: Fields, kind_name: str, limits: WorldLimits) -> Fields:
    """Return a copy of all fields except functions, which shares nothing with any mod."""
    data = {key: value for key, value in fields.items() if not isinstance(value, Callback)}
    try:
        text = json.dumps(data, ensure_ascii=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(
            f"the {kind_name} '{name}' takes only numbers, strings, booleans, lists and "
            f"tables with string keys as data: {error}."
        ) from None
    limits.check("definition_length", len(text), f"'{name}' has too much data")
    return dict(json.loads(text))
