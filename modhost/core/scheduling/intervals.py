"""The game's repeating timer."""

import math
from collections.abc import Callable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.ownership.owner import Registration
from modhost.core.scheduling.clock import Clock, checked_seconds

_ROUNDING: Final = 1e-6


class Interval(Registration):
    """A timer that fires on whole multiples of its period, so it has no state to save."""

    def __init__(self, clock: Clock, period: float, callback: Callable[[], object]) -> None:
        super().__init__()
        if not checked_seconds(period):
            raise ModError("every needs a period above 0. For each tick, use on_tick.")
        self._clock, self._period, self._callback = clock, period, callback
        self._alarm = clock.at(self._next_due(), self._fire)
        clock.on_jump[self] = self._reschedule

    def release(self) -> None:
        self._alarm.cancel()
        del self._clock.on_jump[self]

    def _reschedule(self) -> None:
        self._alarm.cancel()
        self._alarm = self._clock.at(self._next_due(), self._fire)

    def _next_due(self) -> float:
        return (math.floor(self._clock.now / self._period + _ROUNDING) + 1) * self._period

    def _fire(self) -> None:
        self._reschedule()
        self._callback()
