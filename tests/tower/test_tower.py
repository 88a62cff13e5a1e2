from pathlib import Path

import pytest

from modhost import SyncHost
from modhost.tower import Tower

SAMPLES = Path(__file__).parents[2] / "mods"
WIN = Path(__file__).with_name("win.txt").read_text("utf-8").splitlines()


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


def follow(host, lines):
    for line in lines:
        assert host.command(line) == "", line


@pytest.mark.parametrize("which", ["host", "modded"])
def test_tower_with_or_without_the_samples_can_be_won(which, request):
    host = request.getfixturevalue(which)
    said = []
    host.scripts.on_line.add(lambda run: said.append(run.line.text))
    follow(host, WIN)
    assert "The tower is yours. You win!" in host.game.tips
    assert "Take it, then. It pinches behind the ears." in said
    assert said[-1] == f"The end. Your score is the hp that you kept: {host.game.hero.hp}."


def test_same_route_with_all_gold_spent_on_soup_is_no_win(host):
    for line in WIN:
        host.command("choose 3" if line in ("choose 1", "choose 2") else line)
    assert host.game.hero.inventory.count("crown") == 0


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
    play(modded, "down, up")
    modded.reload("cat")
    play(modded, "right")
    assert [cat.place for cat in modded.game.tiles] == [(modded.game.get_map("floor-1"), 1, 1)]


def test_game_restored_in_a_new_tower_plays_on_the_same(host, tmp_path):
    middle = WIN.index("wait 12")
    follow(host, [*WIN[:middle], "wait 0.7"])
    host.save(tmp_path / "save.json")
    with SyncHost(Tower(), None) as other:
        other.command("wait 0.2")
        other.restore(tmp_path / "save.json")
        for _ in range(8):
            for each in (host, other):
                each.command("wait 0.1")
            assert other.command("look") == host.command("look")
        for each in (host, other):
            follow(each, WIN[middle : middle + 10])
        assert other.game.serialize() == host.game.serialize()


def test_save_while_a_door_opens_lets_the_lockpick_finish(modded, tmp_path):
    hero = modded.game.hero
    hero.inventory.add("yellow_key")
    hero.set_pos(7, 8)
    modded.start(hero.mover.move, ["right"])
    modded.tick(0.1)
    assert modded.game.tips[-1] == "You jiggle the key..."
    modded.save(tmp_path / "save.json")
    modded.restore(tmp_path / "save.json")
    play(modded, "wait 1")
    assert (hero.inventory.count("yellow_key"), hero.map.is_blocked(8, 8)) == (1, False)


def test_gear_counts_only_while_it_is_carried(host):
    hero = host.game.hero
    hero.inventory.add("sword")
    assert hero.atk == 20
    hero.inventory.remove("sword")
    assert hero.atk == 10


def test_look_explains_specials_with_their_settings(modded):
    modded.game.hero.set_floor("floor-3", 1, 5)
    assert "The duelist strikes 3 times a turn (multi hit)." in modded.command("look")


def test_turnkey_walks_his_round_and_goto_catches_him(host):
    hero = host.game.hero
    hero.set_floor("floor-4", 6, 2)
    hero.atk = 500
    turnkey = hero.map.enemy_at(6, 9)
    play(host, "wait 2.2")
    assert (turnkey.x, turnkey.y) == (3, 8)
    play(host, "wait 12")
    assert (turnkey.x, turnkey.y) == (3, 8)
    play(host, "goto 3 8")
    assert hero.inventory.count("red_key") == 1


def test_market_stalls_block_but_in_the_crush_only_cost(host):
    obstacles = host.game.get_map("floor-3").obstacles
    assert obstacles.cost(4, 4) is None
    assert obstacles.cost(8, 5) > obstacles.cost(7, 5) == 1


@pytest.mark.parametrize(
    ("goal", "reply"),
    [
        ("1 1", "there is no way to (1, 1) from here."),
        ("0 0", "there is no way to (0, 0) from here."),
        ("13 2", "13"),
        ("-1 2", "usage: goto X Y"),
        ("4", "usage: goto X Y"),
    ],
)
def test_goto_that_cannot_be_done_says_so_and_takes_no_step(host, goal, reply):
    assert reply in host.command(f"goto {goal}")
    assert (host.game.hero.x, host.game.hero.y, host.faults) == (6, 11, [])


def test_goto_walks_round_stairs_and_takes_those_underfoot(host):
    hero = host.game.hero
    hero.set_floor("floor-6", 6, 10)
    hero.map.get_layer("ground").set_block("stairs_down", 6, 10)
    hero.set_pos(5, 10)
    play(host, "goto 7 10")
    assert hero.place == (host.game.get_map("floor-6"), 7, 10)
    hero.set_floor("floor-2", 1, 1)
    play(host, "goto 1 1")
    assert hero.map.id == "floor-1"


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
    modded.mods["moonlight"].storage["steps"] = 25
    play(modded, "up 2, left 5, down, up, right 5, up 3")
    assert hero.hp == 400 - 18 // 2
    play(modded, "up")
    assert hero.hp == 400 - 18 // 2 + 25
    play(modded, "up 2, left 2")
    assert not hero.map.is_blocked(4, 4)
    assert hero.inventory.count("yellow_key") == 1
    assert modded.command("pet").startswith("The cat ")
