"""Presets: sets of mods, with their order and settings."""

import tomllib

import pytest

from tests.loader.packing import zipped
from tests.support import modhost


@pytest.fixture
def host(mods, start):
    mods.write("a/mod.toml", "[settings]\nheat = 1")
    mods.write("a/main.lua", 'mod:command("heat", function() return mod.settings.heat end)')
    mods.write("b.lua", "")
    mods.write("c-1.0.zip", zipped({"main.lua": ""}))
    mods.write("settings.toml", 'indexes = ["site"]  # ours\n')
    return start()


def seen(host):
    return [id for id, each in host.mods.items() if each.state == "loaded"], host.command("heat")


def test_use_switches_mods_order_and_settings_live(host, mods):
    plain = seen(host)
    host.command("preset save plain")
    for line in ("disable b", "move a after c", "set a heat 5", "preset save hot"):
        host.command(line)
    assert host.command("preset use plain") == "the preset plain is in use"
    assert (seen(host), host.command("preset")) == (plain, "hot\nplain  (in use)")
    host.command("preset use HOT")
    assert seen(host) == (["c", "a"], "5")
    assert "# ours" in (mods / "settings.toml").read_text()
    assert host.faults == []


def test_a_set_that_matches_no_preset_is_kept_as_previous(host):
    host.command("preset save plain")
    host.command("set a heat 3")
    assert "kept as the preset previous" in host.command("preset use plain")
    host.command("set a heat 4")
    host.command("preset use previous")
    assert host.command("heat") == "3"
    host.command("preset use previous")
    assert host.command("heat") == "4"


def test_a_preset_is_a_lock_file_without_indexes(host, mods):
    host.command("preset save mine")
    host.command(f"lock {mods / 'x.lock'}")
    preset = tomllib.loads((mods / ".presets/mine.lock").read_text())
    assert preset["mods"] == tomllib.loads((mods / "x.lock").read_text())["mods"]
    assert preset.keys() == {"format", "mods", "order", "settings"}
    assert (list(host.mods), host.faults) == (["a", "b", "c"], [])


@pytest.mark.usefixtures("no_sandbox")
def test_a_friends_preset_changes_no_version_no_index_and_no_trust(host, mods):
    mods.write("snake.zip", zipped({"main.py": "raise SystemExit"}))
    mods.write(
        ".presets/friend.lock",
        'format = 1\nindexes = ["evil"]\n[mods]\nc.version = "2.0"\nd.version = "1"\n'
        'snake.version = "0"\n[settings.indexes]\nx = 1\n[settings.game]\nheld = ["c"]',
    )
    host.rescan()
    reply = host.command("preset use friend")
    assert "Not installed: d. To get what it has, sync" in reply
    assert "At other versions: c." in reply
    assert [each.state for each in host.mods.values()] == ["unloaded"] * 2 + ["loaded", "waiting"]
    settings = tomllib.loads((mods / "settings.toml").read_text())
    assert (settings["indexes"], host.mods["c"].held) == (["site"], False)


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("preset use plian", "there is no preset 'plian'. Did you mean 'plain'?"),
        ("preset delete other", "there is no preset 'other'"),
        ("preset save ../x", "cannot be a preset's name"),
        ("preset save nul", "cannot be a preset's name"),
        ("preset use broken", "broken.lock:2: it must be a list of ids"),
        ("preset keep x", "usage: preset"),
    ],
)
def test_a_wrong_name_or_file_is_said_and_changes_nothing(host, mods, line, reply):
    host.command("preset save plain")
    mods.write(".presets/broken.lock", "format = 1\norder = 3\n[mods]")
    host.command("disable b")
    before = seen(host)
    assert reply in host.command(line)
    assert (seen(host), host.presets.names) == (before, ["broken", "plain"])


def test_delete_leaves_the_mods_alone(host):
    host.command("preset save plain")
    assert host.command("preset delete plain") == "the preset plain is deleted"
    assert (host.presets.names, seen(host)[0]) == ([], ["a", "b", "c"])


def test_previous_keeps_the_settings_of_a_mod_that_was_off(host):
    for line in ("preset save plain", "set a heat 7", "disable a", "preset save off"):
        host.command(line)
    for line in ("preset use plain", "preset use previous", "enable a"):
        host.command(line)
    assert host.command("heat") == "7"


def test_a_friends_preset_is_whole_after_sync_and_your_own_list_is_still_previous(host, mods):
    mods.write("settings.toml", 'indexes = ["../site"]')
    mods.write("../site/d-1.zip", zipped({"main.lua": "", "mod.toml": "[settings]\nsize = 1"}))
    modhost(mods, "index", "site")
    text = 'format = 1\norder = ["d", "b"]\n[mods]\nb.version = "0"\nd.version = "1"'
    file = mods.write(".presets/friend.lock", f"{text}\n[settings.d]\nsize = 4")
    host.rescan()
    for line in ("preset use friend", f"sync {file} --yes", "preset use friend"):
        host.command(line)
    assert (seen(host)[0], host.mods["d"].settings) == (["d", "b"], {"size": 4})
    host.command("preset use previous")
    assert seen(host)[0] == ["a", "b", "c"]


def test_a_preset_follows_a_renamed_mod(host, mods):
    host.command("preset save plain")
    (mods / "b.lua").unlink()
    mods.write("bee/main.lua", "")
    mods.write("bee/mod.toml", 'former_ids = ["b"]')
    host.rescan()
    assert host.command("preset use plain") == "the preset plain is in use"
    assert seen(host)[0] == ["a", "bee", "c"]


def test_installing_a_file_does_not_move_a_held_mod(host, mods):
    newer = mods.write("../c-1.1.zip", zipped({"main.lua": ""}))
    host.command("hold c")
    assert "it is held at 1.0. First type: release c" in host.command(f"install {newer}")
    assert not (mods / "c-1.1.zip").exists()
