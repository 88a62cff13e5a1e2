"""Finding out whether a handler has changed anything that a save holds."""

from collections.abc import Callable
from typing import Final

from modhost.core.ownership.quota import Quota
from modhost.core.scheduling.clock import Clock

_READS_PER_PASS: Final = 200
"""Limits what a loop of handlers costs. Beyond it, a handler is assumed to change something."""


class FingerprintReader:
    """Reads fingerprints of the saved state."""

    def __init__(self, fingerprint: Callable[[], object], clock: Clock) -> None:
        self._fingerprint = fingerprint
        self._reads = Quota(lambda: clock.passes)

    def read(self) -> object | None:
        """Return a value to compare with another, or None if the state is unknown."""
        if self._reads.spend() > _READS_PER_PASS:
            return None
        try:
            return self._fingerprint()
        except Exception:  # The script must go on. A save or an undo raises this error itself.
            return None


class ChangeTracker:
    """Tracks whether the state has changed between any `start` and the next `stop`."""

    def __init__(self, state: FingerprintReader) -> None:
        self._state = state
        self._before: object | None = None
        self._changed = False

    def start(self) -> None:
        if not self._changed and self._before is None:
            self._before = self._state.read()
            self._changed = self._before is None

    def stop(self) -> None:
        self.has_changed()
        self._before = None

    def has_changed(self) -> bool:
        if self._before is not None and self._state.read() != self._before:
            self._changed, self._before = True, None
        return self._changed
