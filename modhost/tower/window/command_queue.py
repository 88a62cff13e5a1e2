"""The one way from the window into the game: commands and operations, begun between ticks."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from modhost import Host, Task

Errand: TypeAlias = Callable[[], Awaitable[object]]


class Errands:
    """Runs what it is given, one after the other."""

    def __init__(self, host: Host[Any]) -> None:
        self.waiting: deque[Errand] = deque()
        self._host = host
        self._task: Task[Any] | None = None
        self._is_stopping = False

    @property
    def busy(self) -> bool:
        return bool(self.waiting) or (self._task is not None and not self._task.done)

    def add(self, errand: Errand) -> None:
        self.waiting.append(errand)

    def stop(self) -> None:
        """Drops those that wait, and cancels the one that runs."""
        self.waiting.clear()
        self._is_stopping = True

    async def advance(self) -> None:
        """Each start and cancel settles before the next tick, as it does in a replay."""
        if self._is_stopping and self._task is not None:
            self._task.cancel()
            await self._host.clock.run_pending()
        self._is_stopping = False
        while self.waiting and (self._task is None or self._task.done):
            self._task = self._host.start(self.waiting.popleft())
            await self._host.clock.run_pending()
