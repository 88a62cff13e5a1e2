"""Event chains: listeners that get one event in turn, and may change, stop or prevent it."""

import functools
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Final

from pydantic import BaseModel

from modhost.core.dispatch.callbacks import Callback, Priority
from modhost.core.dispatch.codegen import CALL_ALL, ISOLATE, make_loop
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.ownership.owner import Registration
from modhost.core.ownership.restorable import repeatable
from modhost.core.ownership.running import this_thread
from modhost.events.event import AnyEvent, PlainEvent, as_event, call_checking_changes
from modhost.events.listeners import Listeners, remove_listener
from modhost.events.payload import FROM_LUA

# The event holds the loop's iterator, and `stop` exhausts it, so no listener pays for a check.
_STOPPABLE: Final = "_set(event, '_remaining_listeners', _callbacks := iter(_callbacks))"
_NAMES: Final = {"_set": object.__setattr__, "_check": call_checking_changes}


@functools.cache
def _loop(*, guarded: bool, checked: bool) -> Callable[..., Any]:
    call = "_check(_callback, event)" if checked else CALL_ALL
    on_error = f"{ISOLATE}; break" if guarded else ISOLATE
    return make_loop("send", "event", call, before=_STOPPABLE, on_error=on_error, names=_NAMES)


class EventChain:
    """The listeners for one event, which get it in turn.

    Capture listeners run first, oldest first by load order. The others run newest first, or with
    `use_capture` oldest first too. In a `guarded` chain, a mod's error ends the dispatch.
    """

    def __init__(self, name: str = "", *, guarded: bool = False, use_capture: bool = False) -> None:
        def order(listener: Callback) -> tuple[int, int, int]:
            sign = 1 if use_capture or listener.priority else -1
            return listener.priority, sign * listener.owner.rank, sign * listener.order

        self.name: Final = name
        """The name of its event."""
        self.listeners: Final = Listeners(name or "a chain", order)
        self.send: Final = _loop(guarded=guarded, checked=False)
        """The unchecked loop. It takes `listeners` and an event that is in no other dispatch."""
        self._send_checked = _loop(guarded=guarded, checked=True)

    @expose
    @repeatable
    def on(self, fn: Callable[[Any], object], capture: bool = False) -> Registration:
        """Add a listener, which is called with the event."""
        return self.listeners.add(fn, priority=Priority.FIRST if capture else Priority.NORMAL)

    @expose
    def off(self, fn: Callable[[Any], object]) -> bool:
        """Remove a listener that you added, and return whether it was there."""
        return remove_listener(self.listeners, fn)

    @expose
    def emit(self, event: Annotated[Any, FROM_LUA] = None) -> Any:
        """Send an event, or a new one with these fields, and return it."""
        self.listeners.check_sender()
        if isinstance(event, BaseModel):
            event = as_event(event)
        elif event is None or isinstance(event, Mapping):
            event = PlainEvent(self.name, event)
        elif not isinstance(event, PlainEvent):
            raise ModError("a chain's emit requires an event, or named fields for a new one.")
        return self.dispatch(event)

    def dispatch(self, event: AnyEvent) -> AnyEvent:
        """Send an event. If it is in another dispatch too, a later `stop` still ends that one."""
        send = self._send_checked if event.__has_containers__ else self.send
        if not this_thread.running.depth:
            send(self.listeners, event)
            return event
        try:
            outer = object.__getattribute__(event, "_remaining_listeners")
        except AttributeError:
            outer = ()
        try:
            send(self.listeners, event)
        finally:
            object.__setattr__(event, "_remaining_listeners", outer)
        return event
