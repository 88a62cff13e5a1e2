"""What a rescan notices, tries again and reports."""

import shutil

import pytest

from modhost import ModError
from tests.host.cast import RAISE, heard, put, states
from tests.loader.packing import python, zipped
from tests.support import Arcade

NEEDS_A_NARROW_PADDLE = "assert(mod.game.paddle.width == 10, 'too wide')"


def test_it_logs_each_change_and_nothing_else(mods, start, log):
    files = {id: mods.write(f"{id}.lua", "") for id in ("edited", "gone", "same")}
    host = start()
    files["edited"].write_text("local x")
    files["gone"].unlink()
    mods.write("new.lua", "")
    host.rescan()
    assert log() == ["edited reloaded", "gone unloaded", "new loaded"]


@pytest.mark.usefixtures("no_sandbox")
def test_it_notices_trust_that_was_given_elsewhere(mods, start):
    mods.write("a.zip", zipped({"main.py": python()}))
    host = start()
    assert states(host) == {"a": "waiting"}
    start(Arcade()).trust("a")
    host.rescan()
    assert states(host) == {"a": "loaded"}


def test_a_broken_settings_file_is_one_fault(mods, start):
    mods.write("settings.toml", "= =")
    host = start()
    host.rescan()
    (fault,) = host.faults
    assert fault.where.startswith(str(mods / "settings.toml"))


def test_a_wrong_setting_is_a_fault_and_the_mod_runs_with_the_default(mods, game, start):
    mods.write("a/mod.toml", "[settings]\nheat = 1")
    mods.write("a/main.lua", "mod.game:note(mod.settings.heat)")
    mods.write("settings.toml", "[a]\nheat = 'lots'")
    (fault,) = start().faults
    assert (fault.mod, "heat" in fault.message, game.notes) == ("a", True, [1])


def test_a_second_copy_is_reported_and_the_failed_one_is_not_tried_again(mods, start):
    mods.write("a-2.0.lua", RAISE["lua"])
    host = start()
    mods.write("a-1.0.lua", "")
    host.rescan()
    failure, duplicate = host.faults
    assert "boom" in failure.message
    assert "2 copies" in duplicate.message
    assert host.mods["a"].version == "1.0"


def test_a_bad_edit_falls_back_to_a_version_that_failed_only_once(mods, game, start):
    put(mods, "a", awake=NEEDS_A_NARROW_PADDLE)
    host = start()
    game.paddle.width = 11
    with pytest.raises(ModError, match="too wide"):
        host.reload("a")
    game.paddle.width = 10
    put(mods, "a", awake=RAISE["lua"])
    host.rescan()
    assert heard(game) == ["a"]


def test_a_failed_mod_is_tried_again_by_a_load_but_not_by_a_rescan(mods, game, start):
    put(mods, "a", awake=NEEDS_A_NARROW_PADDLE)
    game.paddle.width = 11
    host = start()
    game.paddle.width = 10
    host.rescan()
    assert heard(game) == []
    host.load("a")
    assert heard(game) == ["a"]


def test_a_deleted_mod_ends_before_a_new_one_starts(mods, game, start):
    put(mods, "z")
    host = start()
    shutil.rmtree(mods / "z")
    put(mods, "a")
    host.rescan()
    assert game.notes == ["+z", "-z", "+a"]


def test_a_waiting_mod_says_whether_its_dependency_is_unloaded_or_disabled(mods, start):
    put(mods, "a", awake=RAISE["lua"])
    put(mods, "b", depends=["a"])
    host = start()
    host.unload("a")
    assert host.mods["a"].problem == ""
    assert "is unloaded" in host.mods["b"].problem
    host.disable("a")
    assert host.mods["a"].problem == "it is disabled."
    assert "is disabled" in host.mods["b"].problem


def test_a_manifest_that_comes_after_the_code_migrates_nothing(mods, game, start):
    mods.write("a/main.lua", "function migrate(mod, version) mod.game:note(version) end")
    host = start()
    for version in ("2.0", "3.0"):
        mods.write("a/mod.toml", f'version = "{version}"')
        host.rescan()
    assert game.notes == ["2.0"]


def test_a_renamed_mod_gets_its_data_from_the_running_game_and_from_a_save(mods, start, tmp_path):
    old = mods.write("old.lua", "mod.storage.gold = 7")
    host = start()
    host.save(tmp_path / "save.json")
    old.unlink()
    put(mods, "new", former_ids=["old"])
    host.rescan()
    later = start(Arcade())
    later.restore(tmp_path / "save.json")
    assert host.mods["new"].storage == later.mods["new"].storage == {"gold": 7}
