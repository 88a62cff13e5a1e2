"""Counts one Lua mod's instructions, and stops it if it exceeds a limit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Final

from modhost.core.budgets.budget import SLOW_CURE, Budget, MeteredCall
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.ownership.owner import Owner

UNCHECKED: Final = MeteredCall()
"""Stands for a call until its first check, so that a quick call makes no object."""


class LuaBudget(Budget):
    """The `Budget` of a Lua mod. Only its outermost entry starts a call."""

    def __init__(
        self, owner: Owner, supervisor: Supervisor, on_stop: Callable[[Exception], None]
    ) -> None:
        self.error: BaseException | None = None
        """Why the mod was stopped."""
        self.call: MeteredCall | None = None
        """The outermost call that is running."""
        self.instructions = 0
        self.poll: Callable[[], None] | None = None
        """A debugger's function, which gets a turn at each count."""
        super().__init__(owner, supervisor, on_stop)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Count an entry into the mod. entry.py inlines this for an outermost one."""
        if self.call is not None:
            yield
            return
        self.instructions, self.call = 0, UNCHECKED
        try:
            yield
        finally:
            self.call = None

    def spend(self, instructions: int) -> bool:
        """Count instructions, and return whether the mod must stop."""
        self.instructions += instructions
        if self.call is not None and self.error is None:
            if self.poll is not None:
                self.poll()
            if self.is_exempt:
                self.answer()
            elif self.instructions > self.limits.call_instructions:
                self._stop("call_instructions", "one call ran too many instructions", SLOW_CURE)
            elif self.is_due:
                if self.call is UNCHECKED:
                    self.call = MeteredCall()
                self.error = self.check(self.call)
        return self.error is not None

    def blocked_at(self, frames: list[FrameType]) -> str | None:
        meter = self._supervisor.meter
        is_running = self.call is not None and meter.is_paid and meter.payer == self.owner.id
        return meter.place[0] if is_running else None

    def out_of_memory(self) -> None:
        cure = "Look for a table or string that only grows, or for endless recursion."
        self._stop("memory_bytes", "it ran out of memory", cure)

    def interrupt(self, error: BaseException) -> None:
        """Unwind Lua for a Python exception. If that is Ctrl-C, it is raised again outside."""
        self.error = (self.error or error) if isinstance(error, Exception) else error

    def _stop(self, setting: str, problem: str, cure: str) -> None:
        self.error = self.error or self.limits.exceeded(setting, f"stopped: {problem}", cure)
