import tomllib

import pytest

from modhost import ModError
from tests.loader.packing import fill, lua, python, states

MANIFEST = """
version = "v1.2"
[settings.damage]
default = 5
min = 0
max = 9
[settings.colour]
default = "red"
choices = ["red", "blue"]
"""
SETTINGS = "mod.settings.damage, mod.settings['colour']"


@pytest.fixture(autouse=True)
def lava(mods):
    fill(mods, {"lava/mod.toml": MANIFEST, "lava/main.lua": lua(SETTINGS)})


def test_the_players_values_reach_both_languages(mods, game, start):
    fill(mods, {"py/mod.toml": MANIFEST, "py/main.py": python(SETTINGS)})
    mods.write("settings.toml", '\ufeff[lava]\r\ndamage = 7.0\r\n[py]\r\ncolour = "blue"\r\n')
    host = start()
    assert game.notes == [(7, "red"), (5, "blue")]
    assert (host.mods["lava"].version, host.faults) == ("1.2", [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("damage = -1", "at least 0"),
        ("damage = 10", "at most 9"),
        ("damage = 1.5", "whole number"),
        ("damage = nan", "whole number"),
        ("damage = true", "whole number"),
        ('damage = "7"', "whole number"),
        ('colour = "green"', "one of 'red', 'blue'"),
        ("damge = 1", "Did you mean 'damage'"),
    ],
)
def test_an_invalid_value_is_reported_and_the_default_serves(line, cause, mods, game, start):
    mods.write("settings.toml", f"# mine\n[lava]\n{line}\n")
    [fault] = start().faults
    assert (fault.mod, fault.where) == ("lava", mods.line("settings.toml", 3))
    assert cause in fault.message
    assert game.notes == [(5, "red")]


def test_a_changed_setting_restarts_just_its_mod(mods, game, start):
    mods.write("other.lua", lua())
    host = start()
    game.take_notes()
    for text in ("[lava]\ndamage = 1", "# a comment\n[lava]\ndamage = 1", "[lava]\ndamage = ", ""):
        mods.write("settings.toml", text)
        host.rescan()
    assert game.notes == [(1, "red"), (5, "red")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("top", ["", 'disabled = "x"\n', 'disabled = [\n  "x", # slow\n]\n'])
def test_disable_and_enable_keep_comments_values_and_newlines(top, newline, mods, start):
    text = f"# mine\n{top}\n[lava]\ndamage = 7  # ouch\n"
    file = mods.write("settings.toml", text.replace("\n", newline).encode())
    host = start()
    assert host.command("disable lava") == "lava disabled"
    assert states(host) == states(start()) == {"lava": "unloaded"}
    assert host.command("enable lava") == "lava loaded"
    after = file.read_bytes().decode()
    assert after.count("\n") == after.count(newline)
    assert all(line in after for line in text.splitlines() if "#" in line)
    assert tomllib.loads(after) == {"disabled": ["x"] if top else [], "lava": {"damage": 7}}


@pytest.mark.parametrize("content", [b"[lava", b"damage = ", b"# \xe9"])
def test_a_broken_settings_file_is_reported_once_and_never_overwritten(content, mods, start):
    file = mods.write("settings.toml", content)
    host = start()
    with pytest.raises(ModError, match=r"settings\.toml:\d"):
        host.disable("lava")
    assert (file.read_bytes(), states(host), len(host.faults)) == (content, {"lava": "loaded"}, 1)


def test_a_slip_elsewhere_in_the_file_runs_no_disabled_mod(mods, game, start):
    mods.write("settings.toml", 'disabled = [\n"lava"]\n[other]\ncolour = red')
    host = start()
    assert (game.notes, [fault.where for fault in host.faults]) == (
        [],
        [mods.line("settings.toml", 4)],
    )


@pytest.mark.parametrize("text", ["[LAVA]\ndamage = 1", 'disabled = ["Lava."]'])
def test_a_nearly_right_id_is_reported_and_a_removed_mods_is_not(text, mods, start):
    mods.write("settings.toml", f"# mine\n{text}\n[removed]\nx = 1")
    host = start()
    host.rescan()
    [fault] = host.faults
    assert fault.where == mods.line("settings.toml", 2)
    assert "Did you mean 'lava'" in fault.message
