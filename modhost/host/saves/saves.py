"""Saving and restoring."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Protocol

from modhost.core.errors import ModError
from modhost.core.faults.fault import summarize
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.files import decode, read_limited
from modhost.core.state.checking import losses
from modhost.core.state.dump import Dump
from modhost.core.text import printable
from modhost.core.values import codec
from modhost.host.game import SupportsCheckSave, find_member, game_name
from modhost.host.persistence.mod_state import SavedMod
from modhost.host.persistence.running_state import ROOT_NAMES
from modhost.host.saves import file_format
from modhost.host.saves.manager import SnapshotManager
from modhost.host.saves.renames import find_renames, rename_mods
from modhost.host.saves.snapshot import Snapshot
from modhost.loader.manifests.versions import Version


class Restartable(Protocol):
    """What a restore needs of the mods' lifecycle."""

    async def stop_all(self) -> None: ...

    def forget_failures(self) -> None: ...

    async def reconcile(self) -> None: ...


@dataclass(frozen=True)
class RestoreResult:
    """How the game and the mods differ from those of the save. `host.restore` returns it."""

    missing: list[str]
    """The ids of the mods that ran when it was saved, and do not run now. Their data is kept."""
    changed: dict[str, tuple[str, str]]
    """The saved version and the running one, by id, where those differ."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of the `missing` that is installed does not run."""
    api_versions: tuple[str, str] | None = None
    """The game's `api_version` in the save and now, if those differ."""

    def lines(self) -> list[str]:
        """Return the same in words for a player."""
        lines = [
            f"{id} is not running, and its data is kept: {self.problems[id]}"
            if id in self.problems
            else f"{id} is missing. Its data is kept for when it returns."
            for id in self.missing
        ]
        game = [("the game's API", self.api_versions)] if self.api_versions else []
        for name, (saved, running) in (*game, *self.changed.items()):
            age = "newer" if Version.parse(running) > Version.parse(saved) else "older"
            lines.append(f"{name} {running} is {age} than the save's {saved}.")
        return list(map(printable, lines))


class Saves:
    """Writes and restores one host's save files."""

    def __init__(self, snapshots: SnapshotManager) -> None:
        self._host: Final = snapshots.host
        self._snapshots: Final = snapshots
        self._saved: int | None = None
        self.saved_versions: dict[str, str] = {}
        """The version of each mod that the last restore missed, or found in another."""

    @property
    def has_unsaved_progress(self) -> bool:
        return self._saved != self._progress()

    def mark_saved(self) -> None:
        """Note that quitting now would lose nothing."""
        self._saved = self._progress()

    def snapshot(self) -> Snapshot:
        return self._snapshots.snapshot(with_tasks=True)

    def save(self, path: Path | None) -> list[str]:
        """Write a save, and return what it lacks. With no path, as in a replay, write no file."""
        snapshot = self.snapshot()
        data = file_format.write(snapshot.game_name, snapshot.to_data())
        self._host.limits.check("save_bytes", len(data), "the game is too large to save")
        if path is not None:
            write_atomically(path, data)
        self._saved = self._progress(snapshot.game)
        return snapshot.file_losses(self._mod_losses)

    def read(self, path: Path) -> str:
        return decode(read_limited(path, str(path), self._host.limits, "save_bytes"), str(path))

    async def restore(self, save: str | Snapshot, shown: str, mods: Restartable) -> RestoreResult:
        """Stop the mods, load the state and start them again. On failure, change nothing."""
        wanted = self._checked(save, shown)
        positions, current = wanted.scripts, None
        with contextlib.suppress(Exception):  # A game too broken to save needs its restore most.
            current = self.snapshot()
        self._try_on_game(wanted, current, shown)
        self._host.scripts.stop_all()
        await mods.stop_all()
        try:
            self._apply(wanted)
        except Exception as error:
            positions = current.scripts if current else []
            if current is not None:
                self._apply(current)
            raise _refusal(error, shown) from None
        else:
            self._host.in_game = True
            mods.forget_failures()
        finally:
            self._host.scripts.expect(positions)
            await mods.reconcile()
            self._host.scripts.resume(positions)
        self.mark_saved()
        return self._compare(wanted)

    def _checked(self, save: str | Snapshot, shown: str) -> Snapshot:
        name = game_name(self._snapshots.game)
        try:
            if isinstance(save, str):
                save = Snapshot.from_data(*file_format.read(save, name))
            file_format.check_game(save.game_name, name, "snapshot")
            self._snapshots.check_numbers(save)
        except ModError as error:
            raise ModError(error.message, where=shown) from None
        versions = {id: data.version for id, data in save.mods.items()}
        renames = find_renames(versions, self._snapshots.mods)
        return rename_mods(save, renames) if renames else save

    def _try_on_game(self, wanted: Snapshot, current: Snapshot | None, shown: str) -> None:
        """Let the game refuse its data before any mod or script is stopped."""
        check = find_member(self._snapshots.game, SupportsCheckSave)
        try:
            if check is not None:
                check(codec.loads(wanted.game.text))
            else:
                self._snapshots.load_game(wanted.game)
        except Exception as error:
            if check is None and current is not None:
                self._snapshots.load_game(current.game)  # It may have changed before it raised.
            raise _refusal(error, shown) from None

    def _apply(self, snapshot: Snapshot) -> None:
        self._host.clock.set_time(snapshot.time)
        self._snapshots.load_numbers(snapshot)
        self._snapshots.apply(snapshot)

    def _compare(self, snapshot: Snapshot) -> RestoreResult:
        then, now = snapshot.api_version, self._snapshots.api_version
        versions = (then, now) if then and Version.parse(then) != Version.parse(now) else None
        result, self.saved_versions = RestoreResult([], {}, api_versions=versions), {}
        for id, saved in snapshot.mods.items():
            instance = (record := self._snapshots.mods.record(id)).instance
            if saved.absent or saved.version is None:
                continue
            if instance is None:
                result.missing.append(id)
                if record.copies and record.problem:
                    result.problems[id] = record.problem
                self.saved_versions[id] = saved.version
            elif Version.parse(saved.version) != instance.source.manifest.version:
                self.saved_versions[id] = saved.version
                result.changed[id] = saved.version, instance.source.version
        return result

    def _mod_losses(self, id: str, saved: SavedMod) -> list[str]:
        record = self._snapshots.mods.get(id)
        if record and record.instance:
            found = record.instance.state.losses(saved.values, in_file=True)
        else:
            found = losses(saved.values, ROOT_NAMES, in_file=True)
        return [*found, *(() if saved.absent else saved.calls.certain_losses(saved.values))]

    def _progress(self, game: Dump | None = None) -> int | None:
        """Return a hash of the state apart from time, or None if the game cannot be saved now."""
        try:
            positions = [each.model_dump_json() for each in self._host.scripts.positions()]
            return hash(repr((self._snapshots.fingerprint(game, with_queues=False), positions)))
        except ModError:
            return None


def _refusal(error: Exception, shown: str) -> ModError:
    cause = error.message if isinstance(error, ModError) else summarize(error)
    return ModError(f"the game cannot use this save: {cause}", where=shown)
