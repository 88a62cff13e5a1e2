"""The path that `go_to` follows."""

from collections import deque
from itertools import islice, pairwise
from typing import Final

from modhost.world.maps.geometry import Cell, needed_for
from modhost.world.navigation.costs import CostMap
from modhost.world.navigation.paths import PathSearch

_LOOKAHEAD: Final = 4
"""The number of steps that are checked before each one is taken."""


class Route:
    """A path that is planned again whenever it is blocked, so it never walks into anything."""

    def __init__(
        self, costs: CostMap, mover: object, goal: Cell, diagonal: bool, window: Cell | None
    ) -> None:
        self.map: Final = costs.map
        self.goal: Final = goal
        self._costs, self._mover, self._diagonal, self._window = costs, mover, diagonal, window
        self._ahead: deque[Cell] = deque()
        """The rest of the path, from the cell that the mover should be on."""
        self._refused: set[Cell] = set()
        """The cells that a hook kept the mover off."""
        self._plans = 0

    def next_cell(self, here: Cell) -> Cell | None:
        """Return the cell to step on from `here`, or None if there is no path."""
        if not (self._is_open(here) or self._plan(here)):
            return None
        self._ahead.popleft()
        return self._ahead[0]

    def forget_path(self) -> None:
        self._ahead.clear()

    def refuse(self, cell: Cell) -> None:
        """Plan again after a step to `cell` failed, avoiding that cell if it looks free."""
        self.forget_path()
        if self._is_free(cell, planning=False):
            self._refused.add(cell)

    def _is_free(self, cell: Cell, *, planning: bool) -> bool:
        cost = self._costs.cost
        return self.map.contains(*cell) and cost(*cell, self._mover, planning=planning) is not None

    def _is_open(self, here: Cell) -> bool:
        if len(self._ahead) < 2 or self._ahead[0] != here:
            return False
        steps = pairwise(islice(self._ahead, _LOOKAHEAD + 1))
        return all(self._is_free(c, planning=True) for step in steps for c in needed_for(*step))

    def _plan(self, here: Cell) -> bool:
        self._plans += 1
        if self._plans > self.map.world.limits.plans:
            return False
        search = PathSearch(
            self._costs, here, self.goal, self._diagonal, self._mover, self._refused
        )
        path = search.run(self._window)
        self._ahead = deque(path.cells if path else ())
        return path is not None
