"""Saves of the tile world."""

import json

import pytest

from modhost import ModError
from modhost.world import World

CAVE = {
    "lua": """
        function awake(mod)
          local world = mod.game
          local lava = world.blocks:define("lava", { solid = true })
          world.items:define("boots", { modifiers = { atk = 5 } })
          world.enemy_kinds:define("imp", { hp = 30, atk = 1, defence = 0 })
          mod:once("dug", function()
            local floor = world:get_map("floor")
            floor:get_layer("ground"):set_block(lava, 3, 3)
            floor:spawn_enemy("imp", 4, 4):hurt(7)
            world.hero.inventory:add("boots", 2)
          end)
        end
        """,
    "py": """
        def awake(mod):
            world = mod.game
            lava = world.blocks.define("lava", solid=True)
            world.items.define("boots", modifiers={"atk": 5})
            world.enemy_kinds.define("imp", hp=30, atk=1, defence=0)

            def dig():
                floor = world.get_map("floor")
                floor.get_layer("ground").set_block(lava, 3, 3)
                floor.spawn_enemy("imp", 4, 4).hurt(7)
                world.hero.inventory.add("boots", 2)

            mod.once("dug", dig)
        """,
}


def new_world(*blocks):
    world = World()
    for name in blocks:
        world.blocks.define(name)
    floor = world.add_map("floor", 8, 8)
    floor.add_layer("ground")
    world.hero.set_floor(floor, 0, 0)
    world.hero.mover.step_time = 1
    return world


@pytest.fixture
def game():
    return new_world()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "save.json"


@pytest.mark.parametrize("language", CAVE)
def test_an_absent_mods_blocks_items_and_enemies_are_whole_when_it_is_back(
    language, mods, start, game, file
):
    mods.write(f"cave.{language}", CAVE[language])
    start().save(file)
    for others in (["potion"], ["key", "gem"]):
        without = start(new_world(*others), only=[])
        without.restore(file)
        assert without.game.hero.atk == game.hero.atk - 10
        without.tick(1)
        without.save(file)
    back = start(world := new_world("door"))
    back.restore(file)
    floor = world.get_map("floor")
    assert world.blocks.name_of(floor.get_layer("ground").get_block(3, 3)) == "cave:lava"
    assert floor.is_blocked(3, 3)
    assert [(enemy.name, enemy.hp) for enemy in floor.enemies] == [("cave:imp", 23)]
    assert (world.hero.inventory.count("cave:boots"), world.hero.atk) == (2, game.hero.atk)
    assert (world.serialize(), back.faults) == (game.serialize(), [])


def test_the_hero_maps_and_layers_keep_their_identity_and_the_games_hooks(start, game, file):
    class Watcher:
        def on_update_block(self, x, y):
            seen.append((x, y))

    seen, hero, floor = [], game.hero, game.get_map("floor")
    ground = floor.get_layer("ground")
    ground.add_hook(Watcher())
    host = start()
    host.save(file)
    hero.set_floor(game.add_map("later", 2, 2), 1, 1)
    host.restore(file)
    assert game.hero is hero
    assert list(game.maps) == [floor] == [hero.map]
    assert floor.get_layer("ground") is ground
    ground.set_block(game.blocks.define("wall"), 1, 2)
    assert seen == [(1, 2)]


def test_a_save_in_mid_move_finishes_the_step_and_the_move_ends_on_restore(start, game, file):
    host, hero = start(), game.hero
    host.start(hero.mover.move, ["right"] * 5)
    while hero.x < 2:
        host.tick(0.25)
    host.tick(0.25)
    host.save(file)
    assert hero.mover.moving
    host.tick(1)
    host.restore(file)
    for _ in range(5):
        host.tick(1)
    assert (hero.x, hero.mover.moving) == (3, False)
    assert host.run(hero.mover.move, ["down"])
    assert (hero.x, hero.y) == (3, 1)


def test_a_door_that_was_opening_does_not_open_in_the_restored_game(mods, start, game, file):
    mods.write(
        "slow.lua",
        """
        mod:each(mod.game.layers, function(layer)
          layer:add_hook { on_open_door = function() mod:wait(1) end }
        end)
        """,
    )
    ground = game.get_map("floor").get_layer("ground")
    ground.set_block(game.blocks.define("door", solid=True), 1, 0)
    host = start()
    host.save(file)
    host.start(ground.open_door, 1, 0)
    host.tick(0.5)
    host.restore(file)
    host.tick(2)
    assert (ground.map.is_blocked(1, 0), host.faults) == (True, [])


def test_a_save_that_the_world_refuses_leaves_the_world_and_its_script(mods, start, game, file):
    mods.write("story.lua", 'mod:script("talk", { mod.actions.say("a"), mod.actions.say("b") })')
    host = start()
    host.save(file)
    save = json.loads(file.read_text())
    del save["checksum"]
    save["state"]["game"]["hero"]["x"] = 99
    file.write_text(json.dumps(save))
    game.hero.gold = 5
    host.scripts.play("story:talk").advance()
    before = game.serialize()
    with pytest.raises(ModError, match=r"save\.json.*the hero is not on a cell of any map"):
        host.restore(file)
    assert (game.serialize(), host.scripts.current.line.text) == (before, "b")
