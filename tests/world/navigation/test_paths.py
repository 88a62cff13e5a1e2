import heapq
import math
import os
import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from modhost import LimitError, ModError, SyncHost
from modhost.world import World, WorldLimits

CORPUS = os.environ.get("MODHOST_CORPUS")


def map_of(walls, world=None):
    world = world or World()
    map = world.add_map("map", walls.shape[1], walls.shape[0])
    map.add_layer().set_area(0, 0, walls * world.blocks.define("wall", solid=True))
    return map


@pytest.mark.skipif(not CORPUS, reason="MODHOST_CORPUS is not set")
@pytest.mark.parametrize("name", ["arena", "lak303d", "AR0011SR"])
def test_paths_match_the_published_optimum(name):
    file = Path(CORPUS, "movingai", f"{name}.map")
    rows = file.read_text().splitlines()[4:]
    map = map_of(np.array([[cell not in ".GS" for cell in row] for row in rows]))
    scenarios = file.with_suffix(".map.scen").read_text().splitlines()[1:]
    for line in scenarios[:: len(scenarios) // 20]:
        *_, x, y, to_x, to_y, best = line.split()
        path = map.find_path((int(x), int(y)), (int(to_x), int(to_y)), diagonal=True)
        assert path.cost == pytest.approx(float(best), abs=0.006)


def price(map, here, there):
    def cost(*cell):
        return map.obstacles.cost(*cell) if map.contains(*cell) else None

    if (entering := cost(*there)) is None or math.dist(here, there) == 1:
        return entering
    return cost(here[0], there[1]) and cost(there[0], here[1]) and entering - 1 + math.sqrt(2)


def dijkstra(map, start, diagonal):
    ways = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if 0 < abs(x) + abs(y) <= 1 + diagonal]
    best, queue = {}, [(0, start)]
    while queue:
        cost, here = heapq.heappop(queue)
        if here not in best:
            best[here] = cost
            for there in ((here[0] + x, here[1] + y) for x, y in ways):
                if there not in best and (step := price(map, here, there)):
                    heapq.heappush(queue, (cost + step, there))
    return best


@pytest.mark.parametrize("seed", range(6))
def test_a_path_is_as_cheap_as_an_exhaustive_search_of_the_one_query(seed):
    dice, diagonal, start = random.Random(seed), bool(seed % 2), (25, 25)
    walls = np.random.default_rng(seed).random((50, 50)) < 0.22
    walls[23:28, 23:28], walls[8:42, 28] = False, True
    map = map_of(walls)
    cells = [(x, y) for x in range(50) for y in range(50) if (x, y) != start]
    for cell in dice.sample(cells, 200):
        map.obstacles.add_effect(*cell, blocking=dice.random() < 0.2, cost=dice.randrange(9))
    rules = {cell: dice.choice([False, 0.5, 7]) for cell in dice.sample(cells, 200)}
    map.obstacles.add_source(lambda x, y: rules.get((x, y)))
    best = dijkstra(map, start, diagonal)
    for goal in dice.sample([cell for cell in cells if math.dist(cell, start) < 9], 25):
        path = map.find_path(start, goal, diagonal)
        assert (path and path.cost) == pytest.approx(best.get(goal), abs=1e-3)
        if path:
            assert (path.cells[0], path.cells[-1]) == (start, goal)
            assert sum(price(map, *step) for step in pairwise(path.cells)) == pytest.approx(
                path.cost
            )


def test_a_dear_way_nearby_loses_to_a_cheap_one_far_off():
    map = map_of(np.zeros((200, 200), bool))
    map.obstacles.add_source(lambda x, y: 100, area=(100, 70, 1, 61))
    assert map.find_path((99, 100), (101, 100)).cost == 64
    assert map.find_path((99, 100), (101, 100), window=(49, 33)).cost == 102
    assert map.find_path((99, 100), (123, 116), window=(49, 33))
    assert map.find_path((99, 100), (124, 100), window=(49, 33)) is None


def test_a_cost_past_32_bits_is_still_right():
    map = map_of(np.zeros((1, 400), bool))
    map.obstacles.add_source(lambda x, y: 1000)
    assert map.find_path((0, 0), (399, 0)).cost == 399 * 1001


@pytest.mark.parametrize("shape", [(1, 2), (7, 1)])
def test_a_corridor_is_walked_from_end_to_end(shape):
    goal = shape[1] - 1, shape[0] - 1
    assert map_of(np.zeros(shape, bool)).find_path((0, 0), goal, diagonal=True).cost == sum(goal)


