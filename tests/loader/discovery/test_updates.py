"""An update is the same mod whatever its file is called, and its data follows it."""

import json

import pytest

from modhost import Host, Replay
from modhost.world import World
from tests.loader.packing import fill, lua, states, zipped

FLAT = zipped({"main.lua": lua("mod.version")})
UPDATES = {
    "lava-1.3.0-beta": "1.3.0b0",
    "lava-1.3.0-rc.1": "1.3.0rc1",
    "lava-1.3.0b1": "1.3.0b1",
    "lava 1.3 beta 2": "1.3b2",
    "lava-V1.3": "1.3",
    "lava-v2-beta (1)": "2b0",
    "lava-1.3.1-fabric": "1.3.1-fabric",
    "lava-1.3.1+mc1.20": "1.3.1+mc1.20",
    "Lava_6_02_00005": "6.2.5",
    "Lava-1234-1-3-1710000000": "1.3",
    "Lava 2.0-1234-2-0-beta-1710000000": "2.0b0",
    "lava-1234-1-2-0a-1710000500": "1.2.0+a",
    "lava.v2.1": "2.1",
    "LAVA-1234-v3-1710000000": "3",
}


@pytest.mark.parametrize(("name", "version"), UPDATES.items())
def test_a_download_replaces_the_release_before_it(name, version, mods, game, start, tmp_path):
    mods.write("lava-1.2.0.zip", FLAT)
    host = start()
    (tmp_path / f"{name}.zip").write_bytes(FLAT)
    assert host.install(tmp_path / f"{name}.zip") == "lava"
    assert (list(host.mods), game.notes) == (["lava"], ["1.2.0", version])


@pytest.mark.parametrize("id", ["floor_2", "floor-2-boss", "level_1_2", "tiles-3d", "room-2b"])
def test_a_number_that_is_part_of_a_name_is_no_version(id, mods, start):
    mods.write(f"{id}.zip", FLAT)
    assert states(start()) == {id: "loaded"}


@pytest.mark.parametrize(
    ("name", "inside", "id", "version"),
    [
        ("LavaFinal.zip", "lava/main.lua", "lava", "0"),
        ("LAVA_1_2.zip", "Lava/main.lua", "Lava", "1.2"),
        ("lava for tower 1.4.zip", "lava-main/src/main.lua", "lava", "1.4"),
        ("lava-latest.zip", "lava-1.7/main.lua", "lava", "1.7"),
        ("Lava-1234-1-1-1710000000.zip", "lava.lua", "lava", "1.1"),
        ("main.zip", "lava-main/main.lua", "lava", "0"),
        ("v1.6.zip", "lava/main.lua", "lava", "1.6"),
        ("download (1).zip", "lava/main.lua", "lava", "0"),
        ("Hot_Rock-2.zip", "hot rock/main.lua", "hot rock", "2"),
        ("lava-main.zip", "lava-main/lava.lua", "lava", "0"),
        ("magma-2.zip", "src/main.lua", "magma", "2"),
    ],
)
def test_what_is_inside_names_a_zip_that_begins_with_it(name, inside, id, version, mods, start):
    mods.write(name, zipped({inside: "", "README.md": "", "test_lava.lua": ""}))
    assert {id: mod.version for id, mod in start().mods.items()} == {id: version}


KEEPER = """
mod.game.items:define("gem", {})
mod:once("gift", function()
  mod.storage.gift = mod.id .. ":gem"
  mod.game.hero.inventory:add("gem")
end)
function migrate(mod, old) mod.storage.migrated = old end
"""


def saved_as(id, version, mods, start, path):
    """Save a game in which the mod had this id and version, and take the mod away."""
    manifest = f"id = {json.dumps(id)}\nversion = {json.dumps(version)}"
    file = mods.write("old.zip", zipped({"main.lua": KEEPER, "mod.toml": manifest}))
    start(World()).save(path)
    file.unlink()


@pytest.mark.parametrize(
    ("id", "version", "name", "migrated"),
    [
        ("lava-1.3.0-beta", "0", "lava-1.3.0-beta", None),
        ("lava-1.3.0-beta", "0", "lava-1.3.0", "1.3.0b0"),
        ("Lava_6_02_00005", "0", "Lava_6_03_00000", "6.2.5"),
        ("Lava-1234-1-1", "1710000000", "Lava-1234-1-1-1710000000", None),
        ("Lava-1234-1", "1710000000", "Lava-1234-2-1720000000", "1"),
        ("Lava", "1.0", "lava-2.0", "1.0"),
        ("LavaFinal", "0", "LavaFinal", None),
    ],
)
def test_saved_data_follows_a_derived_id(id, version, name, migrated, mods, start, tmp_path):
    saved_as(id, version, mods, start, tmp_path / "save.json")
    mods.write(f"{name}.zip", zipped({"lava/main.lua": KEEPER}))
    host = start(World())
    host.restore(tmp_path / "save.json")
    assert host.mods["lava"].storage.get("migrated") == migrated
    assert host.mods["lava"].storage["gift"] == "lava:gem"
    assert (host.game.hero.inventory.to_dict(), host.faults) == ({"lava:gem": 1}, [])


