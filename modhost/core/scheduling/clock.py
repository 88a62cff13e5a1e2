"""Game time, and the deterministic order in which everything that waits resumes."""

import math
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from time import thread_time
from typing import Any, Final, TypeVar, cast
from weakref import WeakKeyDictionary

import anyio
import anyio.lowlevel

from modhost.core.errors import ModError
from modhost.core.ownership.hosts import HostScope, entered, open_hosts
from modhost.core.ownership.owner import GAME, Owner, current_owner
from modhost.core.ownership.running import Caller, this_thread
from modhost.core.scheduling.actions import ActionBlock, ActionScheduler, GatedAction
from modhost.core.scheduling.alarms import Alarm, Alarms, Step
from modhost.core.scheduling.backends import Backend, current_backend, current_loop
from modhost.core.scheduling.future import Future, current_task
from modhost.core.scheduling.inline_task import InlineTask
from modhost.core.scheduling.sleep import Sleep
from modhost.core.scheduling.task import Task, end_tasks

T = TypeVar("T")

_SETTLING_TURNS: Final = 32
_SETTLING_SECONDS: Final = 0.004
"""So that a task which works in slices, with `sleep(0)` between them, does not lengthen ticks."""


def checked_seconds(seconds: float) -> float:
    if isinstance(seconds, (int, float)) and 0 <= seconds < math.inf:
        return seconds
    raise ModError(f"{seconds!r} is not a valid duration. Pass a number of seconds, 0 or more.")


