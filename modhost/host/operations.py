"""What can be done to a running host. A recording lists these, and a replay does them again."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Final, Self

from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.host.context import GameContext
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.saves.saves import RestoreResult, Saves
from modhost.host.saves.snapshot import Snapshot
from modhost.host.saves.unfinished import finish_actions
from modhost.loader.discovery.candidates import InvalidMod, ModSource
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.transaction import Change
from modhost.loader.settings.presets import Preset

OPERATIONS: Final[dict[str, type["Operation"]]] = {}
"""Each operation by its name in recordings, which is that of its class in lower case."""


class Operation(ABC):
    """One request to the host. Operations run one at a time, between ticks."""

    name: ClassVar[str]
    is_recorded = False

    def __init_subclass__(cls) -> None:
        if not cls.__name__.startswith("_"):
            cls.name = cls.__name__.lower()
            OPERATIONS[cls.name] = cls

    def check(self, host: GameContext) -> None:
        """Refuse it for a cause that a replay could not see. It is then not recorded."""
        return

    @abstractmethod
    async def run(self, mods: Lifecycle, saves: Saves) -> Any: ...

    def to_entry(self) -> dict[str, str]:
        """Return the `id` and `save` that a recording keeps of it."""
        return {}

    @classmethod
    def from_entry(cls, id: str, save: str) -> Self:
        """Return the operation for a replay, which touches none of the player's files."""
        return cls()


class Start(Operation):
    """Loads the mod folder when the host is entered."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.start()
        saves.mark_saved()


@dataclass
class Rescan(Operation):
    """Applies what has changed in the mod folder."""

    debounce: bool = False

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.rescan(debounce=self.debounce)


class UseSandbox(Operation):
    """Starts the mods that have waited for a sandbox, whose build has ended."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.use_sandbox()


@dataclass
class _OnOneMod(Operation):
    """The base of the operations that name a mod."""

    id: str

    def to_entry(self) -> dict[str, str]:
        return {"id": self.id}

    @classmethod
    def from_entry(cls, id: str, save: str) -> Self:
        return cls(id)


class Load(_OnOneMod):
    """Loads a mod, unless it is loaded."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.load(self.id)


class Unload(_OnOneMod):
    """Unloads a mod until it is loaded by name."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.unload(self.id)


class Reload(_OnOneMod):
    """Reads a mod again and restarts it."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.reload(self.id)


class Enable(_OnOneMod):
    """Takes a mod, and all that it needs, off the player's list of disabled mods."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        mods.scan(self.id)
        _enable_needs(mods, self.id)
        await _set_disabled(mods, self.id, disabled=False)


class Disable(_OnOneMod):
    """Puts a mod on the player's list of disabled mods."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await _set_disabled(mods, self.id, disabled=True)


class Trust(_OnOneMod):
    """Trusts a zip as the host last saw it, which is what the player was asked about."""

    async def run(self, mods: Lifecycle, saves: Saves | None) -> None:
        if mods.rights.python == "sandboxed":
            raise ModError(
                "this game runs all Python in the sandbox, and trusts none.", mod=self.id
            )
        if self.id not in mods.mods:
            mods.scan(self.id)
        copies = mods.find(self.id).copies
        for source in copies:
            if isinstance(source, ModSource) and source.trust_hash:
                if source.manifest.rights == "sandbox":
                    raise ModError("it always runs sandboxed, so it needs no trust.", mod=self.id)
                mods.repository.trust(source)
                return await mods.retry(self.id)
        if copies and isinstance(copies[0], InvalidMod):
            raise ModError(copies[0].message, where=copies[0].where, mod=self.id)
        raise ModError("it is not Python in a zip, so it needs no trust.", mod=self.id)


@dataclass
class Set(Operation):
    """Changes a mod's setting from its text or, with the `id` "" or "game", the player's own."""

    id: str = ""
    key: str = ""
    value: Any = None

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        record = mods.mods.get(self.id)
        was_running = bool(record and record.instance and [record.source] == record.copies[:1])
        change_back = mods.repository.change_setting(self.id, self.key, self.value)
        await self._apply(mods)
        # The scan may find that its files have just been deleted.
        best = record.copies[:1] if record and was_running else []
        if record and best and (fault := record.rejected.get(best[0])):
            change_back()
            await self._apply(mods)
            problem = f"it does not start with that '{self.key}', so the old value stays"
            raise ModError(f"{problem}: {fault.message}", where=fault.where, mod=self.id)

    async def _apply(self, mods: Lifecycle) -> None:
        mods.scan(self.id if self.id in mods.mods else None)
        await mods.reconciler.reconcile()

    def to_entry(self) -> dict[str, str]:
        return {"id": f"{self.id} {self.key}".strip()}


@dataclass
class Install(Operation):
    """Copies a mod into the mod folder, and returns its id."""

    path: Path = Path()
    id: str = ""

    async def run(self, mods: Lifecycle, saves: Saves) -> str:
        self.id = mods.repository.install(self.path)
        mods.mods.record(self.id).unloaded_by_user = False
        await mods.rescan()
        _enable_needs(mods, self.id)
        await mods.retry(self.id)  # The same file may have been there, unloaded.
        return self.id

    def to_entry(self) -> dict[str, str]:
        return {"id": self.id}


@dataclass
class ChangeMods(Operation):
    """Makes a change that has been downloaded. `added` are the ids that it brings."""

    change: Change | None = None
    added: Sequence[str] = ()

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        if self.change is not None:
            mods.repository.apply(self.change)
        for id in self.added:
            mods.mods.record(id).unloaded_by_user = False
        await mods.rescan()

    def to_entry(self) -> dict[str, str]:
        return {"id": "/".join(self.added)}

    @classmethod
    def from_entry(cls, id: str, save: str) -> Self:
        return cls(None, list(filter(None, id.split("/"))))


@dataclass
class UsePreset(ChangeMods):
    """Enables exactly a preset's mods, which are `added`, with its order and settings."""

    preset: Preset | None = None

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        if self.preset is not None:
            mods.repository.use_preset(self.preset)
        await super().run(mods, saves)


