"""Pathfinding, which searches only as much of the map as proves a path the cheapest."""

import math
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray

from modhost import expose
from modhost.world.checks import MAX_EXTRA_COST, as_int
from modhost.world.maps.geometry import Cell, Rect, needed_for, pair
from modhost.world.navigation import astar
from modhost.world.navigation.costs import CostMap

_MARGIN: Final = 8
_MIN_AREA: Final = 32 * 32
"""Searching fewer cells than this is no cheaper."""
_LARGEST_SHARE: Final = 16
"""A crop that may prove too small is tried only if the whole is this much larger."""


@expose
@dataclass(frozen=True, slots=True)
class Path:
    """A path over a map."""

    cells: list[tuple[int, int]]
    """Each `(x, y)`, from the start to the goal, both included."""
    cost: float
    """The cost in steps."""


def checked_window(window: object) -> tuple[int, int] | None:
    if window is None:
        return None
    width, height = pair(window, "a window")
    return as_int(width, "a window's width", least=1), as_int(height, "a window's height", least=1)


class PathSearch:
    """One search for the cheapest path from `start` to `goal` that enters no cell of `avoid`."""

    def __init__(
        self,
        costs: CostMap,
        start: Cell,
        goal: Cell,
        diagonal: bool,
        mover: object,
        avoid: Set[Cell],
    ) -> None:
        self._costs, self._world, self._start, self._goal = costs, costs.map.world, start, goal
        self._diagonal, self._mover, self._avoid = diagonal, mover, avoid
        self._answers: dict[Cell, float | None] = {}
        """The sources' answers so far."""
        self._questions = 0

    def run(self, window: tuple[int, int] | None) -> Path | None:
        start, goal, bounds = self._start, self._goal, Rect(0, 0, *self._costs.map.size)
        if window is not None:
            left, top = start[0] - window[0] // 2, start[1] - window[1] // 2
            bounds &= Rect(left, top, left + window[0], top + window[1])
        if start == goal:
            return Path([start], 0.0)
        if (
            not bounds.contains(*goal)
            or self._costs.cost(*goal, self._mover, planning=True) is None
        ):
            return None
        margin = _MARGIN + max(abs(start[0] - goal[0]), abs(start[1] - goal[1])) // 2
        while True:
            crop = Rect.around(start, goal, margin) & bounds
            if crop.size > max(_MIN_AREA, bounds.size // _LARGEST_SHARE):
                crop = bounds
            path, outcome = self._best_within(crop)
            edges = _inner_edges(crop, bounds)
            if not any(outcome.may_improve(edge, crop.index_of(*goal)) for edge in edges):
                return path
            margin *= 3

    def _best_within(self, crop: Rect) -> tuple[Path | None, astar.SearchResult]:
        """Return the best path inside `crop`.

        Sources only add cost, so a best path to which they add nothing new is final. They are asked
        only about its cells, and in a growing radius around those that they object to.
        """
        ends = crop.index_of(*self._start), crop.index_of(*self._goal)
        free, standing = self._costs.within(crop, self._mover)
        extras = {crop.index_of(*cell): extra for cell, extra in standing.items()}
        sources = self._costs.sources.reaching(crop)

        def apply(answers: Iterable[tuple[Cell, float | None]]) -> None:
            for cell, extra in answers:
                if extra != 0 and crop.contains(*cell):
                    index = crop.index_of(*cell)
                    free[index] &= extra is not None
                    extras[index] = min(extras.get(index, 0) + (extra or 0), MAX_EXTRA_COST)

        apply([*self._answers.items(), *dict.fromkeys(self._avoid).items()])
        reach = 2
        while True:
            self._charge(crop)
            outcome = astar.search(free, extras, *ends, diagonal=self._diagonal)
            if outcome.route is None:
                return None, outcome
            cells = _cells(outcome.route, crop)
            needed = (cell for step in pairwise(cells) for cell in needed_for(*step))
            if not (sources and (objections := self._ask(needed, len(sources)))):
                return Path(cells, _cost(outcome.route, extras)), outcome
            near, ruled = np.zeros_like(free), np.zeros_like(free)
            for cell in objections:
                near[crop.slices(Rect.around(cell, cell, reach))] = True
            for source in sources:
                ruled[crop.slices(source.area or crop)] = True
            around = _cells(np.argwhere(near & ruled & free), crop)
            apply((objections | self._ask(around, len(sources))).items())
            reach *= 2

    def _ask(self, cells: Iterable[Cell], sources: int) -> dict[Cell, float | None]:
        """Ask the sources about the cells that are new, and return their objections."""
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._answers]
        self._questions += len(new) * sources
        problem = "one path needs too many answers from obstacle sources"
        self._world.limits.check("source_answers", self._questions, problem)
        extra = self._costs.sources.extra
        self._answers.update((cell, extra(*cell, self._mover)) for cell in new)
        return {cell: self._answers[cell] for cell in new if self._answers[cell] != 0}

    def _charge(self, crop: Rect) -> None:
        cells = math.ceil(crop.size / _MIN_AREA) * _MIN_AREA
        searched = self._world.charge_mod("searched_cells", cells)
        self._world.limits.check("searched_cells", searched, "too many paths in one tick")


def _cells(places: NDArray[np.integer], crop: Rect) -> list[Cell]:
    rows, columns = places.T
    return list(zip((columns + crop.left).tolist(), (rows + crop.top).tolist(), strict=True))


def _cost(route: NDArray[np.intc], extras: dict[tuple[int, int], float]) -> float:
    diagonals = int(np.count_nonzero(route[1:] != route[:-1])) - (len(route) - 1)
    added = sum(extras.get((y, x), 0) for y, x in route[1:].tolist()) if extras else 0
    return len(route) - 1 - diagonals + diagonals * math.sqrt(2) + added


def _inner_edges(crop: Rect, bounds: Rect) -> Iterator[tuple[slice, slice]]:
    """Yield the sides of `crop` through which a path could leave it."""
    left, top, right, bottom = crop
    sides = (
        Rect(left, top, left + 1, bottom),
        Rect(left, top, right, top + 1),
        Rect(right - 1, top, right, bottom),
        Rect(left, bottom - 1, right, bottom),
    )
    for side, own, limit in zip(sides, crop, bounds, strict=True):
        if own != limit:
            yield crop.slices(side)
