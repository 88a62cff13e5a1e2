"""Block numbers across hosts, and the properties of a map made in code."""

import json

import anyio
import pytest

from modhost import ModError, Replay, SyncHost
from modhost.world import World

GARDEN = """
    local world = mod.game
    local fern = world.blocks:define("fern")
    world.items:define("seed")
    local bed = world:add_map("bed", 3, 1):add_layer("soil")
    mod:once("sow", function()
      bed:set_area(0, 0, { { fern, world.blocks:of_item("seed"), "wall" } })
      mod.storage.rows = bed:get_map_data()
    end)
    mod:command("names", function()
      bed:set_area(0, 0, mod.storage.rows)
      local names = {}
      for x = 0, 2 do names[x + 1] = world.blocks:name_of(bed:get_block(x, 0)) end
      return table.concat(names, " ") .. " " .. tostring(bed:get_block(0, 0) == fern)
    end)
"""
NAMES = "garden:fern item/garden:seed wall true"
EARLIER = 'for n = 1, 3 do mod.game.blocks:define("b" .. n) end'


class Yard(World):
    def __init__(self):
        super().__init__()
        self.wall = self.blocks.define("wall", solid=True)


@pytest.fixture
def save(mods, tmp_path):
    """A save from before the mod `a`, whose blocks a new host numbers first."""
    mods.write("garden.lua", GARDEN)
    with SyncHost(Yard(), mods) as host:
        host.save(tmp_path / "save.json")
    mods.write("a.lua", EARLIER)
    return tmp_path / "save.json"


def edit(save, change):
    data = json.loads(save.read_text())
    del data["checksum"]
    change(data["state"])
    save.write_text(json.dumps(data))


def test_stored_rows_stay_right_while_mods_come_and_go(save, mods, start):
    (mods / "garden.lua").unlink()
    host = start(Yard())
    host.restore(save)
    host.save(save)
    mods.write("garden.lua", GARDEN)
    (mods / "a.lua").rename(mods / "b.lua")
    host = start(yard := Yard())
    own = host.snapshot()
    for each in (save, own, save):
        host.restore(each)
        assert (host.command("names"), yard.blocks.get("wall")) == (NAMES, yard.wall)
    assert host.faults == []


def test_what_the_game_holds_stays_right(save, start):
    host, seen = start(yard := Yard()), []
    lava = yard.blocks.define("lava")
    layer = yard.get_map("bed").get_layer("soil")
    yard.executor.bind("garden:fern", "enter", lambda: seen.append("fern"))
    host.restore(save)
    yard.hero.set_floor(layer.map, 1, 0)
    host.run(yard.hero.mover.move, ["left"])
    assert (yard.blocks.name_of(lava), host.command("names"), seen) == ("lava", NAMES, ["fern"])


def test_a_block_that_the_game_defines_late_is_right_under_both_numbers(mods, start):
    mods.write("z.lua", "")
    first = start(yard := Yard())
    stored = yard.blocks.define("lava")
    mods.write("a.lua", EARLIER)
    host = start(yard := Yard())
    lava = yard.blocks.define("lava")
    host.restore(first.snapshot())
    layer = yard.add_map("pit", 1, 1).add_layer()
    layer.set_area(0, 0, [[stored]])
    assert layer.get_block(0, 0) == yard.blocks.get("lava") == lava != stored


def test_the_games_new_block_keeps_its_number_and_the_map_stays_right(save, start, log):
    yard = Yard()
    lava = yard.blocks.define("lava")
    start(yard).restore(save)
    fern = yard.get_map("bed").get_layer("soil").get_block(0, 0)
    assert [*map(yard.blocks.name_of, (lava, fern))] == ["lava", "garden:fern"]
    assert any("such as that of 'garden:fern'" in line for line in log())


def test_a_restore_that_fails_late_leaves_the_numbers_and_the_world(save, start):
    class Fussy(Yard):
        refusals = 1

        def deserialize(self, data):
            self.refusals -= 1
            if not self.refusals:
                raise ValueError("no")
            super().deserialize(data)

    host = start(yard := Fussy())
    yard.save_name = "Yard"
    before = yard.serialize(), yard.blocks.get("fern")
    with pytest.raises(ModError, match="cannot use this save"):
        host.restore(save)
    assert ((yard.serialize(), yard.blocks.get("fern")), host.command("names")) == (before, NAMES)


