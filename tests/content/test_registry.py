"""Registries of any class, those that mods make, and names by mod."""

import copy
import pickle

import pydantic
import pytest

from modhost import ModError, Registry
from modhost.tower import Tower

M = "local monsters = mod:registry('monster') "


def test_definitions_and_patches_leave_with_their_mods(mods, game, start):
    mods.write("a.lua", M + "monsters:define('imp', { hp = 4, stats = { speed = 3 } })")
    mods.write(
        "b.lua",
        M
        + "monsters:patch('imp', function(old) return { power = old.power + old.stats.speed } end)",
    )
    mods.write("c.py", "def awake(mod): mod.registry('monster').patch('orc', hp=20)")
    changed = []
    game.monsters.on_change.add(changed.append)
    host, get = start(), game.monsters.get
    assert (get("a:imp").power, get("imp").hp, get("orc").hp) == (4, 4, 20)
    assert host.command("lua a mod:registry('monster'):get('imp').stats.speed") == "3"
    assert "hp = 20: game defines 10, c sets 20" in host.command("why orc")
    host.unload("a")
    host.unload("c")
    assert (game.monsters.names(), get("imp"), get("orc").hp) == (["orc"], None, 10)
    assert (changed, host.faults) == (["a:imp", "a:imp", "orc", "a:imp", "orc"], [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("define('imp', { hp = 'x' })", "'hp' must be an integer"),
        ("define('imp', { hp = 1, powr = 2 })", "Did you mean 'power'?"),
        ("define('imp', {})", "requires the field 'hp'"),
        ("define('imp', { hp = 0 })", "hp must be positive"),
        ("define('imp', { hp = 1, picture = '../x.png' })", "outside the mod"),
        ("define('imp', { hp = 1, picture = 'x.png' })", "there is no file"),
        ("patch('orc', { hp = -1 })", "hp must be positive"),
        ("patch('orc', function() return { hp = -1 } end)", "hp must be positive"),
        ("patch('ork', { hp = 1 })", "Did you mean 'orc'?"),
        ("get('orc').hp = 5", "read-only"),
    ],
)
def test_a_wrong_field_is_a_fault_and_changes_nothing(call, message, mods, game, start):
    mods.write("a/main.lua", f"{M}\nmonsters:{call}")
    [fault] = start().faults
    assert (fault.where, message in fault.message) == (mods.line("a/main.lua", 2), True)
    assert (game.monsters.names(), game.monsters.get("orc").hp) == (["orc"], 10)


def test_a_model_validates_with_its_own_rules():
    class Spell(pydantic.BaseModel):
        name: str
        cost: int = pydantic.Field(gt=0, alias="mana")

    spells = Registry("spell", Spell)
    assert spells.define("zap", cost=2) == Spell(name="zap", mana=2)
    assert spells.define("fire", name="Fire", cost=1).name == "Fire"
    with pytest.raises(ModError, match="greater than 0"):
        spells.patch("zap", cost=0)


def test_a_file_is_read_from_the_mod_that_set_it(mods, game, start):
    for id, call in (("a", "define('imp', { hp = 1,"), ("b", "patch('a:imp', {")):
        mods.write(f"{id}/imp.png", id)
        mods.write(f"{id}/main.lua", f"{M} monsters:{call} picture = 'imp.png' }})")
    mods.write("c.lua", M + "monsters:patch('a:imp', function(old) old.hp = 2 return old end)")
    host = start()
    assert game.monsters.get("imp").picture.read_text() == "b"
    host.unload("b")
    assert (game.monsters.get("imp").picture.read_text(), host.faults) == ("a", [])


def test_a_patch_can_wrap_a_function_and_a_failing_one_is_its_mods_fault(mods, game, start):
    source = """
        monsters:define("imp", { hp = 1, on_hit = function(n) return n > 0 and n + 1 or "x" end,
          on_death = function() mod:wait(1) mod.game:note("a") end })
    """
    wrap = """
        def awake(mod):
            def wrap(old):
                async def on_death():
                    await old.on_death()
                    mod.game.note("b")
                return {"on_hit": lambda n: (old.on_hit(n) or 0) * 10, "on_death": on_death}
            mod.registry("monster").patch("a:imp", wrap)
    """
    mods.write("a.lua", M + source)
    mods.write("b.py", wrap)
    host, imp = start(), game.monsters.get("imp")
    host.run(imp.on_death)
    assert (imp.on_hit(1), game.notes, host.faults) == (20, ["a", "b"], [])
    assert (imp.on_hit(0), [fault.mod for fault in host.faults]) == (0, ["a"])
    assert copy.deepcopy(imp).on_hit(2) == pickle.loads(pickle.dumps(imp.on_hit))(2) == 30


def test_a_lua_patch_wraps_the_towers_on_pickup(mods, start):
    source = """
        mod.game.items:patch("potion", function(old)
          return { on_pickup = function(hero) old.on_pickup(hero) hero.gold = 7 end }
        end)
    """
    mods.write("a.lua", source)
    host = start(tower := Tower())
    hp = tower.hero.hp
    host.run(tower.items.get("potion").on_pickup.run, tower.hero)
    assert (tower.hero.hp > hp, tower.hero.gold, host.faults) == (True, 7, [])


