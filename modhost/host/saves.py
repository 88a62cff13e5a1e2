"""Saving and restoring. Each coroutine is a job for `Turns`."""

import contextlib
import hashlib
from pathlib import Path
from typing import Final

from modhost.core import jsonish
from modhost.core.disk import write_atomically
from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.files import decode
from modhost.host import save_file
from modhost.host.lifecycle import Lifecycle
from modhost.host.renames import find_renames, rename_mods
from modhost.host.snapshot import Snapshot, encode
from modhost.host.stage import Stage


class Saves:
    def __init__(self, stage: Stage, lifecycle: Lifecycle) -> None:
        self._stage: Final = stage
        self._lifecycle: Final = lifecycle
        self._safe: bytes | None = None

    @property
    def has_unsaved_progress(self) -> bool:
        return self._safe != self._progress()

    def mark_safe(self) -> None:
        """Nothing would be lost by quitting now."""
        self._safe = self._progress()

    async def save(self, path: Path | None) -> None:
        """With no path, as in a replay, all happens but the writing."""
        stage = self._stage
        stage.hooks["on_save"].fire()
        state = stage.snapshots.as_data()
        data = save_file.write(stage.game, state)
        if len(data) > stage.limits.save_bytes:
            raise stage.limits.exceeded("save_bytes", "the game is too large to save")
        if path is not None:
            write_atomically(path, data)
        self._safe = self._progress(state)

    def read(self, path: Path) -> str:
        try:
            if not path.is_file():
                raise ModError("there is no such file. Check its name.", where=str(path))
            if path.stat().st_size > self._stage.limits.save_bytes:
                raise self._stage.limits.exceeded("save_bytes", f"{path} is too large")
            return decode(path.read_bytes(), str(path))
        except OSError as error:
            raise ModError(f"it cannot be read: {error.strerror}.", where=str(path)) from None

    async def restore(self, text: str, shown: str) -> None:
        """Stops the mods, loads the state, and wakes them again; or else changes nothing."""
        stage = self._stage
        wanted = save_file.read(stage.game, text, shown)
        versions = {id: memory.version for id, memory in wanted.mods.items()}
        if renames := find_renames(versions, stage.mods):
            wanted = Snapshot.model_validate(rename_mods(wanted.model_dump(), renames))
        positions, present = wanted.scripts, None
        with contextlib.suppress(Exception):  # A game too broken to save needs its restore most.
            present = stage.snapshots.take()
        stage.scripts.stop_all()
        await self._lifecycle.stop_all()
        try:
            self._put_back(wanted)
        except Exception as error:
            positions = []
            if present is not None:
                self._put_back(before := Snapshot.model_validate(jsonish.loads(present)))
                positions = before.scripts
            cause = error.message if isinstance(error, ModError) else summarize(error)
            raise ModError(f"the game cannot use this save: {cause}", where=shown) from None
        else:
            self._lifecycle.forget_failures()
        finally:
            await self._lifecycle.settle()
            stage.scripts.resume(positions)
        self.mark_safe()

    def _put_back(self, snapshot: Snapshot) -> None:
        stage = self._stage
        stage.clock.set_time(snapshot.time)
        stage.snapshots.put_back(snapshot)
        stage.services.load_all()

    def _progress(self, state: dict[str, object] | None = None) -> bytes | None:
        """Time alone is no progress. A game that cannot be saved now has none that could be."""
        try:
            state = self._stage.snapshots.as_data() if state is None else state
            return hashlib.sha256(encode({**state, "time": 0, "queues": 0})).digest()
        except ModError:
            return None
