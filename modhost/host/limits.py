"""The host's fixed limits."""

from modhost.core.limits import FixedLimit

LINE_LENGTH = FixedLimit(100_000, "characters in a console line", "Shorten it.")
COMMAND_NAME_LENGTH = FixedLimit(64, "characters in a command's name", "Shorten it.")
KEY_LENGTH = FixedLimit(1_000, "characters in an export's name or a mod.once key", "Shorten it.")
WAIT_SECONDS = FixedLimit(86_400, "seconds in the wait command", "Wait for a shorter time.")
RECORDED_TICKS = FixedLimit(21_600_000, "ticks in a recording", "Start a new one.")  # 100 hours.
RECORDED_TICK_SECONDS = FixedLimit(10**9, "seconds in one recorded tick", "Use shorter ticks.")
