"""Saving and restoring."""

import contextlib
import hashlib
from pathlib import Path
from typing import Final, Protocol

from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.files import decode, read_limited
from modhost.core.values import codec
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

    def __init__(self, snapshots: SnapshotManager) -> None:
        self._host: Final = snapshots.host
        self._snapshots: Final = snapshots
        self._saved: bytes | None = None

    @property
    def has_unsaved_progress(self) -> bool:
        return self._saved != self._progress()

    def mark_saved(self) -> None:
        """Note that quitting now would lose nothing."""
        self._saved = self._progress()

    def save(self, path: Path | None) -> None:
        """Write a save. With no path, as in a replay, do everything except write the file."""
        state = self._snapshots.as_data()
        data = file_format.write(self._snapshots.game, state)
        self._host.limits.check("save_bytes", len(data), "the game is too large to save")
        if path is not None:
            write_atomically(path, data)
        self._saved = self._progress(state)

    def read(self, path: Path) -> str:
        return decode(read_limited(path, str(path), self._host.limits, "save_bytes"), str(path))

    async def restore(self, text: str, shown: str, mods: Restartable) -> None:
        """Stop the mods, load the state and start them again. On failure, change nothing."""
        wanted = file_format.read(self._snapshots.game, text, shown)
        versions = {id: data.version for id, data in wanted.mods.items()}
        if renames := find_renames(versions, self._snapshots.mods):
            wanted = Snapshot.model_validate(rename_mods(wanted.model_dump(), renames))
        positions, current = wanted.scripts, None
        with contextlib.suppress(Exception):  # A game too broken to save needs its restore most.
            current = self._snapshots.take()
        self._host.scripts.stop_all()
        await mods.stop_all()
        try:
            self._apply(wanted)
        except Exception as error:
            positions = []
            if current is not None:
                self._apply(before := Snapshot.model_validate(codec.loads(current)))
                positions = before.scripts
            cause = error.message if isinstance(error, ModError) else summarize(error)
            raise ModError(f"the game cannot use this save: {cause}", where=shown) from None
        else:
            mods.forget_failures()
        finally:
            await mods.reconcile()
            self._host.scripts.resume(positions)
        self.mark_saved()

    def _apply(self, snapshot: Snapshot) -> None:
        self._host.clock.set_time(snapshot.time)
        self._snapshots.apply(snapshot)
        self._host.services.load_all()

    def _progress(self, state: dict[str, object] | None = None) -> bytes | None:
        """Return a hash of the state apart from time, or None if the game cannot be saved now."""
        try:
            state = self._snapshots.as_data() if state is None else state
            return hashlib.sha256(encode({**state, "time": 0, "queues": 0})).digest()
        except ModError:
            return None
