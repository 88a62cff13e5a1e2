"""The owned list of listeners that chains, signals, delegates and targets stand on."""

from collections.abc import Callable
from typing import Any

from modhost.core.dispatch.callbacks import Callback, CallbackList, Priority, load_order
from modhost.core.errors import ModError
from modhost.core.faults import logger
from modhost.core.owner import current_owner


class Listener(Callback):
    """A sender does not know its listeners, so not even the game's own errors reach it."""

    __slots__ = ()

    def failed(self, error: BaseException) -> None:
        if self.owner.is_mod or not isinstance(error, Exception):
            super().failed(error)
        else:
            logger.error("the game's listener for %s failed", self.name, exc_info=error)


class Listeners(CallbackList):
    """`on_use` is told when it gets its first listener and when it loses its last."""

    __slots__ = ("on_use", "sealed")

    def __init__(self, name: str, order: Callable[[Callback], Any] = load_order) -> None:
        super().__init__(name, order)
        self.sealed = False
        """Whether only the game may send."""
        self.on_use: Callable[[bool], None] | None = None

    def listen(
        self, fn: Callable[..., Any], *, priority: int = Priority.NORMAL, returns: bool = False
    ) -> Listener:
        listener = Listener(fn, self.name, priority=priority, returns=returns)
        listener.hold()
        self.insert(listener)
        if len(self) == 1 and self.on_use is not None:
            self.on_use(True)
        return listener

    def forget(self, fn: Callable[..., Any]) -> bool:
        """Removes `fn`, if whoever is running added it, and tells whether they had."""
        owner = current_owner()
        found = [
            each
            for each in self
            if each.function == fn and (each.owner is owner or not owner.is_mod)
        ]
        for listener in found:
            listener.cancel()
        return bool(found)

    def check_sender(self) -> None:
        if self.sealed and current_owner().is_mod:
            raise ModError(
                f"only the game can send its '{self.name}'. Send your own with mod.events.emit."
            )

    def _remove(self, callback: Callback) -> None:
        super()._remove(callback)
        if not self and self.on_use is not None:
            self.on_use(False)
