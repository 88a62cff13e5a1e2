"""`mod.events` and `host.events`: chains by name, on the game's channel and on the mods' own."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Final, TypeVar, overload
from weakref import WeakValueDictionary

from pydantic import BaseModel

from modhost.core.expose import expose
from modhost.core.limits import Limits
from modhost.core.owner import Registration
from modhost.events.chain import EventChain
from modhost.events.event import PlainEvent, as_event, event_type
from modhost.events.queues import EventQueue, Queues
from modhost.events.signals import Delegate, EventTarget, Signal
from modhost.events.types import EventTypes, NameOrType, name_of

M = TypeVar("M", bound=BaseModel)


class Channel:
    """A chain lives while it has listeners or someone holds it, so an unload leaves no name."""

    def __init__(self, *, sealed: bool) -> None:
        self.heard: Final[dict[str, EventChain]] = {}
        self.types: Final = EventTypes()
        self._sealed = sealed
        self._chains: WeakValueDictionary[str, EventChain] = WeakValueDictionary()

    def chain(self, name: str) -> EventChain:
        if (chain := self._chains.get(name)) is None:
            chain = self._chains[name] = EventChain(name)
            chain.listeners.sealed = self._sealed
            chain.listeners.on_use = lambda used: self._keep(chain, used=used)
        return chain

    def _keep(self, chain: EventChain, *, used: bool) -> None:
        if used:
            self.heard[chain.name] = chain
        else:
            del self.heard[chain.name]


class Side:
    """The rules' events, or the view's."""

    def __init__(self, limits: Limits) -> None:
        self.game: Final = Channel(sealed=True)
        self.custom: Final = Channel(sealed=False)
        self.queues: Final = Queues(limits)


class Events:
    """One side's events. The game's `emit` is on the game's channel, and a mod's is custom."""

    __noun__ = "event bus"

    def __init__(self, side: Side, *, for_mods: bool) -> None:
        self.side: Final = side
        self._outgoing = side.custom if for_mods else side.game

    @expose
    def on(
        self,
        name_or_type: NameOrType,
        fn: Callable[[Any], object],
        capture: bool = False,
        *,
        custom: bool = False,
    ) -> Registration:
        """Listens for the game's event, or with `custom` for a mod's. A mod's type is custom."""
        return self.chain(name_or_type, custom=custom).on(fn, capture)

    @expose
    def off(
        self, name_or_type: NameOrType, fn: Callable[[Any], object], *, custom: bool = False
    ) -> bool:
        """Removes a listener of your own, and tells whether it was there."""
        chain = self._channel(name_or_type, custom).heard.get(name_of(name_or_type))
        return chain is not None and chain.off(fn)

    @expose
    def has(self, name_or_type: NameOrType, *, custom: bool = False) -> bool:
        """Whether anyone listens."""
        return name_of(name_or_type) in self._channel(name_or_type, custom).heard

    @overload
    def emit(self, name_or_event: M) -> M: ...
    @overload
    def emit(self, name_or_event: NameOrType, data: Mapping[str, Any] | None = None) -> Any: ...
    @expose
    def emit(self, name_or_event: Any, data: Mapping[str, Any] | None = None) -> Any:
        """Sends an event through its listeners at once, and gives it back as they left it."""
        channel = self._outgoing
        if type(name_or_event) is str:
            chain = channel.heard.get(name_or_event)
            if chain and type(data) is dict and name_or_event not in channel.types.by_name:
                event: Any = PlainEvent(name_or_event, data)
                chain.send(chain.listeners, event)
                return event
        if isinstance(name_or_event, PlainEvent):
            event = name_or_event
        elif isinstance(name_or_event, BaseModel):
            event = as_event(name_or_event)
        elif isinstance(name_or_event, type) and issubclass(name_or_event, BaseModel):
            event, data = event_type(name_or_event).build(data or {}), None
        else:
            event, data = channel.types.make(name_of(name_or_event), data), None
        if data:
            event.update(data)
        chain = channel.heard.get(event.event_name)
        return event if chain is None else chain.pass_on(event)

    @expose
    def chain(self, name_or_type: NameOrType, *, custom: bool = False) -> EventChain:
        """The chain itself."""
        channel = self._channel(name_or_type, custom)
        return channel.chain(channel.types.learn(name_or_type))

    @expose
    def queue(self, name_or_type: NameOrType) -> EventQueue[Any]:
        """The queue of that name, which is the same for every mod."""
        return self.side.queues.open(name_or_type)

    @expose
    def new_chain(self, *, guarded: bool = False, use_capture: bool = False) -> EventChain:
        """An `EventChain` of your own."""
        return EventChain(guarded=guarded, use_capture=use_capture)

    @expose
    def new_signal(self) -> Signal:
        """A `Signal` of your own."""
        return Signal()

    @expose
    def new_delegate(self) -> Delegate:
        """A `Delegate` of your own."""
        return Delegate()

    @expose
    def new_target(self) -> EventTarget:
        """An `EventTarget` of your own."""
        return EventTarget()

    def _channel(self, kind: NameOrType, custom: bool) -> Channel:
        is_type = isinstance(kind, type) and issubclass(kind, BaseModel)
        if custom or (is_type and event_type(kind).event_mod):  # type: ignore[arg-type]
            return self.side.custom
        return self.side.game
