"""Measures one Lua mod's instructions and time, and stops it if it exceeds a limit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Final
from weakref import WeakKeyDictionary

from modhost.core.limits import Limits
from modhost.core.running import this_thread
from modhost.core.scheduling.clock import Clock

NEGLIGIBLE_SECONDS: Final = 0.001
"""The fast paths ignore times shorter than this."""
_LONG_HOST_CALL: Final = 1 / 20
"""The share of a call's time that one call back into the host can use up."""
_RESUME_SECONDS: Final = 100e-6
"""The time charged for the host's own work in resuming a call."""
_SLOW_CURE: Final = "Look for an endless loop, or spread the work over ticks with mod:wait."


@dataclass(slots=True)
class Stopwatch:
    """Records which of a host's Lua mods is being timed: the innermost that is in a call."""

    active: Budget | None = None


_stopwatches: Final[WeakKeyDictionary[Clock, Stopwatch]] = WeakKeyDictionary()


class Budget:
    """What one mod has used. Only its outermost entry starts a call, so it cannot reset that."""

    __slots__ = (
        *("clock", "error", "instructions", "limits", "nested_seconds"),
        *("paused", "period", "spent", "started", "stopwatch"),
    )

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self.limits: Final = limits
        self.clock: Final = clock
        self.stopwatch: Final = _stopwatches.setdefault(clock, Stopwatch())
        self.error: BaseException | None = None
        """Why the mod was stopped."""
        self.started = 0.0
        """When the outermost call began, plus the time that is not charged; 0 outside a call."""
        self.paused = 0.0
        """When a nested call last paused this one."""
        self.instructions = 0
        self.nested_seconds = 0.0
        """The total time of Lua that ran inside the mod's calls to the host."""
        self.period = 0
        self.spent = 0.0
        """Seconds of the finished calls in this tick or dispatch."""

    @contextmanager
    def running(self) -> Iterator[None]:
        """Time an entry into the mod. entry.py inlines this for when no other Lua is running."""
        outer, is_outermost, began = self.stopwatch.active, not self.started, perf_counter()
        if outer is not None:
            outer.paused, nested_seconds = began, outer.nested_seconds
        if is_outermost:
            self.update_period()
            self.instructions, self.started = 0, began
        else:
            self.started += began - self.paused
        self.stopwatch.active = self
        try:
            yield
        finally:
            self.stopwatch.active, now = outer, perf_counter()
            if is_outermost:
                self.spent, self.started = self.spent + now - self.started, 0.0
            self.paused = now
            if outer is not None:
                outer.started += now - outer.paused
                outer.nested_seconds = nested_seconds + now - began

    def update_period(self) -> None:
        """Reset the total if another tick, or another dispatch outside a tick, has begun."""
        running = this_thread.running
        # A task that real I/O woke belongs to the last turn, whatever it dispatches.
        period = self.clock.passes if self.clock.busy or running.task else -running.dispatches
        if period != self.period:
            self.period, self.spent = period, 0.0

    def spend(self, instructions: int) -> bool:
        """Count instructions, and return whether the mod must stop."""
        self.instructions += instructions
        if self.started:
            limits, elapsed = self.limits, perf_counter() - self.started
            if self.instructions > limits.call_instructions:
                self._stop("call_instructions", "one call ran too many instructions")
            elif elapsed > limits.call_seconds:
                self._stop("call_seconds", "one call ran too long")
            elif self.spent + elapsed > limits.tick_seconds:
                self._stop("tick_seconds", "its calls in one tick ran too long")
        return self.error is not None

    def charge_resume(self) -> None:
        self.spent += _RESUME_SECONDS

    def end_host_call(self, began: float, nested_seconds: float) -> None:
        """Refund most of a slow host call, since a Python mod's hook may be the cause.

        The rest still ends a loop of such calls. `nested_seconds` is its value at `began`.
        """
        seconds = perf_counter() - began - (self.nested_seconds - nested_seconds)
        if self.started:
            self.started += max(0.0, seconds - self.limits.call_seconds * _LONG_HOST_CALL)
        self.spend(0)

    def out_of_memory(self) -> None:
        cure = "Look for a table or string that only grows, or for endless recursion."
        self._stop("memory_bytes", "it ran out of memory", cure)

    def interrupt(self, error: BaseException) -> None:
        """Unwind Lua for a Python exception. If that is Ctrl-C, it is raised again outside."""
        self.error = (self.error or error) if isinstance(error, Exception) else error

    def _stop(self, setting: str, problem: str, cure: str = _SLOW_CURE) -> None:
        self.error = self.error or self.limits.exceeded(setting, f"stopped: {problem}", cure)
