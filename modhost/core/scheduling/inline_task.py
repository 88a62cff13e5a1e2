"""A task that the clock steps by itself, which saves two turns of the event loop at each wait."""

from __future__ import annotations

import types
from collections.abc import Generator
from typing import Any, Final, TypeVar

from modhost.core.ownership.owner import GAME
from modhost.core.scheduling.alarms import Alarm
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
        if self.parked and not was_cancelled:
            self.wake_soon()

    @property
    def parked(self) -> bool:
        return self._awaited is not None or self.alarm is not None

    @property
    def is_current(self) -> bool:
        return self.clock.loop_task is self.clock.backend.current_task()

    @types.coroutine
    def park(self, awaited: Future[Any]) -> Generator[Any, Any, None]:
        if not self.cancelled:
            self._awaited = awaited
            yield _PARKED
        if self.cancelled:
            raise _Cancelled

    @types.coroutine
    def sleep(self, seconds: float) -> Generator[Any, Any, None]:
        """Wait for game time, from inside this task. It is a faster `Clock.wait`."""
        if not self.cancelled:
            clock = self.clock
            self.alarm = Alarm(clock.alarms, clock.now + seconds, self._advance, GAME, True)
            yield _PARKED
            self.alarm = None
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
        elif self.alarm is not None and self.cancelled:
            self.alarm.fire_early()

    def _advance(self) -> None:
        steps, result = self._steps, None
        assert steps is not None
        try:
            request = self._step(next, steps)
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
            return
        self._steps = None
        self._discard()
        self.finish(result)