def test_a_world_that_the_game_does_not_save_keeps_its_blocks(mods, start):
    class Wrapper:
        def __init__(self):
            self.world = World()
            self.attach = self.world.attach

    define = "mod:registry('block'):define('rock')"
    mods.write("z.lua", define)
    snapshot = start(Wrapper()).snapshot()
    mods.write("a.lua", define)
    host = start(game := Wrapper())
    layer = game.world.add_map("pit", 2, 1).add_layer()
    layer.set_area(0, 0, [["a:rock", "z:rock"]])
    layer.create_dynamic("a:rock", 0, 0)
    before = game.world.serialize()
    host.restore(snapshot)
    assert (game.world.serialize(), layer.get_map_data()) == (before, [[2, 1]])


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([[0, "x"]], "not from 1 to"),
        ([[2**31, "x"]], "not from 1 to"),
        ([[5, "x"], [5, "y"]], "5 is given twice"),
        ([[5, ""]], "5 has no name"),
        ([[n, f"x{n}"] for n in range(2, 65_000)], "too many blocks"),
        ([["5", "x"]], "damaged at numbers"),
        ([[5]], "damaged at numbers"),
        ({"5": "x"}, "damaged at numbers"),
    ],
)
def test_absurd_numbers_are_refused_and_change_nothing(numbers, message, save, start):
    edit(save, lambda state: state.update(numbers={"block": numbers}))
    host = start(Yard())
    with pytest.raises(ModError, match=message):
        host.restore(save)
    assert (host.command("names"), host.faults) == (NAMES, [])


def test_a_save_without_numbers_opens(save, mods, start):
    edit(save, lambda state: state.pop("numbers"))
    (mods / "a.lua").unlink()
    (host := start(Yard())).restore(save)
    assert host.command("names") == NAMES


def test_stored_rows_follow_an_alias(save, mods, start):
    renamed = GARDEN.replace(
        'define("fern")', 'define("frond") world.blocks:alias("fern", "frond")'
    )
    mods.write("garden.lua", renamed)
    (host := start(Yard())).restore(save)
    assert host.command("names") == NAMES.replace("fern", "frond")


def test_numbers_are_no_part_of_what_a_replay_compares(save, mods, tmp_path):
    with SyncHost(Yard(), mods, record=tmp_path / "tape") as host:
        host.restore(save)
        host.command("names")
    mods.write("z.lua", EARLIER)

    async def replay():
        async with Replay(tmp_path / "tape", Yard(), mods) as replay:
            return await replay.play()

    assert anyio.run(replay) is None


def test_a_map_made_in_code_has_properties_that_follow_edits(world, mods, start):
    source = 'mod.game:add_map("cave", 2, 2, { title = "%s", exits = { "up" } })'
    mods.write("a.lua", source % "Cave")
    seen = []
    world.maps.each(lambda map: seen.append(map.properties))
    host = start(world)
    snapshot = host.snapshot()
    mods.write("a.lua", source % "Grotto")
    host.rescan()
    host.restore(snapshot)
    assert (seen, host.faults) == ([{"title": "Cave", "exits": ["up"]}], [])
    assert world.get_map("cave").properties["title"] == "Grotto"
    with pytest.raises(ModError, match="only numbers, strings"):
        world.add_map("pit", 1, 1, {"on_enter": print})
    assert world.get_map("pit") is None


@pytest.mark.parametrize("how", ["restore", "rescan"])
def test_stored_rows_follow_a_renamed_mod(how, save, mods, start):
    host = start(Yard()) if how == "rescan" else None
    (mods / "garden.lua").unlink()
    mods.write("park/main.lua", GARDEN)
    mods.write("park/mod.toml", 'former_ids = ["garden"]')
    host.rescan() if host else (host := start(Yard())).restore(save)
    assert host.command("names") == NAMES.replace("garden", "park")
