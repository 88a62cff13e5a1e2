"""Actions: work that a save must not cut in half, and how it is finished without game time."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Generator, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Generic, Self, TypeVar

from modhost.core.scheduling.alarms import EPSILON, Alarm
from modhost.core.scheduling.future import Future, current_task
from modhost.core.scheduling.task import Task

if TYPE_CHECKING:
    from modhost.core.scheduling.clock import Clock

T = TypeVar("T")

FINISH_SECONDS: Final = 5
"""How much waiting an action may have left when it has to finish."""
_SHORTEST_WAIT: Final = 1 / 60
"""Even a wait of 0 lasts a tick, so a loop of them reaches the limit."""


class Gate(Future[None]):
    """What a new action waits for while the others are being finished."""


@dataclass(frozen=True)
class Unfinished:
    """An action that cannot be finished."""

    action: Task[Any]
    culprit: Task[Any]
    """The task that holds it up: the innermost of a mod's, if there is one."""
    is_too_long: bool
    """Whether it waits for too much game time, rather than for something else."""


class ActionScheduler:
    """Finishes one clock's actions on request, and holds back new ones meanwhile."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._finishers = 0
        self._gates: list[Gate] = []
        self.is_finishing = False

    def gate(self) -> Gate | None:
        """Return what a new action must wait for, or None if it may begin now."""
        if not self.is_finishing:
            return None
        self._gates.append(gate := Gate(self._clock))
        return gate

    def involved(self, others: Iterable[Task[Any]]) -> list[Task[Any]]:
        """Return the actions under way, `others`, and every task that those wait for."""
        needed = Future.dependencies(self._under_way(others))
        return [each for each in needed if isinstance(each, Task)]

    def _under_way(self, others: Iterable[Task[Any]]) -> list[Task[Any]]:
        return [*(task for task in self._clock.tasks if task.action_depth), *others]

    async def finish(self, others: Callable[[], Iterable[Task[Any]]]) -> Unfinished | None:
        """Finish the actions and the tasks that `others` returns, or return one that cannot be.

        What was held back resumes when the caller next waits.
        """

        def under_way() -> list[Task[Any]]:
            return self._under_way(others())

        if not under_way():
            return None
        self._finishers, self.is_finishing = self._finishers + 1, True
        try:
            return await self._finish(under_way)
        finally:
            self._finishers -= 1
            if not self._finishers:
                gates, self._gates, self.is_finishing = self._gates, [], False
                for gate in gates:
                    gate.finish(None)

    async def _finish(self, under_way: Callable[[], list[Task[Any]]]) -> Unfinished | None:
        clock = self._clock
        timeline = _Timeline(clock)
        while True:
            await clock.wait_idle()
            if clock.has_queued_steps:
                continue
            if not (actions := under_way()):
                return None
            needed = list(Future.dependencies(actions))
            # An action that one under way waits for is part of it, and not a new one.
            if gates := [each for each in needed if isinstance(each, Gate)]:
                for gate in gates:
                    gate.finish(None)
            elif alarms := timeline.advance([each.alarm for each in needed if each.alarm]):
                for alarm in alarms:
                    clock.soon(alarm.fire_early)
            else:
                return _blame(actions[0])


class _Timeline:
    """The order in which alarms would fire if game time passed."""

    def __init__(self, clock: Clock) -> None:
        self._start = self._now = clock.now
        self._first_new = clock.alarms.count
        self._due: dict[Alarm, float] = {}

    def advance(self, alarms: Collection[Alarm]) -> list[Alarm]:
        """Return those that fire next, in order, or none if that exceeds the limit."""
        for alarm in alarms:
            due = alarm.due
            if alarm.serial >= self._first_new:
                due = self._now + max(due - self._start, _SHORTEST_WAIT)
            self._due.setdefault(alarm, due)
        in_time = [a for a in alarms if self._due[a] <= self._start + FINISH_SECONDS + EPSILON]
        self._now = max(self._now, min(map(self._due.__getitem__, in_time), default=0.0))
        return sorted(
            (alarm for alarm in in_time if self._due[alarm] <= self._now + EPSILON),
            key=lambda alarm: (alarm.owner.rank, alarm.serial),
        )


def _blame(action: Task[Any]) -> Unfinished:
    needed = list(Future.dependencies([action]))
    tasks = [each for each in needed if isinstance(each, Task)]
    culprit = ([task for task in tasks if task.owner.is_mod] or tasks)[-1]
    is_too_long = any(each.alarm for each in Future.dependencies([culprit]))
    return Unfinished(action, culprit, is_too_long)


class ActionBlock:
    """The context manager that `Clock.action` returns."""

    def __init__(self, scheduler: ActionScheduler) -> None:
        self._scheduler = scheduler
        self._task: Task[Any] | None = None

    async def __aenter__(self) -> Self:
        if gate := self._scheduler.gate():
            await gate
        if task := current_task():
            self._task = task
            task.action_depth += 1
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._task is not None:
            self._task.action_depth -= 1
            self._task = None

    def split(self) -> Awaitable[None] | None:
        """End one action and begin the next. Return what to await if a save must come between."""
        return self._enter_again() if self._scheduler.is_finishing else None

    async def _enter_again(self) -> None:
        await self.__aexit__()
        await self.__aenter__()


class GatedAction(Generic[T]):
    """Awaits `work` as an action. Unlike a coroutine, it closes `work` if that never begins."""

    def __init__(self, work: Awaitable[T], block: ActionBlock) -> None:
        self._work, self._block = work, block

    def __await__(self) -> Generator[Any, Any, T]:
        return self._run().__await__()

    def close(self) -> None:
        if close := getattr(self._work, "close", None):
            close()

    async def _run(self) -> T:
        try:
            async with self._block:
                return await self._work
        finally:
            self.close()
