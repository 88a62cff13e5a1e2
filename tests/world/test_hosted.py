"""The world under a host: game time, and real mods."""

import pytest

from modhost import Host, LimitError, ModError, SyncHost
from modhost.world import World, WorldLimits

pytestmark = pytest.mark.anyio


@pytest.fixture
def mods(tmp_path):
    def mods(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.lua").write_text(f"local world = mod.game\n{source}")
        return tmp_path

    return mods


async def test_steps_take_game_time_and_moves_take_turns(world, floor, mods):
    hero = world.hero
    hero.mover.step_time = 1
    async with Host(world, mods=mods()) as host:
        host.start(hero.mover.move, ["right", "right"])
        host.start(hero.mover.move, ["down"])
        await host.tick(0)
        places = []
        for _ in range(6):
            await host.tick(0.5)
            places.append((hero.x, hero.y))
    assert places == [(0, 0), (1, 0), (1, 0), (2, 0), (2, 0), (2, 1)]


async def test_an_outsiders_move_waits_its_turn_while_a_hook_waits(world, floor, mods):
    slow = "world.hero.mover:add_hook { on_step_start = function() mod:wait(1) end }"
    async with Host(world, mods=mods(slow=slow)) as host:
        host.start(world.hero.mover.move, ["right"])
        await host.tick(0.1)
        assert await host.run(world.hero.mover.move, ["down"]) is True
        assert (world.hero.x, world.hero.y) == (1, 1)


async def test_of_two_that_step_to_one_cell_only_the_first_arrives(world, ground, wall, mods):
    tile = ground.create_dynamic(wall, 2, 0)
    tile.mover.step_time = world.hero.mover.step_time = 0.1
    async with Host(world, mods=mods()) as host:
        host.start(tile.mover.move, ["left"])
        await host.tick(0.05)
        assert await host.run(world.hero.mover.move, ["right"]) is False
    assert (world.hero.x, tile.x) == (0, 1)


async def test_an_unload_finishes_the_mods_door_and_step_and_frees_the_mover(
    world, ground, wall, mods
):
    source = """
    local ground = world.hero.map:get_layer("ground")
    ground:add_hook { on_open_door = function() mod:wait(100) end }
    world.hero.mover:add_hook { on_step_start = function() mod:wait(100) end }
    mod:spawn(function() ground:open_door(3, 3) end)
    mod:spawn(function() world.hero.mover:move { "right", "right" } end)
    """
    ground.set_block(wall, 3, 3)
    async with Host(world, mods=mods(slow=source)) as host:
        await host.tick(1)
        await host.unload("slow")
        assert await host.run(world.hero.mover.move, ["down"])
        assert (world.hero.x, world.hero.y, ground.get_block(3, 3)) == (1, 1, 0)
        assert not host.faults


@pytest.mark.parametrize(
    "again", ['mover:move { "up" }', 'mod:spawn(function() mover:move { "up" } end)']
)
def test_a_mod_that_moves_for_ever_in_no_time_gets_a_fault(world, mods, again):
    source = f"world.hero.mover:add_hook {{ on_move_end = function(mover) {again} end }}"
    with SyncHost(world, mods=mods(loop=source)) as host:
        host.run(world.hero.mover.move, ["up"])
        host.tick(1)
        assert [fault.mod for fault in host.faults] == ["loop"]
        assert not world.hero.mover.moving


def test_a_patrol_that_takes_time_goes_on_for_ever(world, mods):
    source = 'world.hero.mover:add_hook { on_move_end = function(mover) mover:move "up" end }'
    world.hero.mover.step_time = 1 / 60
    with SyncHost(world, mods=mods(patrol=source)) as host:
        host.run(world.hero.mover.move, ["up"])
        for _ in range(1100):
            host.tick(1 / 60)
        assert (world.hero.y < -1100, list(host.faults)) == (True, [])


def test_a_mods_content_is_its_own_and_is_inert_while_it_is_away(world, floor, ground, wall, mods):
    source = """
    local floor = world.hero.map
    world.blocks:define("wall", { solid = true, glyph = "%" })
    world.enemy_kinds:define("imp", { hp = 5, atk = 1, defence = 1, specials = { magic = {} } })
    mod:once("build", function()
      floor.layers[1]:set_area(1, 1, { { "wall", "game:wall", 0 } })
      floor:spawn_enemy("imp", 2, 2)
    end)
    """
    with SyncHost(world, mods=mods(lava=source)) as host:
        assert not host.faults
        own = world.blocks.get("lava:wall")
        assert ground.get_map_data()[1][1:3] == [own, wall]
        assert own != wall == world.blocks.get("wall")
        assert world.blocks.info(own).properties == {"glyph": "%"}
        host.unload("lava")
        assert (floor.is_blocked(1, 1), floor.is_blocked(2, 2)) == (False, False)
        with pytest.raises(ModError, match="no enemy kind"):
            floor.spawn_enemy("lava:imp", 0, 1)
        host.load("lava")
        host.reload("lava")
        assert (world.blocks.get("lava:wall"), floor.enemy_at(2, 2).hp) == (own, 5)


def test_lua_reaches_triggers_fights_tiles_and_the_hero(world, ground, wall, bat, mods):
    source = """
    local hero = world.hero
    local ground = hero.map:get_layer("ground")
    world.executor:bind({ hero.map, 0, 1 }, "enter", function(event)
      world:tip(event.trigger .. event.y)
      hero.inventory:add(world.items:define("key"), 2)
    end)
    world.combat:add_hook { on_before_combat = function(source, fight)
      fight.damage = fight.damage / 2
      world:tip(fight.enemy.kind.name .. fight.enemy.hp)
    end }
    ground:add_hook { awake = function(controller) world:tip(#controller:get_map_data()) end }
    mod:spawn(function()
      hero.mover:move { "right" }
      hero.mover:move { "down", { "face", "up" }, { teleport = { 4, 3 } } }
      local tile = ground:create_dynamic("wall", 2, 2)
      tile.mover:move { "up" }
      tile:to_static()
    end)
    """
    with SyncHost(world, mods=mods(tour=source)) as host:
        host.tick(1)
        assert not host.faults
    assert list(world.tips) == ["4", "bat35", "enter1"]
    assert (world.hero.hp, world.hero.x, world.hero.inventory.count("tour:key")) == (944, 4, 2)
    assert ground.get_block(2, 1) == wall


def test_a_mods_map_reaches_no_file_outside_the_mod(world, tmp_path):
    (mod := tmp_path / "floors").mkdir()
    (mod / "main.lua").write_text('mod.game:load_map("a.tmx")')
    (mod / "a.tmx").write_text(
        '<map width="1" height="1" tilewidth="1" tileheight="1">'
        '<tileset firstgid="1" source="../set.tsx"/></map>'
    )
    with SyncHost(world, mods=tmp_path) as host:
        (fault,) = host.faults
        assert "outside the mod" in fault.message


def test_a_mods_endless_doors_and_tips_stop_at_its_allowance_for_the_tick(mods):
    source = """
    local ground = world:add_map("floor", 1, 1):add_layer()
    mod:every(1, function() for i = 1, 5 do world:tip(i) end end)
    mod:spawn(function() while true do ground:open_door(0, 0) end end)
    """
    world = World(WorldLimits(actions=50, tips=2))
    with SyncHost(world, mods=mods(busy=source)) as host:
        host.tick(1)
        host.tick(1)
        (fault,) = host.faults
        assert "WorldLimits.actions is 50" in fault.message
    assert list(world.tips) == ["1", "2", "1", "2"]


async def test_steps_still_queued_from_an_earlier_tick_count_towards_the_limit(mods):
    world = World(WorldLimits(queued_steps=5))
    mover = world.hero.mover
    mover.step_time = 1
    async with Host(world, mods=mods()) as host:
        host.start(mover.move, ["right"] * 4)
        await host.tick(0.5)
        await host.tick(0.1)
        with pytest.raises(LimitError, match="queued_steps is 5"):
            await host.run(mover.move, ["down"] * 2)
        assert await host.run(mover.move, ["down"])
        assert await host.run(mover.move, ["down"] * 5)
    assert (world.hero.x, world.hero.y) == (4, 6)
