"""Signals, delegates and event targets: simpler alternatives to a chain."""

from collections.abc import Callable
from typing import Any

from modhost.core.dispatch.callbacks import Callback, CallbackList
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.exposure.expose import expose
from modhost.core.ownership.owner import Registration
from modhost.core.ownership.restorable import repeatable
from modhost.events.event_types import name_of
from modhost.events.listeners import Listeners, remove_listener


class Signal:
    """Listeners that are all called, in load order, even after a mod's listener fails."""

    def __init__(self, name: str = "a signal", *, game_only: bool = False) -> None:
        self._listeners = Listeners(name)
        self._listeners.game_only = game_only

    @expose
    @repeatable
    def on(self, fn: Callable[..., object]) -> Registration:
        """Add a listener, which is called with the arguments of `emit`."""
        return self._listeners.add(fn)

    @expose
    def off(self, fn: Callable[..., object]) -> bool:
        """Remove a listener that you added, and return whether it was there."""
        return remove_listener(self._listeners, fn)

    @expose
    def emit(self, *args: Any) -> None:
        """Call the listeners."""
        self._listeners.check_sender()
        self._listeners.fire(*args)


class Delegate:
    """A slot for one function. Calling it returns that function's result, or none."""

    def __init__(self, name: str = "a delegate") -> None:
        self._bound = CallbackList(name)

    @expose
    @repeatable
    def bind(self, fn: Callable[..., object]) -> Registration:
        """Replace the function."""
        replaced = list(self._bound)
        listener = self._bound.add(fn, returns=True)
        for each in replaced:
            each.cancel()
        return listener

    @expose
    def unbind(self) -> None:
        """Remove the function."""
        self._bound.clear()

    @expose
    def call(self, *args: Any) -> Any:
        """Call the function, if there is one, and return its result."""
        return next((listener(*args) for listener in self._bound), None)

    @expose
    def __call__(self, *args: Any) -> Any:
        return self.call(*args)


class EventTarget:
    """Listeners by event name."""

    def __init__(self) -> None:
        self._by_name = KeyedCallbacks[str, Callback]()

    @expose
    @repeatable
    def on(self, name: str, fn: Callable[..., object]) -> Registration:
        """Add a listener for `name`."""
        return self._by_name.add(name, Callback(fn, name_of(name), returns=False))

    @expose
    def off(self, name: str, fn: Callable[..., object]) -> bool:
        """Remove a listener that you added, and return whether it was there."""
        return remove_listener(self._by_name.all(name), fn)

    @expose
    def clear(self, name: str | None = None) -> None:
        """Remove all listeners, or all for one name."""
        for key in list(self._by_name) if name is None else [name]:
            for listener in self._by_name.all(key):
                listener.cancel()

    @expose
    def dispatch(self, name: str, *args: Any) -> None:
        """Call the listeners for `name` in load order."""
        if listeners := self._by_name.get(name):
            listeners.fire(*args)
