"""A class whose marked methods are all registered at once, by `mod.add`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Final, TypeVar

from pydantic import BaseModel

from modhost.core.dispatch.callbacks import Callback, CallbackList, Priority, optional_argument
from modhost.core.errors import LimitError, ModError
from modhost.core.functions import defined_at
from modhost.core.introspection import hints_of, signature_of
from modhost.core.owner import Registration
from modhost.events.bus import Events
from modhost.events.event import event_type
from modhost.events.queues import Buffers, EventReader, Queues
from modhost.events.systems import queue_arguments
from modhost.events.types import NameOrType, name_of

F = TypeVar("F", bound=Callable[..., Any])

_MARKS: Final = "__modhost_listens__"


class Subsystem:
    """It may define `awake(mod)` and `destroy(mod)`. Set `client` to hear the view's side."""

    client: ClassVar[bool] = False


@dataclass(frozen=True)
class _Mark:
    kind: NameOrType | None
    custom: bool
    capture: bool = False
    scheduled: bool = False

    def __call__(self, method: F) -> F:
        vars(method).setdefault(_MARKS, []).append(self)
        return method


def listener(
    name_or_type: NameOrType | None = None, *, capture: bool = False, custom: bool = False
) -> Callable[[F], F]:
    """Listens for an event. With no name, the parameter's annotation gives its type."""
    if inspect.isfunction(name_or_type):
        raise ModError("@listener needs its brackets: write @listener().")
    return _Mark(name_or_type, custom, capture)


def custom_event(name_or_type: NameOrType, *, capture: bool = False) -> Callable[[F], F]:
    """Listens for an event that mods send."""
    return _Mark(name_or_type, True, capture)


def scheduled(name_or_type: NameOrType, *, custom: bool = False) -> Callable[[F], F]:
    """Runs once in the tick after such events were emitted or queued, with a reader of them."""
    return _Mark(name_or_type, custom, scheduled=True)


class AddedSubsystem(Registration):
    __noun__ = "subsystem"

    def __init__(
        self, subsystem: object, mod: object, events: Events, schedule: CallbackList
    ) -> None:
        super().__init__()
        if inspect.isclass(subsystem):
            raise ModError(
                f"mod.add needs an instance: write {subsystem.__name__}(), with brackets."
            )
        self._parts: list[Registration] = []
        self._queues: list[Buffers] = []
        """Held, as a queue that nobody holds is forgotten."""
        self._destroy: Callable[[], object] | None = None
        awake, destroy = (_lifecycle(subsystem, name) for name in ("awake", "destroy"))
        try:
            for method, mark in _marked(subsystem):
                if mark.scheduled:
                    self._schedule(method, mark, events, schedule)
                else:
                    kind = mark.kind or _inferred(method)
                    self._parts.append(events.on(kind, method, mark.capture, custom=mark.custom))
            self.hold(pin=True)
            if awake is not None:
                awake.invoke(mod)
        except BaseException:
            self.cancel()
            raise
        self._destroy = None if destroy is None else lambda: destroy(mod)

    def release(self) -> None:
        for part in self._parts:
            part.cancel()
        destroy, self._destroy = self._destroy, None
        if destroy is not None:
            destroy()

    def _schedule(
        self, method: Callable[..., Any], mark: _Mark, events: Events, schedule: CallbackList
    ) -> None:
        kind, queues = mark.kind or "", events.bus.queues
        emitted = Buffers(name_of(kind))
        typed = event_type(kind) if isinstance(kind, type) else None
        listeners, queued = events.chain(kind, custom=mark.custom).listeners, queues.buffers(kind)
        self._queues.append(queued)
        if listeners.sealed:
            queued.of_the_game = queued.of_the_game or Buffers(queued.name)
            queued = queued.of_the_game
        reader: EventReader[Any] = EventReader(typed, emitted, queued)
        readers = [reader] if signature_of(method).parameters else []
        others = queue_arguments(method, queues, skip=1)

        def unless_empty(fn: Callable[..., Any]) -> Callable[[], Any]:
            return lambda: None if reader.is_empty() else fn(*readers, **others)

        run = Callback(method, method.__name__, adapt=unless_empty)
        run.hold()
        schedule.insert(run)
        self._parts.append(run)
        self._parts.append(
            listeners.listen(_collector(queues, emitted, run), priority=Priority.LAST)
        )


def _collector(queues: Queues, emitted: Buffers, run: Callback) -> Callable[[object], None]:
    """Another mod's flood is one fault a tick, and never switches the listener off."""
    overflowed: list[Any] | None = None

    def collect(event: object) -> None:
        nonlocal overflowed
        try:
            queues.put(emitted, event, sender=emitted)
            overflowed = None
        except LimitError as error:
            if overflowed is not emitted.sent:
                overflowed = emitted.sent
                run.owner.report(error, where=run.where, hook=run.name)

    return collect


def _marked(subsystem: object) -> Iterator[tuple[Callable[..., Any], _Mark]]:
    members = {
        name: each for cls in reversed(type(subsystem).__mro__) for name, each in vars(cls).items()
    }
    for name, member in members.items():
        if inspect.isfunction(member):
            for mark in getattr(member, _MARKS, ()):
                yield getattr(subsystem, name), mark


def _inferred(method: Callable[..., Any]) -> NameOrType:
    first = next(iter(signature_of(method).parameters), "")
    kind = hints_of(method).get(first)
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind
    raise ModError(
        f"the type of event that {method.__name__} listens for cannot be inferred. "
        'Annotate its parameter with the event\'s class, or write @listener("name").',
        where=defined_at(method),
    )


def _lifecycle(subsystem: object, name: str) -> Callback | None:
    method = getattr(subsystem, name, None)
    return (
        None
        if method is None
        else Callback(method, f"the subsystem's {name}", adapt=optional_argument)
    )
