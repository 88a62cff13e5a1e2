from pathlib import Path

import pytest

from modhost import SyncHost
from modhost.tower import Tower

SAMPLES = Path(__file__).parents[2] / "mods"


@pytest.fixture
def host():
    with SyncHost(Tower(), SAMPLES) as host:
        yield host
    assert not host.faults


@pytest.fixture
def shopping(host):
    host.game.hero.set_floor("floor-3", 6, 3)
    host.game.hero.gold = 27
    play(host, "up 5, skip")
    return host


def play(host, route):
    assert [reply for line in route.split(",") if (reply := host.command(line))] == []


def state(host):
    return host.game.serialize(), host.scripts.current.line


def test_buying_and_stepping_back_refunds_and_going_forward_gives_the_same(shopping):
    hero, before = shopping.game.hero, state(shopping)
    play(shopping, "choose 1, choose 3")
    after = state(shopping)
    assert (hero.gold, hero.atk, hero.hp) == (2, 13, 550)
    play(shopping, "back, back")
    assert (hero.gold, state(shopping)) == (27, before)
    play(shopping, "choose 1, choose 3")
    assert state(shopping) == after


def test_shop_without_the_gold_sells_nothing(shopping):
    play(shopping, "choose 2, choose 2, choose 2")
    assert "18 gold short" in shopping.scripts.current.line.text
    assert shopping.game.hero.defence == 16


@pytest.mark.parametrize("line", ["left", "next", "skip", "choose 0", "choose x", "choose ²"])
def test_wrong_command_at_a_menu_says_what_to_type_and_changes_nothing(shopping, line):
    before = state(shopping)
    assert "choose" in shopping.command(line).lower()
    assert state(shopping) == before


def test_back_reaches_a_finished_conversation_until_the_hero_walks(shopping):
    play(shopping, "choose 4, next, back, next, left")
    assert shopping.command("back") == "there is nothing to step back to."


def test_undo_under_a_touch_that_waits_for_its_script_drops_the_rest_of_the_touch(tmp_path):
    (tmp_path / "m.lua").write_text("""
        mod:script("talk", { mod.actions.say("one"), mod.actions.say("two") })
        mod.game.executor:bind({6, 6}, "touch", function() mod:play("talk"):finished() end)""")
    with SyncHost(Tower(), tmp_path) as host:
        play(host, "up 9, next, back, skip, down")
        assert (host.game.hero.y, host.game.hero.hp, host.faults) == (8, 400, [])


def test_door_that_is_vetoed_costs_no_key(host):
    host.game.hero.inventory.add("yellow_key")
    host.events.on("before_door", lambda event: event.prevent())
    play(host, "up 3, right 2")
    assert host.game.hero.inventory.count("yellow_key") == 1


def test_quest_is_logged_undone_and_paid_once(host):
    hero = host.game.hero
    play(host, "up, right, next, choose 1")
    assert host.command("quests").startswith("[ ] An old grudge")
    play(host, "back")
    assert host.command("quests") == "no quests yet"
    play(host, "choose 1")
    hero.map.spawn_enemy("bat", 6, 9)
    play(host, "up, right, next, right, next")
    host.reload("quests")
    assert (hero.gold, host.command("quests")[:3]) == (23, "[x]")


def test_achievement_is_announced_once_and_survives_a_reload(host):
    for _ in range(2):
        host.game.hero.heal(300)
        host.game.hero.hurt(300)
        assert "[x] Only a Scratch" in host.command("achievements")
        host.reload("achievements")
    assert list(host.game.tips) == ["Achievement: Only a Scratch!"]
