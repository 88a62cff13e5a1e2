"""Calls between mods, in either language."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback, taking_keywords
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.exposure.foreign import ForeignFunction, ForeignObject, Results
from modhost.core.exposure.functions import is_function
from modhost.core.ownership.owner import Owner, Registration, current_owner
from modhost.core.scheduling.clock import ambient_clock, clock_of
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean
from modhost.host.exports.callers import called_by, note_caller
from modhost.host.exports.shared_tables import SharedTable, SharedView

_SEARCHED_DEPTH: Final = 3


class Exports:
    """The functions that each loaded mod exports."""

    def __init__(self) -> None:
        self._by_mod: dict[str, KeyedCallbacks[str, Callback]] = {}

    def open(self, owner: Owner) -> None:
        """Give a mod an empty API, until it unloads."""
        self._by_mod[owner.id] = KeyedCallbacks()
        owner.defer(lambda: self._by_mod.pop(owner.id))

    def add(self, owner: Owner, name: str, fn: Callable[..., Any]) -> Registration:
        callback = _callback(fn, name, owner)
        exported = self._by_mod.get(owner.id, KeyedCallbacks())  # `add` refuses an unloaded mod.
        replaced = exported.first(name)
        exported.add(name, callback)
        if replaced is not None:
            replaced.cancel()
        return callback

    def exporters(self) -> set[str]:
        return {id for id, exported in self._by_mod.items() if exported}

    def api(self, mod_id: str) -> Api | None:
        return Api(self, mod_id) if mod_id in self._by_mod else None

    def find(self, mod_id: str, name: str) -> Callback:
        if (exported := self._by_mod.get(mod_id)) is None:
            raise MissingExportError(
                f"the mod '{mod_id}' is not loaded. Check mod.api for none before each use, "
                "or list it under 'depends' in mod.toml."
            )
        if callback := exported.first(name):
            return callback
        hint = did_you_mean(name, exported) or f" It exports: {', '.join(exported) or 'nothing'}."
        raise MissingExportError(f"the mod '{mod_id}' exports no '{name}'.{hint}")


class MissingExportError(ModError, AttributeError):
    """A mod or its export is missing. It is an `AttributeError`, so that `hasattr` works."""


class Api:
    """Another mod's exports, looked up at each call, so it follows that mod's reloads."""

    __noun__ = "mod's API"

    def __init__(self, exports: Exports, mod_id: str) -> None:
        self._exports = exports
        self._mod_id = mod_id

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        self._exports.find(self._mod_id, name)
        return functools.partial(self._call, name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def _call(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        if args and args[0] is self:  # Lua's api:heat(3)
            args = args[1:]
        export = self._exports.find(self._mod_id, name)
        if keywords and isinstance(export.function, ForeignFunction):
            args, keywords = (*args, keywords), {}
        return _call(export, args, keywords)


def _call(export: Callback, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Run an export as its exporter. Raise its error to the caller, with the export's line."""
    caller = current_owner()
    try:
        with called_by(caller, export.owner):
            result = export.invoke(_owned(args, caller), _owned(keywords, caller))
    except (Exception, SystemExit) as error:
        raise _blame(export, error) from None
    return (
        _finish(export, result, caller) if inspect.isawaitable(result) else _result(result, export)
    )


async def _finish(export: Callback, rest: Awaitable[Any], caller: Owner) -> Any:
    try:
        task = Task(rest, export, clock_of(export.owner) or ambient_clock())
        note_caller(task, caller)
        return _result(await task.join(), export)
    except (Exception, SystemExit) as error:
        raise _blame(export, error) from None


def _blame(export: Callback, error: BaseException) -> ModError:
    return export.owner.faults.describe(error, where=export.where).to_error()


def _callback(fn: Callable[..., Any], name: str, owner: Owner) -> Callback:
    return Callback(fn, name, waits=True, returns="all", owner=owner, adapt=taking_keywords)


def _result(value: Any, callback: Callback) -> Any:
    """A guest's results are fresh copies of limited size, so they are searched to the bottom."""
    owner, is_copy = callback.owner, isinstance(callback.function, ForeignFunction)
    return _owned(value, owner, owner.limits.value_depth + 1 if is_copy else _SEARCHED_DEPTH)


def _owned(value: Any, owner: Owner, depth: int = _SEARCHED_DEPTH) -> Any:
    """Return `value` with the functions and objects in it bound to the mod that passes them."""
    if is_function(value):
        return value if hasattr(value, "owned_by") else _bound(value, owner)
    if isinstance(value, ForeignObject):
        return share(value)
    if depth and type(value) in (list, tuple, dict, Results):
        items = list(value.values() if isinstance(value, dict) else value)
        owned = [_owned(item, owner, depth - 1) for item in items]
        if any(new is not old for new, old in zip(owned, items, strict=True)):
            if isinstance(value, dict):
                return dict(zip(value, owned, strict=True))
            return type(value)(owned)
    return value


def _bound(fn: Callable[..., Any], owner: Owner) -> Callable[..., Any]:
    callback = _callback(fn, "a callback", owner)
    if callback.owner.is_mod and callback.owner.alive:
        callback.owner.hold(callback)  # So that whoever keeps it keeps none of an unloaded mod.

    def call(*args: Any, **keywords: Any) -> Any:
        caller = current_owner()
        with called_by(caller, callback.owner):
            result = callback.call_or_start(_owned(args, caller), _owned(keywords, caller))
        return _result(result, callback)

    vars(call).update(owned_by=callback.owner.id, where=callback.where)
    return call


def share(origin: ForeignObject) -> SharedTable:
    """Return a Lua table as other mods hold it, by reference."""
    operator = origin.operator()
    callback = _callback(operator, "a shared table", operator.owner)

    def require_loaded() -> None:
        if not operator.owner.alive:
            problem = f"this table belongs to {operator.owner.id}, which has been unloaded since."
            raise ModError(f"{problem} Ask that mod for it again.")

    def call_method(method: ForeignFunction, *args: Any) -> Any:
        require_loaded()
        return _call(_callback(method, "a method", method.owner), args, {})

    def operate(name: str, *args: Any) -> Any:
        require_loaded()
        if name != "index":
            return _call(callback, (origin, name, *args), {})
        try:
            value = callback.invoke((origin, name, *args), {})
        except Exception as error:
            raise _blame(callback, error) from None
        if not isinstance(value, ForeignFunction):
            return _owned(value, operator.owner)
        # Like an export, a method raises its error to the caller.
        method = functools.partial(call_method, value)
        vars(method).update(owned_by=value.owner.id, parameters=value.parameters)
        return method

    return SharedTable(SharedView(origin, operate))
