"""How much one Lua mod has run, against the game's limits."""

from time import perf_counter
from typing import Final

from modhost.core.clock import Clock
from modhost.core.errors import LimitError
from modhost.core.limits import Limits
from modhost.core.running import this_thread

_LONG_HOST_CALL: Final = 1 / 20
"""The share of a call's time that one call back into the host can use up."""


class Budget:
    """Only the outermost entry into the mod starts a call, so the mod cannot refill its own."""

    __slots__ = (
        "clock",
        "error",
        "instructions",
        "limits",
        "long_host_call",
        "nested",
        "period",
        "spent",
        "started",
    )

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self.limits: Final = limits
        self.clock: Final = clock
        self.long_host_call: Final = limits.call_seconds * _LONG_HOST_CALL
        self.error: BaseException | None = None
        """Why the mod was stopped."""
        self.started = 0.0
        """When the outermost call began, or 0 outside one."""
        self.instructions = 0
        self.nested = 0.0
        """Seconds, all told, of calls into the mod made while it was running already."""
        self.period = 0
        self.spent = 0.0
        """Seconds of the finished calls in this tick or dispatch."""

    def enter(self) -> None:
        clock = self.clock
        period = clock.turns if clock.busy else -this_thread.running.dispatches
        if period != self.period:
            self.period, self.spent = period, 0.0
        self.instructions = 0
        self.started = perf_counter()

    def leave(self) -> None:
        self.spent += perf_counter() - self.started
        self.started = 0.0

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

    def forgive(self, seconds: float) -> None:
        """Takes most of a slow host call off the clock: another mod's hook may be to blame.

        What is left still ends a loop of such calls.
        """
        if self.started and seconds > self.long_host_call:
            self.started += seconds - self.long_host_call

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

    def interrupt(self, error: object) -> None:
        """A Python exception got into Lua. Only Ctrl-C can, so it is raised again outside."""
        self.error = error if isinstance(error, BaseException) else self.error
