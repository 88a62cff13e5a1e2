import pytest

from modhost import ModError
from modhost.world import TRIGGERS

pytestmark = pytest.mark.anyio


async def test_every_trigger_comes_at_its_cell_and_in_order(world, floor, ground, wall, bat):
    seen = []
    for trigger in TRIGGERS:
        world.executor.bind(None, trigger, lambda e: seen.append(f"{e.trigger} {e.x}"))
    await world.hero.mover.move("right")
    await world.hero.mover.move("right")
    await ground.open_door(3, 0)
    await world.hero.change_floor(floor, 4, 0)
    assert ", ".join(seen) == (
        "touch 1, before_fight 1, after_fight 1, leave 0, enter 1, "
        "before_door 3, after_door 3, before_change_floor 1, after_change_floor 4"
    )


async def test_bindings_run_in_turn_between_the_executors_hooks(world, floor, ground, wall, record):
    async def open_it(event):
        await event.layer.open_door(event.x, event.y)
        return "opened"

    ground.set_block(wall, 1, 0)
    world.executor.bind("wall", "touch", open_it)
    world.executor.bind((floor, 1, 0), "touch", lambda: ground.get_block(1, 0))
    world.executor.bind((floor, 2, 0), "touch", lambda: "another cell")
    world.executor.bind(wall, "touch", lambda: "cancelled").cancel()
    calls = record(world.executor, "on_before_execute", "on_after_execute")
    await world.hero.mover.move("right")
    (_, events), (_, _, results) = calls
    assert ([event.block for event in events], results) == ([wall, wall], ["opened", 0])


async def test_a_map_made_again_has_none_of_the_old_bindings(world, floor):
    entered = []
    world.executor.bind((world.add_map("cellar", 2, 1), 1, 0), "enter", entered.append)
    world.remove_map("cellar")
    await world.hero.change_floor(world.add_map("cellar", 2, 1), 0, 0)
    assert await world.hero.mover.move("right")
    assert entered == []


async def test_a_trigger_may_move_the_hero(world, floor):
    world.executor.bind((1, 0), "enter", lambda: world.hero.mover.move("down"))
    await world.hero.mover.move("right")
    assert (world.hero.x, world.hero.y) == (1, 1)


def test_a_misspelt_trigger_is_refused_with_the_nearest(world, wall):
    with pytest.raises(ModError, match="Did you mean 'enter'"):
        world.executor.bind(wall, "on_enter", print)
