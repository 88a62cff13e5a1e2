"""The part of `World` that every other part may use."""

from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Final, TypeVar
from weakref import WeakValueDictionary

from modhost import (
    Clock,
    Event,
    Events,
    GameContext,
    InlineTask,
    ModError,
    Quota,
    Scripts,
    Task,
    current_owner,
)
from modhost.world.limits import WorldLimits

T = TypeVar("T")
E = TypeVar("E", bound=Event)


class WorldBase:
    """A world's limits, counters and connection to the host, without any of its contents."""

    def __init__(self, limits: WorldLimits | None = None) -> None:
        self.limits: Final = limits or WorldLimits()
        self.clock: Clock | None = None
        self.scripts: Scripts | None = None
        self.cell_count = 0
        self.last_serial = 0
        self.departed: Final[WeakValueDictionary[int, Any]] = WeakValueDictionary()
        """The removed enemies and tiles that something still holds, by serial."""
        self.restores = 0
        """Counts calls of `deserialize`. Work begun before the latest must change nothing more."""
        self.is_calculating = False
        self._host_context: GameContext | None = None
        self._events: Events | None = None
        self._mod_quota = Quota(self.clock_turn)

    def clock_turn(self) -> int:
        return self.clock.passes if self.clock else 0

    def has_listener(self, name: str) -> bool:
        return self._events is not None and self._events.has(name)

    def emit(self, event: E) -> E:
        """Send an event as the game, and return it as its listeners left it."""
        return event if self._events is None else self._events.emit(event)

    def start(self, work: Coroutine[Any, Any, T]) -> Task[T]:
        """Run `work` as the game, so that neither an unload nor a save leaves it half done."""
        return self._clock_for(work).start(work, action=True)

    def start_inline(self, work: Coroutine[Any, Any, T]) -> InlineTask[T]:
        """Run `work` as the game. A save finishes only the parts of it that are actions."""
        return self._clock_for(work).start_inline(work)

    def _clock_for(self, work: Coroutine[Any, Any, Any]) -> Clock:
        try:
            begun = self.charge_mod("actions")
            self.limits.check("actions", begun, "too many moves, doors and the like in one tick")
        except ModError:
            work.close()
            raise
        return self.clock or Clock()

    def charge_mod(self, setting: str, amount: int = 1) -> float:
        """Count work done for the running mod, so that its amount can be limited.

        Return the mod's total in this turn of the clock, or 0 for the game.
        """
        owner = current_owner()
        if self.clock is None or not owner.is_mod:
            return 0
        return self._mod_quota.spend(amount, (setting, owner.id))

    def next_serial(self) -> int:
        self.last_serial += 1
        return self.last_serial

    def check_room(self, more_cells: int) -> None:
        total = self.cell_count + more_cells
        self.limits.check("total_cells", total, "the layers have too many cells in all")

    @contextmanager
    def calculating(self) -> Iterator[None]:
        """Make `check_changeable` fail while a mod's `calculate` runs."""
        was, self.is_calculating = self.is_calculating, True
        try:
            yield
        finally:
            self.is_calculating = was

    def check_changeable(self) -> None:
        if self.is_calculating:
            raise ModError(
                "calculate runs for every preview, so it cannot change the hero or an enemy. "
                "Change hero_figures or enemy_figures, or do this in a script's before or after."
            )
