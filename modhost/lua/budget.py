"""How much one Lua mod has run, against the game's limits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Final
from weakref import WeakKeyDictionary

from modhost.core.errors import LimitError
from modhost.core.limits import Limits
from modhost.core.running import this_thread
from modhost.core.scheduling.clock import Clock

NOTICEABLE: Final = 0.001
"""Seconds. The fast paths leave less than this unexamined."""
_LONG_HOST_CALL: Final = 1 / 20
"""The share of a call's time that one call back into the host can use up."""
_WAKE_SECONDS: Final = 100e-6
"""What a tick's total is charged for the host's own work in waking a call."""


class Stopwatch:
    """Shared by one host's Lua mods. It runs for the innermost of those that are in a call."""

    __slots__ = ("runs_for",)

    def __init__(self) -> None:
        self.runs_for: Budget | None = None


_stopwatches: Final[WeakKeyDictionary[Clock, Stopwatch]] = WeakKeyDictionary()


class Budget:
    """Only the outermost entry into the mod starts a call, so the mod cannot refill its own."""

    __slots__ = (
        *("aside", "clock", "error", "instructions", "limits"),
        *("paused", "period", "spent", "started", "stopwatch"),
    )

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self.limits: Final = limits
        self.clock: Final = clock
        self.stopwatch: Final = _stopwatches.setdefault(clock, Stopwatch())
        self.error: BaseException | None = None
        """Why the mod was stopped."""
        self.started = 0.0
        """When the outermost call began, moved on by the time that it is let off; or else 0."""
        self.paused = 0.0
        """When the call last gave way to an inner one."""
        self.instructions = 0
        self.aside = 0.0
        """Seconds, all told, of Lua that ran inside the mod's calls to the host."""
        self.period = 0
        self.spent = 0.0
        """Seconds of the finished calls in this tick or dispatch."""

    @contextmanager
    def running(self) -> Iterator[None]:
        """Times an entry into the mod. entry.py has the same, inline, for when no Lua runs."""
        outer, is_outermost, began = self.stopwatch.runs_for, not self.started, perf_counter()
        if outer is not None:
            outer.paused, aside = began, outer.aside
        if is_outermost:
            self.renew()
            self.instructions, self.started = 0, began
        else:
            self.started += began - self.paused
        self.stopwatch.runs_for = self
        try:
            yield
        finally:
            self.stopwatch.runs_for, now = outer, perf_counter()
            if is_outermost:
                self.spent, self.started = self.spent + now - self.started, 0.0
            self.paused = now
            if outer is not None:
                outer.started += now - outer.paused
                outer.aside = aside + now - began

    def renew(self) -> None:
        """Starts the total afresh if another tick, or dispatch outside a tick, has begun."""
        running = this_thread.running
        # A task that real I/O woke belongs to the last turn, whatever it dispatches.
        period = self.clock.turns if self.clock.busy or running.task else -running.dispatches
        if period != self.period:
            self.period, self.spent = period, 0.0

    def spend(self, instructions: int) -> bool:
        """Counts instructions, and tells whether the mod must stop."""
        self.instructions += instructions
        if self.started:
            limits, elapsed = self.limits, perf_counter() - self.started
            if self.instructions > limits.call_instructions:
                self.stop("call_instructions", "one call ran too many instructions")
            elif elapsed > limits.call_seconds:
                self.stop("call_seconds", "one call ran too long")
            elif self.spent + elapsed > limits.tick_seconds:
                self.stop("tick_seconds", "its calls in one tick ran too long")
        return self.error is not None

    def charge_wake(self) -> None:
        self.spent += _WAKE_SECONDS

    def end_host_call(self, began: float, aside: float) -> None:
        """Lets the mod off most of a slow host call: a Python mod's hook may be to blame.

        What is left still ends a loop of such calls. `aside` is as it was when the call began.
        """
        seconds = perf_counter() - began - (self.aside - aside)
        if self.started:
            self.started += max(0.0, seconds - self.limits.call_seconds * _LONG_HOST_CALL)
        self.spend(0)

    def out_of_memory(self) -> None:
        self.stop("memory_bytes", "it ran out of memory")

    def stop(self, setting: str, what: str) -> None:
        cure = (
            "Look for a table or string that only grows, or a recursion with no end"
            if setting == "memory_bytes"
            else "Look for an endless loop, or spread the work over ticks with mod:wait"
        )
        limit = f"Limits.{setting} is {getattr(self.limits, setting):,}"
        self.error = self.error or LimitError(f"stopped: {what} ({limit}). {cure}.")

    def interrupt(self, error: BaseException) -> None:
        """Unwinds Lua for a Python exception. If that is Ctrl-C, it is raised again outside."""
        self.error = (self.error or error) if isinstance(error, Exception) else error
