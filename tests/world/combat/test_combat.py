import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modhost import ModError
from modhost.world import World
from tests.support import corpus


def arena(hero, enemy):
    world = World()
    floor = world.add_map("floor", 2, 1)
    world.hero.set_floor(floor, 0, 0)
    for name, value in hero.items():
        setattr(world.hero, name, value)
    world.enemy_kinds.define("foe", **enemy)
    return world, floor.spawn_enemy("foe", 1, 0)


def test_every_fight_matches_the_original_engine():
    cases = json.loads(corpus("combat_cases.json").read_text("utf-8"))
    assert len(cases) == 112
    for case in cases:
        world, enemy = arena(case["hero"], case["enemy"])
        fight = world.combat.preview(enemy)
        assert (fight.damage, fight.can_win) == (case["damage"], case["can_win"]), case


@pytest.mark.parametrize(
    ("specials", "damage"),
    [
        ({}, 55),
        ({"mimic": {}}, 15),
        ({"solid": {}}, 1975),
        ({"vampire": {"ratio": 0.1}}, 155),
        ({"vampire": {"ratio": 0.1, "heals": True}}, 215),
        (["magic"], 85),
        ({"multi_hit": {"hits": 3}}, 175),
        ({"first_strike": True}, 75),
        (["armour_break"], 64),
        (["purify"], 70),
        (["counter"], 67),
        (["first_strike", "multi_hit", "magic"], 235),
    ],
)
def test_specials_change_the_damage_in_their_order(specials, damage):
    hero = {"atk": 35 if "mimic" not in specials else 30, "defence": 10, "shield": 5}
    hp = 100 if "mimic" not in specials else 40
    world, enemy = arena(hero, {"hp": hp, "atk": 30, "defence": 5, "specials": specials})
    assert world.combat.preview(enemy).damage == damage


FIGURE = st.integers(0, 200)
SPECIALS = st.fixed_dictionaries(
    {},
    optional={
        **{name: st.just({}) for name in World().specials.names()},
        "vampire": st.fixed_dictionaries({"ratio": st.floats(0, 1), "heals": st.booleans()}),
        "multi_hit": st.fixed_dictionaries({"hits": st.integers(1, 5)}),
    },
)


@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(
    hero=st.fixed_dictionaries(
        {"hp": st.integers(1, 50_000), "atk": st.integers(100, 400), "shield": FIGURE}
    ),
    enemy=st.fixed_dictionaries(
        {"hp": st.integers(1, 900), "atk": FIGURE, "defence": FIGURE, "specials": SPECIALS}
    ),
    percent=st.integers(-50, 200),
    rage=FIGURE,
)
def test_a_preview_changes_nothing_and_is_what_the_fight_then_does(hero, enemy, percent, rage):
    world, foe = arena(hero, enemy)
    world.hero.add_modifier("hp", percent=percent)
    world.combat.add_script({"calculate": lambda fight: setattr(fight.enemy_figures, "atk", rage)})
    before, hp = world.serialize(), world.hero.hp
    preview = world.combat.preview(foe)
    damage, can_win = preview.damage, preview.can_win
    assert world.serialize() == before
    fight = asyncio.run(world.combat.fight(foe))
    assert (fight.won, fight.damage, fight.turns) == (can_win, damage, preview.turns)
    assert (world.hero.hp, foe.alive) == ((hp - damage, False) if can_win else (hp, True))


@pytest.mark.anyio
async def test_a_fight_runs_its_stages_in_order_and_higher_priorities_first(world, bat):
    calls = []

    def note(text):
        return lambda fight: calls.append(text)

    for name, priority in [("low", 0), ("high", 5)]:
        stages = ("calculate", "before", "after")
        world.combat.add_script({stage: note(f"{stage} {name}") for stage in stages}, priority)
    bat.add_hook(on_before_combat=note("before hook"), on_after_combat=note("after hook"))
    world.hero.add_hook(on_update_attribute=lambda name: calls.append(name))
    await world.combat.fight(bat)
    assert calls == [
        *("calculate high", "calculate low", "before high", "before low", "before hook"),
        *("gold", "hp", "after high", "after low", "after hook"),
    ]


@pytest.mark.anyio
async def test_false_from_before_calls_the_fight_off_until_the_script_is_cancelled(world, bat):
    class Truce:
        async def before(self, fight):
            return False

    truce = world.combat.add_script(Truce())
    assert not (await world.combat.fight(bat)).won
    assert (world.hero.hp, bat.alive) == (1000, True)
    truce.cancel()
    assert (await world.combat.fight(bat)).won