def test_a_taken_goal_has_no_path_and_the_start_has_one_of_one_cell(floor, bat):
    assert floor.find_path((0, 0), (1, 0)) is None
    assert floor.find_path((0, 0), (0, 0)).cells == [(0, 0)]


@pytest.mark.parametrize("bad", [{"start": 3}, {"goal": (1.5, 0)}, {"window": (0, 3)}])
def test_a_bad_argument_is_refused(floor, bad):
    with pytest.raises(ModError, match="must be"):
        floor.find_path(**{"start": (0, 0), "goal": (1, 1), **bad})


def test_tcod_is_imported_on_first_use():
    code = "import sys, modhost.world; sys.exit('tcod' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_path_that_asks_sources_too_much_is_refused():
    map = map_of(np.zeros((30, 30), bool), World(WorldLimits(source_answers=100)))
    map.obstacles.add_source(lambda x, y: 1)
    with pytest.raises(LimitError, match="source_answers"):
        map.find_path((0, 0), (29, 29))


@pytest.mark.parametrize(
    "source",
    [
        "mod:after(0, function() while true do hero.map:find_path({0, 0}, {4, 4}) end end)",
        """hero.mover:add_hook { on_move_end = function(mover) mover:go_to(4 - hero.x, 0) end }
        mod:spawn(function() hero.mover:face "up" end)""",
    ],
    ids=["find_path", "go_to"],
)
def test_a_mods_endless_searches_end_in_a_fault(tmp_path, source):
    world = World(WorldLimits(searched_cells=20_000))
    world.hero.set_floor(world.add_map("floor", 5, 5), 0, 0)
    (tmp_path / "busy.lua").write_text(f"local hero = mod.game.hero\n{source}")
    with SyncHost(world, mods=tmp_path) as host:
        host.tick(1)
        assert "searched_cells" in host.faults[0].message


@pytest.fixture
def host(world, floor, tmp_path):
    with SyncHost(world, mods=tmp_path) as host:
        yield host


def test_go_to_plans_again_when_its_way_closes_and_starts_no_fight(host, world, bat, record):
    hero = world.hero
    bat.set_pos(4, 3)
    hero.mover.add_hook(on_step_end=lambda: bat.set_pos(2, 0))
    calls = record(hero.mover, "on_move_start", "on_move_end")
    assert host.run(hero.mover.go_to, 4, 0) is True
    assert (hero.x, hero.y, hero.hp, len(calls)) == (4, 0, 1000, 2)


def test_go_to_goes_round_a_cell_that_a_hook_refuses(host, world):
    world.hero.mover.add_hook(on_check_step=lambda step: step.x != 2 or step.y == 3)
    assert host.run(world.hero.mover.go_to, 4, 0, True) is True


def test_go_to_gives_false_when_there_is_no_way(host, world, floor):
    floor.obstacles.add_source(lambda x, y: x != 2)
    assert (host.run(world.hero.mover.go_to, 4, 0), world.hero.x) == (False, 0)


def test_go_to_lets_someone_in_mid_step_pass(host, world, floor, bat):
    floor.obstacles.add_source(lambda x, y, mover: y == 0 or mover is bat.mover)
    bat.mover.step_time = 1
    host.start(bat.mover.move, "down")
    host.tick(0.1)
    assert (host.run(world.hero.mover.go_to, 4, 0), world.hero.hp) == (True, 1000)


@pytest.mark.parametrize("hook_waits", [False, True])
def test_deserialize_in_mid_move_leaves_every_mover_at_rest(host, world, bat, record, hook_waits):
    hero = world.hero
    hero.mover.step_time = bat.mover.step_time = 1
    data = world.serialize()
    slow = hero.mover.add_hook(on_step_start=lambda: world.clock.wait(5) if hook_waits else None)
    host.start(hero.mover.go_to, 0, 3)
    host.start(hero.mover.move, "down")
    host.start(bat.mover.move, "right")
    host.tick(0.25)
    calls = record(hero.mover, "on_step_end", "on_move_end")
    world.deserialize(data)
    assert [(each.mover.moving, each.mover.step) for each in (hero, bat)] == [(False, None)] * 2
    slow.unload()
    host.start(hero.mover.move, "down")
    host.tick(0)
    host.tick(0.875)
    assert (hero.y, hero.mover.moving, calls) == (0, True, [])
    host.tick(0.125)
    assert hero.y == 1
    host.tick(10)
    assert (hero.y, bat.x, len(calls)) == (1, 1, 2)
