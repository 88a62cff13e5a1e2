"""Where persistent data is kept, and what becomes of a file that cannot be used."""

import json

import pytest

from modhost import SyncHost
from tests.support import Arcade, ModFolder

COUNTER = "mod.persistent.runs = (mod.persistent.runs or 0) + 1"


def run(mods, *lines, game=None):
    """Run a game, and return each mod's persistent data."""
    with SyncHost(game or Arcade(), mods) as host:
        for line in lines:
            assert not host.command(line)
        return {id: each.persistent for id, each in host.mods.items()}


def named(save_name):
    game = Arcade()
    game.save_name = save_name
    return game


def test_a_mod_that_stores_nothing_gets_no_file_or_folder(setter, mods, user_folder):
    mods.write("other.lua", "mod.storage.x = 1")
    run(mods, "wait 1")
    assert list(user_folder.iterdir()) == []


def test_only_a_game_without_a_save_name_is_told_apart_by_its_mod_folder(tmp_path):
    folders = [ModFolder(tmp_path / name) for name in "ab"]
    for each in folders:
        each.write("m.lua", COUNTER)
    assert [run(each)["m"]["runs"] for each in folders * 2] == [1, 1, 2, 2]
    assert [run(each, game=named("pong"))["m"]["runs"] for each in folders] == [1, 2]


def test_names_neither_leave_the_folder_nor_collide(mods, user_folder, files):
    names = ["pong", "Pong", "../../pong", "CON", "塔" * 300, ".."]
    for folder, id in enumerate(["..", "con", "é", "塔" * 100]):
        mods.write(f"m{folder}/mod.toml", f'id = "{id}"')
        mods.write(f"m{folder}/main.lua", COUNTER)
    for name in names:
        assert list(run(mods, game=named(name)).values()) == [{"runs": 1}] * 4
    assert [each for each in sorted(user_folder.rglob("*")) if each.is_file()] == files()
    assert len({str(each).lower() for each in files()}) == 4 * len(names)


@pytest.mark.parametrize("is_running", [False, True])
def test_it_follows_a_former_id(mods, start, files, is_running):
    old = mods.write("lava.lua", "mod.persistent.seen = { 'lava:gem' }")
    host = start() if is_running else run(mods)
    old.unlink()
    mods.write("magma/main.lua", "")
    mods.write("magma/mod.toml", 'former_ids = ["lava"]')
    if is_running:
        host.rescan()
        host.unload("magma")
    else:
        run(mods)
    mods.write("magma/mod.toml", "")
    assert run(mods) == {"magma": {"seen": ["magma:gem"]}}


def test_a_claim_on_an_installed_mods_id_gets_nothing(mods):
    mods.write("lava.lua", COUNTER)
    run(mods)
    mods.write("magma/main.lua", "")
    mods.write("magma/mod.toml", 'former_ids = ["lava"]')
    assert run(mods) == {"lava": {"runs": 2}, "magma": {}}


def test_the_later_change_of_each_key_wins_whichever_game_writes_last(setter, mods, stored):
    run(mods, "put a 0", "put b 0", "put c 0", "put d 0")
    with SyncHost(Arcade(), mods) as first:
        for line in ("put a 1", "put b 1", "drop c", "put mine 1"):
            first.command(line)
        run(mods, "put a 2", "drop b", "put c 2", "put d 2", "put theirs 2")
        first.command("drop d")
        first.reload("m")
        assert first.mods["m"].persistent == {"a": 1, "b": 1, "mine": 1}
    assert stored() == {"a": 2, "c": 2, "mine": 1, "theirs": 2}


def test_a_time_from_a_wrong_clock_blocks_no_change(lua_setter, mods, files, stored):
    run(mods, "put a 1")
    [file] = files()
    file.write_text(json.dumps(json.loads(file.read_text()) | {"changed": [["a", 1e12]]}))
    run(mods, "put a 2")
    assert stored() == {"a": 2}


HEAD = b'{"modhost":"persistent","format":1,"data":'


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff\0",
        HEAD + b'{"a":',
        HEAD + b"[1]}",
        HEAD + b'{"a":NaN}}',
        HEAD + b'{"a":{"$":"ref","to":0}}}',
        HEAD + b'{"a":{"$":"instance","class":"x","fields":{}}}}',
        HEAD + b'{},"changed":[1]}',
        pytest.param(HEAD + b"[" * 100_000, id="deep"),
    ],
)
def test_a_damaged_file_is_set_aside(lua_setter, mods, files, stored, log, damage):
    run(mods, "put a 1")
    [file] = files()
    for number in (1, 2):
        file.write_bytes(damage)
        assert run(mods, "put b 2") == {"m": {"b": 2}}
        assert file.with_suffix(f".damaged-{number}").read_bytes() == damage
    assert stored() == {"b": 2}
    assert [line.startswith(f"m: {file} is damaged") for line in log()] == [True, True]


def test_a_file_damaged_during_the_run_is_replaced_by_all_the_data(lua_setter, mods, files, stored):
    run(mods, "put a 1")
    with SyncHost(Arcade(), mods) as host:
        files()[0].write_text("oops")
        host.command("put b 2")
    assert stored() == {"a": 1, "b": 2}
    assert files()[0].with_suffix(".damaged-1").read_text() == "oops"


@pytest.mark.parametrize("is_running", [False, True])
def test_a_file_of_a_newer_format_is_left_as_it_is(lua_setter, mods, files, log, is_running):
    run(mods, "put a 1")
    [file], newer = files(), '{"modhost":"persistent","format":2}'
    if not is_running:
        file.write_text(newer)
    with SyncHost(Arcade(), mods) as host:
        file.write_text(newer)
        host.command("put b 2")
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], newer)
    assert ["newer format 2" in line for line in log()] == [True]


def test_what_cannot_be_written_is_said_once_and_written_later(
    lua_setter, mods, user_folder, stored, log
):
    (obstacle := user_folder / "persistent").write_text("")
    with SyncHost(Arcade(), mods) as host:
        for line in ("put a 1", "put b 2"):
            host.command(line)
            host.reload("m")
        assert ["it cannot be written" in line for line in log()] == [True]
        obstacle.unlink()
    assert (stored(), host.faults) == ({"a": 1, "b": 2}, [])
