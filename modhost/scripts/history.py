"""The history of lines and menus that the player can step back to."""

import zlib
from collections import deque
from dataclasses import dataclass
from typing import Final, Protocol

from modhost.core.limits import Limits
from modhost.scripts.run import ScriptRun


class SnapshotSource(Protocol):
    """What the history needs from the host."""

    def take(self) -> bytes:
        """Serialize the game, and every mod's storage, random state and services."""

    def running(self) -> frozenset[str]:
        """Return the ids of the loaded mods."""

    def rewind(self, snapshot: bytes) -> None:
        """Load a snapshot while the mods keep running."""


@dataclass(frozen=True, eq=False)
class HistoryEntry:
    """A compressed snapshot, taken when `run` showed a line or menu."""

    run: ScriptRun
    positions: dict[ScriptRun, str]
    """The position of every script that was playing, as JSON."""
    packed: bytes
    size: int
    mods: frozenset[str]


class History:
    """The entries of all scripts, since stepping back in one also undoes what the others did."""

    def __init__(self, snapshots: SnapshotSource, limits: Limits) -> None:
        self._snapshots: Final = snapshots
        self._limits: Final = limits
        self.entries: deque[HistoryEntry] = deque()

    def record(self, run: ScriptRun, playing: list[ScriptRun]) -> None:
        packed = zlib.compress(self._snapshots.take(), 1)
        if not run.active:  # A service's `serialize` ended it.
            return
        positions = {each: each.position().model_dump_json() for each in playing if each.active}
        size = len(packed) + sum(map(len, positions.values()))
        entries, limits = self.entries, self._limits
        entries.append(HistoryEntry(run, positions, packed, size, self._snapshots.running()))
        while len(entries) > limits.history or (
            len(entries) > 2 and sum(each.size for each in entries) > limits.history_bytes
        ):
            entries.popleft()

    def can_rewind(self, entry: HistoryEntry) -> bool:
        """Return False if a mod has loaded since, as it would run on without what it set up."""
        return self._snapshots.running() <= entry.mods

    def rewind(self, entry: HistoryEntry) -> None:
        """Load an entry's snapshot, and remove the entries after it."""
        self._snapshots.rewind(zlib.decompress(entry.packed))
        while entry in self.entries and self.entries[-1] is not entry:
            self.entries.pop()

    def forget(self, run: ScriptRun) -> None:
        self.entries = deque(entry for entry in self.entries if entry.run is not run)
        for entry in self.entries:
            entry.positions.pop(run, None)
