"""A coroutine that the clock runs one step at a time.

Each lives in a real task of the event loop, so it may use real I/O and cancel scopes. The clock
wakes one and waits until it next suspends, which gives one order on asyncio and on trio.
"""

from __future__ import annotations

import types
from collections.abc import Awaitable, Callable, Generator, Iterable
from contextvars import Context, copy_context
from typing import TYPE_CHECKING, Any, Final, Protocol, TypeVar

import anyio

from modhost.core.errors import ModError
from modhost.core.ownership.running import Caller, Cause, task_owner, this_thread
from modhost.core.scheduling.abandon import abandon, lower_shields, suspend_forever
from modhost.core.scheduling.eager import BegunCall
from modhost.core.scheduling.future import Future
from modhost.core.scheduling.watchdog import uptime

if TYPE_CHECKING:
    from modhost.core.scheduling.backends import Latch
    from modhost.core.scheduling.clock import Clock

T = TypeVar("T")


class FaultHandler(Protocol):
    """The callback that a task finishes, which counts its failures."""

    def failed(self, error: BaseException) -> None: ...

    def succeeded(self) -> None: ...


class Task(Future[T | None]):
    """An awaitable that runs on the clock as `caller`'s owner. If cancelled, its result is None.

    With `isolate`, a mod's error becomes a fault of that callback, and the result is None too.
    """

    clock: Clock

    def __init__(
        self,
        work: Awaitable[T],
        caller: Caller,
        clock: Clock,
        *,
        isolate: FaultHandler | None = None,
    ) -> None:
        super().__init__(clock)
        self.owner = caller.owner
        """The mod or game that it runs as."""
        self.cause = this_thread.running.cause
        """Internal: the callback that started it."""
        self.cancelled = False
        """Whether `cancel` was called before it finished."""
        self.game_time_error: ModError | None = None
        """Internal: an error to raise in the task if it waits for game time."""
        self.action_depth = 0
        """Internal: the number of actions that it is in the middle of."""
        self.holds_game = False
        """Internal: whether it is a hook whose end the game awaits."""
        self.guest_calls: tuple[Any, ...] = ()
        """Internal: the calls of sandboxed code that are waiting in it, innermost first."""
        self.started_at: Final = clock.now
        """Internal: the game time at which it was made."""
        self._work: Awaitable[T] | None = work
        self._context: Context | None = None
        if type(work) is BegunCall:
            self._work, self._context = work.coroutine, work.context
        self._caller: Caller | None = caller
        self._isolate = isolate
        self._started = False
        self._depth = this_thread.running.depth + (isolate is not None)
        self._start_tick = clock.ticks
        self._scope: anyio.CancelScope | None = None
        self._parked: Latch | None = None
        self._awaited: Future[Any] | None = None
        self._paused: Latch | None = None
        self._interrupt: ModError | None = None
        self._is_scheduled = False
        self._given_up = False
        self._native: object = None
        if self.owner.is_mod and len(clock.tasks_of(self.owner)) >= self.owner.limits.tasks:
            self._discard()
            raise self.owner.limits.exceeded("tasks", "too many tasks are waiting at once")
        clock._add_task(self)
        self._held_steps: list[Any] = []
        if self._context is not None:  # What it has queued so far waits until it really suspends.
            self._held_steps, clock.triggered[:] = clock.triggered[:], []
        clock.soon(self._begin)

    def cancel(self) -> None:
        """Raise the event loop's cancellation where the task is waiting."""
        if self.done or self.cancelled:
            return
        self.clock.check_thread()
        self.cancelled = True
        if not self._is_scheduled:
            self._discard()
            self.finish(None)
        elif self._parked is not None:
            self.wake_soon()
        elif self._scope is not None:
            self._scope.cancel()

    def abort(self, error: ModError) -> None:
        """Internal: cancel a mod's task, and report `error` as its fault."""
        callback, handler, self._isolate = self.callback, self._isolate, None
        error.where = self.where or (callback.where if callback else None)
        if handler is None:
            self.owner.report(error, hook=callback.name if callback else "")
        else:
            handler.failed(error)
        self.cancel()

    def give_up(self) -> None:
        """Internal: end a task that ignores cancellation, by closing it instead of resuming it."""
        self.cancel()
        self._given_up = True
        lower_shields(self._work)
        if self._scope is not None:
            self._scope.cancel()
        if self._native is not None:
            self.clock.backend.interrupt(self._native)

    def waits_for(self) -> Iterable[Future[Any]]:
        return () if self._awaited is None else (self._awaited,)

    async def join(self) -> T | None:
        """Wait for the result. Cancelling the waiter cancels the task."""
        try:
            return await self.wait()
        finally:
            self.cancel()

    @property
    def where(self) -> str:
        """`file:line` at which its code is waiting, or ""."""
        if self.guest_calls:
            return str(self.guest_calls[-1].where)
        if (frame := getattr(self._work, "cr_frame", None)) is None:
            return getattr(self._work, "where", "")
        return f"{frame.f_code.co_filename}:{frame.f_lineno}"

    @property
    def callback(self) -> Cause | None:
        """Internal: the callback whose call it finishes, if any."""
        return None if self._caller is None else self._caller.cause

    @property
    def is_current(self) -> bool:
        """Internal: whether it is running, rather than an asyncio task that it starts eagerly."""
        return self._native is self.clock.backend.current_task()

    @property
    def parked(self) -> bool:
        """Internal: whether it is waiting for a `Future`, rather than for real I/O."""
        return self._parked is not None

    async def park(self, awaited: Future[Any]) -> None:
        """Internal: suspend the task until the clock runs its `wake_soon`."""
        if self._given_up:
            await suspend_forever()
        self._parked, self._awaited = self.clock.backend.latch(), awaited
        if self.game_time_error is not None:
            self.clock.when_idle(self._refuse_game_time)
        self.clock.unparked.discard(self)
        try:
            await self._parked.wait()
        finally:
            if not self.done:
                self.clock.unparked.add(self)
            self._parked = self._awaited = None
        if self._interrupt is not None:
            error, self._interrupt = self._interrupt, None
            raise error

    def wake_soon(self) -> None:
        """Internal: queue the step that resumes a parked task."""
        self.clock.soon(self._wake)

    def _begin(self) -> Awaitable[None] | None:
        self.clock.triggered.extend(self._held_steps)
        self._held_steps = []
        if self.done:
            return None
        self._is_scheduled = True
        self.clock.backend.start(self._main)
        return self._until_paused()

    def _wake(self) -> Awaitable[None] | None:
        if self.cancelled and self._scope is not None:
            self._scope.cancel()
        if self._parked is None or self._given_up:
            return None
        self._parked.set()
        return self._until_paused()

    def _refuse_game_time(self) -> Awaitable[None] | None:
        # Everything else has run and the task still waits, so what it waits for needs a tick.
        if self._parked is None or not self.clock.sleepers:
            return None
        self._interrupt = self.game_time_error
        return self._wake()

    def _until_paused(self) -> Awaitable[None]:
        self._paused = self.clock.backend.latch()
        return self._paused.wait()

    def _pause(self) -> None:
        if self._paused is not None:
            self._paused.set()
            self._paused = None

    async def _main(self) -> None:
        task_owner.set(self.owner)
        self._native = self.clock.backend.current_task()
        result = None
        try:
            with anyio.CancelScope() as self._scope:
                if not self.cancelled:
                    result = await self._drive()
            if self._isolate is not None:
                self._isolate.succeeded()
        except BaseException as error:
            self._crashed(error)
        finally:
            self._discard()
            self.finish(result)
            self._pause()

    @types.coroutine
    def _drive(self) -> Generator[Any, Any, T | None]:
        """Pass every suspension through to the event loop, and notify the clock of each."""
        assert self._work is not None
        self._started = True
        steps = self._work.__await__()
        advance: Callable[[Any], Any] = steps.send
        value, context = None, self._context or copy_context()
        try:
            while not self._given_up:
                request = context.run(self._step, advance, value)
                self._pause()
                try:
                    advance, value = steps.send, (yield request)
                except BaseException as error:
                    advance, value = steps.throw, error
        except StopIteration as stop:
            return stop.value  # type: ignore[no-any-return]
        finally:
            value = None
        context.run(self._step, lambda _: abandon(steps, self._work), None)
        return None

    def _step(self, advance: Callable[[Any], Any], value: Any) -> Any:
        running = this_thread.running
        task, caller, depth = running.task, running.caller, running.depth
        running.task, running.caller = self, self._caller
        running.depth = self._depth if self._start_tick == self.clock.ticks else 0
        try:
            return advance(value)
        finally:
            running.task, running.outer_caller, running.depth = task, caller, depth

    def _crashed(self, error: BaseException) -> None:
        is_cancellation = isinstance(error, anyio.get_cancelled_exc_class())
        is_expected = is_cancellation and (self.cancelled or self.owner.stopped)
        if self._given_up or is_expected or self.owner.faults.is_stop(error):
            return
        if self.owner.is_mod and (self._isolate is not None or not self._listeners):
            try:
                if self._isolate is None:
                    self.owner.report(error)
                else:
                    self._isolate.failed(error)
            except (KeyboardInterrupt, SystemExit) as interrupt:
                self.clock.crash(interrupt)
            return
        if not self._listeners:
            self.clock.crash(error)
        self.fail(error)

    def _discard(self) -> None:
        if not self._started and (close := getattr(self._work, "close", None)):
            close()
        self._work = self._isolate = self._caller = self._scope = self._native = self.cause = None
        self._context = None

    def _complete(self, result: T | None, error: BaseException | None) -> None:
        self.clock._remove_task(self)
        super()._complete(result, error)


async def end_tasks(tasks: Iterable[Task[Any]], seconds: float) -> list[str]:
    """Cancel tasks, and give up those that outlast `seconds`. Return where each of those waited."""
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    left = await wait_for_tasks(tasks, seconds)
    places = [task.where for task in left]
    for task in left:
        task.give_up()
    for task in await wait_for_tasks(left, seconds):
        task.finish(None)  # It waits for a thread, and is closed when that ends.
    return places


async def wait_for_tasks(tasks: list[Task[Any]], seconds: float) -> list[Task[Any]]:
    """Wait for at most `seconds` in which the process runs, and return the unfinished tasks."""
    deadline = uptime() + seconds
    while tasks:
        with anyio.move_on_after(deadline - uptime()):
            for task in tasks:
                await task.wait_done()
        tasks = [task for task in tasks if not task.done]
        if uptime() >= deadline:
            break
    return tasks
