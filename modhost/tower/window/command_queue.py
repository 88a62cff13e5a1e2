"""The queue through which the window's commands reach the game, between ticks."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from modhost import Host, Task

Job: TypeAlias = Callable[[], Awaitable[object]]


class CommandQueue:
    """A queue of commands that run one after the other."""

    def __init__(self, host: Host[Any]) -> None:
        self.waiting: deque[Job] = deque()
        self._host = host
        self._task: Task[Any] | None = None
        self._is_stopping = False

    @property
    def busy(self) -> bool:
        return bool(self.waiting) or (self._task is not None and not self._task.done)

    def add(self, job: Job) -> None:
        self.waiting.append(job)

    def stop(self) -> None:
        """Drop the waiting commands, and cancel the running one."""
        self.waiting.clear()
        self._is_stopping = True

    async def advance(self) -> None:
        """Start or cancel commands. Each settles before the next tick, as it does in a replay."""
        if self._is_stopping and self._task is not None:
            self._task.cancel()
            await self._host.clock.run_pending()
        self._is_stopping = False
        while self.waiting and (self._task is None or self._task.done):
            self._task = self._host.start(self.waiting.popleft())
            await self._host.clock.run_pending()
