"""Background work on game time: `spawn`, `after` and `every`."""

import math
from collections.abc import Callable
from typing import Any, Final, Protocol

from modhost.core.owner import Owner
from modhost.core.restorable import Restorable
from modhost.core.scheduling.alarms import EPSILON, Alarm
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.task import Task


class TimerCallback(Protocol):
    """What a timer needs of a `Callback`."""

    function: Callable[..., Any]

    @property
    def working(self) -> bool: ...

    def start(self) -> Task[Any] | None: ...

    def cancel(self) -> None: ...

    def copy(self) -> "TimerCallback": ...


class Timer(Restorable):
    """A callback that runs now, later or repeatedly. `cancel()` also ends a run that is waiting."""

    __slots__ = ("_alarm", "_clock", "_due", "callback", "period", "task")

    def __init__(self, clock: Clock, owner: Owner, where: str, period: float | None = None) -> None:
        super().__init__(owner, where)
        self.period: Final = period
        """Internal: the seconds between its runs, if it repeats."""
        self.callback: TimerCallback | None = None
        """Internal: what it runs. A restored timer has none until its mod has started."""
        self.task: Task[Any] | None = None
        """Internal: the rest of its last run."""
        self._clock = clock
        self._due = 0.0
        self._alarm: Alarm | None = None
        self.hold()

    @property
    def time_left(self) -> float | None:
        """Internal: the seconds until its next run, or None if there will be none."""
        is_set = self._alarm is not None and not self._alarm.is_over
        return max(0.0, self._due - self._clock.now) if is_set else None

    def set(self, delay: float | None) -> None:
        """Internal: run after `delay` seconds or, with None, once the running code is done."""
        if self._alarm is not None:
            self._alarm.cancel()
        if delay is None:
            self._clock.soon(self._run)
        else:
            self._due = self._clock.now + delay
            self._alarm = self._clock.at(self._due, self._run, self.owner)

    def release(self) -> None:
        for each in (self.callback, self._alarm, self.task):
            if each is not None:
                each.cancel()

    def revival(self) -> Callable[[], None] | None:
        if self.callback is None or self.id is None:
            return None
        callback = self.callback.copy()

        def revive() -> None:
            self.reactivate()
            self.callback, self.task = callback, None

        return revive

    def _run(self) -> None:
        if not self.active or self.callback is None:
            return
        if self.period is not None:
            self._set_next(self.period)
        if self.task is None or self.task.done:
            self.task = self.callback.start()
        if not self.active:
            self.release()  # It cancelled itself, and then began to wait.
        elif self.period is not None:
            if not self.callback.working:
                self.cancel()
        elif self.task is None:
            self._finish()
        else:
            self.task.then(self._finish)

    def _finish(self) -> None:
        if self.time_left is None:  # An undo may have set it again.
            self.cancel()

    def _set_next(self, period: float) -> None:
        """Schedule the next run without drift. Runs that one long tick skipped are dropped."""
        now = self._clock.now
        periods = math.floor((now + EPSILON - self._due) / period) + 1 if period > EPSILON else 0
        self._due = self._due + periods * period if periods else now
        self._alarm = self._clock.at(self._due, self._run, self.owner)
