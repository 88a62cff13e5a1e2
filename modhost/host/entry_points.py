"""What a mod's entry file may define."""

import difflib
from typing import Any, Final

from modhost.core.errors import HookError
from modhost.core.exposure.functions import defined_at
from modhost.core.text import snake_case
from modhost.hooks.hook_set import objects_with_hook
from modhost.hooks.specs import SpecManager, hookspec
from modhost.host.mod import Mod

_NEAR: Final = 0.85


class EntryPoints:
    """The functions that the host calls in a mod's entry file."""

    @hookspec
    async def awake(self, mod: Mod[Any]) -> None:
        """The mod starts, on every load, reload and restore. It only registers."""

    @hookspec
    async def on_game_start(self, mod: Mod[Any]) -> None:
        """A game begins or, if one is going, `awake` has ended. Once for each run of the mod."""

    @hookspec
    async def destroy(self, mod: Mod[Any]) -> None:
        """The mod is being unloaded. What it registered is released for it afterwards."""

    @hookspec
    async def migrate(self, mod: Mod[Any], from_version: str) -> None:
        """`mod.storage` is from an older version. Runs once, before `awake`."""

    @hookspec
    def on_save(self, mod: Mod[Any]) -> None:
        """The game is about to be saved."""

    @hookspec
    def on_tick(self, mod: Mod[Any], dt: float) -> None:
        """A tick of `dt` seconds of game time is ending."""

    @hookspec
    def on_mod_loaded(self, mod: Mod[Any], id: str) -> None:
        """Another mod has loaded."""

    @hookspec
    def on_mod_unloaded(self, mod: Mod[Any], id: str) -> None:
        """Another mod has unloaded."""


class EntrySpecs(SpecManager):
    """The specs of `EntryPoints`. Other `on_…` functions are allowed unless they look mistyped."""

    def __init__(self) -> None:
        super().__init__(EntryPoints)

    def is_hook_name(self, name: str) -> bool:
        if name in self.specs or snake_case(name) in self.specs:
            return True
        return super().is_hook_name(name) and bool(
            difflib.get_close_matches(snake_case(name), self.specs, n=1, cutoff=_NEAR)
        )


def refuse_loose_hooks(plugin: object) -> None:
    """Raise `HookError` if an entry file that registers nothing defines an object's hook."""
    for name, function in vars(plugin).items():
        if callable(function) and (holder := name.startswith("on_") and objects_with_hook(name)):
            raise HookError(
                f"{name} would never run: it is a hook of {holder}. "
                "Give it to that object's add_hook, in awake.",
                where=defined_at(function) or None,
            )
