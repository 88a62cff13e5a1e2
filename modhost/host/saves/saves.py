"""Saving and restoring."""

import contextlib
import hashlib
from pathlib import Path
from typing import Final, Protocol

from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.files import decode
from modhost.core.values import codec
from modhost.host.context import GameContext
from modhost.host.records import ModRecords
from modhost.host.saves import file_format
from modhost.host.saves.renames import find_renames, rename_mods
from modhost.host.saves.snapshot import Snapshot, SnapshotManager, encode


class Restartable(Protocol):
    """What a restore needs of the mods' lifecycle."""

    async def stop_all(self) -> None: ...

    def forget_failures(self) -> None: ...

    async def reconcile(self) -> None: ...


class Saves:
    """Writes and restores one host's save files."""

    def __init__(
        self, game: object, host: GameContext, mods: ModRecords, snapshots: SnapshotManager
    ) -> None:
        self._game: Final = game
        self._host: Final = host
        self._mods: Final = mods
        self._snapshots: Final = snapshots
        self._safe: bytes | None = None

    @property
    def has_unsaved_progress(self) -> bool:
        return self._safe != self._progress()

    def mark_saved(self) -> None:
        """Nothing would be lost by quitting now."""
        self._safe = self._progress()

    def save(self, path: Path | None) -> None:
        """With no path, as in a replay, all happens but the writing."""
        host = self._host
        state = self._snapshots.as_data()
        data = file_format.write(self._game, state)
        if len(data) > host.limits.save_bytes:
            raise host.limits.exceeded("save_bytes", "the game is too large to save")
        if path is not None:
            write_atomically(path, data)
        self._safe = self._progress(state)

    def read(self, path: Path) -> str:
        try:
            if not path.is_file():
                raise ModError("there is no such file. Check its name.", where=str(path))
            if path.stat().st_size > self._host.limits.save_bytes:
                raise self._host.limits.exceeded("save_bytes", f"{path} is too large")
            return decode(path.read_bytes(), str(path))
        except OSError as error:
            raise ModError(f"it cannot be read: {error.strerror}.", where=str(path)) from None

    async def restore(self, text: str, shown: str, lifecycle: Restartable) -> None:
        """Stops the mods, loads the state, and wakes them again; or else changes nothing."""
        host = self._host
        wanted = file_format.read(self._game, text, shown)
        versions = {id: mod_state.version for id, mod_state in wanted.mods.items()}
        if renames := find_renames(versions, self._mods):
            wanted = Snapshot.model_validate(rename_mods(wanted.model_dump(), renames))
        positions, present = wanted.scripts, None
        with contextlib.suppress(Exception):  # A game too broken to save needs its restore most.
            present = self._snapshots.take()
        host.scripts.stop_all()
        await lifecycle.stop_all()
        try:
            self._apply(wanted)
        except Exception as error:
            positions = []
            if present is not None:
                self._apply(before := Snapshot.model_validate(codec.loads(present)))
                positions = before.scripts
            cause = error.message if isinstance(error, ModError) else summarize(error)
            raise ModError(f"the game cannot use this save: {cause}", where=shown) from None
        else:
            lifecycle.forget_failures()
        finally:
            await lifecycle.reconcile()
            host.scripts.resume(positions)
        self.mark_saved()

    def _apply(self, snapshot: Snapshot) -> None:
        host = self._host
        host.clock.set_time(snapshot.time)
        self._snapshots.apply(snapshot)
        host.services.load_all()

    def _progress(self, state: dict[str, object] | None = None) -> bytes | None:
        """Time alone is no progress. A game that cannot be saved now has none that could be."""
        try:
            state = self._snapshots.as_data() if state is None else state
            return hashlib.sha256(encode({**state, "time": 0, "queues": 0})).digest()
        except ModError:
            return None