LIBRARY = """
    recipes = mod:new_registry("recipe", { cost = 1, herbs = {}, brew = false })
    recipes:on_change(function(name) mod.game:note(name) end)
    mod:export("add", function(name)
      recipes:define(name, {})
      mod.caller:defer(function() recipes:remove(name) end)
      mod:wait(0)
      return mod.caller.id
    end)
"""


def test_a_mods_registry_loses_each_add_ons_entries_with_that_add_on(mods, game, start):
    mods.write("lib.lua", LIBRARY)
    mods.write(
        "tea.lua",
        "mod:registry('recipe'):define('tea', { cost = 2.5, brew = function() return 8 end })",
    )
    mods.write("wrong.lua", "mod:registry('lib:recipe'):define('x', { cost = 'a' })")
    host = start()
    assert "'cost' must be a number" in host.faults[0].message
    host.reload("lib")
    assert host.command("lua lib recipes:get('tea').cost + recipes:get('tea').brew()") == "10.5"
    host.unload("tea")
    assert (host.command("lua lib #recipes:names()"), set(game.notes)) == ("0", {"tea:tea"})
    host.unload("lib")
    assert "no registry 'recipe'" in host.command("load tea")


def test_an_export_knows_its_caller_even_after_a_wait(mods, start):
    mods.write("lib.lua", LIBRARY)
    mods.write("user.lua", "mod:command('add', function() return mod:api('lib').add('x') end)")
    host = start()
    assert (host.command("add"), host.command("lua lib mod.caller == nil")) == ("user", "true")
    assert host.command("lua lib #recipes:names()") == "1"
    host.unload("user")
    assert (host.command("lua lib #recipes:names()"), host.faults) == ("0", [])


def test_a_bare_name_is_the_callers_own_then_the_games_then_the_only_one(mods, start):
    source = """
        mod.services:register("pot", { whose = function() return mod.id end })
        mod.game:add_map("cave", SIZE, SIZE)
        mod.game:add_map("floor-1", SIZE, SIZE)
    """
    ask = "lua {} mod.services:get('{}'):whose() .. mod.game:get_map('{}').width"
    mods.write("a.lua", source.replace("SIZE", "3"))
    mods.write("b.lua", source.replace("SIZE", "4"))
    mods.write("c.lua", "")
    host = start(Tower())
    for _ in range(2):
        asked = [("a", "pot", "cave"), ("b", "pot", "cave"), ("b", "a:pot", "a:cave")]
        asked += [("a", "b:pot", "floor-1"), ("c", "b:pot", "floor-1")]
        assert [host.command(ask.format(*each)).strip('"') for each in asked] == [
            "a3",
            "b4",
            "a3",
            "b3",
            "b13",
        ]
        host.restore(host.snapshot())
    assert "Write 'a:pot' or 'b:pot'" in host.command(ask.format("c", "pot", "a:cave"))
    assert "Write 'a:cave' or 'b:cave'" in host.command(ask.format("c", "a:pot", "cave"))
    host.unload("a")
    assert host.command(ask.format("c", "pot", "b:cave")).strip('"') == "b4"


RENAMED = """
    local world = mod.game
    world.items:define("{0}gem", {{ modifiers = {{ atk = 5 }} }})
    world.blocks:define("{0}rock", {{ solid = true }})
    world.enemy_kinds:define("{0}imp", {{ hp = 5, atk = 1, defence = 0 }})
    local map = world.hero.map
    local things = map:get_layer("things")
    mod:once("gifts", function()
      world.hero.inventory:add("{0}gem", 2)
      things:set_block("{0}rock", 6, 10)
      things:set_block(world.blocks:of_item("{0}gem"), 6, 9)
      mod:data(map:spawn_enemy("{0}imp", 6, 8)).mark = 1
    end)
"""
ALIASES = (
    "world.items:alias('gem', 'new_gem') world.blocks:alias('rock', 'new_rock') "
    "world.enemy_kinds:alias('imp', 'new_imp')"
)


@pytest.mark.parametrize("how", ["reload", "restore"])
def test_an_alias_renames_what_the_world_holds(how, mods, start, tmp_path):
    mods.write("a.lua", RENAMED.format(""))
    mods.write("b.lua", "mod.game.enemy_kinds:patch('a:imp', { hp = 9 })")
    host = start(tower := Tower())
    atk = tower.hero.atk
    host.save(tmp_path / "save")
    mods.write("a.lua", RENAMED.format("new_") + ALIASES)
    if how == "reload":
        host.reload("a")
    else:
        (host := start(tower := Tower())).restore(tmp_path / "save")
    things, enemy = tower.hero.map.get_layer("things"), tower.hero.map.enemy_at(6, 8)
    names = [tower.blocks.name_of(things.get_block(6, y)) for y in (10, 9)]
    assert (tower.hero.inventory.to_dict(), tower.hero.atk) == ({"a:new_gem": 2}, atk)
    assert (names, enemy.name, enemy.hp) == (["a:new_rock", "item/a:new_gem"], "a:new_imp", 9)
    assert host.command("lua a mod:data(mod.game.hero.map:enemy_at(6, 8)).mark") == "1"
    assert (tower.items.get("a:gem").name, host.faults) == ("a:new_gem", [])


def test_an_alias_of_a_start_that_fails_renames_nothing(mods, start):
    mods.write("a.lua", RENAMED.format(""))
    host = start(tower := Tower())
    mods.write("a.lua", RENAMED.format("new_") + ALIASES + " error('no')")
    host.rescan()
    assert tower.hero.inventory.to_dict() == {"a:gem": 2}
