"""The host's fixed limits."""

from modhost.core.limits import FixedLimit

WAIT_SECONDS = FixedLimit(86_400, "seconds in the wait command", "Wait for a shorter time.")
RECORDED_TICKS = FixedLimit(21_600_000, "ticks in a recording", "Start a new one.")  # 100 hours.
RECORDED_TICK_SECONDS = FixedLimit(10**9, "seconds in one recorded tick", "Use shorter ticks.")
