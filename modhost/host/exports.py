"""Calls between mods, in either language."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback, taking_keywords
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.expose import expose
from modhost.core.foreign import ForeignFunction
from modhost.core.functions import is_function
from modhost.core.owner import Owner, Registration, current_owner
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean

_SEARCHED_DEPTH: Final = 3


class Exports:
    """The functions that each loaded mod exports."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._by_mod: dict[str, KeyedCallbacks[str, Callback]] = {}

    def open(self, owner: Owner) -> None:
        """Give a mod an empty API, until it unloads."""
        self._by_mod[owner.id] = KeyedCallbacks()
        owner.defer(lambda: self._by_mod.pop(owner.id))

    def add(self, owner: Owner, name: str, fn: Callable[..., Any]) -> Registration:
        callback = Callback(fn, name, waits=True, owner=owner, adapt=taking_keywords)
        exported = self._by_mod.get(owner.id, KeyedCallbacks())  # `add` refuses an unloaded mod.
        replaced = exported.first(name)
        exported.add(name, callback)
        if replaced is not None:
            replaced.cancel()
        return callback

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

    def call(self, export: Callback, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Run an export as its exporter. Raise its error to the caller, with the export's line."""
        caller = current_owner()
        try:
            result = export.invoke(_owned(args, caller), _owned(keywords, caller))
        except (Exception, SystemExit) as error:
            raise _blame(export, error) from None
        if inspect.isawaitable(result):
            return self._finish(export, result)
        return _owned(result, export.owner)

    async def _finish(self, export: Callback, rest: Awaitable[Any]) -> Any:
        try:
            return _owned(await Task(rest, export, self._clock).join(), export.owner)
        except (Exception, SystemExit) as error:
            raise _blame(export, error) from None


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
        return self._exports.call(export, args, keywords)


def _blame(export: Callback, error: BaseException) -> ModError:
    return export.owner.fault(error, where=export.where).to_error()


def _owned(value: Any, owner: Owner, depth: int = 0) -> Any:
    """Return `value` with any functions in it bound to the mod that passes them."""
    if is_function(value):
        return value if hasattr(value, "owned_by") else _bound(value, owner)
    if depth < _SEARCHED_DEPTH and type(value) in (list, tuple, dict):
        items = list(value.values() if isinstance(value, dict) else value)
        owned = [_owned(item, owner, depth + 1) for item in items]
        if any(new is not old for new, old in zip(owned, items, strict=True)):
            if isinstance(value, dict):
                return dict(zip(value, owned, strict=True))
            return type(value)(owned)
    return value


def _bound(fn: Callable[..., Any], owner: Owner) -> Callable[..., Any]:
    callback = Callback(fn, "a callback", waits=True, owner=owner, adapt=taking_keywords)
    if callback.owner.is_mod and callback.owner.alive:
        callback.hold()  # Released at unload, so whoever keeps it keeps none of the mod.

    def call(*args: Any, **keywords: Any) -> Any:
        caller = current_owner()
        result = callback.call_or_start(_owned(args, caller), _owned(keywords, caller))
        return _owned(result, callback.owner)

    call.owned_by = callback.owner.id  # type: ignore[attr-defined]
    return call
