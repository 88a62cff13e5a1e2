"""Values that TOML allows and a setting cannot hold, and text that cannot be written."""

import tomllib

import pytest


@pytest.fixture(autouse=True)
def lava(mods):
    mods.write("lava/mod.toml", 'settings = { depth = 1, days = ["mon"], name = "" }')
    mods.write("lava/main.lua", "mod.storage.depth = mod.settings.depth")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("days = [2030-01-01]", "a date or a time"), ("depth = 1e300", "a whole number")],
)
def test_the_default_is_used_in_a_recorded_game(mods, start, tmp_path, line, cause):
    mods.write("settings.toml", f"[lava]\n{line}")
    host = start(record=tmp_path / "tape")
    [fault] = host.faults
    assert (fault.where, cause in fault.message) == (mods.line("settings.toml", 2), True)
    assert host.mods["lava"].settings == {"depth": 1, "days": ["mon"], "name": ""}


def test_half_a_character_is_refused_and_the_file_stays(mods, start):
    file = mods.write("settings.toml", "volume = 5\n")
    assert "valid Unicode" in start().command('set lava name "\\ud800"')
    assert file.read_text() == "volume = 5\n"


def test_a_file_whose_last_line_is_not_ended_can_be_changed(mods, start):
    file = mods.write("settings.toml", "moss.colours.dry = 1")
    start().command("volume 9")
    assert tomllib.loads(file.read_text()) == {"moss": {"colours": {"dry": 1}}, "volume": 9}


def test_an_endless_disabled_list_is_one_fault_and_still_disables(mods, start):
    mods.write("settings.toml", "disabled = [" + '"lava",' * 200_000)
    host = start()
    assert (len(host.faults), host.mods["lava"].disabled) == (1, True)
