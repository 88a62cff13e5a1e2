"""A repeating timer on game time."""

import math
from collections.abc import Callable
from typing import Final

from modhost import Clock

_ROUNDING: Final = 1e-6


class IntervalTimer:
    """A timer that fires on whole multiples of `period`, so it has no state to save."""

    def __init__(self, clock: Clock, period: float, callback: Callable[[], None]) -> None:
        self._clock, self._period, self._callback = clock, period, callback
        self._alarm = clock.at(self._next_due(), self._fire)

    def reschedule(self) -> None:
        """Set the next alarm, for example after game time has jumped."""
        self._alarm.cancel()
        self._alarm = self._clock.at(self._next_due(), self._fire)

    def _next_due(self) -> float:
        return (math.floor(self._clock.now / self._period + _ROUNDING) + 1) * self._period

    def _fire(self) -> None:
        self.reschedule()
        self._callback()
