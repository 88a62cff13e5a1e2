"""The way that `go_to` follows, planned again whenever it closes."""

from __future__ import annotations

from collections import deque
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Final

from modhost.world.maps.geometry import Cell, needed_for
from modhost.world.movement.steps import Order, walk_between
from modhost.world.navigation.paths import Search

if TYPE_CHECKING:
    from modhost.world.movement.mover import Mover
    from modhost.world.scene.game_map import GameMap

_LOOKAHEAD: Final = 4
"""Steps that are checked before each one is taken."""


class Route:
    """It never walks into anything, so it starts no fight and opens no door."""

    def __init__(
        self, mover: Mover, map: GameMap, goal: Cell, diagonal: bool, window: Cell | None
    ) -> None:
        self.map: Final = map
        self._mover, self._goal, self._diagonal, self._window = mover, goal, diagonal, window
        self._ahead: deque[Cell] = deque()
        """From the cell that the mover should be on."""
        self._refused: set[Cell] = set()
        """Cells that a hook kept the mover off."""
        self._plans = 0

    @property
    def arrived(self) -> bool:
        return self._mover.tile.place == (self.map, *self._goal)

    @property
    def ended(self) -> bool:
        """Whether the last order was the step onto the goal."""
        return len(self._ahead) == 1

    def next_order(self) -> Order | float | None:
        """The next step; or seconds to let somebody pass; or None if there is no way."""
        if not (self._is_open() or self._plan()):
            return None
        here, there = self._ahead[0], self._ahead[1]
        if not self.map.is_blocked(*there, self._mover):
            self._ahead.popleft()
            return walk_between(here, there)
        # Only someone in mid-step blocks a step and not a plan.
        passing = max((body.mover.step_time for body in self.map.occupants(*there)), default=0.0)
        self._ahead.clear()
        return passing

    def refused(self) -> None:
        """The last step was not taken."""
        cell = self._ahead[0]
        self._ahead.clear()
        if self.map.contains(*cell) and not self.map.is_blocked(*cell, self._mover):
            self._refused.add(cell)

    def _is_open(self) -> bool:
        body, map = self._mover.tile, self.map
        if len(self._ahead) < 2 or self._ahead[0] != (body.x, body.y):
            return False
        return all(
            map.contains(x, y) and map.obstacles.ask(x, y, self._mover, planning=True) is not None
            for step in pairwise(islice(self._ahead, _LOOKAHEAD + 1))
            for x, y in needed_for(*step)
        )

    def _plan(self) -> bool:
        body, map = self._mover.tile, self.map
        self._plans += 1
        if self._plans > map.world.limits.plans:
            return False
        search = Search(
            map,
            (body.x, body.y),
            self._goal,
            diagonal=self._diagonal,
            mover=self._mover,
            avoid=self._refused,
        )
        path = search.run(self._window)
        self._ahead = deque(path.cells if path else ())
        return path is not None
