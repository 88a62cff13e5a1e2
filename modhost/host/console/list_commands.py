"""The commands for the player's own list of mods. The console and `modhost` share them."""

from collections.abc import Awaitable, Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.ownership.owner import GAME
from modhost.core.text import format_messages
from modhost.host.command_table import Commands
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.operations import Operation, Set
from modhost.host.records import ModRecord
from modhost.host.requests.presets import PREVIOUS, Presets


class ListCommands:
    """Each public method but `add_to` is a command, and its docstring is its help."""

    def __init__(
        self, lifecycle: Lifecycle, presets: Presets, do: Callable[[Operation], Awaitable[Any]]
    ) -> None:
        self._lifecycle: Final = lifecycle
        self._presets, self._do = presets, do

    def add_to(self, commands: Commands) -> None:
        for command in (self.move, self.hold, self.release, self.preset):
            commands.add(command.__name__, command, fallback=True).is_gameplay = False

    async def move(self, id: str, where: str, other: str) -> str:
        """load a mod before or after another; the later one wins a conflict"""
        if where not in ("before", "after"):
            raise ModError("usage: move ID before OTHER, or move ID after OTHER")
        if self._installed(id) is self._installed(other):
            raise ModError("a mod cannot be moved beside itself. Name two mods.")
        order, along = self._lifecycle.dependencies.moved(id, other, is_before=where == "before")
        await self._do(Set(GAME.id, "order", order))
        notes = [f"{', '.join(along)} moved with it, since one needs the other"] * bool(along)
        return format_messages(f"{id} loads {where} {other}", *notes)

    async def hold(self, id: str) -> str:
        """keep a mod at its version"""
        record, held = self._installed(id), self._lifecycle.repository.held
        await self._do(Set(GAME.id, "held", list(dict.fromkeys([*held, id]))))
        return format_messages(f"{id} is held at version {record.version}")

    async def release(self, id: str) -> str:
        """let a held mod be updated again"""
        if id not in (held := self._lifecycle.repository.held):
            raise ModError("it is not held.", mod=self._installed(id).id)
        await self._do(Set(GAME.id, "held", [each for each in held if each != id]))
        return format_messages(f"{id} is released")

    async def preset(self, verb: str = "", name: str = "") -> str:
        """list the sets of mods, or save, use or delete one"""
        presets = self._presets
        if not verb:
            current = presets.current
            lines = [each + "  (in use)" * (each == current) for each in presets.names]
            return "\n".join(lines) or "no presets. Make one with: preset save NAME"
        if not name or verb not in ("save", "use", "delete"):
            raise ModError(
                "usage: preset, or preset save NAME, preset use NAME, preset delete NAME"
            )
        if verb == "use":
            notes, is_back = await presets.use(name), name.casefold() == PREVIOUS
            done = "your previous mods are back" if is_back else f"the preset {name} is in use"
            return format_messages(done, *notes)
        presets.save(name) if verb == "save" else presets.delete(name)
        return f"the preset {name} is {verb}d"

    def _installed(self, id: str) -> ModRecord:
        record = self._lifecycle.find(id)
        if not record.copies:
            raise ModError("it is no longer in the mod folder.", mod=id)
        return record
