"""One request to a mover, and the limits on how many there can be."""

from collections.abc import Iterable
from typing import Any, Final

from modhost import Future, InlineTask, Quota, current_owner
from modhost.world.base import WorldBase
from modhost.world.movement.steps import StepRequest
from modhost.world.navigation.route import Route

_TOO_MANY_MOVES: Final = "too many moves were requested while no game time passed"
_TOO_MANY_STEPS: Final = "too many steps were requested while no game time passed"


class Move(Future[bool]):
    """A queued move. Its result is whether every step was taken, or the goal was reached."""

    def __init__(
        self,
        steps: list[StepRequest],
        route: Route | None,
        driver: InlineTask[None],
        *,
        awaited: bool,
    ) -> None:
        super().__init__(driver.clock)
        self.steps: Final = steps
        self.route: Final = route
        self.owner: Final = current_owner()
        self.awaited = awaited
        self.stopped = False
        self.abandoned = False
        """Whether it belongs to a game that a restore ended. It fires no more hooks."""
        self.driver: Final = driver

    @property
    def wanted(self) -> bool:
        return not self.stopped and self.owner.alive

    def abandon(self) -> None:
        self.stopped = self.abandoned = True
        self.finish(False)

    def waits_for(self) -> Iterable[Future[Any]]:
        return (self.driver,)


def propagate(error: Exception, moves: list[Move]) -> None:
    """Raise an error of the game's own hooks in a waiting caller, or else from the next tick."""
    if waited_for := next((move for move in moves if move.awaited and not move.abandoned), None):
        waited_for.fail(error)
    elif clock := moves[0].clock:
        clock.crash(error)


class MoveQuota:
    """Counts one mover's moves and steps while no game time passes, so that no loop hangs."""

    def __init__(self, world: WorldBase) -> None:
        self._limits, self._quota = world.limits, Quota(world.clock_turn)

    def check_move(self, steps: int, queued: list[Move]) -> None:
        """Raise `LimitError` if one more move with this many steps would exceed a limit."""
        if queued:
            self._carry_over(queued)
        elif current_owner().is_mod:
            self._quota.reset("moves")
        else:
            self.clear()
        moves = self._quota.used("moves") if queued else 0
        self._limits.check("queued_moves", moves + 1, _TOO_MANY_MOVES)
        self._limits.check("queued_steps", self._quota.used("steps") + steps, _TOO_MANY_STEPS)

    def count_move(self, steps: int) -> None:
        self._quota.spend(1, "moves")
        self._quota.spend(steps, "steps")

    def count_step(self, queued: list[Move]) -> None:
        """Count one step of a route, whose length is not known in advance."""
        self._carry_over(queued)
        self._limits.check("queued_steps", self._quota.spend(1, "steps"), _TOO_MANY_STEPS)

    def clear(self) -> None:
        self._quota.reset("moves")
        self._quota.reset("steps")

    def _carry_over(self, queued: list[Move]) -> None:
        """In a new turn of the clock, count the moves that are still queued."""
        if not self._quota.used("moves"):
            for move in queued:
                self.count_move(len(move.steps))
