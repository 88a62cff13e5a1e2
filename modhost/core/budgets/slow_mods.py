"""Finding the mods that keep the game slow, tick after tick."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Final

from modhost.core.budgets.budget import Budget
from modhost.core.budgets.meter import Usage

_CURE: Final = "Do less in each tick, or spread the work over ticks with mod.wait."


@dataclass
class _Streak:
    """The ticks in which one mod has been slow."""

    excess: float = 0.0
    """What its last slow tick took beyond the limit. Quick ticks use it up, and end the streak."""
    seconds: float = 0.0
    """The real time since its first slow tick ended."""


class SlowMods:
    """Names a mod at its second slow tick, and stops it if it stays slow."""

    def __init__(self, notify: Callable[[str, str], None]) -> None:
        self.streaks: Final[dict[Budget, _Streak]] = {}
        self._notify = notify
        self._named: set[str] = set()

    def forget(self, mod_id: str) -> None:
        """Let a mod that has restarted be named again."""
        self._named.discard(mod_id)

    def judge(self, usages: Mapping[Budget, Usage], seconds: float) -> None:
        """Take what each mod used in a tick that lasted `seconds`."""
        for budget in {**self.streaks, **usages}:
            usage, limits = usages.get(budget, Usage()), budget.limits
            excess, streak = usage.seconds - limits.slow_tick_seconds, self.streaks.get(budget)
            if streak is None:
                if excess > 0:
                    self.streaks[budget] = _Streak(excess)
                continue
            streak.excess = excess if excess > 0 else streak.excess + excess
            streak.seconds += seconds
            if streak.excess <= 0 or budget.owner.stopped or not budget.owner.alive:
                del self.streaks[budget]
            elif excess > 0:
                self._still_slow(budget, usage, streak)

    def _still_slow(self, budget: Budget, usage: Usage, streak: _Streak) -> None:
        limits, id = budget.limits, budget.owner.id
        where, name = max(usage.places, key=usage.places.__getitem__)
        cost = f"it takes {usage.seconds * 1000:,.0f} ms of each tick"
        cost += f", most of it in {name}" if name else ""
        if id not in self._named:
            self._named.add(id)
            warning = f"It will be stopped if that lasts {limits.slow_seconds:g} s."
            self._notify(id, f"{where}: it is slowing the game down: {cost}. {warning}")
        if streak.seconds >= limits.slow_seconds:
            error = limits.exceeded("slow_tick_seconds", f"stopped: {cost}", _CURE)
            error.where = where
            budget.stop(error)
