"""Subsystems: classes whose decorated methods `mod.add` registers all at once."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Final, TypeVar

from modhost.core.dispatch.callbacks import Callback, CallbackList, Priority
from modhost.core.errors import LimitError, ModError
from modhost.core.exposure.functions import defined_at, is_function
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.ownership.owner import Registration
from modhost.events.bus import Events
from modhost.events.event import is_model
from modhost.events.event_types import NameOrType, name_of
from modhost.events.queues import EventReader, QueueBuffers, QueueRegistry
from modhost.events.systems import queue_arguments
from modhost.hooks.controller import lifecycle_callbacks

F = TypeVar("F", bound=Callable[..., Any])

_MARKS: Final = "__modhost_listens__"


class Subsystem:
    """A group of listeners, with optional `awake(mod)` and `destroy(mod)` methods."""

    client: ClassVar[bool] = False
    """Whether it listens for the view's events, instead of the rules'."""


@dataclass(frozen=True)
class _Mark:
    """A decorator that records on a method what it listens for."""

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
    """Listen for an event. With no name, the parameter's annotation is its type."""
    if inspect.isfunction(name_or_type):
        raise ModError("@listener needs parentheses: write @listener().")
    return _Mark(name_or_type, custom, capture)


def custom_event(name_or_type: NameOrType, *, capture: bool = False) -> Callable[[F], F]:
    """Listen for an event that mods send."""
    return _Mark(name_or_type, True, capture)


def scheduled(name_or_type: NameOrType, *, custom: bool = False) -> Callable[[F], F]:
    """Run once in the tick after such events were emitted or queued, with a reader of them."""
    return _Mark(name_or_type, custom, scheduled=True)


class SubsystemRegistration(Registration):
    """The listeners of one subsystem, as `mod.add` returns them."""

    __noun__ = "subsystem"

    def __init__(
        self, subsystem: object, mod: object, events: Events, schedule: CallbackList
    ) -> None:
        super().__init__()
        if inspect.isclass(subsystem):
            raise ModError(f"mod.add needs an instance: write {subsystem.__name__}().")
        self._parts: list[Registration] = []
        self._queues: list[QueueBuffers] = []
        """Referred to here so that the registry keeps them."""
        self._destroy: Callable[[], object] | None = None
        awake, destroy = lifecycle_callbacks(subsystem, "the subsystem's")
        try:
            for method, mark in _marked_methods(subsystem):
                if mark.scheduled:
                    self._schedule(method, mark, events, schedule)
                else:
                    kind = mark.kind or _annotated_type(method)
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
        emitted = QueueBuffers(name_of(kind))
        listeners, queued = events.chain(kind, custom=mark.custom).listeners, queues.buffers(kind)
        self._queues.append(queued)
        if listeners.game_only:
            queued.from_game = queued.from_game or QueueBuffers(queued.name)
            queued = queued.from_game
        reader: EventReader[Any] = EventReader(kind, emitted, queued)
        readers = [reader] if signature_of(method).parameters else []
        others = queue_arguments(method, queues, skip=1)

        def unless_empty(fn: Callable[..., Any]) -> Callable[[], Any]:
            return lambda: None if reader.is_empty() else fn(*readers, **others)

        run = Callback(method, method.__name__, adapt=unless_empty)
        run.hold()
        schedule.insert(run)
        self._parts.append(run)
        self._parts.append(listeners.add(_collector(queues, emitted, run), priority=Priority.LAST))


def _collector(
    queues: QueueRegistry, emitted: QueueBuffers, run: Callback
) -> Callable[[object], None]:
    """Return a listener that queues events. A flood is one fault a tick, and never disables it."""
    overflowed: list[Any] | None = None

    def collect(event: object) -> None:
        nonlocal overflowed
        try:
            queues.put(emitted, event)
            overflowed = None
        except LimitError as error:
            if overflowed is not emitted.sent:
                overflowed = emitted.sent
                run.owner.report(error, where=run.where, hook=run.name)

    return collect


def _marked_methods(subsystem: object) -> Iterator[tuple[Callable[..., Any], _Mark]]:
    members = {
        name: each for cls in reversed(type(subsystem).__mro__) for name, each in vars(cls).items()
    }
    for name, member in members.items():
        if is_function(member):
            for mark in getattr(member, _MARKS, ()):
                yield getattr(subsystem, name), mark


def _annotated_type(method: Callable[..., Any]) -> NameOrType:
    first = next(iter(signature_of(method).parameters), "")
    kind = hints_of(method).get(first)
    if is_model(kind):
        return kind
    raise ModError(
        f"the type of event that {method.__name__} listens for cannot be inferred. "
        'Annotate its parameter with the event\'s class, or write @listener("name").',
        where=defined_at(method),
    )
