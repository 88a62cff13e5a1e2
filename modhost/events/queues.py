"""Double-buffered queues: what is sent in one tick is read throughout the next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any, Final, Generic, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import BaseModel

from modhost.core.errors import LimitError, ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.limits import Limits
from modhost.core.ownership.owner import GAME, current_owner
from modhost.core.ownership.quota import Quota
from modhost.core.values.data import Record, deep_copy, size_of
from modhost.events.event import EventBase, PlainEvent, as_event, event_type
from modhost.events.event_types import EventTypes, NameOrType
from modhost.events.payload import FROM_LUA

T = TypeVar("T")


@dataclass(eq=False)
class QueueBuffers:
    """One queue's events: those sent in this tick, and those readable in it."""

    name: str
    sent: list[Any] = field(default_factory=list)
    readable: list[Any] = field(default_factory=list)
    from_game: QueueBuffers | None = None
    """Only the game's events, once a scheduled listener has asked for them."""


class QueueRegistry:
    """Queues by name. One is kept only while it has events or is referred to."""

    def __init__(self, limits: Limits) -> None:
        self.types: Final = EventTypes()
        self.is_unread = False
        """Whether this tick's systems have yet to read what the last tick sent."""
        self._limits = limits
        self._by_name: WeakValueDictionary[str, QueueBuffers] = WeakValueDictionary()
        self._busy: dict[QueueBuffers, None] = {}
        """The queues that have events. A tick visits only these."""
        self._swaps = 0
        self._events_sent = Quota(lambda: self._swaps)
        self._bytes_sent = Quota(lambda: self._swaps)

    def open(self, kind: NameOrType, *, for_mods: bool = True) -> EventQueue[Any]:
        buffers = self.buffers(kind)
        return EventQueue(EventWriter(self, buffers, for_mods), EventReader(kind, buffers))

    def buffers(self, kind: NameOrType) -> QueueBuffers:
        name = self.types.register(kind)
        return self._by_name.setdefault(name, QueueBuffers(name))

    def put(self, buffers: QueueBuffers, event: object, sender: str = "") -> None:
        """Add a copy of `event`. It counts against `sender`, or with none against `buffers`."""
        limits, key = self._limits, sender or id(buffers)
        if self._events_sent.spend(1, key) > limits.queued_events:
            raise self._flooded(buffers, "queued_events", "too many events")
        size = size_of(event, limits.queued_bytes)
        if self._bytes_sent.spend(size, key) > limits.queued_bytes:
            self._bytes_sent.spend(-size, key)  # A smaller event may still fit.
            raise self._flooded(buffers, "queued_bytes", "too much data")
        buffers.sent.append(deep_copy(event))
        self._busy[buffers] = None

    def swap(self) -> None:
        self._swaps += 1
        if self._busy:
            for buffers in self._busy:
                buffers.readable, buffers.sent = buffers.sent, []
            self._busy = {buffers: None for buffers in self._busy if buffers.readable}

    def in_flight(self) -> dict[str, list[dict[str, Any]]]:
        """Return what has yet to be read, for a snapshot."""
        stored: dict[str, list[dict[str, Any]]] = {}
        for buffers in sorted(self._busy, key=lambda each: each.name):
            if self._by_name.get(buffers.name) is not buffers:
                continue  # These belong to a scheduled listener.
            for event in buffers.readable + buffers.sent if self.is_unread else buffers.sent:
                item = {"fields" if isinstance(event, EventBase) else "value": event}
                stored.setdefault(buffers.name, []).append(deep_copy(item, _to_builtin))
        return stored

    def refill(self, stored: Mapping[str, list[dict[str, Any]]]) -> None:
        """Replace all unread events with what `in_flight` returned."""
        self.swap()
        self.swap()  # The second empties what the first made readable.
        for name, items in stored.items():
            buffers = self._by_name.setdefault(name, QueueBuffers(name))
            for item in items:
                fields = item.get("fields")
                is_event = isinstance(fields, dict)
                buffers.sent.append(PlainEvent(name, fields) if is_event else item.get("value"))
                self._busy[buffers] = None

    def _flooded(self, buffers: QueueBuffers, setting: str, what: str) -> LimitError:
        problem = f"the queue '{buffers.name}' is flooded: {what} in one tick"
        return self._limits.exceeded(setting, problem)


class EventWriter(Generic[T]):
    """The sending end of a queue."""

    def __init__(self, queues: QueueRegistry, buffers: QueueBuffers, for_mods: bool) -> None:
        self._queues = queues
        self._buffers = buffers
        self._for_mods = for_mods

    @expose
    def send(self, event: Annotated[T | Mapping[str, Any], FROM_LUA]) -> None:
        """Send a copy of an event, or of its fields, to be read in the next tick."""
        queues, buffers = self._queues, self._buffers
        checked = self._checked(event)
        queues.put(buffers, checked, (current_owner() if self._for_mods else GAME).id)
        if not self._for_mods and buffers.from_game is not None:
            queues.put(buffers.from_game, checked)

    def _checked(self, event: Any) -> object:
        name, types = self._buffers.name, self._queues.types
        if type(event) is dict:  # The usual case, and much faster to test for than the others.
            return types.make(name, event)
        if isinstance(event, BaseModel):
            event = as_event(event)
            if name in types.by_name and event.event_name != name:
                raise ModError(f"the queue '{name}' cannot take the event {event.event_name}.")
        elif isinstance(event, Mapping) or name in types.by_name:
            event = types.make(name, vars(event) if isinstance(event, EventBase) else event)
        return event


class EventReader(Generic[T]):
    """The reading end of a queue. Reading returns copies and removes nothing."""

    def __init__(self, kind: NameOrType, *buffers: QueueBuffers) -> None:
        self._buffers = buffers
        self._kind = event_type(kind) if isinstance(kind, type) else None

    @expose
    def __iter__(self) -> Iterator[T]:
        return map(self._copy, [event for each in self._buffers for event in each.readable])

    @expose
    def __len__(self) -> int:
        return sum(len(each.readable) for each in self._buffers)

    @expose
    def is_empty(self) -> bool:
        """Return whether nothing was sent in the last tick."""
        return not self

    @expose
    def to_list(self) -> list[T]:
        """Return the events that were sent in the last tick, in order."""
        return list(self)

    def _copy(self, event: Any) -> T:
        if self._kind is None or type(event) is self._kind:
            return cast(T, deep_copy(event))
        # Another mod's class of the same name, or this mod's own from before its reload.
        fields, wanted = deep_copy(event, _to_builtin), self._kind.model_fields
        return cast(T, self._kind.build({key: fields[key] for key in wanted if key in fields}))


class EventQueue(Generic[T]):
    """An event queue. What `writer` sends in one tick, `reader` returns throughout the next."""

    __noun__ = "queue"

    writer: Final[Exposed[EventWriter[Any]]]
    """The end that sends events."""
    reader: Final[Exposed[EventReader[Any]]]
    """The end that reads events."""

    def __init__(self, writer: EventWriter[Any], reader: EventReader[Any]) -> None:
        self.writer = writer
        self.reader = reader


def _to_builtin(value: Any) -> Any:
    """Replace an instance of the sender's own class with built-in data, for `deep_copy`."""
    if isinstance(value, Record | BaseModel):
        return vars(value)
    if isinstance(value, dict | list | tuple):
        return dict(value) if isinstance(value, dict) else list(value)
    return value.value if isinstance(value, Enum) else value
