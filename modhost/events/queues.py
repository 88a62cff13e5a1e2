"""Double-buffered queues: what is sent in one tick is read throughout the next."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Annotated, Any, Final, Generic, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import BaseModel

from modhost.core.errors import LimitError, ModError
from modhost.core.expose import Exposed, expose
from modhost.core.limits import Limits
from modhost.core.owner import GAME, current_owner
from modhost.core.values.plain import copy_plain
from modhost.events.event import Event, EventBase, PlainEvent, as_event, event_type
from modhost.events.payload import FROM_LUA, as_data, copy_value, weigh
from modhost.events.types import EventTypes, NameOrType

T = TypeVar("T")


class Buffers:
    """One queue's events."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.sent: list[Any] = []
        self.readable: list[Any] = []
        self.of_the_game: Buffers | None = None
        """Those that the game sent, once a scheduled listener has asked for only them."""


class Queues:
    """A queue lives while someone holds it or it holds events. A tick sees only the latter."""

    def __init__(self, limits: Limits) -> None:
        self.types: Final = EventTypes()
        self.is_unread = False
        """Whether this tick's systems have yet to read what the last tick sent."""
        self._limits = limits
        self._by_name: WeakValueDictionary[str, Buffers] = WeakValueDictionary()
        self._busy: dict[Buffers, None] = {}
        self._events_sent: Counter[Hashable] = Counter()
        self._bytes_sent: Counter[Hashable] = Counter()

    def open(self, kind: NameOrType, *, for_mods: bool = True) -> EventQueue[Any]:
        buffers = self.buffers(kind)
        typed = event_type(kind) if isinstance(kind, type) else None
        return EventQueue(EventWriter(self, buffers, for_mods), EventReader(typed, buffers))

    def buffers(self, kind: NameOrType) -> Buffers:
        name = self.types.learn(kind)
        return self._by_name.setdefault(name, Buffers(name))

    def put(self, buffers: Buffers, event: object, sender: Hashable) -> None:
        """Adds a copy of `event`, and counts it against the limits of `sender`."""
        limits = self._limits
        if self._events_sent[sender] >= limits.queued_events:
            raise self._flooded(buffers, "queued_events", "too many events")
        room = limits.queued_bytes - self._bytes_sent[sender]
        if (size := weigh(event, room)) > room:
            raise self._flooded(buffers, "queued_bytes", "too much data")
        buffers.sent.append(copy_value(event))
        self._events_sent[sender] += 1
        self._bytes_sent[sender] += size
        self._busy[buffers] = None

    def swap(self) -> None:
        if self._busy:
            for buffers in self._busy:
                buffers.readable, buffers.sent = buffers.sent, []
            self._busy = {buffers: None for buffers in self._busy if buffers.readable}
            self._events_sent.clear()
            self._bytes_sent.clear()

    def in_flight(self) -> dict[str, list[dict[str, Any]]]:
        """Return what has yet to be read, for a snapshot.

        An event that holds a game object cannot be stored, and is left out.
        """
        stored: dict[str, list[dict[str, Any]]] = {}
        for buffers in sorted(self._busy, key=lambda each: each.name):
            if self._by_name.get(buffers.name) is not buffers:
                continue  # A scheduled listener's own.
            for event in buffers.readable + buffers.sent if self.is_unread else buffers.sent:
                item = {"fields" if isinstance(event, EventBase) else "value": as_data(event)}
                with contextlib.suppress(ModError):
                    plain = copy_plain(item, "an event", self._limits)
                    stored.setdefault(buffers.name, []).append(plain)
        return stored

    def refill(self, stored: Mapping[str, list[dict[str, Any]]]) -> None:
        """Drops all that is in flight, and sends what `in_flight` gave instead."""
        self.swap()
        self.swap()  # The second empties what the first made readable.
        for name, items in stored.items():
            buffers = self._by_name.setdefault(name, Buffers(name))
            for item in items:
                fields = item.get("fields")
                is_event = isinstance(fields, dict)
                buffers.sent.append(PlainEvent(name, fields) if is_event else item.get("value"))
                self._busy[buffers] = None

    def _flooded(self, buffers: Buffers, setting: str, what: str) -> LimitError:
        problem = f"the queue '{buffers.name}' is flooded: {what} in one tick"
        return self._limits.exceeded(setting, problem)


class EventWriter(Generic[T]):
    """The end of a queue that sends."""

    def __init__(self, queues: Queues, buffers: Buffers, for_mods: bool) -> None:
        self._queues = queues
        self._buffers = buffers
        self._for_mods = for_mods

    @expose
    def send(self, event: Annotated[T | Mapping[str, Any], FROM_LUA]) -> None:
        """Sends a copy of an event, or of its fields, to be read in the next tick."""
        queues, buffers = self._queues, self._buffers
        checked = self._checked(event)
        queues.put(buffers, checked, (current_owner() if self._for_mods else GAME).id)
        if not self._for_mods and buffers.of_the_game is not None:
            queues.put(buffers.of_the_game, checked, buffers.of_the_game)

    def _checked(self, event: Any) -> object:
        name, types = self._buffers.name, self._queues.types
        if isinstance(event, BaseModel):
            event = as_event(event)
            if name in types.by_name and event.event_name != name:
                raise ModError(f"the queue '{name}' cannot take the event {event.event_name}.")
        elif isinstance(event, Mapping) or name in types.by_name:
            event = types.make(name, vars(event) if isinstance(event, EventBase) else event)
        return event


class EventReader(Generic[T]):
    """Reading consumes nothing, and gives copies, so no reader changes what another sees."""

    def __init__(self, kind: type[Event] | None, *buffers: Buffers) -> None:
        self.buffers: Final = buffers
        self._kind = kind

    @expose
    def __iter__(self) -> Iterator[T]:
        return map(self._copy, [event for each in self.buffers for event in each.readable])

    @expose
    def __len__(self) -> int:
        return sum(len(each.readable) for each in self.buffers)

    @expose
    def is_empty(self) -> bool:
        """Whether nothing was sent in the last tick."""
        return not self

    @expose
    def to_list(self) -> list[T]:
        """What was sent in the last tick, in order."""
        return list(self)

    def _copy(self, event: Any) -> T:
        if self._kind is None or type(event) is self._kind:
            return cast(T, copy_value(event))
        # Another mod's class of the same name, or this mod's own from before its reload.
        fields, wanted = as_data(event), self._kind.model_fields
        return cast(T, self._kind.build({key: fields[key] for key in wanted if key in fields}))


class EventQueue(Generic[T]):
    """What its `writer` sends in one tick, its `reader` gives throughout the next."""

    __noun__ = "queue"

    writer: Final[Exposed[EventWriter[Any]]]
    reader: Final[Exposed[EventReader[Any]]]

    def __init__(self, writer: EventWriter[Any], reader: EventReader[Any]) -> None:
        self.writer = writer
        self.reader = reader
