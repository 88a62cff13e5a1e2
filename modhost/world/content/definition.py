"""One definition: its name, its data and its owner's hold on it."""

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
    """What every kind of content has."""

    name: str
    """The full name: `modid:name`, or the bare name for the game's own."""
    sprite: str | None = None
    """Its picture, among the files of the mod that set it."""
    properties: Mapping[str, Any]
    """Whatever else `define` was given. The world keeps it for the game and for other mods."""


class Entry(Registration):
    """A definition as its owner gave it."""

    __noun__ = "definition"

    def __init__(self, fields: Fields, forget: Callable[[], None]) -> None:
        super().__init__()
        self.fields: Final = fields
        self.forget = forget

    def release(self) -> None:
        self.forget()


def own_name(name: str, holds: str, limits: WorldLimits) -> str:
    """The full name under which whoever is running defines `name`."""
    owner = current_owner()
    name = limits.checked_name(name, f"the {holds}'s name")
    bare = name.removeprefix(f"{owner.id}:")
    if not bare or any(mark in bare for mark in ":/#"):
        raise ModError(
            f"'{name}' cannot be defined: a name is not empty and has no ':', '/' or '#'. "
            "Give a bare name, and the mod's id is put before it."
        )
    full_name = f"{owner.id}:{bare}" if owner.is_mod else bare
    return limits.checked_name(full_name, f"the {holds}'s name")


def plain_data(name: str, fields: Fields, holds: str, limits: WorldLimits) -> Fields:
    """A copy of all but the functions, which shares nothing with any mod."""
    data = {key: value for key, value in fields.items() if not isinstance(value, Callback)}
    try:
        text = json.dumps(data, ensure_ascii=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(
            f"the {holds} '{name}' takes only numbers, strings, booleans, lists and "
            f"tables with string keys as data: {error}."
        ) from None
    limits.check("definition_length", len(text), f"'{name}' has too much data")
    return dict(json.loads(text))
