"""Background work on game time: `spawn`, `after` and `every`."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from modhost.core.ownership.restorable import Restorable
from modhost.core.scheduling.alarms import EPSILON, Alarm
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.task import Task


class TimerCallback(Protocol):
    """What a timer needs of a `Callback`."""

    function: Callable[..., Any]

    def invoke(self) -> Any: ...

    def start(self) -> Task[Any] | None: ...

    def cancel(self) -> None: ...


class Timer(Restorable):
    """A callback that runs now, later or repeatedly. `cancel()` also ends a run that is waiting."""

    # A timer that a save has only promised has these until its mod has started.
    callback: TimerCallback | None = None
    """Internal: what it runs."""
    task: Task[Any] | None = None
    """Internal: the rest of its last run."""
    alarm: Alarm | None = None
    """Internal: its next run."""

    __noun__ = "timer"

    def __init__(self, clock: Clock, callback: TimerCallback, period: float | None = None) -> None:
        super().__init__()
        self.callback, self.task, self.alarm = callback, None, None
        self._clock, self._period = clock, period
        self.hold(pin=True)

    @property
    def has_fired(self) -> bool:
        """Internal: whether its last run has begun."""
        return self.alarm is not None and self.alarm.is_over

    def set(self, delay: float | None) -> None:
        """Internal: run after `delay` seconds or, with None, once the running code is done."""
        if self.alarm is not None:
            self.alarm.cancel()
        if delay is None:
            self._clock.soon(self._run)
        else:
            self._set_due(self._clock.now + delay)

    def release(self) -> None:
        for each in (self.callback, self.alarm, self.task):
            if each is not None:
                each.cancel()

    def _set_due(self, due: float) -> None:
        self.alarm = self._clock.at(due, self._run, self.owner)
        self._note_change()

    def _note_change(self) -> None:
        if self.call is not None and self.call.handle is self:
            self.owner.calls.note_change(self.call)

    def _run(self) -> None:
        if not self.active or self.callback is None:
            return
        if self._period is None or self.alarm is None:
            self._note_change()
        else:
            self._set_due(self._next_due(self.alarm.due, self._period))
        if self.task is None or self.task.done:
            self.task = self.callback.start()
        if not self.active:
            self.release()  # It cancelled itself, and then began to wait.
        elif self._period is None:
            self._finish() if self.task is None else self.task.then(self._finish)

    def _finish(self) -> None:
        if self.active and (self.alarm is None or self.has_fired):  # An undo may have set it again.
            self.cancel()

    def _next_due(self, last: float, period: float) -> float:
        """Return the next run's time, without drift. Runs that a long tick skipped are dropped."""
        now = self._clock.now
        periods = math.floor((now + EPSILON - last) / period) + 1 if period > EPSILON else 0
        return last + periods * period if periods else now
