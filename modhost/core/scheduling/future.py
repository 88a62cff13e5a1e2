"""Futures whose waiters resume in the clock's order."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar, cast

from modhost.core.faults.fault import logger
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.backends import current_backend

if TYPE_CHECKING:
    from modhost.core.scheduling.alarms import Alarm
    from modhost.core.scheduling.clock import Clock
    from modhost.core.scheduling.task import Task

T = TypeVar("T")

STALL_SECONDS: Final = 2.0


def current_task() -> Task[Any] | None:
    """Return the clock's task that the caller runs in, if any."""
    task = cast("Task[Any] | None", this_thread.running.task)
    return task if task is not None and task.is_current else None


class Future(Generic[T]):
    """A result that comes later. Game code that awaits it replays exactly, unlike with an event."""

    __slots__ = ("_listeners", "_result", "clock", "done", "error")

    alarm: Alarm | None = None
    """Internal: the alarm that it is waiting for, if it waits for game time itself."""

    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = clock
        """The clock whose game time it depends on, if any."""
        self.done = False
        """Whether it has a result or an error."""
        self._result: T | None = None
        self.error: BaseException | None = None
        """The error that it failed with, if any."""
        self._listeners: dict[Callable[[], object], None] = {}

    def finish(self, result: T) -> None:
        """Set its result, unless it is done."""
        self._complete(result, None)

    def fail(self, error: BaseException) -> None:
        """Set its error, unless it is done."""
        self._complete(None, error)

    def result(self) -> T:
        """Return its result, or raise its error."""
        if self.error is not None:
            raise self.error
        return cast(T, self._result)

    def then(self, listener: Callable[[], object]) -> None:
        """Call `listener` when this is done, or now if it is. The listener must not raise."""
        if self.done:
            listener()
        else:
            self._listeners[listener] = None

    def waits_for(self) -> Iterable[Future[Any]]:
        """Return the futures that must finish first. Override it so that a save can end them."""
        return ()

    @staticmethod
    def dependencies(roots: Sequence[Future[Any]]) -> Iterator[Future[Any]]:
        """Internal: yield the unfinished `roots` and all that they wait for, depth first."""
        seen: set[Future[Any]] = set()
        stack = list(reversed(roots))
        while stack:
            future = stack.pop()
            if not (future.done or future in seen):
                seen.add(future)
                yield future
                stack += reversed(list(future.waits_for()))

    def waits_for_caller(self) -> bool:
        """Return whether this depends on the running task, so that awaiting it would hang."""
        caller: object = this_thread.running.task
        return any(each is caller for each in self.dependencies([self]))

    def __await__(self) -> Generator[Any, Any, T]:
        return self.wait().__await__()

    async def wait(self) -> T:
        """Wait until it is done, and return its result. The same as awaiting it."""
        await self.wait_done()
        return self.result()

    async def wait_done(self) -> None:
        """Wait until it is done, without raising its error."""
        if (task := current_task()) is None:
            await self._wait_outside()
            return
        while not self.done:
            self._listeners[wake := task.wake_soon] = None
            try:
                await task.park(self)
            finally:
                self._listeners.pop(wake, None)

    async def _wait_outside(self) -> None:
        """Wait in a task that is not the clock's, and warn once if nothing is ticking."""
        backend, clock = current_backend(), self.clock
        while not self.done:
            assert backend is not None
            latch, ticks = backend.latch(), clock and clock.ticks
            self._listeners[wake := latch.set] = None
            try:
                await (backend.wait_at_most(latch, STALL_SECONDS) if clock else latch.wait())
            finally:
                self._listeners.pop(wake, None)
            if clock and not self.done and clock.ticks == ticks and clock.sleepers:
                logger.warning(
                    "something awaits game time, but nothing calls host.tick. "
                    "Use 'await host.run(fn, *args)', which ticks until fn is done."
                )
            clock = None

    def _complete(self, result: T | None, error: BaseException | None) -> None:
        if self.done:
            return
        self.done, self._result, self.error = True, result, error
        listeners, self._listeners = self._listeners, {}
        for listener in listeners:
            listener()


class PlayerInput(Future[T]):
    """A future that the player finishes. A hook may wait for one for any length of time."""

    __slots__ = ()
