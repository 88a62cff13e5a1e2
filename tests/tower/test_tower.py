import json
from pathlib import Path

import pytest

from modhost import SyncHost
from modhost.tower import Tower

SAMPLES = Path(__file__).parents[2] / "mods"

# A walk that ends in a door or an enemy stops before it.
FLOOR_1 = (
    "up 2, left 5, down, up 3, down 2, right 2, up, up 2, down 2, right 3, up 3, down, right 2, "
    "right 2, up, right 2, left 2, down 2, right, right 2, left 2, up, left 3, up 4, left 2, "
    "left 2, down, left 2, right 2, up 2, left, left 2, right 2, down, right 3, up 3, right 2, "
    "down 3, right, right 2, down, up, right, up, up 3, left, right, down 3, left 3, up 3, "
    "left 3, left 3, left 3"
)
FLOOR_2 = (
    "down 5, right, down, down 3, left, right 2, left, down, up 4, right, up, up 2, up 2, down 3, "
    "right 3, down, down 2, down 4, left, right 2, left, up 5, right 4, down, down 3, left, "
    "right 2, left, down, down 2, left, right 2, left, up 5, right, up, up 2, down 2, left 2, up, "
    "up 2, up 3, up 3"
)


@pytest.fixture
def host():
    with SyncHost(Tower(), None) as host:
        yield host


@pytest.fixture
def modded():
    with SyncHost(Tower(), SAMPLES) as host:
        yield host
    assert not host.faults


def play(host, route):
    assert not any(host.command(line) for line in route.split(","))


@pytest.mark.parametrize("which", ["host", "modded"])
def test_tower_with_or_without_the_samples_can_be_won(which, request):
    host = request.getfixturevalue(which)
    play(host, f"{FLOOR_1}, {FLOOR_2}")
    assert host.game.hero.inventory.count("crown") == 1, host.command("look")
    assert "The tower is yours. You win!" in host.game.tips


def test_door_without_a_key_stays_shut_and_says_why(host):
    play(host, "up 3, right 2")
    assert host.game.tips[-1] == "The door is locked. You have no yellow key."
    assert host.game.hero.map.is_blocked(8, 8)


def test_fight_that_would_kill_is_refused_with_its_cost(host):
    hero = host.game.hero
    hero.hp = 18
    play(host, "up 9")
    assert (hero.hp, host.game.tips[-1]) == (18, "The slime would cost 18 hp, and you have 18.")


def test_stairs_lead_up_and_back_down_and_the_cat_follows(modded):
    hero = modded.game.hero
    hero.set_pos(2, 1)
    play(modded, "left")
    assert (hero.map.id, hero.x, hero.y) == ("floor-2", 1, 1)
    play(modded, "right, left")
    modded.reload("cat")
    play(modded, "right")
    assert [cat.place for cat in modded.game.tiles] == [(modded.game.get_map("floor-1"), 1, 1)]


def test_state_restored_in_a_new_tower_plays_on_the_same(host):
    play(host, FLOOR_1)
    assert host.game.hero.map.id == "floor-2"
    with SyncHost(Tower(), None) as other:
        other.game.deserialize(json.loads(json.dumps(host.game.serialize())))
        assert other.command("look") == host.command("look")
        for each in (host, other):
            play(each, FLOOR_2)
        assert other.game.serialize() == host.game.serialize()


@pytest.mark.parametrize("steps", ["0", "-1", "two", "100", "1 2"])
def test_walk_with_a_bad_count_gives_the_usage(host, steps):
    assert host.command(f"up {steps}").startswith("usage: up [STEPS]")
    assert host.game.hero.y == 11


@pytest.mark.parametrize(("glyph", "drawn"), [("\x1b[2J", "\ufffd["), ("猫猫", "猫"), ("\n", "  ")])
def test_view_of_an_odd_glyph_keeps_the_grid(host, glyph, drawn):
    block = host.game.blocks.define("odd", glyph=glyph)
    host.game.hero.map.get_layer("things").set_block(block, 5, 11)
    assert f"#{drawn}@ . #" in host.command("look")


def test_samples_on_the_first_floor_each_change_the_game(modded):
    hero = modded.game.hero
    play(modded, "up 2, left 5, down, up, right 5, up 3")
    assert hero.hp == 400 - 18 // 2
    play(modded, "up")
    assert hero.hp == 400 - 18 // 2 + 25
    play(modded, "up 2, left 2")
    assert not hero.map.is_blocked(4, 4)
    assert hero.inventory.count("yellow_key") == 1
    assert modded.command("pet").startswith("The cat ")
