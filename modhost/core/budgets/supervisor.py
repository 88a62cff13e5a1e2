"""Watching one host's thread: when to meter, whom to ask for a check, and what to tell the log."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Final

from modhost.core.budgets.budget import Budget
from modhost.core.budgets.meter import Meter, Usage
from modhost.core.budgets.slow_mods import SlowMods
from modhost.core.budgets.stacks import frames_of, is_debugger_attached, is_in_debugger
from modhost.core.faults.fault import logger
from modhost.core.limits import Limits
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.watchdog import INTERVAL, unwatch, uptime, watch

_STALLED_SAMPLES: Final = 2
"""With no pass of the clock for this many samples, mods are asked to check their time."""
_SAMPLES_PER_LOOK: Final = 5
_CALL_METERING_SECONDS: Final = 0.25
_PATIENCE: Final = 1.5 * INTERVAL
"""A pass is metered from its third sample on, so that a merely busy frame never is."""
_CALM_SECONDS, _CALM_PATIENCE, _CALM_SHARE = 1.0, 0.1, 0.05
"""A game that is slow while no mod has over this share of its limit is left unmetered for a while,
unless one pass outlasts the patience. Metering would only make it slower still."""


class Supervisor:
    """Enforces the time limits of one host's mods. While the game is quick, it measures nothing."""

    def __init__(self, clock: Clock, limits: Limits, notify: Callable[[str, str], None]) -> None:
        self.budgets: dict[str, Budget] = {}
        self.answered: list[Budget] = []
        """The budgets that have not been asked since their last check."""
        self.leniency: Callable[[str], float] = lambda id: 1
        """Returns how many times its limits a mod may take. A replay changes it."""
        self.meter = Meter(clock, this_thread.running)
        self._clock, self._limits = clock, limits
        self._running, self._thread_id = this_thread.running, threading.get_ident()
        self._slow_mods = SlowMods(notify)
        self._lock = threading.RLock()
        self._passes, self._stalled = -1, 0
        self._period: int | None = None
        self._meter_until = self._calm_until = self._period_began = 0.0
        self._tick_ended, self._slow_ticks = uptime(), 0
        self._dispatches, self._dispatched_at = -1, 0.0
        self._named_as_blocked: tuple[str, float] | None = None

    def open(self) -> None:
        """Start watching the calling thread."""
        self._running, self._thread_id = this_thread.running, threading.get_ident()
        self.meter = Meter(self._clock, self._running)
        watch(self._sample)

    def close(self) -> None:
        unwatch(self._sample)
        with self._lock:
            self.meter.switch(on=False)
            self._thread_id = 0
        self._slow_mods.streaks.clear()

    def keep_metering(self, seconds: float = _CALL_METERING_SECONDS) -> None:
        with self._lock:
            self._meter_until = max(self._meter_until, uptime() + seconds)
            self.meter.switch(on=bool(self._thread_id))

    def mod_started(self, id: str) -> None:
        """Count none of a mod's start-up against its later calls and ticks."""
        self.meter.charge()
        self.meter.period.pop(id, None)
        self.meter.frame.pop(id, None)
        self._slow_mods.forget(id)
        if not self._slow_mods.streaks:
            self._meter_until = 0.0

    def begin_tick(self) -> None:
        """Drop what mods have used since the last tick, unless that is what delayed this one."""
        if frame := self.meter.frame:
            used = sum(each.seconds for each in frame.values())
            if 2 * used < self.meter.charge() - self._tick_ended:
                frame.clear()

    def end_tick(self) -> None:
        meter, limit = self.meter, self._limits.slow_tick_seconds
        began, self._tick_ended = self._tick_ended, meter.charge() if meter.is_on else uptime()
        seconds = self._tick_ended - began
        self._slow_ticks = self._slow_ticks + 1 if seconds > limit else 0
        if meter.frame or self._slow_mods.streaks:
            frame, meter.frame = meter.frame, defaultdict(Usage)
            busy = sum(each.seconds for each in frame.values())
            used = [id for id, usage in frame.items() if usage.places and id in self.budgets]
            judged = () if is_debugger_attached() else used
            usages = {
                self.budgets[id]: frame[id]
                for id in sorted(judged)
                if self.leniency(id) == 1 and not self.budgets[id].is_exempt
            }
            self._slow_mods.judge(usages, min(seconds, busy + limit))  # Without the game's idling.
            metered = self._tick_ended - max(began, meter.on_since)
            most = max((each.seconds for each in frame.values()), default=0)
            if 2 * metered > seconds and most < limit * _CALM_SHARE and not self._slow_mods.streaks:
                self._calm_until = self._tick_ended + _CALM_SECONDS
        if self._slow_mods.streaks or (
            self._slow_ticks > 1 and self._tick_ended > self._calm_until
        ):
            self.keep_metering(min(2 * seconds + limit, self._limits.tick_seconds))

    def _sample(self) -> None:
        """Run in the watchdog's thread."""
        clock, running, now = self._clock, self._running, uptime()
        period = None
        if clock.busy or running.task is not None:
            period = clock.passes
        elif running.caller is not None:
            period = -running.dispatches
        is_long = period is not None and period == self._period
        if not is_long:
            self._period, self.meter.period, self._period_began = period, defaultdict(Usage), now
        else:
            patience = _CALM_PATIENCE if now < self._calm_until else _PATIENCE
            is_long = now - self._period_began > patience
        with self._lock:
            self.meter.switch(on=bool(self._thread_id) and (is_long or now < self._meter_until))
        self._stalled = self._stalled + 1 if clock.passes == self._passes else 0
        self._passes = clock.passes
        if self._stalled >= _STALLED_SAMPLES:
            self._ask_all(now)
            if self._stalled % _SAMPLES_PER_LOOK == 0 and self.budgets:
                self._look(now)

    def _ask_all(self, now: float) -> None:
        for _ in range(len(self.answered)):
            try:
                budget = self.answered.pop()
            except IndexError:  # The game's thread has closed one meanwhile.
                return
            budget.ask(now)

    def _look(self, now: float) -> None:
        """Excuse the time at a breakpoint, and name a mod that cannot be asked to stop."""
        frames, meter = frames_of(self._thread_id), self.meter
        if is_in_debugger(frames):
            meter.excuse()
            for each in list(self.budgets.values()):
                each.asked_at = now
            return
        is_paid = meter.is_paid
        if self._running.dispatches != self._dispatches:  # A quick hook may have no check.
            self._dispatches, self._dispatched_at = self._running.dispatches, now
        suspects = [self.budgets.get(meter.payer or "")] if is_paid else [*self.budgets.values()]
        for budget in suspects:
            is_due = budget and budget.is_due and not budget.is_exempt
            if budget and is_due and (where := budget.blocked_at(frames)):
                since = max(budget.asked_at, meter.payer_since if is_paid else self._dispatched_at)
                blocked = budget.owner.id, since
                patience = self._limits.call_seconds * (
                    0.5 if budget.owner.calls.has_started else 2
                )
                if now - since > patience and blocked != self._named_as_blocked:
                    self._named_as_blocked = blocked
                    problem = "it is holding the game up in a call that cannot be stopped"
                    parts = blocked[0], where, problem, budget.blocked_cure
                    logger.warning("%s: %s: %s.%s", *parts, extra={"host": self._clock.host.host})
