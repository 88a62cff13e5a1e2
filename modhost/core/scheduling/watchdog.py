"""The process's one watchdog thread, and the clock that stands still when that thread does.

A suspended process or a sleeping laptop shows as a gap between two of the thread's wakes in which
no processor time was used. `uptime` leaves such gaps out.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter, process_time, sleep
from typing import Final
from weakref import WeakMethod

WATCHDOG_NAME: Final = "modhost watchdog"
INTERVAL: Final = 0.02
"""The seconds between two wakes."""
_LONGEST_GAP: Final = 4 * INTERVAL


class _Watchdog:
    """Calls its samplers at each wake. The thread runs only while there are any."""

    def __init__(self) -> None:
        self._samplers: tuple[WeakMethod[Callable[[], None]], ...] = ()
        self._last = perf_counter(), process_time(), 0.0
        """The real time and processor time of the last wake, and the total of the gaps."""
        self._pauses: list[float] = []
        """The `uptime` at which it stands, once for each thread that is at a breakpoint."""
        self._reset()

    def uptime(self) -> float:
        """Return real seconds, without the time in which the process was not running."""
        if pauses := self._pauses:
            return pauses[0]
        woke, _, lost = self._last
        now = perf_counter()
        return now - lost if now - woke <= _LONGEST_GAP else self._note_wake()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Make `uptime` stand still during a block, as if the process were suspended."""
        with self._lock:
            self._pauses = [*self._pauses, stood_at := self.uptime()]
        try:
            yield
        finally:
            with self._lock:
                self._last = (now := perf_counter()), process_time(), now - stood_at
                self._pauses = self._pauses[1:]

    def watch(self, sample: Callable[[], None]) -> None:
        """Call a method from the thread at each wake, until `unwatch` or until its object goes."""
        with self._lock:
            self._samplers += (WeakMethod(sample),)
            self._start()

    def unwatch(self, sample: Callable[[], None] | None) -> None:
        with self._lock:
            self._samplers = tuple(each for each in self._samplers if each() not in (sample, None))

    def after_fork(self) -> None:
        self._reset()
        self._start()

    def _reset(self) -> None:
        self._lock, self._is_running = threading.RLock(), False

    def _start(self) -> None:
        if self._samplers and not self._is_running:
            self._is_running = True
            threading.Thread(target=self._run, name=WATCHDOG_NAME, daemon=True).start()

    def _note_wake(self) -> float:
        with self._lock:
            woke, used_before, lost = self._last
            now, used = perf_counter(), process_time()
            if now - woke > _LONGEST_GAP:
                # A long call that holds the interpreter delays the thread too, but uses time.
                lost += max(0.0, now - woke - max(INTERVAL, used - used_before))
            self._last = now, used, lost
            return now - lost

    def _run(self) -> None:
        while True:
            sleep(INTERVAL)
            self._note_wake()
            self._sample()
            with self._lock:
                if not self._samplers:
                    self._is_running = False
                    return

    def _sample(self) -> None:
        for each in self._samplers:
            if (sample := each()) is None:
                self.unwatch(None)
            else:
                sample()


_watchdog: Final = _Watchdog()
uptime: Final = _watchdog.uptime
uptime_paused: Final = _watchdog.paused
watch: Final = _watchdog.watch
unwatch: Final = _watchdog.unwatch

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.after_fork)