@dataclass
class NewGame(Operation):
    """Begins a new game. A recording keeps what `setup` built, since it cannot call that."""

    setup: Callable[[], object] | None = None
    seed: int | None = None
    built: str = ""
    """The game's data and generator after `setup`, as the text of a save."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        host, setup = mods.host, self.setup

        def set_up() -> None:
            if setup is None:
                host.snapshots.load_game_only(Snapshot.from_json(self.built))
                return
            if inspect.isawaitable(result := setup()):
                getattr(result, "close", int)()
                raise ModError("new_game's setup cannot wait. Make it a plain function.")
            if self.is_recorded:
                self.built = replace(host.snapshots.snapshot(), mods={}).to_json()

        await mods.games.new(set_up if setup or self.built else None, self.seed)
        saves.mark_saved()

    def to_entry(self) -> dict[str, str]:
        seed = {} if self.seed is None else {"id": str(self.seed)}
        return seed | ({"save": self.built} if self.built else {})

    @classmethod
    def from_entry(cls, id: str, save: str) -> Self:
        return cls(None, int(id) if id else None, save)


class EndGame(Operation):
    """Returns to the title."""

    async def run(self, mods: Lifecycle, saves: Saves) -> None:
        await mods.games.end()
        saves.mark_saved()


@dataclass
class Save(Operation):
    """Writes a save, and returns what it lacks. With no path, it writes no file."""

    path: Path | None = None

    def check(self, host: GameContext) -> None:
        host.scripts.conversations.refuse_save()

    async def run(self, mods: Lifecycle, saves: Saves) -> Any:
        if not mods.host.in_game:
            raise ModError("no game is going, so there is nothing to save.")
        await finish_actions(mods.host)
        mods.host.hooks.fire("on_save")
        return self._take(saves)

    def _take(self, saves: Saves) -> Any:
        return saves.save(self.path)


class _TakeSnapshot(Save):
    """Returns a `Snapshot`. A recording has it as a save."""

    def _take(self, saves: Saves) -> Snapshot:
        return saves.snapshot()


def take_snapshot() -> Operation:
    return _TakeSnapshot()


@dataclass
class Restore(Operation):
    """Restores a save, given its text or a snapshot, and its name for messages."""

    save: str | Snapshot
    shown: str

    async def run(self, mods: Lifecycle, saves: Saves) -> RestoreResult:
        result = await saves.restore(self.save, self.shown, mods.reconciler)
        absent = [id for id in result.missing if not mods.mods.record(id).copies]
        absent += [
            id for id, v in result.changed.items() if Version.parse(v[0]) > Version.parse(v[1])
        ]
        if absent and (mods.repository.indexes or mods.host.default_indexes):
            logger.info("To get %s, type fetch, or press Tab and then G.", ", ".join(absent))
        return result

    def to_entry(self) -> dict[str, str]:
        return {"save": self.save if isinstance(self.save, str) else self.save.to_json()}

    @classmethod
    def from_entry(cls, id: str, save: str) -> Self:
        return cls(save, "the recorded save")


async def _set_disabled(mods: Lifecycle, id: str, *, disabled: bool) -> None:
    mods.scan(id)
    record = mods.find(id)
    mods.repository.set_disabled(id, disabled=disabled)
    record.unloaded_by_user = False
    mods.scan(id)
    await mods.retry(id)


def _enable_needs(mods: Lifecycle, id: str) -> None:
    """Switch on whatever a mod needs, however indirectly, and say so."""
    needs = mods.dependencies.needed_by(mods.find(id).id)
    needed = [each for each in needs if each.disabled or each.unloaded_by_user]
    for record in needed:
        if record.disabled:
            mods.repository.set_disabled(record.id, disabled=False)
        record.unloaded_by_user = False
    if needed:
        mods.scan(id)
        mods.reconciler.mark(*needed)
        names = ", ".join(each.id for each in needed)
        mods.host.fault_log.notify(id, f"it needs {names}, which the game has switched on too.")
