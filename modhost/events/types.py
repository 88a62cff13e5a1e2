"""Which name an event goes by, and which type a name has while its mod is loaded."""

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.owner import Owner, current_owner
from modhost.core.text import LONGEST_NAME, is_name
from modhost.events.event import AnyEvent, Event, PlainEvent, event_type

NameOrType: TypeAlias = str | type[BaseModel]


def name_of(kind: NameOrType) -> str:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return event_type(kind).event_name
    if not is_name(kind):
        raise ModError(
            f"an event goes by a name of up to {LONGEST_NAME} characters, or by a pydantic model."
        )
    return kind


class EventTypes:
    """So that an event sent by name, as from Lua, is checked against the type that others use."""

    def __init__(self) -> None:
        self.by_name: Final[dict[str, dict[Owner, type[Event]]]] = {}

    def learn(self, kind: NameOrType) -> str:
        """Notes a type for as long as whoever is running is loaded, and gives its name."""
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