class Clock:
    """Keeps game time and runs steps depth first: what a step triggers runs before the next.

    Steps that need no game time run as soon as the event loop does, with no tick.
    """

    def __init__(self) -> None:
        self.now = 0.0
        """Game time in seconds."""
        self.ticks = 0
        """The number of ticks that have begun."""
        self.passes = 0
        """The number of passes over the steps: one for each tick, and each between ticks."""
        self.host: Final = HostScope()
        """Internal: the host that it belongs to, which is the current one in its passes."""
        self.busy = False
        """Whether a pass is in progress."""
        self.tasks: dict[Task[Any], None] = {}
        """Internal: the unfinished tasks."""
        self.unparked: Final[set[Task[Any]]] = set()
        """Internal: those that wait for the event loop, as in real I/O, and not for a `Future`."""
        self.on_jump: Final[dict[object, Callable[[], None]]] = {}
        """Internal: what to call after `set_time`."""
        self.actions: Final = ActionScheduler(self)
        """Internal: finishes the actions under way, for a save."""
        self.alarms: Final = Alarms()
        """Internal: the steps that wait for a game time."""
        self.loop_task: object = None
        """Internal: the event loop's task that is making the pass."""
        self._tasks_by_owner: dict[Owner, dict[Task[Any], None]] = {}
        self._ready: deque[tuple[Step, Caller, int] | Alarm] = deque()
        self.triggered: Final[list[tuple[Step, Caller, int]]] = []
        """Internal: the steps that the running code has queued, which come before all others."""
        self._lock = anyio.Lock(fast_acquire=True)
        self._backend: Backend | None = None
        self._thread: threading.Thread | None = None
        self._is_scheduled = False
        self._crash: BaseException | None = None

    @property
    def can_run(self) -> bool:
        """Internal: whether it has an event loop. It keeps the first one that it is used in."""
        if self._backend is None and (backend := current_backend()) is not None:
            self._backend, self._thread = backend, threading.current_thread()
        return self._backend is not None

    @property
    def backend(self) -> Backend:
        """Internal: its event loop."""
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
        ours, running = self._backend, current_loop()
        if ours is not None and running is not None and running is not ours.loop:
            raise ModError(
                "the host cannot be used from another event loop than its own. "
                "Enter and use it in one: in async code, with 'async with Host(...)'."
            )

    @property
    def idle(self) -> bool:
        """Whether no step is running or ready to run."""
        return not (self.busy or self._ready or self.triggered)

    @property
    def has_queued_steps(self) -> bool:
        """Internal: whether any step is ready to run."""
        return bool(self._ready or self.triggered)

    @property
    def sleepers(self) -> int:
        """The number of waits for game time, not counting timers."""
        return self.alarms.sleepers

    @property
    def waits_for_io(self) -> bool:
        """Internal: whether some task is waiting for real I/O, and none for game time."""
        return not self.sleepers and bool(self.unparked)

    async def wait(self, seconds: float) -> None:
        """Wait for game time. A wait begun in one tick ends in a later one, even a wait of 0."""
        self.check_thread()
        sleep = Sleep(self, seconds, current_owner())
        try:
            await sleep.wait_done()
        finally:
            sleep.alarm.cancel()

    async def wait_idle(self) -> None:
        """Wait until everything that can run without game time has run."""
        idle: Future[None] = Future(self)
        self.when_idle(lambda: idle.finish(None))
        await idle

    def start(self, work: Awaitable[T], *, action: bool = False) -> Task[T]:
        """Run `work` as the game, whoever calls this, so that no unload cancels it.

        Its error is raised to whoever awaits the task or, if nobody does, from the next tick.
        With `action`, a save finishes it first, by ending the waits that hold it up.
        """
        if action and self.actions.is_finishing:
            return Task(GatedAction(work, ActionBlock(self.actions)), GAME, self)
        task = Task(work, GAME, self)
        task.action_depth += action
        return task

    def start_inline(self, work: Awaitable[T]) -> InlineTask[T]:
        """Like `start`, and faster, for work that awaits only hooks, game time and `Future`s."""
        return InlineTask(work, GAME, self)

    def action(self) -> ActionBlock:
        """Mark an `async with` block in one of the clock's tasks as an action.

        A save finishes the block first. While a save finishes others, entering it waits.
        """
        return ActionBlock(self.actions)

    def at(self, due: float, step: Step, owner: Owner = GAME) -> Alarm:
        """Run `step` in the first later tick that reaches the game time `due`."""
        return Alarm(self.alarms, due, step, owner, False)

    def sleep(self, seconds: float, wake: Step, owner: Owner = GAME) -> Alarm:
        """Run `wake` after `seconds` of game time, and count it among `sleepers` until then."""
        return Alarm(self.alarms, self.now + checked_seconds(seconds), wake, owner, True)

    def adopt(self, owner: Owner) -> None:
        """Internal: run that owner's waiting callbacks on this clock, whoever calls them."""
        _clocks[owner], owner.host = self, self.host

    def tasks_of(self, owner: Owner) -> Collection[Task[Any]]:
        """Internal: return an owner's unfinished tasks."""
        return self._tasks_by_owner.get(owner, ())

    def _add_task(self, task: Task[Any]) -> None:
        self.tasks[task] = self._tasks_by_owner.setdefault(task.owner, {})[task] = None
        self.unparked.add(task)

    def _remove_task(self, task: Task[Any]) -> None:
        self.unparked.discard(task)
        if self.tasks.pop(task, False) is None:
            del self._tasks_by_owner[task.owner][task]
            if not self._tasks_by_owner[task.owner]:
                del self._tasks_by_owner[task.owner]

    def soon(self, step: Step) -> None:
        """Run `step` when the running code has suspended, as if that code had called it."""
        running = this_thread.running
        self.triggered.append((step, running.caller or GAME, running.depth))
        self._schedule()

    def when_idle(self, step: Step) -> None:
        """Run `step` after all the queued steps, and all that they trigger."""
        self._ready.append((step, GAME, 0))
        self._schedule()

    def set_time(self, now: float) -> None:
        """Internal: jump to a saved game's time. Each wait keeps its remaining time."""
        self.alarms.shift(now - self.now)
        self.now = now
        for reschedule in list(self.on_jump.values()):
            reschedule()

    def crash(self, error: BaseException) -> None:
        """Raise an error of the game's from the next tick, when it has no caller to go to."""
        self._crash = self._crash or error

    async def tick(
        self, seconds: float, *, before: Step | None = None, after: Step | None = None
    ) -> None:
        """Internal: advance game time and run what is due, by time, load order and sequence."""
        checked_seconds(seconds)

        def advance() -> None:
            self.now += seconds
            self.ticks += 1
            if before is not None:
                self._ready.append((before, GAME, 0))
            self._ready += self.alarms.take_due(self.now)
            if after is not None:
                self._ready.append((after, GAME, 0))

        await self.run_pending(advance)
        self._raise_crash()

    async def run_pending(self, then: Step | None = None) -> None:
        """Make one pass: run the queued steps, and then `then` with all that it triggers."""
        if (task := current_task()) is not None and task.clock is self:
            raise ModError(
                "a hook or task cannot tick the host that runs it. Await the work itself."
            )
        async with self._lock:
            self.busy, self.loop_task = True, self.backend.current_task()
            self.passes += 1
            outer_hosts = self.host.begin_call()
            try:
                # Drained first, or the order would depend on whether the background task had run.
                if self._ready or self.triggered:
                    await self._drain()
                if then is not None:
                    self._ready.append((then, GAME, 0))
                    await self._drain()
            finally:
                self.busy, self.loop_task = False, None
                if outer_hosts is not None:
                    entered.set(outer_hosts)
                if self._ready or self.triggered:
                    self._schedule()

    async def settle(self) -> None:
        """Internal: give the event loop the turns that `asyncio.gather` and the like need.

        Otherwise the tick in which they end would depend on how the game runs its loop.
        """
        if self.idle and not self.unparked:
            return
        deadline = thread_time() + _SETTLING_SECONDS * (len(open_hosts) or 1)  # They take turns.
        for _ in range(_SETTLING_TURNS):
            if (self.idle and not self.unparked) or thread_time() > deadline:
                break
            await anyio.lowlevel.checkpoint()

    async def close(self, timeout: float) -> None:
        """Internal: cancel the remaining tasks, and give up any that outlast `timeout` seconds."""
        deadline = anyio.current_time() + timeout
        while self.tasks and anyio.current_time() < deadline:
            await end_tasks(self.tasks, timeout)  # A task's clean-up may start another.
        await end_tasks(self.tasks, 0)
        await self.run_pending()
        self._raise_crash()

    def _raise_crash(self) -> None:
        if self._crash is not None:
            error, self._crash = self._crash, None
            raise error

    async def _drain(self) -> None:
        running, ready, triggered = this_thread.running, self._ready, self.triggered
        while triggered or ready:
            while triggered:
                ready.appendleft(triggered.pop())
            caller, depth = running.caller, running.depth
            entry = ready.popleft()
            try:
                if isinstance(entry, Alarm):
                    running.caller, running.depth = GAME, 0
                    pause = entry.fire()
                else:
                    step, running.caller, running.depth = entry
                    pause = step()
            finally:
                running.outer_caller, running.depth = caller, depth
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
    """Return the running code's clock or, outside any host, a new one that never ticks."""
    task = cast("Task[Any] | None", this_thread.running.task)
    return clock_of(current_owner()) or (task.clock if task else Clock())
