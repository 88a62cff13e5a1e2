"""Takes a body over its map, one step and one move at a time."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

from modhost import Exposed, Future, Hookable, ModError, Task, current_owner, expose
from modhost.world.specs import MoverHooks
from modhost.world.steps import Order, Step, as_list, parse_step

if TYPE_CHECKING:
    from modhost.world.body import Body


class _Move(Future[bool]):
    """Its result tells whether every step was taken."""

    def __init__(self, orders: list[Order], driver: Task[None], *, awaited: bool) -> None:
        super().__init__(driver.clock)
        self.orders: Final = orders
        self.awaited = awaited
        self.stopped = False
        self._driver = driver
        self._owner = current_owner()

    @property
    def wanted(self) -> bool:
        return not self.stopped and self._owner.alive

    def waits_for_caller(self) -> bool:
        return not self.done and self._driver.waits_for_caller()


class Mover(Hookable[MoverHooks]):
    """Its moves run in a task of the game's, so no mod's failure or unload leaves it stuck."""

    __noun__ = "mover"

    tile: Final[Exposed[Body]]
    """Whoever it moves."""

    def __init__(self, tile: Body) -> None:
        self.tile = tile
        self._step_time = 0.0
        self._step: Step | None = None
        self._moves: list[_Move] = []
        """The one under way, then those that wait."""
        self._driver: Task[None] | None = None
        self._turn = self._moves_asked = self._steps_asked = 0

    @property
    @expose
    def step_time(self) -> float:
        """Seconds of game time that one step lasts. Turning and teleporting take none."""
        return self._step_time

    @step_time.setter
    def step_time(self, seconds: float) -> None:
        if not 0 <= seconds < math.inf:
            raise ModError(f"step_time cannot be {seconds!r}. Give seconds, from 0 up.")
        self._step_time = seconds

    @property
    @expose
    def moving(self) -> bool:
        """Whether a move is under way or waiting."""
        return bool(self._moves)

    @property
    @expose
    def step(self) -> Step | None:
        """The step under way, or none."""
        return self._step

    @expose
    async def move(self, steps: Any) -> bool | None:
        """Takes the steps after any earlier moves, and tells whether it took them all.

        Where this mover is waiting for the caller, as it does for its own hooks, the move is
        queued and the call gives none at once.
        """
        orders = self._admit(as_list(steps))
        nested = self._driver is not None and self._driver.waits_for_caller()
        self._driver = self._driver or self.tile.world.start(self._drive())
        move = _Move(orders, self._driver, awaited=not nested)
        self._moves.append(move)
        if nested:
            return None
        try:
            return await move
        finally:
            move.stopped, move.awaited = True, False

    @expose
    async def face(self, direction: str) -> bool | None:
        """A move of one turn on the spot."""
        return await self.move([("face", direction)])

    @expose
    async def teleport(self, x: int, y: int) -> bool | None:
        """A move of one jump to any free cell."""
        return await self.move([("teleport", x, y)])

    @expose
    def stop(self) -> None:
        """Lets the current step finish, and drops the rest and the moves that wait."""
        for move in self._moves:
            move.stopped = True

    def _admit(self, steps: Sequence[Any]) -> list[Order]:
        body, world = self.tile, self.tile.world
        if body.removed:
            raise ModError(f"this {body.__noun__} is off the map for good, so it cannot move.")
        turn = world.clock.turns if world.clock else 0
        if turn != self._turn or not (self._moves or current_owner().is_mod):
            self._turn, self._moves_asked = turn, len(self._moves)
            self._steps_asked = sum(len(move.orders) for move in self._moves)
        moves = self._moves_asked + 1 if self._moves else 1
        total = self._steps_asked + max(1, len(steps))
        problem = "were asked for with no game time for them to pass in"
        world.limits.check("queued_moves", moves, f"too many moves {problem}")
        world.limits.check("queued_steps", total, f"too many steps {problem}")
        orders = [parse_step(step) for step in steps]
        for order in orders:
            if order.verb == "teleport":
                body.checked_cell(*order.cell)
        self._moves_asked, self._steps_asked = moves, total
        return orders

    async def _drive(self) -> None:
        results: deque[tuple[_Move, bool]] = deque()

        def deliver() -> None:
            while results:
                move, complete = results.popleft()
                move.finish(complete)

        try:
            while self._moves:
                move = self._moves[0]
                try:
                    results.append((move, move.wanted and await self._run(move)))
                except Exception as error:
                    self._pass_on(error, [move, *(earlier for earlier, _ in results)])
                del self._moves[0]
                # What a move's hooks queued is part of it, for as long as no game time passes.
                if not self._moves or self._moves[0].awaited:
                    deliver()
                elif clock := self.tile.world.clock:
                    clock.at(clock.now, deliver)
        finally:
            results.extend((move, False) for move in self._moves)
            self._moves, self._driver = [], None
            deliver()

    def _pass_on(self, error: Exception, moves: list[_Move]) -> None:
        """Hands an error of the game's own hooks to whoever waits or, failing that, the tick."""
        if waited_for := next((move for move in moves if move.awaited), None):
            waited_for.fail(error)
        elif self._driver is not None:
            self._driver.clock.crash(error)

    async def _run(self, move: _Move) -> bool:
        await self.hooks.on_move_start(self, self.tile)
        map, taken = self.tile.map, 0
        try:
            for order in move.orders:
                if not (move.wanted and self.tile.map is map and await self._take(order)):
                    break
                taken += 1
        finally:
            self._step = None
            await self.hooks.on_move_end(self, self.tile)
        return taken == len(move.orders)

    async def _take(self, order: Order) -> bool:
        body, start, restores = self.tile, self.tile.place, self.tile.world.restores
        step = order.step_from(body.x, body.y, body.facing)
        if order.direction:
            body.facing = order.direction
        if body.map is not None and not body.map.contains(step.x, step.y):
            return False
        verdict = self.hooks.on_check_step(self, body, step)
        if verdict is not None and not verdict:
            return False
        if self._blocked(step):
            if step.kind == "walk":
                await body.bumped(step)
            return False

        self._step = step
        await self.hooks.on_step_start(self, body, step)
        if step.kind == "walk" and self._step_time and (clock := body.world.clock):
            await clock.wait(self._step_time)
        # Meanwhile the body may have been put elsewhere, or somebody may have got there first.
        undisturbed = body.place == start and restores == body.world.restores
        taken = undisturbed and not (body.removed or self._blocked(step))
        if taken:
            body.set_pos(step.x, step.y)
        self._step = None
        await self.hooks.on_step_end(self, body, step)
        if taken and start != body.place == (start[0], step.x, step.y):
            await body.arrived(step)
        return taken

    def _blocked(self, step: Step) -> bool:
        map = self.tile.map
        if map is None or (step.x, step.y) == (step.from_x, step.from_y):
            return False
        return not map.contains(step.x, step.y) or map.is_blocked(step.x, step.y, self)
