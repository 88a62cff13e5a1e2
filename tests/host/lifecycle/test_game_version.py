"""A game's `api_version`, and mods that depend on it."""

import json
import zipfile

import pytest
from typer.testing import CliRunner

from modhost import Host, ModError, Replay, SyncHost, survey
from modhost.cli import app
from modhost.testing import ModTest
from modhost.tower import Tower
from tests.support import Arcade

THE_GAME, THE_MOD = "Update the game.", "Update the mod, or ask its author to."


def arcade(version):
    game = Arcade()
    game.api_version = version
    return game


def add(mods, name, *depends, manifest=""):
    mods.write(f"{name}/mod.toml", f"depends = {json.dumps(depends)}\n{manifest}")
    mods.write(f"{name}/main.lua", "function awake(mod) mod.storage.has_run = true end")


def run(mods, *words):
    return CliRunner().invoke(app, [*words, "--mods", str(mods.path)]).output


def test_a_mod_runs_or_waits_with_the_right_advice(mods):
    cures = {
        None: ["", " >= 1.2", "^1.2", " ~1.4", "@1.2 - 1.4", " 1.x || >= 3", " (>= 1, < 2)", " *"],
        THE_GAME: [" >= 1.10", " > 1.4", " > 1.4, < 1.4.1", "^2", " > 1.x", " != 1.*", " == 1.5b1"],
        THE_MOD: [" < 1.4", " <= 1.3", "~1.2", " 0.x", "@1.0 - 1.3", " < 1.3 || > 2 < 2", " != *"],
    }
    wanted = {}
    for cure, ranges in cures.items():
        for each in ranges:
            add(mods, id := f"m{len(wanted)}", f"game{each}")
            cause = f"game {each.strip()}, but the game's API is version 1.4"
            wanted[id] = ("waiting", f"it requires {cause}. {cure}") if cure else ("loaded", "")
    found = survey(mods, api_version="1.4")
    assert {each.id: (each.state, each.problem) for each in found.mods} == wanted
    assert found.faults == []


def test_every_entry_must_hold_and_a_game_that_states_nothing_is_0(mods, start):
    add(mods, "lava", "Game >= 1", "game < 2")
    assert "version 0. Update the game." in start().command("mods")
    assert start(arcade("1.9")).mods["lava"].state == "loaded"
    assert start(arcade("2")).mods["lava"].problem.endswith(THE_MOD)


@pytest.mark.parametrize("stated", [1.4, 2, (1, 4), "", "soon", b"1.4"])
def test_a_version_that_is_no_version_is_refused(mods, stated):
    with pytest.raises(ModError, match=r"Arcade\.api_version is .*must be a version in quotes"):
        SyncHost(arcade(stated), mods)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('conflicts = ["game == 1.3"]', "mod.toml:1: 'conflicts': the game is always there"),
        ('optional_depends = "game"', "only 'depends' may name it"),
        ('depends = ["game 1.2"]', "'game 1.2' has no valid version range"),
        ('depends = ["game 2"]', "'game 2' has no valid version range"),
        ('load_before = ["game"]', "the game's own id"),
    ],
)
def test_a_misplaced_game_is_explained(mods, line, message):
    mods.write("lava/mod.toml", line)
    mods.write("lava/main.lua", "")
    assert message in survey(mods).mods[0].problem


def test_the_best_copy_that_fits_runs_with_its_own_dependencies(mods, start):
    add(mods, "lava-1.0", "game >= 1")
    add(mods, "lava-2.0", "game >= 1.4", "tiles < 2")
    add(mods, "lava-3.0", "game >= 2", "tiles >= 2", "absent")
    add(mods, "tiles-1.0")
    add(mods, "tiles-2.0")
    add(mods, "volcano", "lava >= 3")
    found = start(arcade("1.4")).mods
    assert [(e.id, e.version, e.problem) for e in found.values()][:2] == [
        ("tiles", "1.0", ""),
        ("lava", "2.0", ""),
    ]
    assert "lava 3.0 requires game >= 2, but" in found["volcano"].problem


def test_the_game_is_no_mod_to_enable_order_lock_or_keep_in_a_preset(mods, start, tmp_path):
    add(mods, "lava", "game >= 1")
    add(mods, "usurper", manifest='former_ids = ["game"]')
    mods.write("settings.toml", 'disabled = ["lava", "usurper"]')
    host = start(arcade("1.4"))
    host.enable("lava")
    assert {id: e.state for id, e in host.mods.items()} == {"lava": "loaded", "usurper": "unloaded"}
    host.command("preset save mine")
    host.run(host.store.lock, tmp_path / "mods.lock")
    for file in (tmp_path / "mods.lock", *mods.path.rglob("mine.*")):
        assert "game" not in file.read_text().replace("[game]", "")


def test_the_commands_go_by_the_towers_version(mods):
    add(mods, "fits", "game >= 1.0")
    add(mods, "lava", "game >= 99")
    with ModTest(Tower(), mods.path, mods / "fits/test_it.py") as test:
        assert test.mod.state == "loaded"
    with pytest.raises(ModError) as tested, ModTest(Tower(), mods.path, mods / "lava/test_it.py"):
        pass
    listed, checked = run(mods, "list"), run(mods, "check", "--seconds", "0")
    for output in (listed, checked, str(tested.value)):
        assert "it requires game >= 99, but the game's API is version 1." in output
    assert "fits  ready" in listed
    assert "1 of 2 mods loaded" in checked


def test_pack_tells_an_older_host_that_it_is_too_old(mods, tmp_path):
    add(mods, "lava", "game >= 99", manifest="api = 1")
    run(mods, "pack", "lava", "--out", str(tmp_path / "lava.zip"))
    with zipfile.ZipFile(tmp_path / "lava.zip") as archive:
        assert b'api = 2\ndepends = ["game >= 99"]' in archive.read("mod.toml")


def test_a_restore_says_when_the_version_differs(start, tmp_path):
    start(arcade("1.4")).save(file := tmp_path / "slot.json")
    assert start(arcade("1.4.0")).restore(file).lines() == []
    assert start(arcade("1.10")).restore(file).api_versions == ("1.4", "1.10")
    assert start().restore(file).lines() == ["the game's API 0 is older than the save's 1.4."]
    save = json.loads(file.read_text())
    del save["checksum"]
    save["state"]["api_version"] = "soon"
    file.write_text(json.dumps(save))
    with pytest.raises(ModError, match="damaged at api_version"):
        start().restore(file)
    del save["state"]["api_version"]
    file.write_text(json.dumps(save))
    assert start(arcade("2")).restore(file).lines() == []


@pytest.mark.anyio
async def test_a_replay_says_when_the_version_differs(mods, tmp_path):
    add(mods, "old", "game < 2")
    add(mods, "new", "game >= 2")
    async with Host(arcade("1.4"), mods, record=(file := tmp_path / "run.jsonl")):
        pass

    async def replayed(version, **options):
        async with Replay(file, arcade(version), mods, **options) as replay:
            running = [id for id, each in replay.host.mods.items() if each.state == "loaded"]
            return await replay.play() is None, running, replay.notes()

    note = "the game's API was version 1.4, and is 2 now."
    assert await replayed("1.4") == (True, ["old"], [])
    assert await replayed("2", as_recorded=True) == (True, ["old"], [note])
    matches, running, notes = await replayed("2")
    assert (matches, running, notes[0]) == (False, ["new"], note)
    assert notes[1].startswith("old was in the recording, and requires game < 2, but")
