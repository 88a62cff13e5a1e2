"""Paths and obstacles. The rows on Moving AI's maps need $MODHOST_CORPUS."""

import itertools
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Final

import numpy as np
import tcod.path
from numpy.typing import NDArray
from pathfinding.core.diagonal_movement import DiagonalMovement  # type: ignore[import-untyped]
from pathfinding.core.grid import Grid  # type: ignore[import-untyped]
from pathfinding.finder.a_star import AStarFinder  # type: ignore[import-untyped]

from benchmarks.harness import Row, race
from modhost.world import GameMap, World

LONGEST: Final = 3
"""How many of a map's longest scenarios make one run."""


def rows() -> Iterator[Row]:
    if corpus := os.environ.get("MODHOST_CORPUS"):
        for name in ("lak303d", "AR0011SR"):
            yield from long_paths(Path(corpus, "movingai", f"{name}.map"))
    yield from crowds()
    yield whole_area()


def long_paths(file: Path) -> Iterator[Row]:
    free = np.array([[cell in ".GS" for cell in row] for row in file.read_text().splitlines()[4:]])
    scenarios = map(str.split, file.with_suffix(".map.scen").read_text().splitlines()[1:])
    longest = sorted(scenarios, key=lambda words: float(words[-1]))[-LONGEST:]
    trips = [[*map(int, words[4:8])] for words in longest]
    world = World()
    floor = world.add_map("floor", free.shape[1], free.shape[0])
    floor.add_layer().set_area(0, 0, (~free * world.blocks.define("wall", solid=True)).tolist())
    graph, grid = _graph(free), Grid(matrix=free.tolist())
    peer = AStarFinder(diagonal_movement=DiagonalMovement.only_when_no_obstacle)

    def ours(x: int, y: int, to_x: int, to_y: int) -> int:
        path = floor.find_path((x, y), (to_x, to_y), diagonal=True)
        return len(path.cells) if path else 0

    def bare(x: int, y: int, to_x: int, to_y: int) -> int:
        finder = tcod.path.Pathfinder(graph)
        finder.add_root((y, x))
        return len(finder.path_to((to_y, to_x)))

    def pure(x: int, y: int, to_x: int, to_y: int) -> int:
        return len(peer.find_path(grid.node(x, y), grid.node(to_x, to_y), grid)[0])

    def run(find: Callable[..., int]) -> Callable[[], list[int]]:
        return lambda: [find(*trip) for trip in trips]

    assert run(ours)() == run(bare)() == run(pure)()
    best = race({"ours": run(ours), "bare": run(bare)}, rounds=15)
    best |= race({"pure": run(pure)}, rounds=2)
    each = {name: seconds / LONGEST for name, seconds in best.items()}
    work = f"a long path on {file.stem}, {floor.width} x {floor.height}"
    yield Row(work, each["ours"], "python-pathfinding", each["pure"], faster=10)
    yield Row(work, each["ours"], "bare tcod", each["bare"], at_most=1.3)


def _graph(free: NDArray[np.bool_]) -> Any:
    graph, cost = tcod.path.CustomGraph(free.shape), free.astype(np.int8)
    for edge in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        graph.add_edge(edge, 10000, cost=cost)
    for down, across in itertools.product((1, -1), repeat=2):
        corners = np.roll(cost, -down, 0) & np.roll(cost, -across, 1)
        graph.add_edge((down, across), 14142, cost=cost, condition=corners)
    graph.set_heuristic(cardinal=10000, diagonal=14142)
    return graph


def crowds() -> Iterator[Row]:
    (large, stir_large), (small, stir_small) = _crowded(512, 1000), _crowded(64, 16)

    def short_path(floor: GameMap, stir: Callable[[], None]) -> None:
        stir()
        assert floor.find_path((28, 30), (36, 34), diagonal=True)

    short_path(large, stir_large)
    before = large.obstacles.rebuilds
    for _ in range(99):
        stir_large()
    short_path(large, stir_large)
    rebuilds = large.obstacles.rebuilds - before
    yield Row("100 moves among 1,000 occupants", rebuilds, "limit", 1, at_most=1, unit="rebuild")
    best = race(
        {
            "large": lambda: short_path(large, stir_large),
            "small": lambda: short_path(small, stir_small),
        }
    )
    work = "a move and a short path, 512 x 512, 1,000 occupants"
    yield Row(work, best["large"], "64 x 64, 16 occupants", best["small"], at_most=3)


def _crowded(side: int, count: int) -> tuple[GameMap, Callable[[], None]]:
    """Return a map, and a function that moves its next occupant by one cell."""
    world, dice = World(), random.Random(1)
    floor = world.add_map("floor", side, side)
    ground, crate = floor.add_layer(), world.blocks.define("crate", solid=True)
    cells = [(dice.randrange(side), dice.randrange(side // 2) * 2 + 1) for _ in range(count)]
    tiles = itertools.cycle([ground.create_dynamic(crate, *cell) for cell in cells])

    def stir() -> None:
        tile = next(tiles)
        tile.set_pos(tile.x ^ 1, tile.y)

    return floor, stir


def whole_area() -> Row:
    world = World()
    ground = world.add_map("floor", 512, 512).add_layer()
    wall = world.blocks.define("wall", solid=True)
    area = np.full((512, 512), wall, np.int32)
    best = race(
        {
            "ours": "ground.set_area(0, 0, area)",
            "numpy": "assert 0 <= area.min() and area.max() <= wall; target[:] = area",
        },
        wall=wall,
        ground=ground,
        area=area,
        target=area.copy(),
    )
    return Row(
        "set_area of a 512 x 512 array", best["ours"], "a range check and a copy", best["numpy"]
    )
