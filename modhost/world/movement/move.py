"""One request to a mover."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from modhost import Future, Task, current_owner

if TYPE_CHECKING:
    from modhost.world.movement.steps import Order
    from modhost.world.navigation.route import Route


class Move(Future[bool]):
    """Its result tells whether every step was taken, or the route's goal reached."""

    def __init__(
        self, orders: list[Order], route: Route | None, driver: Task[None], *, awaited: bool
    ) -> None:
        super().__init__(driver.clock)
        self.orders: Final = orders
        self.route: Final = route
        self.owner: Final = current_owner()
        self.awaited = awaited
        self.stopped = False
        self.abandoned = False
        """Whether it belongs to a game that a restore ended. No hook hears of it again."""
        self._driver = driver

    @property
    def wanted(self) -> bool:
        return not self.stopped and self.owner.alive

    def abandon(self) -> None:
        self.stopped = self.abandoned = True
        self.finish(False)

    def waits_for_caller(self) -> bool:
        return not self.done and self._driver.waits_for_caller()


def pass_on(error: Exception, moves: list[Move]) -> None:
    """Hands an error of the game's own hooks to whoever waits or, failing that, the tick."""
    if waited_for := next((move for move in moves if move.awaited and not move.abandoned), None):
        waited_for.fail(error)
    elif clock := moves[0].clock:
        clock.crash(error)
