"""Limits, and the one form of message for exceeding them."""

from dataclasses import dataclass, fields
from typing import Final, NamedTuple

from modhost.core.errors import LimitError, ModError

MEGABYTE: Final = 1024 * 1024
_LEAST: Final = {"memory_bytes": MEGABYTE // 4}
"""Lua aborts the process if it cannot even start."""


class LimitSet:
    """The base of a dataclass of limits that a game may change."""

    __slots__ = ()

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self)):  # type: ignore[arg-type]
            value, least = getattr(self, name), _LEAST.get(name, 0)
            if not isinstance(value, int | float) or not value >= least:
                problem = f"must be a number of at least {least:,}, not {value!r}"
                raise ModError(f"{type(self).__name__}.{name} {problem}.")

    def exceeded(self, setting: str, problem: str, cure: str = "") -> LimitError:
        """Return the error for exceeding the limit named `setting`."""
        limit = f"{type(self).__name__}.{setting} is {getattr(self, setting):,}"
        return _error(problem, limit, cure or "Use less, or ask the game to raise that limit.")

    def check(self, setting: str, amount: float, problem: str) -> None:
        """Raise `LimitError` if `amount` exceeds the limit named `setting`."""
        if amount > getattr(self, setting):
            raise self.exceeded(setting, problem)


class FixedLimit(NamedTuple):
    """A limit that a game cannot change. docs/reference/limits.md lists them."""

    value: int
    """The most that is allowed."""
    of: str
    """What it counts, such as "characters in a console line"."""
    cure: str = "Use less."
    """What the error advises."""

    def exceeded(self, problem: str = "", *, where: str | None = None) -> LimitError:
        """Return the error for exceeding it."""
        limit = f"the limit is {self.value:,}"
        return _error(problem or f"too many {self.of}", limit, self.cure, where)

    def check(self, amount: float, problem: str = "") -> None:
        """Raise `LimitError` if `amount` exceeds it."""
        if amount > self.value:
            raise self.exceeded(problem)


def _error(problem: str, limit: str, cure: str, where: str | None = None) -> LimitError:
    return LimitError(f"{problem} ({limit}). {cure}", where=where)


CALLBACK_DEPTH: Final = FixedLimit(
    32,
    "callbacks that trigger each other while no game time passes",
    "Check whether there is anything left to do before triggering the next.",
)
NAME_LENGTH: Final = FixedLimit(200, "characters naming an event, service, action or script")
# Python refuses to parse much longer integers.
INTEGER_BITS: Final = FixedLimit(10_000, "bits in a stored integer", "Store it as a string.")


@dataclass(frozen=True, kw_only=True, slots=True)
class Limits(LimitSet):
    """The game's limits on each mod. The defaults are well above normal use."""

    registrations: int = 200_000
    """Hooks, timers, listeners and the like that a mod has at one time."""
    tasks: int = 20_000
    """A mod's hooks, timers and tasks that are waiting at one time."""
    lifecycle_seconds: float = 10.0
    """Real time for a mod to load, for an `async def` destroy, and to read Lua's storage."""
    cancel_seconds: float = 1.0
    """Real time for a mod's cancelled tasks to end when it unloads."""
    log_lines: int = 1_000
    """Log lines in one second of real time. The rest are dropped."""
    log_line_length: int = 10_000
    """Characters of one log line or error message. The rest are cut."""
    file_bytes: int = 64 * MEGABYTE
    """One file that is read from a mod."""
    mod_files: int = 20_000
    """Files in a mod's folder or zip."""
    zip_bytes: int = 256 * MEGABYTE
    """A zip, and all that it expands to."""
    queued_events: int = 250_000
    """Events that a mod sends to queues in one tick."""
    queued_bytes: int = 128 * MEGABYTE
    """The data in those events."""
    save_bytes: int = 512 * MEGABYTE
    """A save or a recording."""
    download_seconds: float = 20.0
    """How long a server may be silent before a download is given up."""
    history: int = 100
    """Lines and menus that a player can step back through."""
    history_bytes: int = 64 * MEGABYTE
    """Their snapshots, compressed. The newest two are always kept."""

    call_seconds: float = 1.0
    """A mod's own time in one call, not counting its waits."""
    tick_seconds: float = 5.0
    """A mod's own time in one tick, or in one dispatch outside a tick."""
    slow_tick_seconds: float = 0.1
    """A mod that takes more than this of each tick is named to the player."""
    slow_seconds: float = 5.0
    """Real time for which that may go on, before the mod is stopped."""
    action_seconds: float = 60.0
    """Game time for which a hook may keep the game waiting, other than for the player."""
    call_instructions: int = 100_000_000
    """Lua instructions in one call."""
    memory_bytes: int = 64 * MEGABYTE
    """A mod's Lua heap and, counted apart, the actions, scripts and service data of any mod."""
    handles: int = 500_000
    """Game objects that a Lua mod holds at one time."""
    value_bytes: int = 16 * MEGABYTE
    """One value that crosses between Lua and the host."""
    value_depth: int = 64
    """How deeply such a value may nest."""
