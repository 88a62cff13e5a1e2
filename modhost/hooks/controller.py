"""The lifetime of one hook on one object, from its `awake` to its `destroy`."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from modhost.core.dispatch.callbacks import Callback, Priority, optional_argument
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.ownership.calls import weakly
from modhost.core.ownership.owner import Registration
from modhost.hooks.arguments import Function
from modhost.hooks.binding import Binding
from modhost.hooks.object_relays import own_relay
from modhost.hooks.relay import HookRelay
from modhost.hooks.specs import Spec

T = TypeVar("T")


class HookController(Registration, Generic[T]):
    """The handle to a hook, which `add_hook` returns and passes to `awake` and `destroy`.

    It refers to its object weakly, so a mod that keeps the controller keeps nothing else alive.
    """

    __noun__ = "controller"

    def __init__(self, target: T) -> None:
        super().__init__()
        self.added_at = (self.call and self.call.where) or self.owner.faults.calling_line()
        self.callbacks: dict[Callback, Spec] = {}
        self._target: Callable[[], T | None] = weakly(target)
        self._relay: HookRelay | None = None
        self._hook: object = None
        self._destroy: Callback | None = None

    @property
    @expose
    def target(self) -> T:
        """The object that the hook is on or, from `hook_all`, the class."""
        if (target := self._target()) is None:
            raise ModError("the object that this hook was on is gone.")
        return target

    @property
    def attached(self) -> bool:
        """Whether the hook is still loaded, and its object still exists."""
        return self.active and self._target() is not None

    @expose
    def unload(self) -> None:
        """Remove the hook and call its `destroy`. Calling this again does nothing."""
        self.cancel()

    def attach(
        self,
        hook: object,
        plugin: object,
        functions: list[tuple[Binding, Function]],
        priority: Priority,
    ) -> None:
        """Call the hook's `awake`, and only then add its functions to the object's relay."""
        relay = own_relay(self.target)
        awake, destroy = lifecycle_callbacks(plugin, "the hook's")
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
                self.callbacks[callback] = binding.spec
                relay._insert(binding.spec, callback)
                binding.spec.count_use(1)

    def release(self) -> None:
        for callback, spec in self.callbacks.items():
            callback.cancel()
            spec.count_use(-1)
        self.callbacks.clear()
        if self._relay is not None:
            del self._relay._controllers[id(self._hook)]
            if not self._relay._controllers:
                self._relay._on_empty()
        destroy = self._destroy
        self._relay = self._hook = self._destroy = None
        # Never call `destroy` for a dropped object, as the collector may take the hook first.
        if destroy is not None and self._target() is not None:
            destroy(self)

    def reordered(self) -> None:
        for callback in self.callbacks:
            callback.reordered()


def lifecycle_callbacks(plugin: object, whose: str) -> Iterator[Callback | None]:
    """Yield callbacks for the `awake` and `destroy` of `plugin`, or None for one that it lacks."""
    for name in ("awake", "destroy"):
        if callable(function := getattr(plugin, name, None)):
            yield Callback(function, f"{whose} {name}", returns=False, adapt=optional_argument)
        else:
            yield None
