"""A mod's own logic and state, and the actions that scripts can trigger on it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Self

from modhost.bridge.changes import Deliver, ModFunction
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose, exposed_members
from modhost.core.exposure.foreign import ForeignObject
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.restorable import repeatable
from modhost.core.text import checked_name, did_you_mean
from modhost.exports.calls import share
from modhost.scripts.actions import Trigger, TriggerList
from modhost.scripts.handlers import ActionHandlers


class Service:
    """The base of services. Add actions with `on`, and override `serialize` and `deserialize`."""

    __noun__ = "service"

    @functools.cached_property
    def action_handlers(self) -> ActionHandlers:
        return ActionHandlers()

    @expose
    @repeatable
    def on(self, name: str, handler: Callable[..., object]) -> Self:
        """Register an action. `handler(ctx, *args)` may wait, and the script then waits too."""
        self.action_handlers.add(name, handler)
        return self

    @expose
    def trigger(self, name: str, *args: Any) -> Any:
        """Return an action for a script, without running it. More can be chained to it."""
        if handler := self.action_handlers.find(checked_name(name, "an action")):
            handler.bind(args)
        return TriggerChain(self, (Trigger(self.action_handlers, name, args),))

    def serialize(self) -> Any:
        """Return JSON data, or None. It is called for every save and every history entry."""

    def deserialize(self, data: Any) -> None:
        """Load what `serialize` returned, on restore, undo and reload."""

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        """For Lua: `gallery:add(x)` triggers the action `add`."""
        if self.action_handlers.find(name) is None:
            hint = did_you_mean(name, self.action_handlers.by_name)
            if not name.startswith("_") and (name in vars(self) or name in dir(type(self))):
                hint = " It is not exposed. Its mod can mark it with Exposed or @expose."
            raise ModError(f"this service has no action or method '{name}'.{hint}")
        return _lua_method(self, functools.partial(self.trigger, name))


class TriggerChain(TriggerList):
    """Actions of one service, in a row: `gallery.add(a).add(b)`."""

    def __init__(self, service: Service, triggers: tuple[Trigger, ...]) -> None:
        super().__init__(triggers)
        self._service = service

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
            if not isinstance(more, TriggerChain):
                raise ModError("only a method that returns a trigger can be chained to one.")
            return TriggerChain(self._service, self.triggers + more.triggers)

        return _lua_method(self, call)


class TableService(Service):
    """A service made from a Lua table. A function whose first parameter is `ctx` is an action."""

    def __init__(self, table: ForeignObject) -> None:
        self.functions = table.methods()
        for name, function in self.functions.items():
            if function.parameters[:1] == ("ctx",):
                self.on(name, function)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        function, action = self.functions.get(name), self.action_handlers.find(name)
        if function is None or (action and action.owner is function.owner):
            return super().__getitem__(name)
        caller = current_owner()
        if name == "deserialize" and caller.is_mod and caller is not function.owner:
            raise ModError(
                "only the host may call a service's deserialize. Use one of its actions."
            )
        return _Method(self, share(function, function.owner))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not (name in self.functions or self.action_handlers.find(name)):
            raise AttributeError(f"this service has no action or method '{name}'")
        return self[name]


class _Method(ModFunction):
    """A function of a service's table, which Lua can call with either a colon or a dot."""

    def __init__(self, service: TableService, function: ModFunction) -> None:
        self._service, self._function = service, function
        self.where = function.where

    def call(self, args: tuple[Any, ...], keywords: dict[str, Any], deliver: Deliver) -> Any:
        args = args[1:] if args and args[0] is self._service else args
        return self._function.call(args, keywords, deliver)


def _lua_method(of: object, fn: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `fn` so that Lua can call it with either a colon or a dot."""

    def call(*args: Any, **keywords: Any) -> Any:
        return fn(*(args[1:] if args and args[0] is of else args), **keywords)

    return functools.partial(call)  # The bridge does not check a partial's signature.
