"""A task that the clock steps by itself, which saves two turns of the event loop at each wait."""

from __future__ import annotations

import types
from collections.abc import Generator
from typing import Any, Final, TypeVar

from modhost.core.scheduling.future import Future
from modhost.core.scheduling.task import Task

T = TypeVar("T")

_PARKED: Final = object()


class _Cancelled(BaseException):
    """Unwinds an inline task."""


class InlineTask(Task[T]):
    """A task of the game's that only awaits `Future`s, and so needs no task of the event loop."""

    _steps: Generator[Any, Any, T] | None = None

    def cancel(self) -> None:
        was_cancelled = self.cancelled
        super().cancel()
        if self._awaited is not None and not was_cancelled:
            self.wake_soon()

    @property
    def parked(self) -> bool:
        return self._awaited is not None

    @types.coroutine
    def park(self, awaited: Future[Any]) -> Generator[Any, Any, None]:
        if not self.cancelled:
            self._awaited = awaited
            yield _PARKED
        if self.cancelled:
            raise _Cancelled

    def _begin(self) -> None:
        if self._work is not None:
            self._is_scheduled = self._started = True
            self._steps = self._work.__await__()
            self.clock.unparked.discard(self)
            self._advance()

    def _wake(self) -> None:
        if self._awaited is not None:
            self._awaited = None
            self._advance()

    def _advance(self) -> None:
        steps, result = self._steps, None
        assert steps is not None
        self._native = self.clock.backend.current_task()
        try:
            request = self._step(steps.send, None)
            while request is not _PARKED:
                error = RuntimeError("an inline task cannot wait for the event loop")
                request = self._step(steps.throw, error)
        except StopIteration as stop:
            result = stop.value
        except _Cancelled:
            pass
        except BaseException as error:
            self._crashed(error)
        else:
            self._native = None
            return
        self._steps = None
        self._discard()
        self.finish(result)
