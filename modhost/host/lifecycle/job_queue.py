"""Lets lifecycle calls take turns, in a task of the host's own."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from modhost.core.errors import ModError
from modhost.core.owner import Owner, current_owner
from modhost.core.running import this_thread
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future

Job: TypeAlias = Callable[[], Awaitable[Any]]


class JobQueue:
    """A job runs to its end even if its caller is cancelled, or is the mod that it unloads."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._jobs: deque[tuple[Job, Future[Any] | Owner]] = deque()
        self._working = False

    def queue(self, job: Job) -> None:
        """Does not wait. The job's error is a fault of the mod that asked."""
        self._add(job, current_owner())

    async def run(self, job: Job) -> Any:
        """Waits for the job and gives its result. From a mod's code it is only queued."""
        if current_owner().is_mod:
            self.queue(job)
            return None
        outcome: Future[Any] = Future()
        if this_thread.running.task is not None:
            self._add(job, outcome)
            return await outcome
        # As a turn of its own, so that it never lands in the middle of a tick.
        await self._clock.run_pending(lambda: self._add(job, outcome))
        return await outcome

    def _add(self, job: Job, asker: Future[Any] | Owner) -> None:
        self._jobs.append((job, asker))
        if not self._working:
            self._working = True
            self._clock.start(self._work())

    async def _work(self) -> None:
        try:
            while self._jobs:
                job, asker = self._jobs.popleft()
                try:
                    result = await job()
                except (Exception, KeyboardInterrupt) as error:
                    self._failed(asker, error)
                else:
                    if isinstance(asker, Future):
                        asker.finish(result)
        finally:
            self._working = False

    def _failed(self, asker: Future[Any] | Owner, error: BaseException) -> None:
        if isinstance(asker, Future):
            asker.fail(error)
        elif asker.is_mod and isinstance(error, ModError):
            asker.report(error)
        else:
            self._clock.crash(error)
