"""Content by name. A mod's names are `modid:name`, and its definitions leave with it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Final, Generic, TypeVar

from modhost import GAME, ModError, Registration, current_owner, did_you_mean, expose
from modhost.world.limits import WorldLimits


@expose
@dataclass(frozen=True, kw_only=True)
class Definition:
    """What every kind of content has."""

    name: str
    """The full name: `modid:name`, or the bare name for the game's own."""
    sprite: str | None = None
    properties: Mapping[str, Any]
    """Whatever else `define` was given. The world keeps it for the game and for other mods."""


D = TypeVar("D", bound=Definition)


class Registry(Generic[D]):
    """Defining a name again replaces it, so a reload is no error."""

    holds: ClassVar[str]

    def __init__(self, limits: WorldLimits) -> None:
        self._limits: Final = limits
        self._entries: Final[dict[str, _Entry[D]]] = {}

    @expose
    def names(self) -> list[str]:
        """The full names of all that is defined, sorted."""
        return sorted(self._entries)

    def full_name(self, name: str) -> str:
        """What `name` means to whoever is running: their own if they have one, else the game's."""
        own = f"{current_owner().id}:{name}"
        return own if own in self._entries else name.removeprefix(f"{GAME.id}:")

    def find(self, full_name: str) -> D | None:
        entry = self._entries.get(full_name)
        return None if entry is None else entry.definition

    def require(self, name: str) -> D:
        name = self._limits.checked_name(name, f"the {self.holds}'s name")
        if (definition := self.find(self.full_name(name))) is not None:
            return definition
        namesakes = [known for known in self._entries if known.endswith(f":{name}")]
        hint = (
            f" Did you mean '{namesakes[0]}'?" if namesakes else did_you_mean(name, self._entries)
        )
        raise ModError(f"there is no {self.holds} '{name}'.{hint or ' Define it first.'}")

    def _own_name(self, name: str) -> str:
        owner = current_owner()
        name = self._limits.checked_name(name, f"the {self.holds}'s name")
        bare = name.removeprefix(f"{owner.id}:")
        if not bare or any(mark in bare for mark in ":/#"):
            raise ModError(
                f"'{name}' cannot be defined: a name is not empty and has no ':', '/' or '#'. "
                "Give a bare name, and the mod's id is put before it."
            )
        full_name = f"{owner.id}:{bare}" if owner.is_mod else bare
        return self._limits.checked_name(full_name, f"the {self.holds}'s name")

    def _plain(self, name: str, data: Any) -> Any:
        """A copy of `data` that shares nothing with the mod."""
        try:
            text = json.dumps(data, ensure_ascii=False, sort_keys=True)
        except (TypeError, ValueError) as error:
            raise ModError(
                f"the {self.holds} '{name}' takes only numbers, strings, booleans, lists and "
                f"tables with string keys as data: {error}."
            ) from None
        self._limits.check("definition_length", len(text), f"'{name}' has too much data")
        return json.loads(text)

    def _add(self, definition: D) -> D:
        count = len(self._entries) + (definition.name not in self._entries)
        self._limits.check("names", count, f"there are too many {self.holds}s")
        entry = _Entry(self._entries, definition)
        entry.hold()
        if replaced := self._entries.get(definition.name):
            replaced.cancel()
        self._entries[definition.name] = entry
        return definition


class _Entry(Registration, Generic[D]):
    __noun__ = "definition"

    def __init__(self, entries: dict[str, _Entry[D]], definition: D) -> None:
        super().__init__()
        self.definition: Final = definition
        self._entries = entries

    def release(self) -> None:
        del self._entries[self.definition.name]
