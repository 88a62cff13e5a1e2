"""The host-wide hooks, such as `on_tick`, and their pluggy manager."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, Final

import pluggy

from modhost.core.dispatch.callbacks import Callback, CallbackList, Priority
from modhost.core.dispatch.codegen import define
from modhost.core.errors import HookError
from modhost.core.ownership.owner import Owner
from modhost.hooks.specs import PROJECT, SpecManager, hookimpl


class HostHooks:
    """Fires the host-wide hooks: directly, or through pluggy once its manager has been asked for.

    pluggy's `register` is linear in the plugins that it has, so a game that never asks for the
    manager never pays for it.
    """

    def __init__(self, specs: SpecManager) -> None:
        self._specs: Final = specs
        self._lists: Final = {
            name: CallbackList(name) for name, spec in specs.specs.items() if not spec.waits
        }
        self._mods: Final[dict[Owner, list[Callback]]] = {}
        self._manager: _PluginManager | None = None

    @property
    def manager(self) -> pluggy.PluginManager:
        if self._manager is None:
            self._manager = _PluginManager(self._specs, self._mods)
        self._manager.update()
        return self._manager

    def open(self, owner: Owner) -> None:
        """Prepare for a mod that is starting, and forget it when it unloads."""
        owner.defer(functools.partial(self._remove, owner))

    def add(self, owner: Owner, entry_points: list[Callback]) -> None:
        """Deliver the host-wide hooks among a mod's entry points, until the mod unloads."""
        self._mods[owner] = [each for each in entry_points if each.name in self._lists]
        for callback in self._mods[owner]:
            self._lists[callback.name].insert(callback)
        if self._manager is not None:
            self._manager.update()

    def fire(self, name: str, *args: Any) -> None:
        """Call a hook with the arguments that follow `mod`, which each mod's callback knows."""
        callbacks = self._lists[name]
        if self._manager is None:
            callbacks.fire(*args)
            return
        if callbacks.cached is None:  # The load order may have changed.
            callbacks.sort()
            self._manager.update()
        names = self._specs.specs[name].parameters
        getattr(self._manager.hook, name)(**dict(zip(names, (None, *args), strict=True)))

    def _remove(self, owner: Owner) -> None:
        if self._mods.pop(owner, None) is not None and self._manager is not None:
            self._manager.update()


class _PluginManager(pluggy.PluginManager):
    """A pluggy manager in which each mod is a plugin whose hooks' errors are isolated.

    pluggy calls `trylast` hooks in the order of registration, so all mods' hooks are marked so:
    the game's plugins go first, and the mods follow in load order.
    """

    def __init__(self, specs: SpecManager, mods: dict[Owner, list[Callback]]) -> None:
        super().__init__(PROJECT)
        self.add_hookspecs(specs.spec_class)
        self._specs = specs.specs
        self._mods = mods
        self._names: dict[tuple[Priority, Owner], str] = {}
        self._offered: list[tuple[Priority, Owner]] = []

    def register(self, plugin: object, name: str | None = None) -> str | None:
        for attribute in dir(plugin):
            spec = self._specs.get(attribute)
            if spec and spec.waits and self.parse_hookimpl_opts(plugin, attribute) is not None:
                raise HookError(f"only a mod has {attribute}. Use on_mod_loaded or its like.")
        return super().register(plugin, name)

    def unblock(self, name: str) -> bool:
        was_blocked = super().unblock(name)
        self.update(everything=True)
        return was_blocked

    def update(self, *, everything: bool = False) -> None:
        """Register the loaded mods again, from the first that is out of place."""
        wanted = [
            (Priority(priority), owner)
            for owner, callbacks in self._mods.items()
            for priority in {Priority.NORMAL, *(each.priority for each in callbacks)}
        ]
        wanted.sort(key=lambda each: (each[0], each[1].rank))
        pairs = enumerate(zip(self._offered, wanted, strict=False))
        shorter = min(len(wanted), len(self._offered))
        kept = 0 if everything else next((n for n, (a, b) in pairs if a != b), shorter)
        for each in self._offered[kept:]:
            self.unregister(name=self._names.pop(each))
        self._offered = wanted
        for each in wanted[kept:]:
            name = _plugin_name(*each)
            # A player's mod may have the name of one of the game's plugins.
            self._names[each] = f"mod:{name}" if self.has_plugin(name) else name
            super().register(self._plugin(*each), self._names[each])

    def _plugin(self, priority: Priority, owner: Owner) -> ModuleType:
        plugin = ModuleType(owner.id)
        plugin.__file__ = owner.faults.entry
        for callback in self._mods[owner]:
            if callback.priority == priority:
                setattr(plugin, callback.name, self._hookimpl(callback))
        return plugin

    def _hookimpl(self, callback: Callback) -> Callable[..., None]:
        parameters = ", ".join(self._specs[callback.name].parameters[1:])
        source = (
            f"def hook({parameters}):\n    if _is_in(_names.get(_key)): _callback({parameters})"
        )
        names = {
            "_is_in": self.has_plugin,
            "_names": self._names,
            "_key": (Priority.NORMAL, callback.owner),
            "_callback": callback,
        }
        return hookimpl(trylast=True)(define(callback.name, source, **names))


def _plugin_name(priority: Priority, owner: Owner) -> str:
    """Name a mod's plugin. It needs one for each priority, as a plugin has one place in order."""
    return f"{owner.id}:{priority.name.lower()}" if priority else owner.id
