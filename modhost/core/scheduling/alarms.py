"""The queue of steps that are due at a game time."""

from __future__ import annotations

import heapq
from collections.abc import Awaitable, Callable
from operator import attrgetter
from typing import Final, TypeAlias

from modhost.core.ownership.owner import GAME, Owner

Step: TypeAlias = Callable[[], Awaitable[None] | None]
"""Runs until something suspends. If that is in another task, it returns what to wait for."""

EPSILON: Final = 1e-6
"""The tolerance that makes sixty ticks of 1/60 s a second, whatever the rounding."""


_BY_RANK: Final = attrgetter("owner.rank")


class Alarm:
    """A step that runs once, at a game time, unless it is cancelled."""

    __slots__ = ("_alarms", "_is_sleep", "_step", "due", "owner", "serial")

    def __init__(
        self, alarms: Alarms, due: float, step: Step, owner: Owner, is_sleep: bool
    ) -> None:
        self.due = due
        self.serial = alarms.count
        self.owner = owner
        self._is_sleep = is_sleep
        self._alarms = alarms
        self._step: Step | None = step
        alarms.count += 1
        alarms.sleepers += is_sleep
        if due in alarms.by_time:
            alarms.by_time[due].append(self)
        else:
            alarms.add_time(due, [self])

    @property
    def is_over(self) -> bool:
        return self._step is None

    def fire(self) -> Awaitable[None] | None:
        if (step := self._step) is None:
            return None
        self._step = None
        self._alarms.sleepers -= self._is_sleep
        return step()

    def fire_early(self) -> Awaitable[None] | None:
        step = self._step
        self.cancel()
        return None if step is None else step()

    def cancel(self) -> None:
        if self._step is not None:
            self._step, self.owner = None, GAME
            self._alarms.sleepers -= self._is_sleep
            self._alarms.count_cancelled()


class Alarms:
    """Alarms by time. Cancelled ones stay until they are half of all."""

    def __init__(self) -> None:
        self.by_time: dict[float, list[Alarm]] = {}
        """Each list is in order of creation."""
        self.count = 0
        """How many alarms have been added."""
        self.sleepers = 0
        self._times: list[float] = []
        """The keys of `by_time`, as a heap."""
        self._removed = self._cancelled = 0

    def add_time(self, due: float, alarms: list[Alarm]) -> None:
        self.by_time[due] = alarms
        heapq.heappush(self._times, due)

    def shift(self, seconds: float) -> None:
        """Move every alarm in time, and drop the cancelled ones."""
        waiting = [each for alarms in self.by_time.values() for each in alarms if not each.is_over]
        self.by_time = {}
        for alarm in sorted(waiting, key=attrgetter("serial")):
            alarm.due += seconds
            self.by_time.setdefault(alarm.due, []).append(alarm)
        self._times = sorted(self.by_time)
        self._removed, self._cancelled = self.count - len(waiting), 0

    def take_due(self, now: float) -> list[Alarm]:
        """Remove the due alarms and return them, by time, load order and sequence."""
        times, due = self._times, list[Alarm]()
        while times and times[0] <= now + EPSILON:
            due += self.by_time.pop(heapq.heappop(times))
        if due:
            self._removed += len(due)
            due.sort(key=_BY_RANK if due[0].due == due[-1].due else _full_order)
        return due

    def count_cancelled(self) -> None:
        self._cancelled += 1
        if self._cancelled * 2 > self.count - self._removed:
            self.shift(0)


def _full_order(alarm: Alarm) -> tuple[int, int, int]:
    return round(alarm.due / EPSILON), alarm.owner.rank, alarm.serial
