"""Event names, and the type that is registered for each."""

from collections.abc import Mapping
from typing import Any, Final, TypeAlias, cast

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.state.referents import is_from_mod
from modhost.core.text import checked_name
from modhost.events.event import AnyEvent, Event, PlainEvent, event_type, is_model
from modhost.hooks.hook_set import family_of

NameOrType: TypeAlias = str | type[BaseModel]


def name_of(kind: NameOrType) -> str:
    """Return the name of the event that `kind` stands for."""
    return event_type(kind).event_name if is_model(kind) else checked_name(kind, "an event")


class EventTypes:
    """Event types by name, which validate an event that is sent by name, as from Lua."""

    def __init__(self) -> None:
        self.by_name: Final[dict[str, dict[Owner, type[Event]]]] = {}

    def known(self) -> set[str]:
        """Return the registered names, and those of every event class that is not a mod's."""
        classes = (each for each in family_of(Event) if not is_from_mod(each))
        return {*self.by_name, *(cast(type[Event], each).event_name for each in classes)}

    def register(self, kind: NameOrType) -> str:
        """Return the name of `kind`. Remember a type until the running mod unloads."""
        name, owner = name_of(kind), current_owner()
        if isinstance(kind, type) and owner not in self.by_name.get(name, ()):
            owner.defer(lambda: self._forget(name, owner))
            self.by_name.setdefault(name, {})[owner] = event_type(kind)
        return name

    def make(self, name: str, fields: Mapping[str, Any] | None) -> AnyEvent:
        if not (fields is None or isinstance(fields, Mapping)):
            raise ModError(f"the data of the event '{name}' must have named fields.")
        if (known := self.by_name.get(name)) is None:
            return PlainEvent(name, fields)
        return known[min(known, key=lambda owner: owner.rank)].build(fields or {})

    def _forget(self, name: str, owner: Owner) -> None:
        del self.by_name[name][owner]
        if not self.by_name[name]:
            del self.by_name[name]