def test_specials_see_a_scripts_figures_and_scripts_see_the_specials_damage(world, bat):
    world.enemy_kinds.patch("bat", specials=["magic"])
    world.combat.add_script({"calculate": lambda f: setattr(f.enemy_figures, "atk", 50)}, 1)
    world.combat.add_script({"calculate": lambda f: setattr(f, "damage", f.damage // 2)})
    assert world.combat.preview(bat).damage == 4 * 50 // 2


@pytest.mark.parametrize(("order", "damage"), [(450, 4 * (28 + 1) * 2), (550, 4 * (28 * 2 + 1))])
def test_a_lua_special_takes_effect_at_its_order_and_leaves_with_its_mod(
    world, bat, mods, start, order, damage
):
    mods.write(
        "barbs.lua",
        f"""
        mod.game.specials:define("barbs", {{ order = {order}, settings = {{ by = 1 }},
          calculate = function(blows, settings) blows.blow = blows.blow + settings.by end }})
        mod.game.enemy_kinds:patch("bat", {{ specials = {{ "barbs", "multi_hit" }} }})
        """,
    )
    host = start(world)
    assert (list(host.faults), world.combat.preview(bat).damage) == ([], damage)
    host.unload("barbs")
    assert world.combat.preview(bat).damage == 112


def test_lua_scripts_may_wait_and_ties_keep_load_order_over_a_reload(world, bat, mods, start):
    mods.write(
        "a.lua",
        """
        local script = { less = 12 }
        function script:calculate(fight) fight.damage = fight.damage - self.less end
        function script:after(fight) mod:wait(1); fight.hero.gold = fight.damage end
        mod.game.combat:add_script(script)
        """,
    )
    mods.write(
        "b.lua", "mod.game.combat:add_script{calculate = function(f) f.damage = f.damage//2 end}"
    )
    host = start(world)
    host.reload("a")
    host.run(world.combat.fight, bat)
    assert (list(host.faults), world.hero.hp, world.hero.gold) == ([], 950, 50)


@pytest.mark.parametrize(
    "body",
    [
        "calculate = function(f) f.damage = 1; f.hero_figures.atk = 99; f.gold = 9; error('x') end",
        "before = function(f) f.damage = 1; error('x') end",
        "before = function(f) f.enemy_figures.hp = 1; mod:wait(1); error('x') end",
        "after = function(f) f.damage = 1; error('x') end",
        "calculate = function(f) f.hero.atk = 99 end",
        "calculate = function(f) f.enemy.hp = 1 end",
        "calculate = function(f) mod.game.combat:preview(f.enemy) end",
    ],
)
def test_a_failing_script_is_a_fault_and_counts_for_nothing(world, bat, mods, start, body):
    mods.write("bad.lua", f"mod.game.combat:add_script {{ {body} }}")
    host = start(world)
    fight = host.run(world.combat.fight, bat)
    assert (fight.won, fight.damage, world.hero.hp, world.hero.gold) == (True, 112, 888, 3)
    assert [(fault.mod, fault.where) for fault in host.faults] == [("bad", mods.line("bad.lua", 1))]


def test_a_failing_special_counts_for_nothing_and_later_ones_run(world, bat, mods, start):
    mods.write(
        "bad.lua",
        """
        mod.game.specials:define("x", function(b) b.opening = 500; error("x") end, { order = 1 })
        mod.game.enemy_kinds:patch("bat", { specials = { x = true, magic = true } })
        """,
    )
    host = start(world)
    assert (world.combat.preview(bat).damage, len(host.faults)) == (4 * 38, 1)


def test_huge_settings_give_a_fight_that_is_lost(world, bat):
    huge = {"multi_hit": {"hits": 2**53}, "vampire": {"ratio": 2.0**53, "heals": True}}
    world.enemy_kinds.patch("bat", specials=huge)
    assert world.combat.preview(bat).damage == 2**53


@pytest.mark.parametrize(
    ("script", "message"),
    [({}, "needs one of"), ({"calcuate": print}, "Did you mean 'calculate'"), (dict, "a class")],
)
def test_a_wrong_script_is_refused_with_the_cause(world, script, message):
    with pytest.raises(ModError, match=message):
        world.combat.add_script(script)


@pytest.mark.parametrize("listen", ["mod.events.on(BeforeFight, arm)", "bind(None, NAME, arm)"])
def test_what_the_trigger_changes_counts_in_the_fight(world, bat, mods, start, listen):
    mods.write(
        "smith.py",
        f"""
        from modhost.world import BeforeFight
        NAME = "before_fight"
        def awake(mod):
            bind = mod.game.executor.bind
            arm = lambda event: mod.game.hero.add_modifier("atk", flat=100)
            {listen}
        """,
    )
    assert start(world).run(world.combat.fight, bat).damage == 0
