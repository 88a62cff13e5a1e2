"""A steady beat on game time."""

import math
from collections.abc import Callable
from typing import Final

from modhost import Clock

_ROUNDING: Final = 1e-6


class Metronome:
    """Beats on whole multiples of `period`, so it has no state for a save to keep."""

    def __init__(self, clock: Clock, period: float, on_beat: Callable[[], None]) -> None:
        self._clock, self._period, self._on_beat = clock, period, on_beat
        self._alarm = clock.at(self._next_due(), self._beat)

    def keep_time(self) -> None:
        """Finds the rhythm again after game time has jumped."""
        self._alarm.cancel()
        self._alarm = self._clock.at(self._next_due(), self._beat)

    def _next_due(self) -> float:
        return (math.floor(self._clock.now / self._period + _ROUNDING) + 1) * self._period

    def _beat(self) -> None:
        self.keep_time()
        self._on_beat()
