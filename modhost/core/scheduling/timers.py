"""Background work on game time: `spawn`, `after` and `every`."""

import math
from typing import Any, Protocol

from modhost.core.owner import Owner, Registration
from modhost.core.scheduling.alarms import EPSILON, Alarm
from modhost.core.scheduling.clock import Clock, checked_seconds
from modhost.core.scheduling.task import Task


class TimerCallback(Protocol):
    """What a timer needs of a `Callback`."""

    @property
    def owner(self) -> Owner: ...

    @property
    def working(self) -> bool: ...

    def start(self) -> Task[Any] | None: ...

    def cancel(self) -> None: ...


class Timer(Registration):
    """A callback that runs now, later or repeatedly. `cancel()` also ends a run that is waiting."""

    __slots__ = ("_alarm", "_callback", "_clock", "_due", "_period", "_task")

    def __init__(
        self,
        clock: Clock,
        callback: TimerCallback,
        *,
        delay: float | None = None,
        repeat: bool = False,
    ) -> None:
        super().__init__(callback.owner)
        self._due = clock.now + (0 if delay is None else checked_seconds(delay))
        self._clock = clock
        self._callback = callback
        self._period = delay if repeat else None
        self._alarm: Alarm | None = None
        self._task: Task[Any] | None = None
        self.hold()
        if delay is None:
            clock.soon(self._run)
        else:
            self._alarm = clock.at(self._due, self._run, self.owner)

    def release(self) -> None:
        self._callback.cancel()
        if self._alarm is not None:
            self._alarm.cancel()
        if self._task is not None:
            self._task.cancel()

    def _run(self) -> None:
        if not self.active:
            return
        if self._period is not None:
            self._set_next(self._period)
        if self._task is None or self._task.done:
            self._task = self._callback.start()
        if not self.active:
            self.release()  # It cancelled itself, and then began to wait.
        elif self._period is None:
            if self._task is None:
                self.cancel()
            else:
                self._task.then(self.cancel)
        elif not self._callback.working:
            self.cancel()

    def _set_next(self, period: float) -> None:
        """Schedule the next run without drift. Runs that one long tick skipped are dropped."""
        now = self._clock.now
        periods = math.floor((now + EPSILON - self._due) / period) + 1 if period > EPSILON else 0
        self._due = self._due + periods * period if periods else now
        self._alarm = self._clock.at(self._due, self._run, self.owner)
