"""What a mod's start-up adds to the world exists once."""

import pytest

from modhost import ModError
from modhost.host.diagnostics.restarts import restart_each
from modhost.tower import Tower

EVERYTHING = """
    local world = mod.game
    local floor = world:get_map("floor-1")
    bat = floor:spawn_enemy("bat", 6, 11)
    bat:add_hook { awake = function() hooked = true end }
    floor:spawn_enemy("bat", 6, 11)
    stall = floor.obstacles:add_stall(1, 1)
    floor.obstacles:add_zone(1, 1, 2, 2)
    world:add_map("den", 5, 5):add_layer("ground"):create_dynamic("wall", 1, 1)
"""
BAT = 'mod.game.hero.map:spawn_enemy("bat", {}, 11)\n'


@pytest.fixture
def game():
    return Tower()


@pytest.fixture(params=["reload", "restore"])
def restart(request, tmp_path):
    def restart(host):
        if request.param == "reload":
            host.reload("m")
        else:
            host.save(tmp_path / "s.json")
            host.restore(tmp_path / "s.json")
        assert host.faults == []

    return restart


def bats(game):
    enemies = game.get_map("floor-1").enemies
    return [each.x for each in enemies if each.name == "bat" and each.y == 11]


def test_a_restart_finds_everything_as_play_left_it(start, mods, game, restart):
    mods.write("m.lua", EVERYTHING)
    host = start()
    host.command("lua m bat.hp = 3 bat:set_pos(5, 11) stall.open = false")
    before = game.serialize()
    restart(host)
    assert game.serialize() == before
    assert host.command("lua m bat.hp == 3 and not stall.open and hooked") == "true"
    assert bats(game) == [5, 6]


def test_a_slain_enemy_stays_dead(start, mods, game, restart):
    mods.write("m.lua", EVERYTHING)
    host = start()
    host.command("lua m bat:hurt(999) stall:remove()")
    restart(host)
    assert host.command("lua m not bat.alive and not hooked") == "true"
    assert (bats(game), game.hero.map.obstacles.stalls) == ([6], [])


def test_additions_leave_with_the_mod_and_are_still_saved(start, mods, game):
    mods.write("m.lua", EVERYTHING)
    host, seen = start(), []
    game.enemies.each(seen.append)
    before, count = game.serialize(), len(seen)
    host.unload("m")
    game.deserialize(game.serialize())
    assert (bats(game), game.hero.map.obstacles.stalls, list(game.tiles)) == ([], [], [])
    assert not game.hero.map.occupants(1, 1)
    assert game.serialize() == before
    host.load("m")
    assert (bats(game), len(game.tiles), len(seen)) == ([6, 6], 1, count)


def test_an_edit_replaces_only_what_it_changed(start, mods, game):
    guarded = f"if not mod.storage.done then mod.storage.done = true {BAT.format(1)} end\n"
    mods.write("m.lua", guarded + BAT.format(2) + 'mod.game:add_map("den", 2, 2)')
    host = start()
    mods.write("m.lua", guarded + BAT.format(3) + 'mod.game:add_map("den", 4, 4)')
    host.reload("m")
    assert (bats(game), game.get_map("den").width) == ([1, 3], 4)


def test_a_replaced_tile_gives_its_block_back(start, mods, game, restart):
    lift = 'mod.game.hero.map:get_layer("ground"):to_dynamic({}, 0)'
    ground = game.hero.map.get_layer("ground")
    block = ground.get_block(0, 0)
    mods.write("m.lua", lift.format(0))
    host = start()
    restart(host)
    mods.write("m.lua", lift.format(1))
    host.reload("m")
    assert (ground.get_block(0, 0), [each.x for each in game.tiles]) == (block, [1])


def test_arguments_that_depend_on_play_find_the_same_enemy(start, mods, game, restart):
    mods.write("m.lua", BAT.format("mod.game.hero.gold + 1"))
    host = start()
    game.hero.gold = 2
    restart(host)
    assert bats(game) == [1]


def test_a_mod_that_removes_its_enemy_as_it_stops_gets_another(start, mods, game):
    mods.write("m.lua", f"local bat = {BAT.format(1)} mod:defer(function() bat:remove() end)")
    start().reload("m")
    assert bats(game) == [1]


def test_a_failed_start_adds_nothing(start, mods, game):
    before = game.serialize()["maps"]
    mods.write("m.lua", EVERYTHING + "error('typo')")
    start()
    assert game.serialize()["maps"] == before


def test_a_save_without_a_record_has_its_objects_adopted(start, mods, game):
    mods.write("m.lua", EVERYTHING)
    host = start()
    data = game.serialize()
    del data["mods"]
    host.unload("m")
    game.deserialize(data)
    host.load("m")
    assert game.serialize()["maps"] == data["maps"]


def test_a_damaged_record_is_refused(game):
    with pytest.raises(ModError, match=r"damaged at mods\.startup"):
        game.deserialize(game.serialize() | {"mods": {"startup": {"m": [{"call": []}]}}})


def test_the_hero_leaves_the_map_of_an_absent_mod(start, mods, game, restart, tmp_path):
    file = mods.write("m.lua", EVERYTHING)
    host = start()
    game.hero.set_floor("floor-2", 3, 4)
    game.hero.set_floor("den", 0, 0)
    restart(host)
    assert game.hero.map.id == "den"
    host.save(tmp_path / "den.json")
    file.unlink()
    other = start(Tower())
    other.restore(tmp_path / "den.json")
    assert other.game.hero.place == (other.game.get_map("floor-2"), 3, 4)


def test_the_restart_check_names_the_field_and_the_cure(start, mods):
    mods.write("good.lua", EVERYTHING)
    mods.write("m.lua", "mod.game.hero.atk = mod.game.hero.atk + 5")
    [fault] = restart_each(start())
    assert fault.mod == "m"
    assert "hero.attributes.atk from 15 to 20" in fault.message
    assert "mod.once" in fault.message
