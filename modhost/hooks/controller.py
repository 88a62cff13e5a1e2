"""One hook on one object, from its `awake` to its `destroy`."""

from __future__ import annotations

import weakref
from typing import Generic, TypeVar

from modhost.core.dispatch.callbacks import Callback, Priority, optional_argument
from modhost.core.errors import ModError
from modhost.core.expose import expose
from modhost.core.owner import Registration
from modhost.hooks.arguments import Function
from modhost.hooks.binding import Binding
from modhost.hooks.relay import Relay

T = TypeVar("T")


class HookController(Registration, Generic[T]):
    """What `add_hook` returns, and what a hook's `awake` and `destroy` are given.

    It refers to its object weakly, so a mod that keeps the controller keeps nothing else alive.
    """

    __noun__ = "controller"

    def __init__(self, target: T) -> None:
        super().__init__()
        self.added_at = self.owner.calling_line()
        self.callbacks: list[Callback] = []
        self._target = weakref.ref(target)
        self._relay: Relay | None = None
        self._hook: object = None
        self._destroy: Callback | None = None

    @property
    @expose
    def target(self) -> T:
        """The object that the hook is on."""
        if (target := self._target()) is None:
            raise ModError("the object that this hook was on is gone.")
        return target

    @property
    def attached(self) -> bool:
        """False once the hook is unloaded, or the game has dropped its object."""
        return self.active and self._target() is not None

    @expose
    def unload(self) -> None:
        """Stops delivery and calls the hook's `destroy`, once however often it is asked."""
        self.cancel()

    def attach(
        self,
        relay: Relay,
        hook: object,
        plugin: object,
        functions: list[tuple[Binding, Function]],
        priority: Priority,
    ) -> None:
        """Calls the hook's `awake`, and only then starts delivery."""
        awake, destroy = self._lifecycle(plugin, "awake"), self._lifecycle(plugin, "destroy")
        self.hold()
        self._relay, self._hook = relay, hook
        relay._controllers[id(hook)] = self
        self._destroy = destroy
        try:
            if awake is not None:
                awake.invoke(self)
        except BaseException:
            self._destroy = None
            self.cancel()
            raise
        if self.active:
            for binding, function in functions:
                callback = binding.callback(function, priority)
                self.callbacks.append(callback)
                relay._insert(binding.spec, callback)

    def release(self) -> None:
        for callback in self.callbacks:
            callback.cancel()
        if self._relay is not None:
            del self._relay._controllers[id(self._hook)]
        destroy = self._destroy
        self._relay = self._hook = self._destroy = None
        # A dropped object's hooks go in silence, whether or not the collector got to them first.
        if destroy is not None and self._target() is not None:
            destroy(self)

    def reordered(self) -> None:
        for callback in self.callbacks:
            callback.reordered()

    def _lifecycle(self, plugin: object, name: str) -> Callback | None:
        function = getattr(plugin, name, None)
        if not callable(function):
            return None
        return Callback(function, f"the hook's {name}", returns=False, adapt=optional_argument)
