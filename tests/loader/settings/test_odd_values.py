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


@pytest.mark.parametrize(
    ("wrong", "line", "right"),
    [
        ("[lava]\ndepth = true\n", "set lava depth 1", "[lava]\ndepth = 1\n"),
        ("volume = 50.0\n", "volume 50", "volume = 50\n"),
    ],
)
def test_a_value_of_the_wrong_type_is_replaced_by_its_equal(mods, start, wrong, line, right):
    file = mods.write("settings.toml", wrong)
    start().command(line)
    assert file.read_text() == right


def test_a_list_with_comments_can_take_lists_and_tables(mods, start):
    file = mods.write("settings.toml", '[lava]\ndays = [\n  "mon",  # Early.\n]\n')
    start().command('set lava days ["mon", true, [1], { a = 1 }]')
    assert tomllib.loads(file.read_text()) == {"lava": {"days": ["mon", True, [1], {"a": 1}]}}
    assert '"mon",  # Early.' in file.read_text()


def test_a_table_called_disabled_is_not_overwritten(mods, start):
    file = mods.write("settings.toml", text := "[disabled]\nmoss = true\n")
    host = start()
    assert host.command("enable lava") == "lava loaded"
    assert "'disabled' is both a mod and a setting" in host.command("disable lava")
    assert file.read_text() == text


def test_an_endless_disabled_list_is_one_fault_and_still_disables(mods, start):
    mods.write("settings.toml", "disabled = [" + '"lava",' * 200_000)
    host = start()
    assert (len(host.faults), host.mods["lava"].disabled) == (1, True)
