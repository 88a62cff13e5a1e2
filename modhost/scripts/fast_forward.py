"""Fast-forwarding: forced skips in a row, until a menu, the end or a handler stops them."""

from typing import Final

from modhost.core.faults.fault import logger
from modhost.core.ownership.quota import Quota
from modhost.core.scheduling.clock import Clock, checked_seconds
from modhost.scripts.run import FastForwardResult, ScriptRun

_MAX_SKIPS: Final = 1_000
"""A script that needs more is assumed to loop forever."""
_SKIPS_PER_TICK: Final = 100


class FastForwarder:
    """Runs all of a host's fast-forwards, so that together they never delay a tick for long."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._skips = Quota(lambda: clock.ticks)

    async def forward(self, run: ScriptRun) -> FastForwardResult:
        for _ in range(_MAX_SKIPS):
            while self._skips.spend() > _SKIPS_PER_TICK:
                await self._clock.wait(0)
            await self._clock.wait_idle()  # Let a handler that has just started refuse first.
            if result := _result(run) or await self._skip(run):
                return result
        return FastForwardResult("stalled")

    async def _skip(self, run: ScriptRun) -> FastForwardResult | None:
        """Skip once. Return None when the script has moved on, or else why it did not."""
        before, timeout = run.main_waits(), checked_seconds(run.step_timeout)
        run.skip(forced=True)
        alarm = self._clock.sleep(timeout, run.notify)
        try:
            while run.main_waits() == before:
                if result := _result(run):
                    return result
                if alarm.is_over:
                    return FastForwardResult("stalled")
                await run.changed
        finally:
            alarm.cancel()
        return None


def _result(run: ScriptRun) -> FastForwardResult | None:
    if run.done or run.state == "menu":
        return FastForwardResult("end" if run.done else "menu")
    if (message := run.refusal) is not None:
        logger.info("%s cannot be skipped here: %s", run.name, message or "a handler refuses")
        return FastForwardResult("refused", message)
    return None
