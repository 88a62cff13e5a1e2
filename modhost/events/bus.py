"""`mod.events` and `host.events`: chains by name, on the game's channel and on the mods' own."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Final, TypeVar, overload
from weakref import WeakKeyDictionary, WeakValueDictionary

from pydantic import BaseModel

from modhost.core.expose import expose
from modhost.core.faults import logger
from modhost.core.limits import Limits
from modhost.core.owner import Owner, Registration
from modhost.core.text import printable
from modhost.events.chain import EventChain
from modhost.events.event import EventBase, Fields, PlainEvent, as_event, event_type
from modhost.events.queues import EventQueue, Queues
from modhost.events.signals import Delegate, EventTarget, Signal
from modhost.events.types import EventTypes, NameOrType, name_of

M = TypeVar("M", bound=BaseModel)

_HINTS_FOR_A_MOD: Final = 20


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


class EventBus:
    """The rules' events, or the view's."""

    def __init__(self, limits: Limits) -> None:
        self.game: Final = Channel(sealed=True)
        self.custom: Final = Channel(sealed=False)
        self.queues: Final = Queues(limits)
        self._hinted: WeakKeyDictionary[Owner, set[str]] = WeakKeyDictionary()

    def hint_at_custom(self, name: str) -> None:
        """A mod sent `name`. Tells each mod that waits for it on the wrong channel, once."""
        if name in self.game.types.by_name:
            return
        custom = self.custom.heard.get(name)
        hearing = {listener.owner for listener in custom.listeners} if custom else set()
        for listener in self.game.heard[name].listeners:
            if listener.owner.is_mod and listener.owner not in hearing:
                told = self._hinted.setdefault(listener.owner, set())
                if name not in told and len(told) < _HINTS_FOR_A_MOD:
                    told.add(name)
                    logger.warning(
                        "%s: %s: a mod sent '%s', but this listener hears only the game's events. "
                        "To hear mods, pass custom=True (in Lua, { custom = true }).",
                        listener.owner.id,
                        listener.where,
                        printable(name),
                    )


class Events:
    """One side's events. The game's `emit` is on the game's channel, and a mod's is custom."""

    __noun__ = "event bus"

    def __init__(self, bus: EventBus, *, for_mods: bool) -> None:
        self.bus: Final = bus
        self._outgoing = bus.custom if for_mods else bus.game
        self._for_mods = for_mods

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
    def emit(self, name_or_event: Any, data: Fields | None = None) -> Any:
        """Sends an event through its listeners at once, and gives it back as they left it."""
        channel, event = self._outgoing, name_or_event
        if type(event) is str and type(data) is dict and event not in channel.types.by_name:
            chain = channel.heard.get(event)
            if chain and not (self._for_mods and event in self.bus.game.heard):
                event = PlainEvent(event, data)
                chain.send(chain.listeners, event)
                return event
        if data or not isinstance(event, EventBase) or type(event) is PlainEvent:
            event = self._event(event, data)
        name = event.event_name
        if self._for_mods and name in self.bus.game.heard:
            self.bus.hint_at_custom(name)
        chain = channel.heard.get(name)
        return event if chain is None else chain.pass_on(event)

    @expose
    def chain(self, name_or_type: NameOrType, *, custom: bool = False) -> EventChain:
        """The chain itself."""
        channel = self._channel(name_or_type, custom)
        return channel.chain(channel.types.learn(name_or_type))

    @expose
    def queue(self, name_or_type: NameOrType) -> EventQueue[Any]:
        """The queue of that name, which is the same for every mod."""
        return self.bus.queues.open(name_or_type, for_mods=self._for_mods)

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

    def _event(self, event: Any, data: Mapping[str, Any] | None) -> Any:
        types = self._outgoing.types
        if isinstance(event, type) and issubclass(event, BaseModel):
            return event_type(event).build(data or {})
        if isinstance(event, BaseModel):
            event = as_event(event)
        elif not isinstance(event, PlainEvent):
            return types.make(name_of(event), data)
        elif event.event_name in types.by_name:
            return types.make(event.event_name, {**vars(event), **(data or {})})
        if data:
            event.update(data)
        return event

    def _channel(self, kind: NameOrType, custom: bool) -> Channel:
        is_type = isinstance(kind, type) and issubclass(kind, BaseModel)
        if custom or (is_type and event_type(kind).event_mod):  # type: ignore[arg-type]
            return self.bus.custom
        return self.bus.game
