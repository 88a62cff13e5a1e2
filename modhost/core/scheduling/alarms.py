"""The queue of steps that are due at a game time."""

from __future__ import annotations

import heapq
from collections.abc import Awaitable, Callable
from typing import Final, TypeAlias

from modhost.core.owner import GAME, Owner

Step: TypeAlias = Callable[[], Awaitable[None] | None]
"""Runs until something suspends. If that is in another task, it returns what to wait for."""

EPSILON: Final = 1e-6
"""The tolerance that makes sixty ticks of 1/60 s a second, whatever the rounding."""


class Alarm:
    """A step that runs once, at a game time, unless it is cancelled."""

    __slots__ = ("_alarms", "_is_sleep", "_step", "due", "owner", "serial")

    def __init__(
        self, alarms: Alarms, due: float, owner: Owner, step: Step, is_sleep: bool
    ) -> None:
        self.due = due
        self.serial = alarms.count
        self.owner = owner
        self._is_sleep = is_sleep
        self._alarms = alarms
        self._step: Step | None = step

    @property
    def is_over(self) -> bool:
        return self._step is None

    def fire(self) -> Awaitable[None] | None:
        step = self._take_step()
        return None if step is None else step()

    def cancel(self) -> None:
        if self._take_step() is not None:
            self.owner = GAME
            self._alarms._count_cancelled()

    def _take_step(self) -> Step | None:
        step, self._step = self._step, None
        if step is not None:
            self._alarms.sleepers -= self._is_sleep
        return step


class Alarms:
    """A heap of alarms. Cancelled ones stay in it until they are half of it."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Alarm]] = []
        self.count = 0
        """How many alarms have been added."""
        self._cancelled = 0
        self.sleepers = 0

    def add(self, due: float, owner: Owner, step: Step, *, is_sleep: bool = False) -> Alarm:
        alarm = Alarm(self, due, owner, step, is_sleep)
        self.count += 1
        self.sleepers += is_sleep
        heapq.heappush(self._heap, (due, alarm.serial, alarm))
        return alarm

    def shift(self, seconds: float) -> None:
        for _, _, alarm in self._heap:
            alarm.due += seconds
        self._heap = [(alarm.due, serial, alarm) for _, serial, alarm in self._heap]
        heapq.heapify(self._heap)

    def take_due(self, now: float) -> list[Step]:
        """Remove the due alarms and return their steps, by time, load order and sequence."""
        heap, due = self._heap, []
        while heap and heap[0][0] <= now + EPSILON:
            time, serial, alarm = heapq.heappop(heap)
            due.append((round(time / EPSILON), alarm.owner.rank, serial, alarm.fire))
        return [fire for _, _, _, fire in sorted(due)] if due else []

    def _count_cancelled(self) -> None:
        self._cancelled += 1
        if self._cancelled * 2 > len(self._heap):
            self._heap = [entry for entry in self._heap if not entry[2].is_over]
            heapq.heapify(self._heap)
            self._cancelled = 0
