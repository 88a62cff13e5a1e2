import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modhost import LimitError, ModError, SyncHost
from modhost.world import World, WorldLimits


@pytest.fixture
def obstacles(floor):
    return floor.obstacles


def test_walls_and_bodies_block_all_but_the_asker(world, obstacles, ground, wall, bat):
    ground.set_block(wall, 2, 0)
    assert [obstacles.cost(x, 0) for x in range(4)] == [None, None, None, 1]
    assert [obstacles.cost(x, 0, bat.mover) for x in range(4)] == [None, 1, None, 1]


@pytest.mark.parametrize("cell", [(-1, 0), (5, 0), (0, 4)])
def test_a_cell_off_the_map_is_an_error_with_the_bounds(floor, obstacles, cell):
    for ask in (obstacles.cost, obstacles.add_stall, lambda *goal: floor.find_path((0, 0), goal)):
        with pytest.raises(ModError, match="0 to 4"):
            ask(*cell)


def test_a_hundred_changes_cost_one_rebuild(obstacles, bat):
    obstacles.cost(0, 0)
    before = obstacles.rebuilds
    for number in range(100):
        bat.set_pos(number % 5, 2)
    assert (obstacles.dirty, obstacles.rebuilds) == (True, before)
    assert (obstacles.cost(4, 2), obstacles.cost(1, 0)) == (None, 1)
    assert (obstacles.dirty, obstacles.rebuilds) == (False, before + 1)


@pytest.mark.anyio
async def test_the_heros_finished_step_rebuilds(world, obstacles):
    await world.hero.mover.move("down")
    assert not obstacles.dirty


def test_three_stalls_or_a_zone_turn_a_cell_soft(obstacles, bat):
    costs = [obstacles.add_stall(2, 2) and obstacles.cost(2, 2) for _ in range(3)]
    assert costs == [None, None, 2.4]
    zone = obstacles.add_zone(1, 0, 1, 1)
    assert (obstacles.cost(1, 0), obstacles.cost(0, 0)) == (2.4, None)
    zone.remove()
    assert obstacles.cost(1, 0) is None


def test_someone_in_mid_step_stops_a_step_but_not_a_plan(world, floor, bat, tmp_path):
    bat.mover.step_time = 1
    with SyncHost(world, mods=tmp_path) as host:
        host.start(bat.mover.move, "right")
        host.tick(0.5)
        assert (floor.occupants(1, 0), floor.occupants(2, 0)) == ([bat], [])
        assert (floor.obstacles.cost(1, 0), floor.is_blocked(1, 0)) == (1, True)
        host.tick(1)
        assert floor.obstacles.cost(2, 0) is None


LUA = """
local floor = mod.game.hero.map
local obstacles = floor.obstacles
obstacles:add_source(function(x, y) return not (x == 1 and y == 0) end)
local mud = { depth = 2 }
function mud:cost(x, y, mover) return self.depth end
obstacles:add_source(mud, { area = { 2, 0, 1, 1 } })
obstacles:add_stall(3, 0, { open = false }).open = true
obstacles:add_effect(4, 0, { blocking = true })
obstacles:add_zone(4, 0, 1, 1)
obstacles.view_range = 9
local path = floor:find_path({ 0, 0 }, { 2, 0 }, { diagonal = true, window = { 9, 9 } })
mod.game:tip(#path.cells .. " " .. path.cost .. " " .. path.cells[5][1])
mod:spawn(function() mod.game.hero.mover:go_to(2, 1) end)
"""
PYTHON = """
class Mud:
    def cost(self, x, y, mover):
        return 2

def awake(mod):
    floor = mod.game.hero.map
    obstacles = floor.obstacles
    obstacles.add_source(lambda x, y: (x, y) != (1, 0))
    obstacles.add_source(Mud(), area=(2, 0, 1, 1))
    obstacles.add_stall(3, 0)
    obstacles.add_effect(4, 0, blocking=True)
    obstacles.add_zone(4, 0, 1, 1)
    path = floor.find_path((0, 0), (2, 0), diagonal=True)
    mod.game.tip(f"{len(path.cells)} {path.cost} {path.cells[4][0]}")
    mod.spawn(lambda: mod.game.hero.mover.go_to(2, 1))
"""


