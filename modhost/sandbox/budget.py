"""Stops a sandboxed mod: at its own line if it reaches one of its checks, and else with a trap."""

from collections.abc import Callable
from time import thread_time
from types import FrameType
from typing import Final

from modhost.core.budgets.budget import Budget, MeteredCall
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.ownership.owner import Owner
from modhost.sandbox import engine

UNCHECKED: Final = MeteredCall()
"""Stands for a call until its first check, so that a quick call makes no object."""
MOST_PASSES: Final = 200
"""How many of its checks a mod may pass between two polls of the host."""
_UNWINDING_SHARE: Final = 1 / 2
"""The share of `call_seconds` in which a mod that is to stop must have noticed."""


class SandboxBudget(Budget):
    """The `Budget` of a sandboxed mod. Only its outermost entry starts a call."""

    def __init__(
        self, owner: Owner, supervisor: Supervisor, on_stop: Callable[[Exception], None]
    ) -> None:
        self.error: BaseException | None = None
        """Why the mod was stopped."""
        self.call: MeteredCall | None = None
        """The outermost call that is running."""
        self.work_deadline: float | None = None
        """When the host's own work in the guest, such as a dump, must be over, if it does any."""
        self._unwinding_deadline = 0.0
        self._passes, self._was_asked = MOST_PASSES, False
        super().__init__(owner, supervisor, on_stop)

    def ask(self, now: float) -> None:
        super().ask(now)
        engine.interrupt()

    def blocked_at(self, frames: list[FrameType]) -> str | None:
        meter = self._supervisor.meter
        is_running = self.call is not None and meter.is_paid and meter.payer == self.owner.id
        return meter.place[0] if is_running else None

    def fail(self, error: BaseException) -> None:
        """Have the mod unwind. If the cause is Ctrl-C or an exit, that is raised again outside."""
        self.error = (self.error or error) if isinstance(error, Exception) else error
        self._unwinding_deadline = thread_time() + self.limits.call_seconds * _UNWINDING_SHARE

    def count(self) -> None:
        """Count the time since the last check, if the watchdog has asked for one."""
        if not self.is_due:
            return
        self._was_asked = True
        if self.call is None or self.error is not None or self.work_deadline is not None:
            self.answer()
            return
        if self.call is UNCHECKED:
            self.call = MeteredCall()
        if error := self.check(self.call):
            self.fail(error)

    def may_go_on(self) -> bool:
        """Return whether the guest may keep running, from wherever it has been interrupted."""
        self.count()
        if self.work_deadline is None:
            return self.error is None or thread_time() < self._unwinding_deadline
        if thread_time() < self.work_deadline:
            return True
        problem = "stopped: its stored data took too long to save or load"
        self.fail(self.limits.exceeded("lifecycle_seconds", problem, "Store less."))
        return False

    def poll(self) -> tuple[int, bool]:
        """Return the checks to pass until the next poll, and whether the call is still young."""
        was_asked, self._was_asked = self._was_asked, False
        self._passes = self._passes // 4 + 1 if was_asked else min(2 * self._passes, MOST_PASSES)
        seconds = self.call.seconds if self.call else 0
        return self._passes, was_asked and 0 < seconds < self.limits.call_seconds / 2
