"""Listeners that hear one event in turn, and may change it, stop it or prevent its action."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Final

from pydantic import BaseModel

from modhost.core.dispatch.callbacks import Callback, Priority
from modhost.core.dispatch.codegen import ISOLATE, make_loop
from modhost.core.errors import ModError
from modhost.core.expose import expose
from modhost.core.owner import Registration
from modhost.core.running import this_thread
from modhost.events.event import AnyEvent, PlainEvent, as_event
from modhost.events.listeners import Listeners
from modhost.events.payload import FROM_LUA

# The event holds the loop's iterator, and `stop` exhausts it, so no listener pays for a check.
_STOPPABLE: Final = "_set(event, '_unheard', _callbacks := iter(_callbacks))"
_NAMES: Final = {"_set": object.__setattr__}
_GO_ON: Final = make_loop("send", "event", before=_STOPPABLE, names=_NAMES)
_GUARDED: Final = make_loop(
    "send", "event", before=_STOPPABLE, on_error=f"{ISOLATE}; break", names=_NAMES
)


class EventChain:
    """Capture listeners run first, oldest first. Then the others run, newest first.

    Age follows load order. With `use_capture` the others run oldest first too. In a `guarded`
    chain a listener's error ends the dispatch.
    """

    def __init__(self, name: str = "", *, guarded: bool = False, use_capture: bool = False) -> None:
        def order(listener: Callback) -> tuple[int, int, int]:
            sign = 1 if use_capture or listener.priority else -1
            return listener.priority, sign * listener.owner.rank, sign * listener.serial

        self.name: Final = name
        self.guarded: Final = guarded
        self.use_capture: Final = use_capture
        self.listeners: Final = Listeners(name or "a chain", order)
        self.send: Final = _GUARDED if guarded else _GO_ON
        """Takes `listeners` and an event that is in no other dispatch. It checks nothing."""

    @expose
    def on(self, fn: Callable[[Any], object], capture: bool = False) -> Registration:
        """Adds a listener, which is given the event."""
        return self.listeners.listen(fn, priority=Priority.FIRST if capture else Priority.NORMAL)

    @expose
    def off(self, fn: Callable[[Any], object]) -> bool:
        """Removes a listener of your own, and tells whether it was there."""
        return self.listeners.forget(fn)

    @expose
    def emit(self, event: Annotated[Any, FROM_LUA] = None) -> Any:
        """Sends an event, or a new one with these fields, and gives it back."""
        self.listeners.check_sender()
        if isinstance(event, BaseModel):
            event = as_event(event)
        elif event is None or isinstance(event, Mapping):
            event = PlainEvent(self.name, event)
        elif not isinstance(event, PlainEvent):
            raise ModError("a chain sends an event, or named fields to make one of.")
        return self.pass_on(event)

    def pass_on(self, event: AnyEvent) -> AnyEvent:
        """Sends an event that may be in the middle of another dispatch, which `stop` still ends."""
        if not this_thread.running.depth:
            self.send(self.listeners, event)
            return event
        try:
            outer = object.__getattribute__(event, "_unheard")
        except AttributeError:
            outer = ()
        self.send(self.listeners, event)
        object.__setattr__(event, "_unheard", outer)
        return event
