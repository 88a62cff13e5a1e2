"""Writing persistent data from a thread, so that the disk holds up no frame."""

import threading
import time
from collections.abc import Callable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.state.plain import Entries
from modhost.host.persistence.persistent_data import Changes
from modhost.host.persistent.files import PersistentFiles, Update

_DELAY_SECONDS: Final = 1.0
"""The changes of this long are written together."""


class PersistentWriter:
    """Holds the changes that are not on disk yet. What cannot be written stays for the next try."""

    def __init__(self, files: PersistentFiles, warn: Callable[[str, str], None]) -> None:
        self._files, self._warn = files, warn
        self._pending: dict[str, Update] = {}
        self._timer: threading.Timer | None = None
        self._state_lock, self._disk_lock = threading.Lock(), threading.Lock()
        self._failures: set[str] = set()

    def add(self, id: str, entries: Entries, changes: Changes) -> None:
        with self._state_lock:
            old = self._pending.get(id) or Update({}, {}, {})
            times = {**old.times, **dict.fromkeys(changes, time.time())}
            self._pending[id] = Update(entries, old.changes | changes, times)
        self.write_soon()

    def write_soon(self) -> None:
        with self._state_lock:
            if self._pending and self._timer is None:
                # No daemon, so that a game which exits without closing its host still writes.
                self._timer = threading.Timer(_DELAY_SECONDS, self._write_all)
                self._timer.name, self._timer.daemon = "modhost persistent", False
                self._timer.start()

    def write(self, id: str) -> None:
        """Write one mod's changes now."""
        if id not in self._pending:
            return
        with self._disk_lock:
            if (update := self._pending.get(id)) is None:
                return
            try:
                self._files.merge(id, update)
            except ModError as error:
                if error.message not in self._failures:
                    self._failures.add(error.message)
                    self._warn(id, f"{error} Persistent data stays in memory, and is tried again.")
                return
            with self._state_lock:
                if self._pending[id] is update:
                    del self._pending[id]

    def close(self) -> None:
        if (timer := self._timer) is not None:
            timer.cancel()
            timer.join()
        self._write_all()

    def _write_all(self) -> None:
        with self._state_lock:
            self._timer, ids = None, list(self._pending)
        for id in ids:
            self.write(id)
