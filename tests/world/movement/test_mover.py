import pytest

from modhost import LimitError, ModError
from modhost.world import DIRECTIONS

pytestmark = pytest.mark.anyio


@pytest.fixture
def hero(world):
    return world.hero


async def test_a_hero_on_no_map_walks_in_eight_directions_and_takes_no_time(hero):
    hero.mover.step_time = 60
    for direction, offset in DIRECTIONS.items():
        hero.set_pos(0, 0)
        assert await hero.mover.move(direction)
        assert (hero.x, hero.y, hero.facing) == (*offset, direction)


async def test_face_forward_backward_and_teleport(hero, floor, record):
    calls = record(hero, "on_set_pos")
    await hero.mover.move([("face", "right"), "forward", ("teleport", 4, 3), "backward"])
    assert [call[1:] for call in calls] == [(1, 0), (4, 3), (3, 3)]
    assert hero.facing == "right"


@pytest.mark.parametrize(
    ("step", "message"), [("rigth", "'right'"), (("teleport", 9, 0), "0 to 4")]
)
async def test_a_bad_step_is_refused_before_any_is_taken(hero, floor, step, message):
    with pytest.raises(ModError, match=message):
        await hero.mover.move(["down", step])
    assert (hero.y, hero.mover.moving) == (0, False)


async def test_a_blocked_step_ends_the_move(hero, ground, wall, record):
    ground.set_block(wall, 2, 0)
    names = ["on_move_start", "on_step_start", "on_step_end", "on_move_end"]
    calls = record(hero.mover, *names)
    assert await hero.mover.move(["right", "right", "down"]) is False
    assert ([call[0] for call in calls], hero.x, hero.y) == (names, 1, 0)


async def test_the_edge_and_solid_bodies_block_a_tile(world, ground, wall, bat):
    tile = ground.create_dynamic(wall, 0, 1)
    ground.create_dynamic(wall, 1, 1)
    ground.create_dynamic(world.blocks.define("mist"), 0, 2)
    results = [await tile.mover.move(way) for way in ("left", "up", "up_right", "right", "down")]
    assert results == [False, False, False, False, True]


async def test_on_check_step_blocks_with_false_and_opens_no_wall_with_true(hero, ground, wall):
    ground.set_block(wall, 1, 0)
    hero.mover.add_hook(on_check_step=lambda step: step.y != 2)
    await hero.mover.move("right")
    await hero.mover.move(["down", "down"])
    assert (hero.x, hero.y) == (0, 1)


async def test_stop_inside_a_step_hook_lets_that_step_finish(hero):
    hero.mover.add_hook(on_step_start=lambda mover: mover.stop())
    assert await hero.mover.move(["right"] * 3) is False
    assert hero.x == 1


async def test_a_move_that_its_own_hook_awaits_is_queued(hero, record):
    async def on_step_end(mover, tile):
        if (tile.x, tile.y) == (1, 0):
            await mover.move(["down"])

    hero.mover.add_hook(on_step_end=on_step_end)
    calls = record(hero, "on_set_pos")
    await hero.mover.move(["right", "right"])
    assert [call[1:] for call in calls] == [(1, 0), (2, 0), (2, 1)]


async def test_two_movers_whose_hooks_move_each_other_do_not_deadlock(hero, ground, wall):
    tile = ground.create_dynamic(wall, 3, 3)

    async def push():
        if tile.y == 3:
            await tile.mover.move("up")

    hero.mover.add_hook(on_step_end=push)
    tile.mover.add_hook(on_step_end=lambda: hero.mover.move("down"))
    await hero.mover.move("right")
    assert (hero.x, hero.y, tile.y) == (1, 1, 2)


async def test_hooks_that_queue_moves_for_ever_end_in_an_error(hero):
    again = hero.mover.add_hook(on_move_end=lambda mover: mover.move("right"))
    with pytest.raises(LimitError, match="queued_moves"):
        await hero.mover.move("right")
    again.unload()
    assert await hero.mover.move("down")


async def test_a_failing_hook_of_the_game_reaches_the_caller_and_frees_the_mover(hero):
    broken = hero.mover.add_hook(on_step_start=lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await hero.mover.move("right")
    broken.unload()
    assert await hero.mover.move("down")
    assert (hero.x, hero.y) == (0, 1)


async def test_a_tile_deleted_in_mid_move_goes_no_further(ground, wall):
    tile = ground.create_dynamic(wall, 1, 1)
    tile.mover.add_hook(on_step_end=lambda: ground.delete_dynamic(tile))
    assert await tile.mover.move(["right", "right"]) is False
    assert (tile.x, ground.map.occupants(2, 1)) == (2, [])
