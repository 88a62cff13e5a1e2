"""A* on one rectangle of cells, by tcod. Cells are (row, column) here."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modhost import LimitError

_SCALES: Final = ((13860, 19601), (985, 1393), (70, 99), (5, 7))
"""The integer costs of a straight and a diagonal step, whose ratios approximate the root of 2.

A coarser pair is used only if the finer one would overflow tcod's 32 bits.
"""
_UNREACHED: Final = 2**30
"""The initial distance. tcod never replaces one with a longer one, so sums stay in range."""


class SearchResult(NamedTuple):
    """The best route, if any, with the distances found and the step costs used."""

    route: NDArray[np.intc] | None
    distance: NDArray[np.int32]
    step: int
    diagonal: int

    def may_improve(self, edge: tuple[slice, slice], goal: tuple[int, int]) -> bool:
        """Return whether a route that leaves through `edge` might be cheaper."""
        rows, columns = np.nonzero(self.distance[edge] < _UNREACHED)
        if self.route is None or not rows.size:
            return bool(rows.size)
        rows, columns = rows + edge[0].start, columns + edge[1].start
        down, across = np.abs(rows - goal[0]), np.abs(columns - goal[1])
        saved = np.minimum(down, across) * (2 * self.step - self.diagonal)
        least = self.distance[rows, columns] + (down + across) * self.step - saved
        return bool(least.min() < self.distance[goal])


def search(
    free: NDArray[np.bool_],
    extras: dict[tuple[int, int], float],
    start: tuple[int, int],
    goal: tuple[int, int],
    *,
    diagonal: bool,
) -> SearchResult:
    import tcod.path

    if 1 in free.shape:
        free = np.pad(free, (0, 1))  # tcod mistakes a route through all cells for a loop.
    steps = np.fromiter(extras.values(), np.float64, len(extras))

    def prices(base: int, step: int) -> tuple[int, NDArray[np.integer]]:
        """Return an edge factor and the cells' costs, which tcod multiplies."""
        if not extras:
            return base, free.view(np.int8)
        soft, price = tuple(np.array(list(extras)).T), np.multiply(free, base, dtype=np.int32)
        price[soft] += np.rint(steps * step).astype(np.int32) * free[soft]
        return 1, price

    for step, slant in _SCALES:
        if sum(free.shape) * step > _UNREACHED // 2:
            continue
        graph = tcod.path.CustomGraph(free.shape)
        factor, price = prices(step, step)
        for edge in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            graph.add_edge(edge, factor, cost=price)
        if diagonal:
            factor, price = prices(slant, step)
            for edge, corners in _free_corners(free).items():
                graph.add_edge(edge, factor, cost=price, condition=corners)
        both_ways = slant if diagonal else 2 * step
        graph.set_heuristic(cardinal=step, diagonal=both_ways)
        finder = tcod.path.Pathfinder(graph)
        distance = finder.distance
        distance[...] = _UNREACHED
        finder.add_root(start)
        route = finder.path_to(goal)
        if distance[goal] < _UNREACHED:
            return SearchResult(route, distance, step, both_ways)
        farthest = distance.max(where=distance < _UNREACHED, initial=0)
        if farthest + slant + steps.max(initial=0) * step + 1 < _UNREACHED:
            return SearchResult(None, distance, step, both_ways)
    raise LimitError("this path costs too many steps to count. Search in a window.")


def _free_corners(free: NDArray[np.bool_]) -> dict[tuple[int, int], NDArray[np.bool_]]:
    """Return, for each diagonal, the cells from which it cuts no corner."""
    rows, columns = free.shape
    framed = np.zeros((rows + 2, columns + 2), np.bool_)
    framed[1:-1, 1:-1] = free
    return {
        (down, across): framed[1 + down : 1 + down + rows, 1:-1]
        & framed[1:-1, 1 + across : 1 + across + columns]
        for down in (1, -1)
        for across in (1, -1)
    }
