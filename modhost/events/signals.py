"""Three small tools for when a chain is more than is needed."""

from collections.abc import Callable
from typing import Any

from modhost.core.expose import expose
from modhost.core.owner import Registration
from modhost.events.listeners import Listeners
from modhost.events.types import name_of


class Signal:
    """Calls every listener in load order, and goes on after an error."""

    def __init__(self, name: str = "a signal", *, sealed: bool = False) -> None:
        self._listeners = Listeners(name)
        self._listeners.sealed = sealed

    @expose
    def on(self, fn: Callable[..., object]) -> Registration:
        """Adds a listener, which is given what `emit` is."""
        return self._listeners.listen(fn)

    @expose
    def off(self, fn: Callable[..., object]) -> bool:
        """Removes a listener of your own, and tells whether it was there."""
        return self._listeners.forget(fn)

    @expose
    def emit(self, *args: Any) -> None:
        """Calls the listeners."""
        self._listeners.check_sender()
        self._listeners.fire(*args)


class Delegate:
    """At most one function. Calling it gives that function's result, or none."""

    def __init__(self, name: str = "a delegate") -> None:
        self._bound = Listeners(name)

    @expose
    def bind(self, fn: Callable[..., object]) -> Registration:
        """Replaces the function."""
        replaced = list(self._bound)
        listener = self._bound.listen(fn, returns=True)
        for each in replaced:
            each.cancel()
        return listener

    @expose
    def unbind(self) -> None:
        """Removes the function."""
        self._bound.clear()

    @expose
    def call(self, *args: Any) -> Any:
        """Calls the function, if there is one."""
        return next((listener(*args) for listener in self._bound), None)

    @expose
    def __call__(self, *args: Any) -> Any:
        return self.call(*args)


class EventTarget:
    """Listeners by name."""

    def __init__(self) -> None:
        self._by_name: dict[str, Listeners] = {}

    @expose
    def on(self, name: str, fn: Callable[..., object]) -> Registration:
        """Adds a listener for `name`."""
        if (listeners := self._by_name.get(name)) is None:
            listeners = Listeners(name_of(name))
            listeners.on_use = lambda used: self._keep(name, listeners if used else None)
        return listeners.listen(fn)

    @expose
    def off(self, name: str, fn: Callable[..., object]) -> bool:
        """Removes a listener of your own, and tells whether it was there."""
        return name in self._by_name and self._by_name[name].forget(fn)

    @expose
    def clear(self, name: str | None = None) -> None:
        """Removes all listeners, or all for one name."""
        for listeners in list(self._by_name.values()):
            if name in (None, listeners.name):
                listeners.clear()

    @expose
    def dispatch(self, name: str, *args: Any) -> None:
        """Calls the listeners for `name` in load order."""
        if listeners := self._by_name.get(name):
            listeners.fire(*args)

    def _keep(self, name: str, listeners: Listeners | None) -> None:
        if listeners is None:
            del self._by_name[name]
        else:
            self._by_name[name] = listeners
