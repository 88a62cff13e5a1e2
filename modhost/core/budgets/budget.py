"""One mod's time limits, in either language.

The watchdog only asks for a check. The mod's own code makes it, at a point where it can be stopped.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Final, Protocol

from modhost.core.budgets.meter import Meter
from modhost.core.budgets.stacks import is_debugger_attached
from modhost.core.errors import LimitError
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.watchdog import INTERVAL

SLOW_CURE: Final = "Look for an endless loop, or spread the work over ticks with mod.wait."
_LONG_STRETCH: Final = 1 / 20
"""The share of a call's time that one blocking call, such as into the game, can use up."""


class BudgetHost(Protocol):
    """What a budget needs of its host."""

    meter: Meter
    budgets: dict[str, Budget]
    answered: list[Budget]
    leniency: Callable[[str], float]

    def keep_metering(self) -> None: ...


@dataclass(slots=True)
class MeteredCall:
    """The time of one outermost call into a mod, from its second check on."""

    seconds: float = 0.0
    checks: int = 0
    checked_at: float = 0.0
    others: float = 0.0
    """What had been charged to other mods at the last check."""


class Budget:
    """Decides whether a mod has used too much time. Each language has a subclass."""

    blocked_cure = ""
    """What to advise when the mod holds the game up in a call that cannot be stopped."""

    def __init__(
        self, owner: Owner, supervisor: BudgetHost, on_stop: Callable[[Exception], None]
    ) -> None:
        self.owner: Final = owner
        self.limits: Final = owner.limits
        self.is_due = False
        """Whether the watchdog has asked for a check."""
        self.asked_at = 0.0
        self.is_exempt = False
        """Whether it may take any time, as while it is being debugged."""
        self.on_stop: Callable[[Exception], None] | None = on_stop
        self._supervisor = supervisor
        supervisor.budgets[owner.id] = self
        supervisor.answered.append(self)

    def ask(self, now: float) -> None:
        """Ask for a check. The watchdog's thread calls this."""
        self.asked_at, self.is_due = now, True

    def exempt(self, *, is_exempt: bool) -> None:
        """Begin or end an exemption. None of the time before that counts."""
        if is_exempt != self.is_exempt:
            self.is_exempt = is_exempt
            self._supervisor.meter.charge()
            self._forget_usage()

    def blocked_at(self, frames: list[FrameType]) -> str | None:
        """Return the mod's place if the thread with these frames is in its code, or else None."""
        raise NotImplementedError

    def stop(self, error: Exception) -> None:
        """Tell the host, once, that the mod is stopped."""
        on_stop, self.on_stop = self.on_stop, None
        if on_stop is not None:
            on_stop(error)

    def close(self) -> None:
        self.on_stop = None
        supervisor, id = self._supervisor, self.owner.id
        if supervisor.budgets.get(id) is self:
            del supervisor.budgets[id]
            self._forget_usage()
        if self in supervisor.answered:
            supervisor.answered.remove(self)

    def answer(self) -> None:
        if self.is_due:
            self.is_due = False
            self._supervisor.answered.append(self)

    def check(self, call: MeteredCall) -> LimitError | None:
        """Count the time since the last check, and return the error for a limit that it exceeds."""
        self.answer()
        self._count(call)
        error = self._exceeded(call)
        return None if error is None or is_debugger_attached() else error

    def _forget_usage(self) -> None:
        self._supervisor.meter.period.pop(self.owner.id, None)
        self._supervisor.meter.frame.pop(self.owner.id, None)

    def _count(self, call: MeteredCall) -> None:
        meter = self._supervisor.meter
        if call.checks:
            self._supervisor.keep_metering()
        now = meter.charge()
        others = meter.total - meter.by_payer[meter.payer if meter.is_paid else self.owner.id]
        stretch = max(0.0, now - call.checked_at - (others - call.others))
        if call.checks > 1:
            call.seconds += min(
                stretch, max(self.limits.call_seconds * _LONG_STRETCH, 3 * INTERVAL)
            )
        if call.checks and not meter.is_paid:  # In a task that the mod made without the host.
            meter.frame[self.owner.id].add(stretch, (self.owner.faults.entry, "a task"))
        call.checks, call.checked_at, call.others = call.checks + 1, now, others

    def _exceeded(self, call: MeteredCall) -> LimitError | None:
        limits, meter, id = self.limits, self._supervisor.meter, self.owner.id
        usage, leniency = meter.period[id], self._supervisor.leniency(id)
        usage.longest = max(usage.longest, usage.seconds - usage.checked)
        usage.checked, in_period = usage.seconds, usage.seconds - usage.longest
        if not self.owner.calls.has_started:
            if max(call.seconds, in_period) > limits.lifecycle_seconds * leniency:
                return self._error("lifecycle_seconds", "it took too long to load")
        elif call.seconds > limits.call_seconds * leniency:
            return self._error("call_seconds", "one call ran too long")
        elif in_period > limits.tick_seconds * leniency:
            return self._error("tick_seconds", "its calls in one tick ran too long")
        return None

    def _error(self, setting: str, problem: str) -> LimitError:
        return self.limits.exceeded(setting, f"stopped: {problem}", SLOW_CURE)
