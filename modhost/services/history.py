"""The lines and menus that can be stepped back to."""

from __future__ import annotations

import zlib
from collections import deque
from dataclasses import dataclass
from typing import Final, Protocol

from modhost.core.limits import Limits


class Snapshots(Protocol):
    def take(self) -> bytes:
        """The game, and every mod's storage, random state and services."""

    def running(self) -> frozenset[str]:
        """The ids of the mods that are loaded."""

    def rewind(self, snapshot: bytes) -> None:
        """Returns to a snapshot while the mods go on running."""


@dataclass(frozen=True, eq=False)
class Entry:
    run: object
    position: object
    packed: bytes
    serial: int
    mods: frozenset[str]


class History:
    """One for all scripts, since stepping back in one takes back what the others did too."""

    def __init__(self, snapshots: Snapshots, limits: Limits) -> None:
        self.serial = 0
        """Counts entries, so that a script can tell whether it began after one."""
        self._snapshots: Final = snapshots
        self._limits: Final = limits
        self._entries: deque[Entry] = deque()

    def record(self, run: object, position: object) -> None:
        entries, limits = self._entries, self._limits
        self.serial += 1
        packed = zlib.compress(self._snapshots.take(), 1)
        entries.append(Entry(run, position, packed, self.serial, self._snapshots.running()))
        while len(entries) > limits.history or (
            len(entries) > 2 and sum(len(each.packed) for each in entries) > limits.history_bytes
        ):
            entries.popleft()

    def of(self, run: object) -> list[Entry]:
        return [entry for entry in self._entries if entry.run is run]

    def can_rewind(self, entry: Entry) -> bool:
        """Not to before a mod was loaded: that would take away what it set up, while it runs."""
        return self._snapshots.running() <= entry.mods

    def rewind(self, entry: Entry) -> None:
        """Returns to an entry and forgets those after it."""
        self._snapshots.rewind(zlib.decompress(entry.packed))
        self._entries = deque(each for each in self._entries if each.serial <= entry.serial)

    def forget(self, run: object) -> None:
        self._entries = deque(entry for entry in self._entries if entry.run is not run)

    def clear(self) -> None:
        self._entries.clear()
