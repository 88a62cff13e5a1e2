"""The rest of a guest's call that has to wait."""

from collections.abc import Awaitable, Generator, Iterator
from typing import Any, Protocol

from modhost.core.errors import ModError
from modhost.core.ownership.owner import Owner
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.future import Future


class GuestCoroutine(Protocol):
    """A call that has stopped inside the guest. It is resumed or closed once."""

    @property
    def where(self) -> str:
        """`file:line` at which it has stopped, or ""."""

    def resume(self, value: Any = None, error: Exception | None = None) -> Any:
        """Go on with what it waited for. Return its result, or the next `SuspendedCall`."""

    def close(self) -> None:
        """End it, and raise the error of its clean-up as `finally` would."""


class SuspendedCall:
    """Awaits what a guest has stopped for and resumes it, until it finishes."""

    def __init__(self, owner: Owner, coroutine: GuestCoroutine, pending: Awaitable[Any]) -> None:
        self._owner, self._pending = owner, pending
        self._coroutine: GuestCoroutine | None = coroutine

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._finish().__await__()

    @property
    def where(self) -> str:
        """`file:line` at which it is waiting, or ""."""
        return "" if self._coroutine is None else self._coroutine.where

    def close(self) -> None:
        """Cancel a call that was never awaited."""
        try:
            self._cancel()
        except ModError as error:
            self._owner.report(error, hook="__close")

    def _cancel(self) -> None:
        coroutine, self._coroutine = self._coroutine, None
        if coroutine is not None:
            if close := getattr(self._pending, "close", None):
                close()
            coroutine.close()

    async def _finish(self) -> Any:
        task: Any = this_thread.running.task
        outer = task.guest_calls if task else ()
        if task:
            task.guest_calls = (self, *outer)
        try:
            while True:
                value, failure = None, None
                try:
                    value = await self._pending
                except Exception as error:
                    failure = error
                coroutine, self._coroutine = self._coroutine, None
                assert coroutine is not None
                result = coroutine.resume(value, failure)
                if not isinstance(result, SuspendedCall):
                    return result
                self._coroutine, self._pending = result._coroutine, result._pending
        finally:
            if task:
                task.guest_calls = outer
            self._cancel()


def waiting_callers() -> Iterator[GuestCoroutine]:
    """Yield the calls that wait for the running code, innermost first."""
    task: Any = this_thread.running.task
    if task is not None:
        below = {each: list(Future.dependencies([each])) for each in task.clock.tasks}
        for each in sorted((e for e in below if task in below[e]), key=lambda e: len(below[e])):
            yield from filter(None, (call._coroutine for call in each.guest_calls))
