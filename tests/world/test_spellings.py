"""What a newcomer writes first either works, or is answered with what to write."""

import typing

import pytest

from modhost import ModError, SyncHost
from modhost.world import DIRECTIONS, TRIGGERS, Dialogue, Direction, Trigger, World

OWL = """
local A = mod.actions
mod:script("hoot", { A.say("Who?"), A.menu("Well?", {{"Me", { A.say("Oh.") }}}) })
mod:command("owl", function() mod:play("hoot") end)
"""


class Arcade:
    def attach(self, context):
        Dialogue(context)


def test_names_that_editors_offer_are_those_that_work():
    assert typing.get_args(Direction) == tuple(DIRECTIONS)
    assert typing.get_args(Trigger) == TRIGGERS


@pytest.mark.parametrize("registry", ["blocks", "items", "enemy_kinds", "specials"])
def test_get_with_a_number_asks_for_a_name(world, registry):
    with pytest.raises(ModError, match="name must be a string, not 1"):
        getattr(world, registry).get(1)


def test_remove_layer_with_an_alias_points_to_get_layer(floor, ground):
    with pytest.raises(ModError, match="get_layer"):
        floor.remove_layer("ground")
    assert floor.layers == [ground]


def test_patch_with_a_function_for_one_field_says_where_it_goes(world, bat):
    with pytest.raises(ModError, match="pass patch one function"):
        world.enemy_kinds.patch("bat", hp=lambda old: old * 2)
    assert bat.hp == 35


def test_special_need_not_take_its_settings(world, floor):
    world.specials.define("ambush", lambda blows: setattr(blows, "opening", 7))
    world.enemy_kinds.define("imp", hp=1, atk=0, defence=0, specials=["ambush"])
    assert world.combat.preview(floor.spawn_enemy("imp", 1, 1)).damage == 7


@pytest.mark.anyio
async def test_items_functions_need_not_take_the_hero(world, ground):
    world.items.define("bell", on_pickup=lambda: world.tip("ding"))
    world.items.define("horn", on_use=lambda: world.tip("toot"))
    ground.set_block(world.blocks.of_item("bell"), 1, 0)
    await world.hero.mover.move("right")
    world.hero.inventory.add("horn")
    await world.hero.inventory.use("horn")
    assert list(world.tips) == ["ding", "toot"]


@pytest.mark.anyio
async def test_move_with_a_number_lists_the_steps(world):
    with pytest.raises(ModError, match="3 is not a valid step"):
        await world.hero.mover.move(3)


@pytest.mark.parametrize("game", [World, Arcade])
def test_any_game_can_have_the_commands_for_a_script(game, tmp_path):
    (tmp_path / "owl.lua").write_text(OWL)
    with SyncHost(game(), tmp_path) as host:
        shown = []
        for line in ("owl", "next", "back", "skip", "choose 1"):
            assert not host.command(line)
            shown.append(host.scripts.current.line.text)
    assert shown == ["Who?", "Well?", "Who?", "Well?", "Oh."]
    assert not host.faults


def test_games_own_next_replaces_the_worlds():
    class Turns(World):
        def attach(self, context):
            super().attach(context)
            context.commands.add("next", lambda: "your turn")

    with SyncHost(Turns()) as host:
        assert host.command("next") == "your turn"


@pytest.mark.parametrize(
    "target",
    [
        "nil",
        "wall",
        "'wall'",
        "floor",
        "{1, 0}",
        "{x = 1, y = 0}",
        "{floor, 1, 0}",
        "{'floor', 1, 0}",
        "{ground, 1.0, 0}",
        "{map = floor, x = 1, y = 0}",
    ],
)
def test_lua_binds_to_every_kind_of_target(world, ground, wall, tmp_path, target):
    ground.set_block(wall, 1, 0)
    (tmp_path / "bump.lua").write_text(f"""
        local world = mod.game
        local floor, wall = world.hero.map, world.blocks:get("wall")
        local ground = floor:get_layer("ground")
        world.executor:bind({target}, "touch", function(event) world:tip(event.x) end)
        mod:command("go", function() world.hero.mover:move({{{{"face", "up"}}, "Right"}}) end)""")
    with SyncHost(world, tmp_path) as host:
        host.command("go")
    assert (list(world.tips), list(host.faults)) == (["1"], [])
