"""A mod's own logic and state, and the actions that scripts can trigger on it."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, Final, Self

from modhost.core.dispatch.callbacks import Callback, reverse_load_order, taking_keywords
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.expose import expose, exposed_members
from modhost.core.foreign import ForeignFunction, ForeignObject
from modhost.core.owner import Registration, current_owner
from modhost.core.text import LONGEST_NAME, did_you_mean, is_name
from modhost.core.values.signatures import Signature
from modhost.scripts.actions import Action, Trigger
from modhost.scripts.memory_quota import charge


def checked_name(name: str, of: str) -> str:
    if not is_name(name):
        raise ModError(f"{of} needs a name of up to {LONGEST_NAME} characters.")
    return name


class Handler(Callback):
    __slots__ = ("_signature",)

    def __init__(self, name: str, fn: Callable[..., object]) -> None:
        super().__init__(fn, name, waits=True, returns=False, adapt=taking_keywords)
        is_foreign = isinstance(fn, ForeignFunction)
        self._signature = None if is_foreign else Signature(fn, name, skip=1)

    def bind(self, args: tuple[Any, ...]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments after `ctx`, checked against the handler's annotations."""
        return (list(args), {}) if self._signature is None else self._signature.bind(args)

    def release(self) -> None:
        super().release()
        self._signature = None


class Handlers:
    """A service's actions, and the name under which it is registered."""

    def __init__(self) -> None:
        self.service_name: str | None = None
        self.registration: Registration | None = None
        self.by_name: Final = KeyedCallbacks[str, Handler](reverse_load_order)

    def add(self, name: str, fn: Callable[..., object]) -> None:
        handler = Handler(checked_name(name, "an action"), fn)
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

    def find(self, name: str) -> Handler | None:
        return self.by_name.first(name)


class Service:
    """Subclass it, register actions with `on`, and override `serialize` and `deserialize`."""

    __noun__ = "service"

    @functools.cached_property
    def action_handlers(self) -> Handlers:
        return Handlers()

    @expose
    def on(self, name: str, handler: Callable[..., object]) -> Self:
        """Registers an action. `handler(ctx, *args)` may wait, and the script then waits too."""
        self.action_handlers.add(name, handler)
        return self

    @expose
    def trigger(self, name: str, *args: Any) -> Any:
        """An action for a script. It runs nothing yet, and chains as this service's methods do."""
        if handler := self.action_handlers.find(checked_name(name, "an action")):
            handler.bind(args)
        return Triggers(self, (Trigger(self.action_handlers, name, args),))

    def serialize(self) -> Any:
        """JSON data, or none. It is called for every save and every history entry."""

    def deserialize(self, data: Any) -> None:
        """Takes back what `serialize` gave, on restore, undo and reload."""

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        """For Lua: `gallery:add(x)` triggers the action `add`."""
        if self.action_handlers.find(name) is None:
            hint = did_you_mean(name, self.action_handlers.by_name)
            raise ModError(f"this service has no action or method '{name}'.{hint}")
        return _method(self, functools.partial(self.trigger, name))


class Triggers(Action):
    """Actions of one service, in a row: `gallery.add(a).add(b)`."""

    def __init__(self, service: Service, triggers: tuple[Trigger, ...]) -> None:
        self.triggers: Final = triggers
        self._service = service
        charge(self, sys.getsizeof(triggers))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._chained(getattr(self._service, name))

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        is_exposed = name in exposed_members(type(self._service)) and not name.startswith("_")
        return self._chained(getattr(self._service, name) if is_exposed else self._service[name])

    def _chained(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            more = method(*args, **keywords)
            if not isinstance(more, Triggers):
                raise ModError("only a method that returns a trigger can be chained to one.")
            return Triggers(self._service, self.triggers + more.triggers)

        return _method(self, call)


class TableService(Service):
    """A Lua table. A function whose first parameter is called `ctx` is an action."""

    def __init__(self, table: ForeignObject) -> None:
        self.functions: Final = table.methods()
        for name, function in self.functions.items():
            if function.parameters[:1] == ("ctx",):
                self.on(name, function)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        function, action = self.functions.get(name), self.action_handlers.find(name)
        if function is None or (action and action.owner is function.owner):
            return super().__getitem__(name)
        caller = current_owner()
        if name == "deserialize" and caller.is_mod and caller is not function.owner:
            raise ModError("only the host gives a service its data. Use one of its actions.")
        return _method(self, function)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not (name in self.functions or self.action_handlers.find(name)):
            raise AttributeError(f"this service has no action or method '{name}'")
        return self[name]


def _method(of: object, fn: Callable[..., Any]) -> Callable[..., Any]:
    """`fn`, for Lua to call with a colon or a dot."""

    def call(*args: Any, **keywords: Any) -> Any:
        return fn(*(args[1:] if args and args[0] is of else args), **keywords)

    return functools.partial(call)  # The bridge checks no signature of a partial.
