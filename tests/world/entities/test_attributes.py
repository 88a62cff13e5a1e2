import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modhost import ModError
from modhost.world import World

MODIFIERS = st.lists(st.tuples(st.integers(-50, 500), st.floats(-30, 300)), max_size=3)


def test_flats_add_up_before_percents_and_each_change_is_told(world, record):
    hero = world.hero
    calls = record(hero, "on_update_attribute")
    half = hero.add_modifier("atk", percent=50)
    hero.add_modifier("atk", flat=5, percent=20)
    half.cancel()
    assert [call[1:] for call in calls] == [("atk", 15), ("atk", 25), ("atk", 18)]


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(st.sampled_from(["hp", "atk", "gold"]), MODIFIERS, st.integers(1, 2**53))
def test_assigning_gives_that_total_also_after_a_save_and_can_be_undone(name, modifiers, total):
    world, other = World(), World()
    for flat, percent in modifiers:
        world.hero.add_modifier(name, flat=flat, percent=percent)
        other.hero.add_modifier(name, flat=flat, percent=percent)
    before = getattr(world.hero, name)
    setattr(world.hero, name, total)
    other.deserialize(json.loads(json.dumps(world.serialize())))
    assert getattr(world.hero, name) == getattr(other.hero, name) == total
    setattr(world.hero, name, before)
    assert world.serialize() == World().serialize()


def test_losing_an_hp_modifier_never_kills_and_getting_it_back_gains_nothing(world):
    hero = world.hero
    vigour = hero.add_modifier("hp", flat=500)
    hero.hurt(1400)
    vigour.cancel()
    assert (hero.hp, hero.alive) == (1, True)
    hero.add_modifier("hp", flat=500)
    assert hero.hp == 100


def test_modifiers_do_not_revive_even_over_a_save(world):
    curse = world.hero.add_modifier("hp", flat=-500)
    world.hero.hurt(9999)
    curse.cancel()
    other = World()
    other.deserialize(world.serialize())
    other.hero.add_modifier("hp", flat=50)
    assert (world.hero.hp, other.hero.hp, other.hero.heal(7), other.hero.hp) == (0, 0, 7, 7)


def test_a_gain_under_minus_a_hundred_percent_shows_once_that_is_gone(world):
    numb = world.hero.add_modifier("atk", percent=-150)
    world.hero.atk += 3
    assert world.hero.atk == 0
    numb.cancel()
    assert world.hero.atk == 13


def test_an_items_modifiers_follow_its_count_its_patches_and_a_restore(world):
    hero, empty = world.hero, world.serialize()
    world.items.define("sword", modifiers={"atk": 5, "defence": {"percent": 10}})
    hero.inventory.add("sword", 3)
    hero.inventory.remove("sword")
    assert (hero.atk, hero.defence) == (20, 12)
    world.items.patch("sword", modifiers={"atk": 1})
    armed = world.serialize()
    assert (hero.atk, hero.defence, armed["hero"]["attributes"]["atk"]) == (12, 12, 10)
    world.deserialize(empty)
    assert hero.atk == 10
    world.deserialize(armed)
    assert hero.atk == 12


def test_a_mods_item_outlasts_reloads_and_is_inert_while_the_mod_is_absent(world, mods, start):
    mods.write(
        "boots.lua",
        """
        mod.game.items:define("boots", { modifiers = { defence = 4 } })
        mod:once("gift", function() mod.game.hero.inventory:add("boots") end)
        """,
    )
    host, seen = start(world), []
    for change in (host.reload, host.unload, host.load):
        change("boots")
        seen.append(world.hero.defence)
    assert seen == [14, 10, 14]


@pytest.mark.parametrize(
    ("name", "amounts", "message"),
    [
        ("defense", {"flat": 1}, "Did you mean 'defence'"),
        ("atk", {"flat": 1.5}, "whole number"),
        ("atk", {"percent": float("nan")}, "percent must be from"),
    ],
)
def test_a_wrong_modifier_is_refused(world, name, amounts, message):
    with pytest.raises(ModError, match=message):
        world.hero.add_modifier(name, **amounts)
