"""A wait for game time."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from modhost.core.ownership.owner import GAME, Owner
from modhost.core.scheduling.alarms import Alarm
from modhost.core.scheduling.future import Future

if TYPE_CHECKING:
    from modhost.core.scheduling.clock import Clock


class Sleep(Future[None]):
    """A future that finishes after `seconds` of game time, and then calls `wake`."""

    __slots__ = ("_wake", "alarm")

    def __init__(
        self,
        clock: Clock,
        seconds: float,
        owner: Owner = GAME,
        wake: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(clock)
        self._wake = wake
        self.alarm: Alarm = clock.sleep(seconds, self._elapse, owner)

    def _elapse(self) -> None:
        self.finish(None)
        if self._wake is not None:
            self._wake()
