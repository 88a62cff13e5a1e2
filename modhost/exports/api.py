"""`mod.export` and `mod.api`: the functions that mods offer each other by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from modhost.bridge.changes import Deliver, ModFunction
from modhost.core.dispatch.callbacks import Callback
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import MissingMemberError
from modhost.core.exposure.expose import expose
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.text import did_you_mean
from modhost.exports.calls import ExportCall, as_callback, release_shared


class Exports:
    """The functions that each loaded mod exports."""

    def __init__(self) -> None:
        self._by_mod: dict[str, KeyedCallbacks[str, Callback]] = {}

    def open(self, owner: Owner) -> None:
        """Give a mod an empty API, until it unloads."""

        def close() -> None:
            del self._by_mod[owner.id]
            release_shared(owner)

        self._by_mod[owner.id] = KeyedCallbacks()
        owner.defer(close)

    def add(self, owner: Owner, name: str, fn: Callable[..., Any]) -> Registration:
        callback = as_callback(fn, name, owner)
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
            raise MissingMemberError(
                f"the mod '{mod_id}' is not loaded. Check mod.api for none before each use, "
                "or list it under 'depends' in mod.toml."
            )
        if callback := exported.first(name):
            return callback
        hint = did_you_mean(name, exported) or f" It exports: {', '.join(exported) or 'nothing'}."
        raise MissingMemberError(f"the mod '{mod_id}' exports no '{name}'.{hint}")


class Api:
    """Another mod's exports, looked up at each call, so it follows that mod's reloads."""

    __noun__ = "mod's API"

    def __init__(self, exports: Exports, mod_id: str) -> None:
        self._exports = exports
        self._mod_id = mod_id
        self._functions: dict[str, _Export] = {}

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        self._exports.find(self._mod_id, name)
        if name not in self._functions:
            self._functions[name] = _Export(self._exports, self._mod_id, name)
        return self._functions[name]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]


class _Export(ModFunction):
    """Calls whatever a mod exports under a name at the time."""

    def __init__(self, exports: Exports, mod_id: str, name: str) -> None:
        self._exports: Final = exports
        self._mod_id: Final = mod_id
        self._name: Final = name

    def call(self, args: tuple[Any, ...], keywords: dict[str, Any], deliver: Deliver) -> Any:
        if args and type(args[0]) is Api and args[0]._functions.get(self._name) is self:
            args = args[1:]  # Lua's api:heat(3)
        export = self._exports.find(self._mod_id, self._name)
        return ExportCall(export, deliver).run(args, keywords)
