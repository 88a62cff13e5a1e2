"""Cancelling the hooks that keep the game waiting for too long."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.core.limits import Limits
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future, PlayerInput
from modhost.core.scheduling.task import Task
from modhost.host.command_table import Command
from modhost.scripts.registry import Scripts

_CHECK_SECONDS: Final = 0.5
_COMMAND_PATIENCE: Final = 60
"""How many times longer a command may take, since the player asked for it."""
_CURE: Final = "Let it return, and move what takes longer to mod.spawn."


@dataclass
class _Hold:
    """One hook that the game is waiting for."""

    since: float
    """The game time at which it began, plus the time that does not count."""
    was_excused: bool = False


class HeldActions:
    """Times the mods' hooks that the game awaits, in game time."""

    def __init__(self, clock: Clock, scripts: Scripts, limits: Limits) -> None:
        self._clock, self._scripts, self._limits = clock, scripts, limits
        self._holds: Final = WeakKeyDictionary[Task[Any], _Hold]()
        """Weak, since a task that has failed holds its mod's code through its error."""
        self._cancelled: list[Task[Any]] = []
        self._elapsed = 0.0

    def waits_for_io(self, task: Task[Any]) -> bool:
        """Return whether a task is held up by a hook that is waiting for real I/O."""
        unparked = {each for each in self._holds if not (each.parked or each.done)}
        return bool(unparked) and not unparked.isdisjoint(Future.dependencies([task]))

    def tick(self, dt: float) -> None:
        self._elapsed += dt
        if self._elapsed < _CHECK_SECONDS:
            return
        elapsed, self._elapsed = self._elapsed, 0.0
        while self._cancelled:
            task = self._cancelled.pop()
            task.give_up()  # If it has ignored its cancellation.
            task.finish(None)
        for task in [each for each in self._clock.tasks if each.holds_game and each.owner.is_mod]:
            hold = self._holds.setdefault(task, _Hold(task.started_at))
            needed = list(Future.dependencies([task]))
            if self._waits_for_player(task, needed):
                hold.since = min(hold.since + elapsed, self._clock.now)
            elif self._clock.now - hold.since > self._limit_for(task):
                self._overdue(task, hold, needed)

    def _limit_for(self, task: Task[Any]) -> float:
        is_command = isinstance(task.callback, Command)
        return self._limits.action_seconds * (_COMMAND_PATIENCE if is_command else 1)

    def _waits_for_player(self, task: Task[Any], needed: Iterable[Future[Any]]) -> bool:
        """Return whether it awaits the player, or may be polling a line that its mod shows."""
        shown = (run for run in self._scripts.running.values() if run.owner is task.owner)
        return any(isinstance(each, PlayerInput) for each in needed) or any(r.line for r in shown)

    def _overdue(self, task: Task[Any], hold: _Hold, needed: Iterable[Future[Any]]) -> None:
        limit = self._limit_for(task)
        others = [
            each
            for each in needed
            if isinstance(each, Task) and each.owner.is_mod and each.owner is not task.owner
            if self._clock.now - each.started_at > limit / 2
        ]
        if others and not hold.was_excused:  # Another mod holds this one up, and answers for it.
            others[-1].holds_game = hold.was_excused = True
            hold.since += limit
            return
        problem = f"it kept the game waiting for {limit:,g} game seconds, and was cancelled"
        task.abort(self._limits.exceeded("action_seconds", problem, _CURE))
        self._cancelled.append(task)
        if not task.parked:  # When the event loop would end it differs from run to run.
            task.finish(None)
