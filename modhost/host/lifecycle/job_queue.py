"""The queue in which loads and unloads run one at a time, in a task of the host's."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from modhost.core.errors import ModError
from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future

Job: TypeAlias = Callable[[], Awaitable[Any]]


class JobQueue:
    """Runs jobs in order, each to its end even if its caller is cancelled or unloaded."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._jobs: deque[tuple[Job, Future[Any] | Owner]] = deque()
        self._working = False

    def queue(self, job: Job) -> None:
        """Queue a job without waiting. Its error is a fault of the mod that asked."""
        self._add(job, current_owner())

    async def run(self, job: Job) -> Any:
        """Wait for a job and return its result. From a mod's code, only queue it."""
        if current_owner().is_mod:
            self.queue(job)
            return None
        outcome: Future[Any] = Future()
        if this_thread.running.task is not None:
            self._add(job, outcome)
        else:  # In a pass of its own, so that it never starts in the middle of a tick.
            await self._clock.run_pending(lambda: self._add(job, outcome))
        return await outcome

    def _add(self, job: Job, requester: Future[Any] | Owner) -> None:
        self._jobs.append((job, requester))
        if not self._working:
            self._working = True
            self._clock.start(self._work())

    async def _work(self) -> None:
        try:
            while self._jobs:
                job, requester = self._jobs.popleft()
                try:
                    result = await job()
                except (Exception, KeyboardInterrupt, SystemExit) as error:
                    self._failed(requester, error)
                else:
                    if isinstance(requester, Future):
                        requester.finish(result)
        finally:
            self._working = False

    def _failed(self, requester: Future[Any] | Owner, error: BaseException) -> None:
        if isinstance(requester, Future):
            requester.fail(error)
        elif requester.is_mod and isinstance(error, ModError):
            requester.report(error)
        else:
            self._clock.crash(error)
