"""Finding the mods that keep the game slow, tick after tick."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Final

from modhost.core.budgets.budget import Budget
from modhost.core.budgets.meter import Usage
from modhost.core.scheduling.watchdog import uptime

_CURE: Final = "Do less in each tick, or spread the work over ticks with mod.wait."
_NAMED_AFTER: Final = 1 / 10
"""The share of `slow_seconds` after which a streak is named."""
_STUTTERS: Final = 8
"""So many slow ticks within `slow_seconds` are named too, even with quick ones between them."""


@dataclass
class _Streak:
    """The ticks in which one mod has been slow."""

    excess: float = 0.0
    """What its last slow tick took beyond the limit. Quick ticks use it up, and end the streak."""
    seconds: float = 0.0
    """The real time since its first slow tick ended."""


class SlowMods:
    """Names a mod whose ticks are slow, and stops it if they stay so."""

    def __init__(self, notify: Callable[[str, str], None]) -> None:
        self.streaks: Final[dict[Budget, _Streak]] = {}
        self._notify = notify
        self._named: set[str] = set()
        self._slow_at: dict[str, deque[float]] = {}

    def forget(self, mod_id: str) -> None:
        """Let a mod that has restarted be named again."""
        self._named.discard(mod_id)
        self._slow_at.pop(mod_id, None)

    def judge(self, usages: Mapping[Budget, Usage], seconds: float) -> None:
        """Take what each mod used in a tick that lasted `seconds`."""
        for budget in {**self.streaks, **usages}:
            usage = usages.get(budget, Usage())
            excess = usage.seconds - budget.limits.slow_tick_seconds
            streak = self.streaks.setdefault(budget, _Streak(seconds=-seconds))
            streak.excess = excess if excess > 0 else streak.excess + excess
            streak.seconds += seconds
            if streak.excess <= 0 or budget.owner.stopped or not budget.owner.alive:
                del self.streaks[budget]
            elif excess > 0:
                self._was_slow(budget, usage, streak)

    def _was_slow(self, budget: Budget, usage: Usage, streak: _Streak) -> None:
        limits, id = budget.limits, budget.owner.id
        where, name = max(usage.places, key=usage.places.__getitem__)
        cost = f"it keeps taking {usage.seconds * 1000:,.0f} ms of a tick"
        cost += f", most of it in {name}" if name else ""
        (times := self._slow_at.setdefault(id, deque(maxlen=_STUTTERS))).append(uptime())
        stutters = len(times) == _STUTTERS and times[-1] - times[0] < limits.slow_seconds
        is_slow = streak.seconds > 0 and streak.seconds >= limits.slow_seconds * _NAMED_AFTER
        if (is_slow or stutters) and id not in self._named:
            self._named.add(id)
            warning = f" It will be stopped if that lasts {limits.slow_seconds:g} s." * is_slow
            self._notify(id, f"{where}: it is slowing the game down: {cost}.{warning}")
        if is_slow and streak.seconds >= limits.slow_seconds:
            error = limits.exceeded("slow_tick_seconds", f"stopped: {cost}", _CURE)
            error.where = where
            budget.stop(error)
