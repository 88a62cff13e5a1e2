"""Double-buffered queues: what is sent in one tick is read throughout the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, Final, Generic, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.expose import Exposed, expose
from modhost.core.limits import Limits
from modhost.core.owner import current_owner
from modhost.events.event import Event, EventBase, as_event, copy_value, event_type
from modhost.events.types import EventTypes, NameOrType

T = TypeVar("T")

_ITEM_BYTES: Final = 64


class Buffers:
    """One queue's events."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.sent: list[Any] = []
        self.readable: list[Any] = []


class Queues:
    """A queue lives while someone holds it or it holds events. A tick sees only the latter."""

    def __init__(self, limits: Limits) -> None:
        self.types: Final = EventTypes()
        self._limits = limits
        self._by_name: WeakValueDictionary[str, Buffers] = WeakValueDictionary()
        self._busy: dict[Buffers, None] = {}
        self._events_sent: Counter[str] = Counter()
        self._bytes_sent: Counter[str] = Counter()

    def open(self, kind: NameOrType) -> EventQueue[Any]:
        name = self.types.learn(kind)
        buffers = self._by_name.setdefault(name, Buffers(name))
        return EventQueue(self, buffers, event_type(kind) if isinstance(kind, type) else None)

    def put(self, buffers: Buffers, event: object) -> None:
        """`event` must be a copy that nobody else has."""
        sender, limits = current_owner().id, self._limits
        flooded = f"the queue '{buffers.name}' is flooded"
        if self._events_sent[sender] >= limits.queued_events:
            raise limits.exceeded("queued_events", f"{flooded}: too many events in one tick")
        if (size := self._bytes_sent[sender] + _weight(event)) > limits.queued_bytes:
            raise limits.exceeded("queued_bytes", f"{flooded}: too much data in one tick")
        self._events_sent[sender] += 1
        self._bytes_sent[sender] = size
        buffers.sent.append(event)
        self._busy[buffers] = None

    def swap(self) -> None:
        if self._busy:
            for buffers in self._busy:
                buffers.readable, buffers.sent = buffers.sent, []
            self._busy = {buffers: None for buffers in self._busy if buffers.readable}
            self._events_sent.clear()
            self._bytes_sent.clear()

    def clear(self) -> None:
        self.swap()
        self.swap()


def _weight(value: object) -> int:
    if isinstance(value, str | bytes):
        return _ITEM_BYTES + len(value)
    if isinstance(value, EventBase):
        value = vars(value)
    if isinstance(value, dict):
        return _ITEM_BYTES + sum(map(_weight, (*value, *value.values())))
    return _ITEM_BYTES + (sum(map(_weight, value)) if isinstance(value, list) else 0)


class EventWriter(Generic[T]):
    def __init__(self, queues: Queues, buffers: Buffers) -> None:
        self._queues = queues
        self._buffers = buffers

    @expose
    def send(self, event: T | Mapping[str, Any]) -> None:
        """Sends a copy of an event, or of its fields, to be read in the next tick."""
        name, types = self._buffers.name, self._queues.types
        copy = copy_value(as_event(event) if isinstance(event, BaseModel) else event)
        if isinstance(copy, Event):
            if name in types.by_name and copy.event_name != name:
                raise ModError(f"the queue '{name}' cannot take the event {copy.event_name}.")
        elif isinstance(copy, Mapping) or name in types.by_name:
            copy = types.make(name, vars(copy) if isinstance(copy, EventBase) else copy)
        self._queues.put(self._buffers, copy)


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
        fields, wanted = _as_data(event), self._kind.model_fields
        return cast(T, self._kind.build({key: fields[key] for key in wanted if key in fields}))


def _as_data(value: Any) -> Any:
    """Without the sender's own classes, which the reader's type would not know."""
    if isinstance(value, BaseModel | EventBase):
        value = vars(value)
    if isinstance(value, dict):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_data, value))
    return value.value if isinstance(value, Enum) else copy_value(value)


class EventQueue(Generic[T]):
    __noun__ = "queue"

    writer: Final[Exposed[EventWriter[Any]]]
    reader: Final[Exposed[EventReader[Any]]]

    def __init__(self, queues: Queues, buffers: Buffers, kind: type[Event] | None) -> None:
        self.writer = EventWriter(queues, buffers)
        self.reader = EventReader(kind, buffers)
