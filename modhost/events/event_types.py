"""Event names, and the type that is registered for each."""

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.owner import Owner, current_owner
from modhost.core.text import checked_name
from modhost.events.event import AnyEvent, Event, PlainEvent, event_type, is_model

NameOrType: TypeAlias = str | type[BaseModel]


def name_of(kind: NameOrType) -> str:
    """Return the name of the event that `kind` stands for."""
    return event_type(kind).event_name if is_model(kind) else checked_name(kind, "an event")


class EventTypes:
    """Event types by name, which validate an event that is sent by name, as from Lua."""

    def __init__(self) -> None:
        self.by_name: Final[dict[str, dict[Owner, type[Event]]]] = {}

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
