"""One wrong line of settings.toml costs that line."""

import pytest

GOOD = 'disabled = ["off"]\n{top}\n[other]\n{inside}\n[lava]\n{own}\ndamage = 7\n'


@pytest.fixture(autouse=True)
def _lava(mods):
    mods.write("lava/mod.toml", "[settings]\ndamage = 1\nheat = 1")
    mods.write("lava/main.lua", 'assert(mod.settings.damage < 50, "too hot")')
    mods.write("off.lua", "")


@pytest.mark.parametrize(
    ("place", "line", "number"),
    [
        ("top", 'volume = "70"', 2),
        ("top", "language = 3", 2),
        ("top", "indexes = 3", 2),
        ("top", "volme = 3", 2),
        ("top", "volume = 7 0", 2),
        ("top", 'indexes = ["a", "b"', 3),
        ("top", "[game]\norder = 3", 3),
        ("top", "[game]\nhold = []", 3),
        ("top", '[game.keys]\n"lava:dig" = 3', 3),
        ("inside", "colour = red", 4),
        ("inside", "[broken\ndamage = 9", 4),
        ("own", "heat = \u201chigh\u201d", 6),
        ("own", "heat = 1\nheat = 2", 7),
    ],
)
def test_the_other_lines_still_count_and_it_is_named_once(mods, start, place, line, number):
    mods.write("settings.toml", GOOD.format(**{"top": "", "inside": "", "own": "", place: line}))
    host = start()
    host.rescan()
    assert (host.mods["lava"].settings["damage"], host.mods["off"].disabled) == (7, True)
    assert [fault.where for fault in host.faults] == [mods.line("settings.toml", number)]


@pytest.mark.parametrize(
    "text",
    ['disabled = ["off", 3]', "disabled = [off]", 'disabled = ["off"', '[x]\ndisabled = ["off"]'],
)
def test_a_damaged_list_still_disables_what_it_names(mods, start, text):
    mods.write("settings.toml", f"{text}\n[lava]\ndamage = 7")
    host = start()
    assert (host.mods["lava"].settings["damage"], host.mods["off"].disabled) == (7, True)


def test_a_wrong_value_blocks_no_other_change(mods, start):
    file = mods.write("settings.toml", 'volume = "70"\n')
    host = start()
    host.disable("off")
    assert file.read_text() == 'volume = "70"\ndisabled = ["off"]\n'


@pytest.mark.parametrize("before", ["", "[lava]\ndamage = 7  # mine\n"])
def test_a_value_that_stops_its_mod_from_starting_is_not_kept(mods, start, before):
    file = mods.write("settings.toml", before)
    host = start()
    reply = host.command("set lava damage 99")
    assert "does not start with that 'damage', so the old value stays: too hot" in reply
    assert (host.mods["lava"].state, host.mods["lava"].problem) == ("loaded", "")
    assert file.read_text().strip() == (before.strip() or "[lava]")
    assert start().mods["lava"].state == "loaded"


def test_setting_a_value_of_a_mod_that_was_just_deleted_unloads_it(mods, start):
    files = [mods.write("ice/mod.toml", "settings.depth = 1"), mods.write("ice/main.lua", "")]
    host = start()
    for each in files:
        each.unlink()
    (mods / "ice").rmdir()
    host.command("set ice depth 2")
    assert "ice" not in list(host.mods)
