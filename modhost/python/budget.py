"""Stops a Python mod that exceeds its time, from the checks that were compiled into its code."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any, Final, Self

from modhost.core.budgets.budget import Budget, MeteredCall
from modhost.core.budgets.stacks import frames_from, is_debugger_attached
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.errors import LimitError, StoppedError
from modhost.core.faults.fault import trace_of
from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.clock import clock_of
from modhost.python.checks import IS_DUE, IS_STOPPED

_SUSPENDS: Final = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_UNWINDING_SHARE: Final = 1 / 10
"""The share of `call_seconds` in which the call that was stopped must end."""


@dataclass(slots=True)
class _FrameMark:
    """Notes on a frame which call it is part of, and how many checks had come before it.

    It is kept as the frame's `f_trace`, since a reference to the frame would keep its locals alive.
    """

    call: MeteredCall
    checks: int

    def __call__(self, *_: object) -> None:
        """Trace nothing, should a debugger attach."""


class _Flag(int):
    """A flag that is set. Testing it calls `action` with the testing frame, and gives False.

    It is the number 0 to a library that compiles or pickles a function with its globals.
    """

    action: Callable[[FrameType], None]

    def __new__(cls, action: Callable[[FrameType], None]) -> Self:
        flag = super().__new__(cls)
        flag.action = action
        return flag

    def __bool__(self) -> bool:
        self.action(sys._getframe(1))
        return False

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return bool, ()


class PythonBudget(Budget):
    """The `Budget` of a Python mod. A call is one run of its outermost frame."""

    blocked_cure = " Wait with 'await mod.wait', and do slow work with anyio.to_thread.run_sync."

    def __init__(
        self,
        owner: Owner,
        supervisor: Supervisor,
        on_stop: Callable[[Exception], None],
        namespaces: Mapping[int, dict[str, Any]],
    ) -> None:
        self._namespaces = namespaces
        """The globals of the mod's modules, by their ids."""
        self._clock, self._thread_id = clock_of(owner), threading.get_ident()
        self._call, self._passes = MeteredCall(), 0
        self._generator: FrameType | None = None
        """The outermost frame of a long call, if that ends whenever the frame suspends."""
        super().__init__(owner, supervisor, on_stop)

    def ask(self, now: float) -> None:
        if (generator := self._generator) is not None and generator.f_back is None:
            self._call, self._generator = MeteredCall(), None
        super().ask(now)
        self._set_due(True)

    def repeat_flags(self) -> None:
        """Set the flags in a new module too. A request that it missed would never come again."""
        if self.is_due or self.owner.stopped:
            self._set_due(True)
        if self.owner.stopped:
            self._set(IS_STOPPED, _Flag(_reraise_stop))

    def blocked_at(self, frames: list[FrameType]) -> str | None:
        return next(map(_place, filter(self._is_own, frames)), None)

    def stop(self, error: Exception) -> None:
        self._set(IS_STOPPED, _Flag(_reraise_stop))
        super().stop(error)

    def close(self) -> None:
        super().close()
        # The game may still hold, and call, one of the mod's functions.
        self._set(IS_DUE, False)
        self._set(IS_STOPPED, False)
        self._generator, self._namespaces = None, {}

    def _set(self, name: str, value: int) -> None:
        for namespace in list(self._namespaces.values()):
            namespace[name] = value

    def _set_due(self, is_due: bool) -> None:
        self._set(IS_DUE, _Flag(self._check_here) if is_due else False)

    def _is_own(self, frame: FrameType) -> bool:
        return id(frame.f_globals) in self._namespaces

    def _check_here(self, frame: FrameType) -> None:
        if not self._is_own(frame):
            return
        self._set_due(self.owner.stopped)
        is_exempt = threading.get_ident() != self._thread_id or is_debugger_attached()
        if is_exempt:
            self.answer()
            return
        frames = list(filter(self._is_own, frames_from(frame)))
        is_new = self._mark(frames)
        error = self.check(self._call) if self.is_due else None
        if self.owner.stopped:
            self._check_cleanup(is_new=is_new)
        elif error is not None:
            self._set_due(True)
            self.stop(self._located(error, frames))
            self._call.seconds = 0.0
            raise self._unwinding(error.message)

    def _check_cleanup(self, *, is_new: bool) -> None:
        """Refuse a stopped mod's hooks, but give its `finally`, `destroy` and `defer` some time."""
        seconds, limit = self._call.seconds, self.limits.call_seconds
        if self.owner.is_stopping:
            self._set_due(must_end := seconds > limit)
        else:
            is_hook = is_new and current_owner() is self.owner
            must_end = is_hook or seconds > limit * _UNWINDING_SHARE
        if must_end:
            raise self._unwinding("it was stopped for taking too long")

    def _unwinding(self, message: str) -> StoppedError:
        if this_thread.running.caller is None:
            # In a task that the mod made itself, asyncio would log the error with a traceback.
            with contextlib.suppress(RuntimeError):
                if task := asyncio.current_task():
                    task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return StoppedError(message, mod=self.owner.id)

    def _mark(self, frames: list[FrameType]) -> bool:
        """Mark the mod's frames as part of the running call, and return whether that is new."""
        outermost, passes = frames[-1], self._clock.passes if self._clock else 0
        is_new = self._mark_of(outermost) is None or passes != self._passes
        if is_new:
            self._call, self._passes = MeteredCall(), passes
        suspends = outermost.f_code.co_flags & _SUSPENDS
        self._generator = outermost if suspends and not is_new else None
        for frame in frames:
            if self._mark_of(frame) is not None:
                break  # So are the frames outside it.
            frame.f_trace = _FrameMark(self._call, self._call.checks)
        return is_new

    def _mark_of(self, frame: FrameType) -> _FrameMark | None:
        mark = frame.f_trace
        return mark if isinstance(mark, _FrameMark) and mark.call is self._call else None

    def _located(self, error: LimitError, frames: list[FrameType]) -> LimitError:
        """Give the error the line of the innermost frame that has run for most of the call."""
        half = self._call.checks / 2
        old = (f for f in frames if (mark := self._mark_of(f)) and mark.checks < half)
        error.where = _place(next(old, frames[0]))
        error.trace = trace_of([(each, each.f_lineno) for each in reversed(frames)])
        return error


def _place(frame: FrameType) -> str:
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _reraise_stop(frame: FrameType) -> None:
    if isinstance(error := sys.exception(), StoppedError):
        raise error
