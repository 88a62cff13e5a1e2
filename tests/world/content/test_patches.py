import gc
import weakref

import pytest

from modhost import LimitError, ModError

HARD = """
mod.game.enemy_kinds:patch("bat", { hp = 50, specials = { magic = {} } })
mod.game.hero:add_modifier("atk", { flat = 10 })
"""
HARDER = """
def awake(mod):
    mod.game.enemy_kinds.patch("bat", lambda old: {"hp": old.hp * 2})
    mod.game.enemy_kinds.patch("bat", specials={"counter": {}})
    mod.game.hero.add_modifier("atk", percent=50)
"""
IMP = 'mod.game.enemy_kinds:define("imp", { hp = %d, atk = 1, defence = 1 })'


@pytest.mark.parametrize(
    ("order", "between"),
    [(["hard", "harder"], (70, ["counter"], 15)), (["harder", "hard"], (50, ["magic"], 20))],
)
def test_two_mods_on_one_enemy_and_attribute_each_take_back_their_own(
    world, bat, mods, start, order, between
):
    mods.write("hard.lua", HARD)
    mods.write("harder.py", HARDER)
    host = start(world)
    host.reload("hard")
    seen = [(bat.hp, sorted(bat.kind.specials), world.hero.atk)]
    assert world.problems() == []
    for id in order:
        host.unload(id)
        seen.append((bat.hp, sorted(bat.kind.specials), world.hero.atk))
    assert seen == [(100, ["counter", "magic"], 30), between, (35, [], 10)]


def test_a_patch_waits_for_its_definition_and_survives_its_reload(world, mods, start):
    double = "function(old) old.hp = old.hp * 2; return old end"
    mods.write("a.lua", f'mod.game.enemy_kinds:patch("z:imp", {double})')
    mods.write("z.lua", IMP % 5)
    host = start(world)
    assert world.enemy_kinds.get("z:imp").hp == 10
    mods.write("z.lua", IMP % 7)
    host.reload("z")
    assert world.enemy_kinds.get("z:imp").hp == 14
    host.unload("z")
    assert "Patches wait for it from a" in host.command("why imp")


def test_a_patch_does_not_keep_the_definers_functions_alive(world, mods, start):
    mods.write("a.lua", 'mod.game.items:patch("z:horn", { loud = true })')
    mods.write("z.py", "def awake(mod): mod.game.items.define('horn', on_use=lambda hero: None)")
    host = start(world)
    function = weakref.ref(world.items.get("z:horn").on_use.function)
    host.unload("z")
    gc.collect()
    assert function() is None


def test_lua_patches_blocks_items_and_specials(world, bat, wall, mods, start):
    world.items.define("horn")
    world.enemy_kinds.patch("bat", specials=["multi_hit", "magic"])
    mods.write(
        "m.lua",
        """
        local world = mod.game
        world.blocks:patch("wall", { solid = false, sprite = "gap.png", glyph = "_" })
        world.items:patch("horn", { on_use = function(hero) hero.gold = 7 end })
        world.specials:patch("multi_hit", { settings = { hits = 3 } })
        world.enemy_kinds:patch("bat", { specials = { magic = false } })
        """,
    )
    host = start(world)
    world.hero.inventory.add("horn")
    host.run(world.hero.inventory.use, "horn")
    info = world.blocks.info(wall)
    assert (info.solid, info.properties, world.hero.gold) == (False, {"glyph": "_"}, 7)
    assert world.combat.preview(bat).damage == 3 * 112
    host.unload("m")
    assert (world.blocks.is_solid(wall), world.combat.preview(bat).damage) == (True, 2 * 4 * 38)


def test_a_sprite_is_a_file_of_whoever_set_it(world, mods, start):
    mods.write("a/main.lua", 'mod.game.items:define("horn", { sprite = "x.png" })')
    mods.write("b/main.lua", 'mod.game.items:patch("a:horn", { sprite = "x.png" })')
    mods.write("a/x.png", b"a")
    mods.write("b/x.png", b"b")
    host = start(world)
    assert world.items.sprite_file("a:horn").read_bytes() == b"b"
    host.unload("b")
    assert world.items.sprite_file("a:horn").read_bytes() == b"a"


