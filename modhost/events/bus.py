"""`mod.events` and `host.events`: chains by name, on the game's channel and on the mods' own."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, Final, TypeVar, overload
from weakref import WeakKeyDictionary, WeakValueDictionary

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.faults.fault import logger
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner, Registration, current_owner
from modhost.core.ownership.restorable import repeatable
from modhost.core.text import printable
from modhost.events.chain import EventChain
from modhost.events.event import EventBase, Fields, PlainEvent, as_event, event_type, is_model
from modhost.events.event_types import EventTypes, NameOrType, name_of
from modhost.events.queues import EventQueue, QueueRegistry
from modhost.events.signals import Delegate, EventTarget, Signal

M = TypeVar("M", bound=BaseModel)

_WARNINGS_PER_MOD: Final = 20
_NAMES_KEPT: Final = 1000
_CLOSE: Final = 0.84


class Channel:
    """Chains by name. One is kept only while it has listeners or is referred to."""

    def __init__(self, *, game_only: bool) -> None:
        self.in_use: Final[dict[str, EventChain]] = {}
        """The chains that have listeners."""
        self.types: Final = EventTypes()
        self.sent: Final[set[str]] = set()
        """The names that the game has sent, up to a limit. These are not misspellings."""
        self._game_only = game_only
        self._chains: WeakValueDictionary[str, EventChain] = WeakValueDictionary()

    def chain(self, name: str) -> EventChain:
        if (chain := self._chains.get(name)) is None:
            chain = self._chains[name] = EventChain(name)
            chain.listeners.game_only = self._game_only
            chain.listeners.on_add = lambda: self.in_use.setdefault(name, chain)
            chain.listeners.on_empty = lambda: self.in_use.pop(name)
        return chain


class EventBus:
    """The channels and queues of either the rules' events or the view's."""

    def __init__(self, limits: Limits) -> None:
        self.game: Final = Channel(game_only=True)
        self.custom: Final = Channel(game_only=False)
        self.queues: Final = QueueRegistry(limits)
        self._warned: WeakKeyDictionary[Owner, set[str]] = WeakKeyDictionary()

    def check_spelling(self, name: str) -> None:
        """Report the running mod if it listens for a name that is only close to a typed event's."""
        owner, known = current_owner(), self.game.types.known()
        if owner.is_mod and name not in known and name not in self.game.sent:
            for close in get_close_matches(name, known, 1, _CLOSE):
                problem = f"the game has no event '{name}'. Did you mean '{close}'?"
                owner.report(ModError(problem), where=owner.faults.calling_line())

    def warn_of_wrong_channel(self, name: str) -> None:
        """Warn, once, each mod that listens for the custom event `name` on the game's channel."""
        if name in self.game.types.by_name:
            return
        custom = self.custom.in_use.get(name)
        on_custom = {listener.owner for listener in custom.listeners} if custom else set()
        for listener in self.game.in_use[name].listeners:
            if listener.owner.is_mod and listener.owner not in on_custom:
                warned = self._warned.setdefault(listener.owner, set())
                if name not in warned and len(warned) < _WARNINGS_PER_MOD:
                    warned.add(name)
                    logger.warning(
                        "%s: %s: a mod sent '%s', but this listener hears only the game's events. "
                        "To hear mods, pass custom=True (in Lua, { custom = true }).",
                        listener.owner.id,
                        listener.where,
                        printable(name),
                    )


class Events:
    """Sends and listens for events. The game emits on its own channel, and mods on the custom."""

    __noun__ = "event bus"

    def __init__(self, bus: EventBus, *, for_mods: bool) -> None:
        self.bus: Final = bus
        self._outgoing = bus.custom if for_mods else bus.game
        self._for_mods = for_mods

    @expose
    @repeatable
    def on(
        self,
        name_or_type: NameOrType,
        fn: Callable[[Any], object],
        capture: bool = False,
        *,
        custom: bool = False,
    ) -> Registration:
        """Listen for the game's event, or with `custom` for a mod's. A mod's type implies it."""
        listener = self.chain(name_or_type, custom=custom).on(fn, capture)
        if isinstance(name_or_type, str) and not custom:
            self.bus.check_spelling(name_or_type)
        return listener

    @expose
    def off(
        self, name_or_type: NameOrType, fn: Callable[[Any], object], *, custom: bool = False
    ) -> bool:
        """Remove a listener that you added, and return whether it was there."""
        chain = self._channel(name_or_type, custom).in_use.get(name_of(name_or_type))
        return chain is not None and chain.off(fn)

    @expose
    def has(self, name_or_type: NameOrType, *, custom: bool = False) -> bool:
        """Return whether the event has any listener."""
        return name_of(name_or_type) in self._channel(name_or_type, custom).in_use

    @overload
    def emit(self, name_or_event: M) -> M: ...
    @overload
    def emit(self, name_or_event: NameOrType, data: Mapping[str, Any] | None = None) -> Any: ...
    @expose
    def emit(self, name_or_event: Any, data: Fields | None = None) -> Any:
        """Send an event to its listeners at once, and return it with their changes."""
        channel, event = self._outgoing, name_or_event
        if type(event) is str and type(data) is dict and event not in channel.types.by_name:
            chain = channel.in_use.get(event)
            if chain and (
                event not in self.bus.game.in_use if self._for_mods else event in channel.sent
            ):
                event = PlainEvent(event, data)
                chain.send(chain.listeners, event)
                return event
        if data or not isinstance(event, EventBase) or type(event) is PlainEvent:
            event = self._make_event(event, data)
        name = event.event_name
        if self._for_mods and name in self.bus.game.in_use:
            self.bus.warn_of_wrong_channel(name)
        if not self._for_mods and len(channel.sent) < _NAMES_KEPT:
            channel.sent.add(name)
        chain = channel.in_use.get(name)
        return event if chain is None else chain.dispatch(event)

    @expose
    def chain(self, name_or_type: NameOrType, *, custom: bool = False) -> EventChain:
        """Return the event's `EventChain`."""
        channel = self._channel(name_or_type, custom)
        return channel.chain(channel.types.register(name_or_type))

    @expose
    def queue(self, name_or_type: NameOrType) -> EventQueue[Any]:
        """Return the queue of that name, which all mods share."""
        return self.bus.queues.open(name_or_type, for_mods=self._for_mods)

    @expose
    def new_chain(self, *, guarded: bool = False, use_capture: bool = False) -> EventChain:
        """Return a new `EventChain`."""
        return EventChain(guarded=guarded, use_capture=use_capture)

    @expose
    def new_signal(self) -> Signal:
        """Return a new `Signal`."""
        return Signal()

    @expose
    def new_delegate(self) -> Delegate:
        """Return a new `Delegate`."""
        return Delegate()

    @expose
    def new_target(self) -> EventTarget:
        """Return a new `EventTarget`."""
        return EventTarget()

    def _make_event(self, event: Any, data: Mapping[str, Any] | None) -> Any:
        types = self._outgoing.types
        if is_model(event):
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
        is_custom = custom or (is_model(kind) and event_type(kind).event_mod)
        return self.bus.custom if is_custom else self.bus.game