@pytest.mark.parametrize(("name", "source"), [("m.lua", LUA), ("m.py", PYTHON)], ids=["lua", "py"])
def test_a_mods_obstacles_count_are_not_saved_and_leave_with_it(
    world, obstacles, tmp_path, name, source
):
    (tmp_path / name).write_text(source)
    with SyncHost(world, mods=tmp_path) as host:
        host.tick(1)
        assert [str(fault) for fault in host.faults] == []
        assert [obstacles.cost(x, 0) for x in range(1, 5)] == [None, 3, None, 2.4]
        assert (list(world.tips), world.hero.x, world.hero.y) == (["5 6.0 2"], 2, 1)
        assert world.serialize()["maps"][0]["obstacles"]["stalls"] == []
        host.unload("m")
        assert [obstacles.cost(x, 0) for x in range(1, 5)] == [1] * 4


@pytest.mark.parametrize("body", ["error('no')", "return -1", "return 'wall'", "return 0/0"])
def test_a_broken_source_is_a_fault_and_the_path_is_still_found(world, floor, tmp_path, body):
    (tmp_path / "bad.lua").write_text(
        f"mod.game.hero.map.obstacles:add_source(function() {body} end)"
    )
    with SyncHost(world, mods=tmp_path) as host:
        assert floor.find_path((0, 0), (4, 3)).cost == 7
        assert {fault.mod for fault in host.faults} == {"bad"}


def test_a_source_may_ask_the_map_and_is_never_stale(obstacles):
    obstacles.add_source(lambda x, y: obstacles.cost(x, 3) is not None)
    assert obstacles.cost(2, 1) == 1
    obstacles.add_stall(2, 3)
    assert obstacles.cost(2, 1) is None


def test_the_games_obstacles_round_trip(world, obstacles):
    stall = obstacles.add_stall(1, 1)
    obstacles.add_effect(2, 1, cost=3)
    obstacles.add_zone(0, 0, 2, 2)
    obstacles.view_range = 2
    data = json.loads(json.dumps(world.serialize()))
    stall.open, obstacles.enabled = False, False
    obstacles.add_stall(2, 1)
    for restored in (world, World()):
        restored.deserialize(data)
        assert restored.serialize() == data
        assert [restored.hero.map.obstacles.cost(x, 1) for x in (1, 2)] == [2.4, 4]
    assert obstacles.stalls == [stall]


def test_obstacles_are_cleared_with_their_map(world):
    map = world.add_map("other", 3, 3)
    added = [map.obstacles.add_stall(1, 1), map.obstacles.add_source(lambda x, y: False)]
    world.remove_map(map)
    assert ([each.active for each in added], map.obstacles.cost(1, 1)) == ([False, False], 1)


@pytest.mark.parametrize(
    ("limit", "add"),
    [
        ("marks", lambda obstacles: obstacles.add_effect(0, 0)),
        ("zones", lambda obstacles: obstacles.add_zone(0, 0, 1, 1)),
        ("sources", lambda obstacles: obstacles.add_source(max)),
    ],
)
def test_too_many_are_refused(limit, add):
    obstacles = World(WorldLimits(**{limit: 1})).add_map("floor", 1, 1).obstacles
    add(obstacles)
    with pytest.raises(LimitError, match=limit):
        add(obstacles)


def from_scratch(map, x, y, asker):
    world, obstacles, hero = map.world, map.obstacles, map.world.hero
    if world.blocks.is_solid(map.layers[0].get_block(x, y)):
        return None
    reach = obstacles.view_range
    seen = reach is None or (hero.map is map and max(abs(x - hero.x), abs(y - hero.y)) <= reach)
    if not (obstacles.enabled and seen):
        return 1

    def here(things):
        return [each for each in things if (each.x, each.y) == (x, y)]

    bodies = [each for each in (hero, *map.enemies) if each.map is map and each.hp > 0]
    stalls = sum(stall.open for stall in here(obstacles.stalls))
    hard = (
        any(body.mover is not asker for body in here([*bodies, *map.layers[0].tiles]))
        or stalls in (1, 2)
        or any(effect.blocking for effect in here(obstacles.effects))
    )
    if hard and not any(z.soft and z.x <= x < z.x + 2 and z.y == y for z in obstacles.zones):
        return None
    return 1 + sum(each.cost for each in here(obstacles.effects)) + 1.4 * (hard or stalls > 2)


