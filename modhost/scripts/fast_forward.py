"""Fast-forwarding: one forced skip after another, until something stands in the way."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Self

from modhost.core.faults import logger
from modhost.core.scheduling.clock import Clock, checked_seconds

if TYPE_CHECKING:
    from modhost.scripts.run import ScriptRun

_MOST_SKIPS: Final = 1_000
"""A script that goes on for longer is taken to loop for ever."""
_SKIPS_IN_A_TICK: Final = 100


class Outcome(str):
    """Why a fast-forward ended: "menu", "end", "stalled" or "refused", with its `message`."""

    message: str

    def __new__(cls, reason: str, message: str = "") -> Self:
        outcome = super().__new__(cls, reason)
        outcome.message = message
        return outcome


class Forwarder:
    """One for a host, so that all fast-forwards together never hold up a tick for long."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._tick = clock.ticks
        self._skips = 0

    async def forward(self, run: ScriptRun) -> Outcome:
        for _ in range(_MOST_SKIPS):
            await self._take_turn()
            if outcome := _ending(run) or await self._skip(run):
                return outcome
        return Outcome("stalled")

    async def _take_turn(self) -> None:
        while self._tick == self._clock.ticks and self._skips >= _SKIPS_IN_A_TICK:
            await self._clock.wait(0)
        if self._tick != self._clock.ticks:
            self._tick, self._skips = self._clock.ticks, 0
        self._skips += 1
        await self._clock.wait_idle()  # A handler that was just triggered gets to refuse first.

    async def _skip(self, run: ScriptRun) -> Outcome | None:
        """Gives none once the script has moved."""
        clock, before = self._clock, run.blockers()
        timeout = checked_seconds(run.step_timeout)
        run.skip(forced=True)
        alarm = clock.sleep(timeout, run.wake)
        try:
            while run.blockers() == before:
                if outcome := _ending(run):
                    return outcome
                if alarm.is_over:
                    return Outcome("stalled")
                await run.changed
        finally:
            alarm.cancel()
        return None


def _ending(run: ScriptRun) -> Outcome | None:
    if run.done or run.state == "menu":
        return Outcome("end" if run.done else "menu")
    if (message := run.refusal) is not None:
        logger.info("%s cannot be skipped here: %s", run.name, message or "a handler refuses")
        return Outcome("refused", message)
    return None
