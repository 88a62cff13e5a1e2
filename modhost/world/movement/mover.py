"""The queue of a body's moves, and the task that runs them."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

from modhost import (
    ActionBlock,
    Exposed,
    Hookable,
    InlineTask,
    LimitError,
    ModError,
    acting_as,
    expose,
)
from modhost.world.hooks import MoverHooks
from modhost.world.movement.move import Move, MoveQuota, propagate
from modhost.world.movement.steps import (
    LONGEST_STEP,
    Direction,
    Step,
    StepRequest,
    Steps,
    as_list,
    parse_step,
    walk_between,
)
from modhost.world.navigation.paths import checked_window
from modhost.world.navigation.route import Route

if TYPE_CHECKING:
    from modhost.world.movement.body import Body
    from modhost.world.scene.game_map import GameMap


class Mover(Hookable[MoverHooks]):
    """Moves one body. Its moves run as the game, so a mod's failure cannot leave it stuck."""

    __noun__ = "mover"

    tile: Final[Exposed[Body]]
    """The body that it moves."""

    def __init__(self, tile: Body) -> None:
        self.tile = tile
        self._step_time = 0.0
        self._step: Step | None = None
        self._moves: list[Move] = []
        """The move in progress, then the queued ones."""
        self._driver: InlineTask[None] | None = None
        self._quota = MoveQuota(tile.world)

    @property
    @expose
    def step_time(self) -> float:
        """Seconds of game time that one step lasts. Turning and teleporting take none."""
        return self._step_time

    @step_time.setter
    def step_time(self, seconds: float) -> None:
        if not 0 <= seconds <= LONGEST_STEP:
            raise ModError(
                f"step_time cannot be {seconds!r}. Use seconds, from 0 to {LONGEST_STEP}."
            )
        self._step_time = seconds

    @property
    @expose
    def moving(self) -> bool:
        """Whether a move is in progress or queued."""
        return bool(self._moves)

    @property
    @expose
    def step(self) -> Step | None:
        """The step in progress, or none."""
        return self._step

    @property
    def walking(self) -> bool:
        """Whether it is between two cells."""
        return self._step is not None and self._step.kind == "walk"

    @expose
    async def move(self, steps: Steps) -> bool | None:
        """Take the steps after any earlier moves, and return whether all were taken.

        If this mover is waiting for the caller, as it does for its own hooks, the move is queued
        and the call returns none at once.
        """
        return await self._queue(self._admit(as_list(steps)))

    @expose
    async def go_to(
        self, x: int, y: int, diagonal: bool = False, window: tuple[int, int] | None = None
    ) -> bool | None:
        """Follow the cheapest path, replanning if it is blocked. Return whether it arrived."""
        if (map := self.tile.map) is None:
            raise ModError("the hero is on no map, so there is no path. Use hero.set_floor first.")
        route = Route(map.costs, self, map.checked_cell(x, y), diagonal, checked_window(window))
        return await self._queue(self._admit(()), route)

    @expose
    async def face(self, direction: Direction | str) -> bool | None:
        """Turn on the spot, as one move."""
        return await self.move([("face", direction)])

    @expose
    async def teleport(self, x: int, y: int) -> bool | None:
        """Jump to any free cell, as one move."""
        return await self.move([("teleport", x, y)])

    @expose
    def stop(self) -> None:
        """Let the current step finish, and drop the remaining steps and queued moves."""
        for move in self._moves:
            move.stopped = True

    def reset(self) -> None:
        """Stop at once, as if it had never moved."""
        moves, self._moves = self._moves, []
        if self._driver is not None and self._driver.alarm:
            self._driver.cancel()
        self._driver = self._step = None
        self._quota.clear()
        for move in moves:
            move.abandon()

    def _admit(self, steps: Sequence[Any]) -> list[StepRequest]:
        """Check, parse and count the steps of a new move."""
        self.tile.check_movable()
        count = max(1, len(steps))
        self._quota.check_move(count, self._moves)
        requests = [parse_step(step) for step in steps]
        for request in requests:
            if request.verb == "teleport":
                self.tile.checked_cell(*request.cell)
        self._quota.count_move(count)
        return requests

    async def _queue(self, steps: list[StepRequest], route: Route | None = None) -> bool | None:
        nested = self._driver is not None and self._driver.waits_for_caller()
        self._driver = self._driver or self.tile.world.start_inline(self._drive(self._moves))
        move = Move(steps, route, self._driver, awaited=not nested)
        self._moves.append(move)
        if nested:
            return None
        try:
            return await move
        finally:
            move.stopped, move.awaited = True, False

    async def _drive(self, moves: list[Move]) -> None:
        """Run the moves. After a `reset`, `moves` is no longer the mover's, and this winds down."""
        results: deque[tuple[Move, bool]] = deque()

        def deliver() -> None:
            while results:
                move, complete = results.popleft()
                move.finish(complete)

        try:
            while moves:
                move = moves[0]
                try:
                    results.append((move, move.wanted and await self._run(move)))
                except Exception as error:
                    propagate(error, [move, *(earlier for earlier, _ in results)])
                del moves[0]
                # Moves that its hooks queued are part of a move, as long as no game time passes.
                if not moves or moves[0].awaited:
                    deliver()
                elif clock := self.tile.world.clock:
                    clock.at(clock.now, deliver)
        finally:
            results.extend((move, False) for move in moves)
            if moves is self._moves:
                self._moves, self._driver = [], None
            deliver()

    async def _run(self, move: Move) -> bool:
        await self.hooks.on_move_start(self, self.tile)
        try:
            if move.route is not None:
                return await self._follow(move, move.route)
            map = self.tile.map
            async with move.driver.clock.action() as action:
                return await self._take(move, move.steps, map, action)
        finally:
            if not move.abandoned:
                self._step = None
                await self.hooks.on_move_end(self, self.tile)

    async def _follow(self, move: Move, route: Route) -> bool:
        body, end = self.tile, (route.map, *route.goal)
        while True:
            async with move.driver.clock.action() as action:
                map = body.map
                if not move.wanted or map is None or map is not route.map or body.place == end:
                    return body.place == end
                here = body.x, body.y
                if (there := self._next_cell(move, route)) is None:
                    return False
                if not map.is_blocked(*there, self):
                    if not await self._take(move, [walk_between(here, there)], map, action):
                        route.refuse(there)
                    elif there == route.goal:
                        return True  # Even if the goal's trigger took the body elsewhere.
                    continue
            # Only someone in mid-step blocks a step but not a plan, so let them pass.
            route.forget_path()
            passing = [each.mover.step_time for each in map.occupants(*there)]
            if body.world.clock and not move.abandoned:
                await move.driver.sleep(max(passing, default=0.0))

    def _next_cell(self, move: Move, route: Route) -> tuple[int, int] | None:
        try:
            with acting_as(move.owner):
                self._quota.count_step(self._moves)
                return route.next_cell((self.tile.x, self.tile.y))
        except LimitError as error:
            if move.awaited:
                raise
            move.owner.report(error, hook="go_to")
            return None

    async def _take(
        self, move: Move, requests: list[StepRequest], map: GameMap | None, action: ActionBlock
    ) -> bool:
        """Take steps on one map, each as one action, and return whether all were taken.

        This is the world's busiest loop, so it awaits only what is not done yet.
        """
        body, step = self.tile, None
        waiting: Any
        for request in requests:
            if step is not None and (waiting := action.split()):
                await waiting
            start = now_on, x, y = body.place
            if move.stopped or not move.owner.alive or now_on is not map:
                return False
            step = request.step_from(x, y, body.turn(request.direction))
            goal = _, x, y = map, step.x, step.y
            if map is not None and not map.contains(x, y):
                return False
            verdict = self.hooks.on_check_step(self, body, step)
            if move.abandoned or (verdict is not None and not verdict):
                return False
            # A turn leads to no other cell, and a hook may have put the body on another map.
            leaves, now_on = goal != start, body.place[0]
            if leaves and now_on is not None and now_on.costs.stops_step(x, y, self):
                if step.kind == "walk" and move.route is None:
                    await body.bumped(step)
                return False

            self._step = step
            waiting = self.hooks.on_step_start(self, body, step)
            if not waiting.done:
                await waiting
            if self._step_time and step.kind == "walk" and body.world.clock and not move.abandoned:
                await move.driver.sleep(self._step_time)
            if move.abandoned:
                return False
            # Meanwhile the body may have been put elsewhere, or somebody may have got there first.
            taken = body.place == start and not body.removed
            if taken and leaves and map is not None:
                taken = not map.costs.stops_step(x, y, self)
            self._step = None
            if taken and leaves:
                body.put(map, x, y)
                body.announce_position()
            body.step_ended()
            if move.abandoned:
                return False
            waiting = self.hooks.on_step_end(self, body, step)
            if not waiting.done:
                await waiting
            if not taken:
                return False
            has_arrived = leaves and not move.abandoned and body.place == goal
            if has_arrived and (waiting := body.arrived(step)):
                await waiting
        return True
