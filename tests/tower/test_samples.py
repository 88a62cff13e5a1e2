import struct
from pathlib import Path

import pytest

from modhost import SyncHost
from modhost.tower import Tower
from tests.support import SAMPLE_IDS

SAMPLES = Path(__file__).parents[2] / "mods"


@pytest.fixture
def host():
    with SyncHost(Tower(), SAMPLES) as host:
        host.game.hero.set_floor("floor-3", 1, 4)
        yield host
    assert not host.faults


def play(host, route):
    assert [reply for line in route.split(",") if (reply := host.command(line))] == []


def observe(host):
    world = host.game
    market = world.get_map("floor-3")
    costs = [world.combat.preview(enemy).damage for enemy in world.enemies]
    return world.serialize(), host.command("look"), costs, market.obstacles.cost(5, 5)


def test_forge_is_reached_from_the_market_and_gives_its_hammer(host):
    hero = host.game.hero
    hero.atk = 50
    play(host, "goto 11 4")
    assert "The salamander burns 3 hotter with each turn" in host.command("look")
    host.unload("veterans")
    assert host.game.combat.preview(hero.map.enemy_at(4, 4)).damage == 2 * 35 + 3 + 6
    play(host, "goto 4 4, goto 4 5, goto 4 1")
    assert (hero.atk, hero.map.id, hero.x, hero.y) == (55, "floor-3", 11, 4)


def test_hero_in_the_forge_can_leave_after_its_mod_has(host):
    play(host, "goto 11 4")
    host.unload("forge")
    play(host, "goto 4 1")
    assert host.game.hero.map.id == "floor-3"


def test_veterans_patches_leave_with_it(host):
    kinds = host.game.enemy_kinds
    assert (kinds.get("vampire").hp, kinds.get("forge:salamander").hp) == (121, 99)
    host.unload("veterans")
    assert (kinds.get("vampire").hp, kinds.get("forge:salamander").hp) == (110, 90)


def test_brambles_are_walked_round_until_they_can_be_cut(host):
    hero = host.game.hero
    hero.set_pos(4, 5)
    play(host, "goto 7 5")
    assert hero.hp == 400 - 5
    hero.inventory.add("runeblade")
    play(host, "goto 4 5")
    assert (hero.hp, "You cut the brambles down." in host.game.tips) == (395, True)


@pytest.mark.parametrize("id", SAMPLE_IDS)
def test_sample_reloaded_unloaded_undone_and_restored_changes_nothing(host, id, tmp_path):
    host.game.hero.gold, host.game.hero.atk = 10, 40
    play(host, "goto 6 1, skip")
    before = observe(host)
    host.save(tmp_path / "save.json")
    play(host, "choose 1, back")
    assert observe(host) == before
    host.reload(id)
    assert observe(host) == before
    host.unload(id)
    host.load(id)
    assert observe(host) == before
    play(host, "choose 4, next, goto 11 4")
    host.restore(tmp_path / "save.json")
    assert observe(host) == before


def test_every_block_item_and_enemy_has_a_sprite_of_16_by_16(host):
    world = host.game
    for registry in (world.blocks, world.items, world.enemy_kinds):
        for name in registry.names():
            png = registry.sprite_file(name).read_bytes()
            assert struct.unpack(">4s12xII", png[:24]) == (b"\x89PNG", 16, 16), name


@pytest.mark.parametrize("name", ["potion", "loot:snack"])
def test_a_patched_note_wins_over_the_translated_one(host, name):
    host.command(f'lua cat mod.game.items:patch("{name}", {{ note = "stale" }})')
    assert host.game.words.note("item", name, host.game.items.get(name).properties) == "stale"


def test_achievements_takes_over_a_save_that_has_its_counts_as_service_data(mods, start):
    old = 'mod.services:register("achievements", { serialize = function(self) return %s end })'
    mods.write("achievements.lua", old % "{ kills = 7, finds = 3 }")
    save = start(Tower()).snapshot()
    with SyncHost(Tower(), SAMPLES, only=["achievements"]) as host:
        host.restore(save)
        play(host, "up 5, wait 1")
        host.reload("achievements")
        record = host.mods["achievements"]
        assert (record.storage["kills"], record.storage["finds"]) == (8, 3)
        host.new_game()
        assert host.command("achievements").startswith("[x] Pest Control")
        assert (record.storage, host.faults) == ({}, [])