def test_saved_data_finds_a_mod_that_is_installed_after_the_restore(mods, start, tmp_path):
    saved_as("lava-1.3.0-beta", "0", mods, start, tmp_path / "save.json")
    host = start(World())
    host.restore(tmp_path / "save.json")
    mods.write("lava-1.4.lua", KEEPER)
    host.rescan()
    assert host.mods["lava"].storage == {"gift": "lava:gem", "migrated": "1.3.0b0"}
    assert host.game.hero.inventory.to_dict() == {"lava:gem": 1}


@pytest.mark.parametrize("id", ["lava_extras", "lav", "lava 2"])
def test_another_mods_data_stays_its_own(id, mods, start, tmp_path):
    saved_as(id, "1", mods, start, tmp_path / "save.json")
    mods.write("lava-1.0.zip", zipped({"main.lua": ""}))
    host = start(World())
    host.restore(tmp_path / "save.json")
    assert (host.mods["lava"].storage, host.mods[id].storage) == ({}, {"gift": f"{id}:gem"})


@pytest.mark.parametrize(
    ("name", "manifest"),
    [("lava-1.1", 'id = "hot"'), ("hot-1.1", 'id = "hot"\nformer_ids = ["lava"]')],
)
def test_data_follows_an_update_that_states_another_id(name, manifest, mods, start):
    old = mods.write("lava-1.0.zip", zipped({"main.lua": KEEPER}))
    host = start(World())
    mods.write(f"{name}.zip", zipped({"main.lua": KEEPER, "mod.toml": manifest}))
    if "former_ids" in manifest:
        old.unlink()
    host.rescan()
    assert states(host) == {"hot": "loaded"}
    assert host.mods["hot"].storage == {"gift": "hot:gem", "migrated": "1.0"}
    assert host.game.hero.inventory.to_dict() == {"hot:gem": 1}


@pytest.mark.anyio
async def test_a_run_with_an_old_copy_and_a_late_trust_replays_with_todays_mods(mods, tmp_path):
    gift = zipped({"main.py": "def awake(mod): mod.game.hero.gold = 5"})
    fill(mods, {"q-1.0.lua": "", "q-1.1.lua": "", "gift.zip": gift})
    async with Host(World(), mods, record=tmp_path / "run") as host:
        await host.command("wait 0.1")
        await host.trust("gift")
    async with Replay(tmp_path / "run", World(), mods) as replay:
        assert (await replay.play(), replay.notes()) == (None, [])


def test_the_players_settings_follow_a_derived_id(mods, game, start):
    files = {"main.lua": lua("mod.settings.heat"), "mod.toml": "[settings]\nheat = 1"}
    mods.write("lava-1.4.zip", zipped(files))
    mods.write("settings.toml", 'disabled = ["lava-1.3-rc.1"]\n["lava-1.3-rc.1"]\nheat = 7')
    host = start()
    assert host.mods["lava"].disabled
    host.enable("lava")
    assert (game.notes, host.faults) == ([7], [])


@pytest.mark.parametrize("manifest", ['version = "2.0"', 'version = "2.0"\nid = "hot_lava"'])
def test_a_manifest_that_comes_late_does_not_migrate_fresh_data(manifest, mods, start):
    host = start(World())
    for files in ({"lava/main.lua": KEEPER}, {"lava/lib.lua": ""}, {"lava/mod.toml": manifest}):
        fill(mods, files)
        host.rescan()
    [(id, record)] = host.mods.items()
    assert (record.version, record.storage) == ("2.0", {"gift": f"{id}:gem"})
    assert (host.game.hero.inventory.to_dict(), host.faults) == ({f"{id}:gem": 1}, [])
    mods.write("lava/mod.toml", manifest.replace("2.0", "3.0"))
    host.rescan()
    assert record.storage["migrated"] == "2.0"


def test_a_manifest_that_comes_late_still_migrates_saved_data(mods, start, tmp_path):
    saved_as("lava", "0", mods, start, tmp_path / "save.json")
    mods.write("lava/main.lua", KEEPER)
    host = start(World())
    host.restore(tmp_path / "save.json")
    mods.write("lava/mod.toml", 'version = "2.0"')
    host.rescan()
    assert host.mods["lava"].storage["migrated"] == "0"


def test_a_renamed_mod_never_runs_beside_its_old_self(mods, start):
    file = mods.write("zinc.lua", 'mod.services:register("pot", {})')
    host = start()
    file.rename(mods / "brass.lua")
    host.rescan()
    assert (states(host), host.faults) == ({"brass": "loaded"}, [])