@pytest.mark.parametrize(
    "body",
    [
        "error('x')",
        "old.hp = 1",
        "return { atk = 1, hp = 'many' }",
        "return { atk = 1, specials = { vampire = { ratio = 'all' } } }",
        "mod.game.enemy_kinds:patch('bat', { hp = 1 }); return {}",
    ],
)
def test_a_failing_patch_is_one_fault_and_is_left_out_whole(world, bat, mods, start, body):
    mods.write("bad.lua", f"mod.game.enemy_kinds:patch('bat', function(old) {body} end)")
    mods.write("good.lua", "mod.game.enemy_kinds:patch('bat', { gold = 9 })")
    host = start(world)
    assert "a patch from bad failed" in host.command("why bat")
    host.run(world.combat.fight, bat)
    assert (world.hero.hp, world.hero.gold) == (888, 9)
    assert [(fault.mod, fault.where) for fault in host.faults] == [("bad", mods.line("bad.lua", 1))]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("batt", {"hp": 1}, "Did you mean 'bat'"),
        ("bat", {"defense": 1}, "Did you mean 'defence'"),
        ("bat", {"hp": 0}, "hp must be from 1"),
        ("bat", {"specials": ["magik"]}, "Did you mean 'magic'"),
        ("bat", {"specials": {"vampire": {"rato": 1}}}, "Did you mean 'ratio'"),
        ("bat", {"specials": {"multi_hit": {"hits": 1.5}}}, "whole number"),
        ("bat", {"lore": "x" * 5000}, "definition_length"),
    ],
)
def test_wrong_values_are_refused_at_once(world, bat, name, values, message):
    kind = bat.kind
    with pytest.raises(ModError, match=message):
        world.enemy_kinds.patch(name, values)
    assert bat.kind == kind


def test_patches_and_scripts_past_their_limits_are_refused(world, bat):
    for _ in range(world.limits.patches):
        world.enemy_kinds.patch("bat", hp=1)
    with pytest.raises(LimitError, match="patches"):
        world.enemy_kinds.patch("bat", hp=1)
    for _ in range(world.limits.combat_scripts):
        world.combat.add_script({"after": print})
    with pytest.raises(LimitError, match="combat_scripts"):
        world.combat.add_script({"after": print})


def test_why_and_problems_name_overwritten_and_stray_patches(world, bat, mods, start):
    mods.write("a.lua", f'{IMP % 5}\nmod.game.enemy_kinds:patch("bat", {{ hp = 50, gold = 1 }})')
    mods.write(
        "b.lua",
        """
        mod.game.enemy_kinds:patch("bat", { hp = 60, gold = 1 })
        mod.game.enemy_kinds:patch("a:impp", { hp = 1 })
        mod.game.enemy_kinds:patch("absent:imp", { hp = 1 })
        """,
    )
    host = start(world)
    assert "  hp = 60: game defines 35, a sets 50, b sets 60" in host.command("why bat")
    assert world.problems() == [
        "b patches the enemy kind 'a:impp', which a does not define. Did you mean 'a:imp'?",
        "mods disagree on the enemy kind 'bat', hp: a sets 50, but b sets 60 and loads later.",
    ]


def test_an_absent_mods_things_are_inert_through_a_save_and_whole_when_it_is_back(
    world, floor, ground, mods, start
):
    mods.write(
        "z.lua",
        f"""
        {IMP % 5}
        mod.game.blocks:define("rock", {{ solid = true }})
        mod.game.items:define("gem")
        """,
    )
    host = start(world)
    ground.set_area(1, 0, [["z:rock", world.blocks.of_item("z:gem")]])
    imp = floor.spawn_enemy("z:imp", 3, 0)
    host.unload("z")
    world.deserialize(world.serialize())
    assert host.run(world.hero.mover.move, ["right"] * 4)
    assert (world.combat.preview(imp).damage, world.hero.inventory.to_dict()) == (None, {})
    assert [world.blocks.is_placeholder(ground.get_block(x, 0)) for x in range(3)] == [0, 1, 1]
    host.load("z")
    assert (world.blocks.is_solid(ground.get_block(1, 0)), imp.hp) == (True, 5)
    assert world.blocks.info(ground.get_block(2, 0)).item == "z:gem"
