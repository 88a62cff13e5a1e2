"""The cheapest path, found on as little of the map as proves it so."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Final

import numpy as np
from numpy.typing import NDArray

from modhost import expose
from modhost.world.limits import whole
from modhost.world.maps.geometry import MOST_EXTRA, Cell, Rect, needed_for, pair
from modhost.world.navigation import astar

if TYPE_CHECKING:
    from modhost.world.movement.mover import Mover
    from modhost.world.scene.game_map import GameMap

_MARGIN: Final = 8
_PATCH: Final = 32 * 32
"""Cells. Searching fewer is no cheaper."""
_LARGEST_SHARE: Final = 16
"""A crop that may prove too small is worth a try only if the whole is this much larger."""


@expose
@dataclass(frozen=True, slots=True)
class Path:
    """A way over a map."""

    cells: list[tuple[int, int]]
    """Each `(x, y)`, from the start to the goal, both included."""
    cost: float
    """In steps."""


def checked_window(window: object) -> tuple[int, int] | None:
    if window is None:
        return None
    width, height = pair(window, "a window")
    return whole(width, "a window's width", least=1), whole(height, "a window's height", least=1)


class Search:
    """One question: the way from `start` to `goal` that enters no cell of `avoid`."""

    def __init__(
        self,
        map: GameMap,
        start: Cell,
        goal: Cell,
        *,
        diagonal: bool,
        mover: Mover | None,
        avoid: Collection[Cell] = (),
    ) -> None:
        self._map, self._start, self._goal = map, start, goal
        self._diagonal, self._mover, self._avoid = diagonal, mover, avoid
        self._ruled: dict[Cell, float | None] = {}
        """What the sources have said."""
        self._questions = 0

    def run(self, window: tuple[int, int] | None) -> Path | None:
        start, goal, bounds = self._start, self._goal, Rect(0, 0, *self._map.size)
        if window is not None:
            left, top = start[0] - window[0] // 2, start[1] - window[1] // 2
            bounds &= Rect(left, top, left + window[0], top + window[1])
        if start == goal:
            return Path([start], 0.0)
        if not bounds.holds(*goal) or self._map.obstacles.cost(*goal, self._mover) is None:
            return None
        margin = _MARGIN + max(abs(start[0] - goal[0]), abs(start[1] - goal[1])) // 2
        while True:
            crop = Rect.around(start, goal, margin) & bounds
            if crop.size > max(_PATCH, bounds.size // _LARGEST_SHARE):
                crop = bounds
            path, outcome = self._best_within(crop)
            edges = _inner_edges(crop, bounds)
            if not any(outcome.promises_better(edge, crop.place_of(*goal)) for edge in edges):
                return path
            margin *= 3

    def _best_within(self, crop: Rect) -> tuple[Path | None, astar.Outcome]:
        """Sources only add cost, so a best path that they have all agreed to is the best.

        They are asked about its cells alone, and ever farther around those that they object to.
        """
        obstacles = self._map.obstacles
        ends = crop.place_of(*self._start), crop.place_of(*self._goal)
        free, standing = obstacles.survey(crop, self._mover)
        extras = {crop.place_of(*cell): extra for cell, extra in standing.items()}
        sources = obstacles.sources.reaching(crop)

        def apply(answers: Iterable[tuple[Cell, float | None]]) -> None:
            for cell, extra in answers:
                if extra != 0 and crop.holds(*cell):
                    index = crop.place_of(*cell)
                    free[index] &= extra is not None
                    extras[index] = min(extras.get(index, 0) + (extra or 0), MOST_EXTRA)

        apply([*self._ruled.items(), *dict.fromkeys(self._avoid).items()])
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
        """Asks about those that are new, and gives the objections."""
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._ruled]
        self._questions += len(new) * sources
        problem = "one path needs too many answers from obstacle sources"
        self._map.world.limits.check("source_answers", self._questions, problem)
        extra = self._map.obstacles.sources.extra
        self._ruled.update((cell, extra(*cell, self._mover)) for cell in new)
        return {cell: self._ruled[cell] for cell in new if self._ruled[cell] != 0}

    def _charge(self, crop: Rect) -> None:
        world, patches = self._map.world, 0
        for _ in range(math.ceil(crop.size / _PATCH)):
            if not (patches := world.searches.spend(world.clock)):
                return
        world.limits.check("searched_cells", patches * _PATCH, "too many paths in one tick")


def _cells(places: NDArray[np.integer], crop: Rect) -> list[Cell]:
    rows, columns = places.T
    return list(zip((columns + crop.left).tolist(), (rows + crop.top).tolist(), strict=True))


def _cost(route: NDArray[np.intc], extras: dict[tuple[int, int], float]) -> float:
    diagonals = int(np.count_nonzero(route[1:] != route[:-1])) - (len(route) - 1)
    added = sum(extras.get((y, x), 0) for y, x in route[1:].tolist()) if extras else 0
    return len(route) - 1 - diagonals + diagonals * math.sqrt(2) + added


def _inner_edges(crop: Rect, bounds: Rect) -> Iterator[tuple[slice, slice]]:
    """The sides of `crop` through which a path could leave it."""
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
