"""The functions that run a service's actions."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback, reverse_load_order, taking_keywords
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.exposure.functions import is_positional
from modhost.core.ownership.owner import Registration
from modhost.core.text import checked_name
from modhost.core.values.signatures import Signature, parameters_of


class ActionHandler(Callback):
    """The function that runs one action."""

    __slots__ = ("_signature",)

    def __init__(self, name: str, fn: Callable[..., object], *, takes_context: bool = True) -> None:
        adapt = taking_keywords if takes_context else _without_context
        super().__init__(fn, name, waits=True, returns=False, adapt=adapt)
        is_checked = takes_context and not is_positional(fn)
        self._signature = Signature(fn, name, skip=1) if is_checked else None

    def bind(self, args: tuple[Any, ...]) -> tuple[list[Any], dict[str, Any]]:
        """Return the arguments after `ctx`, checked against the handler's annotations."""
        return (list(args), {}) if self._signature is None else self._signature.bind(args)

    def release(self) -> None:
        super().release()
        self._signature = None


class ActionHandlers:
    """A service's handlers by action, and the name under which it is registered."""

    def __init__(self) -> None:
        self.service_name: str | None = None
        self.full_name = ""
        self.registration: Registration | None = None
        self.by_name: Final = KeyedCallbacks[str, ActionHandler](reverse_load_order)

    def add(self, name: str, fn: Callable[..., object]) -> None:
        """Add a handler. Only the game or the service's own mod may replace another owner's."""
        handler = ActionHandler(checked_name(name, "an action"), fn)
        taken, owner = self.find(name), handler.owner
        is_guest = owner.is_mod and not (self.registration and self.registration.owner is owner)
        if taken and taken.owner is not owner and is_guest:
            raise ModError(
                f"the action '{name}' of this service belongs to {taken.owner.id}. "
                "Choose another name."
            )
        earlier = self.by_name.all(name)
        self.by_name.add(name, handler)
        if taken and taken.owner.is_mod and taken.owner is not owner:
            for guest in earlier:
                guest.cancel()

    def find(self, name: str) -> ActionHandler | None:
        return self.by_name.first(name)


def handlers_for(fn: Callable[..., object], name: str) -> ActionHandlers:
    """Return the handlers of a function that is an action by itself. It may take `ctx`."""
    names = getattr(fn, "parameters", None)
    first = tuple(each.name for each in parameters_of(fn, 0)) if names is None else names
    handlers = ActionHandlers()
    handlers.by_name.add(name, ActionHandler(name, fn, takes_context=first[:1] == ("ctx",)))
    return handlers


def _without_context(fn: Callable[..., Any]) -> Callable[..., Any]:
    return lambda args, keywords: fn()
