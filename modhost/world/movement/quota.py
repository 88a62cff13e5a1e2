"""Counts what is asked of a mover while no game time passes, so that no loop of moves hangs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

from modhost import current_owner
from modhost.world.movement.steps import Order, parse_step

if TYPE_CHECKING:
    from modhost.world.movement.body import Body
    from modhost.world.movement.move import Move

_TOO_MANY_MOVES: Final = "too many moves were asked for with no game time for them to pass in"
_TOO_MANY_STEPS: Final = "too many steps were asked for with no game time for them to pass in"


class MoveQuota:
    """Each turn of the clock starts it afresh, from the moves that are still `queued`."""

    __slots__ = ("_body", "_moves", "_steps", "_turn")

    def __init__(self, body: Body) -> None:
        self._body: Final = body
        self._turn = self._moves = self._steps = 0

    def admit(self, steps: Sequence[Any], queued: list[Move]) -> list[Order]:
        """Checks and counts one more move, and gives its orders."""
        body, world = self._body, self._body.world
        body.check_movable()
        turn = world.clock.turns if world.clock else 0
        if turn != self._turn or not (queued or current_owner().is_mod):
            self._restart(turn, queued)
        moves = self._moves + 1 if queued else 1
        total = self._steps + max(1, len(steps))
        world.limits.check("queued_moves", moves, _TOO_MANY_MOVES)
        world.limits.check("queued_steps", total, _TOO_MANY_STEPS)
        orders = [parse_step(step) for step in steps]
        for order in orders:
            if order.verb == "teleport":
                body.checked_cell(*order.cell)
        self._moves, self._steps = moves, total
        return orders

    def count_step(self, queued: list[Move]) -> None:
        """For a route, whose steps are not known beforehand."""
        world = self._body.world
        if world.clock and self._turn != world.clock.turns:
            self._restart(world.clock.turns, queued)
        self._steps += 1
        world.limits.check("queued_steps", self._steps, _TOO_MANY_STEPS)

    def clear(self) -> None:
        self._moves = self._steps = 0

    def _restart(self, turn: int, queued: list[Move]) -> None:
        self._turn, self._moves = turn, len(queued)
        self._steps = sum(len(move.orders) for move in queued)
