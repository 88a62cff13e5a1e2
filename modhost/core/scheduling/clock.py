"""Game time, and the one order in which everything that waits goes on."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Awaitable, Collection
from typing import Any, Final, TypeVar, cast
from weakref import WeakKeyDictionary

import anyio

from modhost.core.errors import ModError
from modhost.core.owner import GAME, Owner, current_owner
from modhost.core.running import Caller, this_thread
from modhost.core.scheduling.alarms import Alarm, Alarms, Step
from modhost.core.scheduling.backends import Backend, current_backend
from modhost.core.scheduling.future import Future, current_task
from modhost.core.scheduling.task import Task, end_tasks

T = TypeVar("T")


def checked_seconds(seconds: float) -> float:
    if isinstance(seconds, (int, float)) and 0 <= seconds < math.inf:
        return seconds
    raise ModError(f"{seconds!r} is no length of time. Give seconds, as a number from 0 up.")


class Clock:
    """Runs steps one at a time, depth first: what a step sets off runs before the next in line.

    Steps that need no game time run as soon as the event loop does, with no tick.
    """

    def __init__(self) -> None:
        self.now = 0.0
        """Game time in seconds."""
        self.ticks = 0
        self.turns = 0
        """Counts ticks, and the runs of steps between them."""
        self.busy = False
        """Whether a turn is under way."""
        self.tasks: dict[Task[Any], None] = {}
        self._tasks_by_owner: dict[Owner, dict[Task[Any], None]] = {}
        self._alarms = Alarms()
        self._ready: deque[tuple[Step, Caller, int]] = deque()
        self._triggered: list[tuple[Step, Caller, int]] = []
        self._lock = anyio.Lock(fast_acquire=True)
        self._backend: Backend | None = None
        self._thread: threading.Thread | None = None
        self._is_scheduled = False
        self._crash: BaseException | None = None

    @property
    def can_run(self) -> bool:
        """Whether it has an event loop. It keeps the first one that it is used in."""
        if self._backend is None and (backend := current_backend()) is not None:
            self._backend, self._thread = backend, threading.current_thread()
        return self._backend is not None

    @property
    def backend(self) -> Backend:
        if self._backend is None and not self.can_run:
            raise ModError("the host is not running. Enter it first, with 'with' or 'async with'.")
        return cast(Backend, self._backend)

    def check_thread(self) -> None:
        """Raise `ModError` if the caller is not on the thread of the clock's event loop."""
        if self._thread is not None and self._thread is not threading.current_thread():
            raise ModError(
                f"the host runs on the thread '{self._thread.name}', and cannot be used from "
                f"'{threading.current_thread().name}'. Pass the call to its thread, as in a queue."
            )

    def check_loop(self) -> None:
        """Raise `ModError` if the caller is on another thread, or in another event loop."""
        self.check_thread()
        ours, running = self._backend, current_backend()
        if ours is not None and running is not None and running.loop is not ours.loop:
            raise ModError(
                "the host cannot be used from another event loop than its own. "
                "Enter and use it in one: in async code, with 'async with Host(...)'."
            )

    @property
    def idle(self) -> bool:
        return not (self.busy or self._ready or self._triggered)

    @property
    def sleepers(self) -> int:
        """How many things wait for game time, not counting timers."""
        return self._alarms.sleepers

    @property
    def waits_for_io(self) -> bool:
        """Whether some task waits for the real world, and none for game time."""
        return not self.sleepers and not all(task.parked for task in self.tasks)

    async def wait(self, seconds: float) -> None:
        """Waits for game time. A wait begun in one tick ends in a later one, even a wait of 0."""
        self.check_thread()
        elapsed: Future[None] = Future(self)
        alarm = self.sleep(seconds, lambda: elapsed.finish(None), current_owner())
        try:
            await elapsed.wait_done()
        finally:
            alarm.cancel()

    async def wait_idle(self) -> None:
        """Waits until all that can run without game time has."""
        idle: Future[None] = Future(self)
        self.when_idle(lambda: idle.finish(None))
        await idle

    def start(self, work: Awaitable[T]) -> Task[T]:
        """Runs `work` as the game, whoever asks, so that no unload cuts it short.

        Its error goes to whoever awaits the task or, if nobody does, out of the next tick.
        """
        return Task(work, GAME, self)

    def at(self, due: float, step: Step, owner: Owner = GAME) -> Alarm:
        """Runs `step` in the first tick from now on that reaches the game time `due`."""
        return self._alarms.add(due, owner, step)

    def sleep(self, seconds: float, wake: Step, owner: Owner = GAME) -> Alarm:
        """Like `at`, for something that is held up until `wake` runs or is cancelled."""
        return self._alarms.add(self.now + checked_seconds(seconds), owner, wake, is_sleep=True)

    def adopt(self, owner: Owner) -> None:
        """Run that owner's waiting callbacks on this clock, whoever calls them."""
        _clocks[owner] = self

    def tasks_of(self, owner: Owner) -> Collection[Task[Any]]:
        return self._tasks_by_owner.get(owner, ())

    def _add_task(self, task: Task[Any]) -> None:
        self.tasks[task] = self._tasks_by_owner.setdefault(task.owner, {})[task] = None

    def _remove_task(self, task: Task[Any]) -> None:
        if self.tasks.pop(task, False) is None:
            del self._tasks_by_owner[task.owner][task]
            if not self._tasks_by_owner[task.owner]:
                del self._tasks_by_owner[task.owner]

    def soon(self, step: Step) -> None:
        """Runs `step` when what is running now has suspended, as if that had called it."""
        running = this_thread.running
        self._triggered.append((step, running.caller or GAME, running.depth))
        self._schedule()

    def when_idle(self, step: Step) -> None:
        """Runs `step` after all the steps that are in line, and all that they set off."""
        self._ready.append((step, GAME, 0))
        self._schedule()

    def set_time(self, now: float) -> None:
        """Jumps to a saved game's time. Whatever waits has as long to go as it had."""
        self._alarms.shift(now - self.now)
        self.now = now

    def crash(self, error: BaseException) -> None:
        """Keeps an error of the game's that has no caller, to raise it from the next tick."""
        self._crash = self._crash or error

    async def tick(
        self, seconds: float, *, before: Step | None = None, after: Step | None = None
    ) -> None:
        """Advances game time and runs what is due, by time, load order and sequence."""
        checked_seconds(seconds)

        def advance() -> None:
            self.now += seconds
            self.ticks += 1
            for step in (before, *self._alarms.take_due(self.now), after):
                if step is not None:
                    self._ready.append((step, GAME, 0))

        await self.run_pending(advance)
        self._raise_crash()

    async def run_pending(self, then: Step | None = None) -> None:
        """Takes a turn: runs the steps that are in line, and `then` with all that it sets off."""
        if (task := current_task()) is not None and task.clock is self:
            raise ModError(
                "a hook or task cannot tick the host that runs it. Await the work itself."
            )
        async with self._lock:
            self.busy = True
            self.turns += 1
            try:
                # Drained first, or the order would depend on whether the pump had got to it.
                if self._ready or self._triggered:
                    await self._drain()
                if then is not None:
                    self._ready.append((then, GAME, 0))
                    await self._drain()
            finally:
                self.busy = False
                if self._ready or self._triggered:
                    self._schedule()

    async def close(self, timeout: float) -> None:
        """Cancels the tasks that are left, and gives up those that outlast `timeout` seconds."""
        deadline = anyio.current_time() + timeout
        while (
            self.tasks and anyio.current_time() < deadline
        ):  # A task's clean-up may start another.
            await end_tasks(self.tasks, timeout)
        await end_tasks(self.tasks, 0)
        await self.run_pending()
        self._raise_crash()

    def _raise_crash(self) -> None:
        if self._crash is not None:
            error, self._crash = self._crash, None
            raise error

    async def _drain(self) -> None:
        running, ready, triggered = this_thread.running, self._ready, self._triggered
        while triggered or ready:
            while triggered:
                ready.appendleft(triggered.pop())
            outer = running.caller, running.depth
            step, running.caller, running.depth = ready.popleft()
            try:
                pause = step()
            finally:
                running.caller, running.depth = outer
            if pause is not None:
                await pause

    def _schedule(self) -> None:
        if not (self.busy or self._is_scheduled):
            self.backend.start(self._run_in_background)
            self._is_scheduled = True

    async def _run_in_background(self) -> None:
        self._is_scheduled = False
        try:
            await self.run_pending()
        except anyio.get_cancelled_exc_class():
            self._is_scheduled = True  # The event loop is shutting down.
        except BaseException as error:
            self.crash(error)


_clocks: Final[WeakKeyDictionary[Owner, Clock]] = WeakKeyDictionary()


def clock_of(owner: Owner) -> Clock | None:
    """Return the clock of the host that runs a mod."""
    return _clocks.get(owner)


def ambient_clock() -> Clock:
    """The clock of whatever is running or, with no host about, a new one that never ticks."""
    task = cast("Task[Any] | None", this_thread.running.task)
    return clock_of(current_owner()) or (task.clock if task else Clock())
