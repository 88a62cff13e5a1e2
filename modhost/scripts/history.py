"""The history of lines and menus that the player can step back to."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Final, Protocol

from modhost.core.limits import Limits
from modhost.scripts.run import ScriptRun


class Point(Protocol):
    """The state at one moment."""

    def blocks(self) -> list[bytes]:
        """Return its compressed data, which it may share with other points."""


class SnapshotSource(Protocol):
    """What the history needs from the host."""

    def take(self) -> Point:
        """Return the state of the game and of every mod."""

    def running(self) -> frozenset[str]:
        """Return the ids of the loaded mods."""

    def rewind(self, point: Any) -> None:
        """Return to a point while the mods keep running."""


@dataclass(frozen=True, eq=False)
class HistoryEntry:
    """The state when `run` showed a line or menu."""

    run: ScriptRun
    positions: dict[ScriptRun, str]
    """The position of every script that was playing, as JSON."""
    point: Point
    size: int
    """The bytes that it does not share with the entry before."""
    mods: frozenset[str]


class History:
    """The entries of all scripts, since stepping back in one also undoes what the others did."""

    def __init__(self, snapshots: SnapshotSource, limits: Limits) -> None:
        self._snapshots: Final = snapshots
        self._limits: Final = limits
        self.entries: deque[HistoryEntry] = deque()

    def record(self, run: ScriptRun, playing: list[ScriptRun]) -> None:
        point = self._snapshots.take()
        if not run.active:  # A service's `serialize` ended it.
            return
        positions = {each: each.position().model_dump_json() for each in playing if each.active}
        entries, limits = self.entries, self._limits
        shared = set(map(id, entries[-1].point.blocks() if entries else ()))
        size = sum(len(each) for each in point.blocks() if id(each) not in shared)
        size += sum(map(len, positions.values()))
        entries.append(HistoryEntry(run, positions, point, size, self._snapshots.running()))
        while len(entries) > limits.history or (
            len(entries) > 2 and sum(each.size for each in entries) > limits.history_bytes
        ):
            entries.popleft()

    def can_rewind(self, entry: HistoryEntry) -> bool:
        """Return False if a mod has loaded since, as it would run on without what it set up."""
        return self._snapshots.running() <= entry.mods

    def rewind(self, entry: HistoryEntry) -> None:
        """Load an entry's snapshot, and remove the entries after it."""
        self._snapshots.rewind(entry.point)
        while entry in self.entries and self.entries[-1] is not entry:
            self.entries.pop()

    def forget(self, run: ScriptRun) -> None:
        self.entries = deque(entry for entry in self.entries if entry.run is not run)
        for entry in self.entries:
            entry.positions.pop(run, None)