def changes(world, map, saves, x, y, n):
    obstacles, ground = map.obstacles, map.layers[0]
    marks = [*obstacles.stalls, *obstacles.effects, *obstacles.zones]

    def one(things, change):
        return lambda: things and change(things[n % len(things)])

    return [
        lambda: ground.set_block("wall" if n % 2 else 0, x, y),
        lambda: ground.create_dynamic("wall", x, y),
        lambda: map.spawn_enemy("bat", x, y),
        lambda: world.hero.set_floor(map if n else "other", x, y),
        lambda: [obstacles.add_stall(x, y) for _ in range(n)],
        lambda: obstacles.add_effect(x, y, blocking=n % 2, cost=n),
        lambda: obstacles.add_zone(x, y, 2, 1),
        lambda: setattr(obstacles, "view_range", n - 1 if n else None),
        lambda: setattr(obstacles, "enabled", n > 0),
        lambda: saves.append(world.serialize()),
        one(saves, world.deserialize),
        one([*marks, *map.enemies, *ground.tiles], lambda each: each.set_pos(x, y)),
        one([*marks, *map.enemies], lambda each: each.remove()),
        one(ground.tiles, lambda tile: tile.to_static()),
        one([world.hero, *map.enemies], lambda body: setattr(body, "hp", y)),
        one(obstacles.stalls, lambda stall: setattr(stall, "open", not stall.open)),
        one(obstacles.zones, lambda zone: setattr(zone, "soft", not zone.soft)),
    ]


COLUMNS = (14, 15, 16, 17)
CHANGE = st.tuples(
    st.integers(0, 16), st.sampled_from(COLUMNS), st.integers(0, 1), st.integers(0, 3)
)


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.lists(st.lists(CHANGE, min_size=1, max_size=6), min_size=4, max_size=12))
def test_the_cache_equals_a_from_scratch_answer_after_any_changes(batches):
    world, saves = World(), []
    world.blocks.define("wall", solid=True)
    world.enemy_kinds.define("bat", hp=1, atk=1, defence=1)
    world.add_map("other", 18, 2)
    map = world.add_map("floor", 18, 2)
    map.add_layer()
    for batch in batches:
        before = map.obstacles.rebuilds
        for kind, *arguments in batch:
            changes(world, map, saves, *arguments)[kind]()
        for question in [
            (x, y, m) for x in COLUMNS for y in (0, 1) for m in (None, world.hero.mover)
        ]:
            assert map.obstacles.cost(*question) == pytest.approx(from_scratch(map, *question))
        assert map.obstacles.rebuilds <= before + 1


def test_changes_on_more_cells_than_are_remembered_leave_no_stale_answer(world, bat):
    map = world.add_map("long", 600, 1)
    runner = map.spawn_enemy("bat", 0, 0)
    assert map.obstacles.cost(0, 0) is None
    for x in range(600):
        runner.set_pos(x, 0)
    assert (map.obstacles.cost(0, 0), map.obstacles.cost(599, 0)) == (1, None)


@pytest.mark.parametrize(
    ("source", "cost"),
    [
        (lambda x, y: x, 3),
        (lambda x, y, *, scale=2: x * scale, 5),
        (lambda x, y, mover: 4 if mover else 0, 5),
        (lambda x, y, mover=None: 4 if mover else 0, 5),
        (lambda *arguments: len(arguments), 4),
    ],
)
def test_a_source_receives_the_mover_only_if_it_takes_one(world, obstacles, source, cost):
    obstacles.add_source(source)
    assert obstacles.cost(2, 1, world.hero.mover) == cost
