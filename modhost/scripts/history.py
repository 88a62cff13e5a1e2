"""The lines and menus that can be stepped back to."""

from __future__ import annotations

import zlib
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Protocol

from modhost.core.limits import Limits

if TYPE_CHECKING:
    from modhost.scripts.run import ScriptRun


class Snapshots(Protocol):
    def take(self) -> bytes:
        """The game, and every mod's storage, random state and services."""

    def running(self) -> frozenset[str]:
        """The ids of the mods that are loaded."""

    def rewind(self, snapshot: bytes) -> None:
        """Returns to a snapshot while the mods go on running."""


@dataclass(frozen=True, eq=False)
class Entry:
    run: ScriptRun
    positions: dict[ScriptRun, str]
    """Of every script that was playing, as JSON."""
    packed: bytes
    size: int
    mods: frozenset[str]


class History:
    """One for all scripts, since stepping back in one takes back what the others did too."""

    def __init__(self, snapshots: Snapshots, limits: Limits) -> None:
        self._snapshots: Final = snapshots
        self._limits: Final = limits
        self._entries: deque[Entry] = deque()

    def record(self, run: ScriptRun, playing: list[ScriptRun]) -> None:
        packed = zlib.compress(self._snapshots.take(), 1)
        if not run.active:  # A service's `serialize` ended it.
            return
        positions = {each: each.position().model_dump_json() for each in playing if each.active}
        size = len(packed) + sum(map(len, positions.values()))
        entries, limits = self._entries, self._limits
        entries.append(Entry(run, positions, packed, size, self._snapshots.running()))
        while len(entries) > limits.history or (
            len(entries) > 2 and sum(each.size for each in entries) > limits.history_bytes
        ):
            entries.popleft()

    def of(self, run: ScriptRun) -> list[Entry]:
        return [entry for entry in self._entries if entry.run is run]

    def runs(self) -> list[ScriptRun]:
        return [entry.run for entry in self._entries]

    def can_rewind(self, entry: Entry) -> bool:
        """Not to before a mod was loaded: that would take away what it set up, while it runs."""
        return self._snapshots.running() <= entry.mods

    def rewind(self, entry: Entry) -> None:
        """Returns to an entry and forgets those after it."""
        self._snapshots.rewind(zlib.decompress(entry.packed))
        while entry in self._entries and self._entries[-1] is not entry:
            self._entries.pop()

    def forget(self, run: ScriptRun) -> None:
        self._entries = deque(entry for entry in self._entries if entry.run is not run)
        for entry in self._entries:
            entry.positions.pop(run, None)

    def clear(self) -> None:
        self._entries.clear()
