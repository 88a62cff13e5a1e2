"""The names of keys, moving bindings, and two bindings on one key."""

import tomllib

import anyio
import pytest

from modhost import ModError, Replay, SyncHost, checked_key, is_free_key
from modhost.tower import Tower
from tests.support import Arcade

DIG = """
    mod.ui:bind_key("G", function() mod.storage.dug = (mod.storage.dug or 0) + 1 return "dug" end)
    mod.ui:bind_key("ctrl++", function() return "near" end, "zoom in", { id = "zoom" })
    mod.ui:panel("map", function() end, { key = "m", title = "Map" })
    mod:command("learn", function()
      mod.ui:bind_key("j", function() return "up" end, { id = "jump" })
    end)
"""


def stored(mods):
    return tomllib.loads((mods / "settings.toml").read_text("utf-8"))["game"].get("keys", {})


@pytest.mark.parametrize(
    ("typed", "name"),
    {
        "G": "g",
        "Ф": "ф",
        "İ": "i",
        "o\N{COMBINING DIAERESIS}": "ö",
        "+": "+",
        "CTRL++": "ctrl++",
        "alt+?": "alt+?",
        "Shift+Alt+Ctrl+Page_Down": "ctrl+alt+shift+page_down",
        "shift+Ö": "shift+ö",
    }.items(),
)
def test_a_key_has_one_name(typed, name):
    assert (checked_key(typed), checked_key(name), is_free_key(typed)) == (name, name, True)


@pytest.mark.parametrize(
    "key", ["", " ", "\n", "ctrl+", "ctrl", "++", "meta+g", "ctrl+`", "alt+f5", "shift+tab", "f1"]
)
def test_what_is_no_key_or_is_reserved_is_refused(key):
    assert not is_free_key(key)
    with pytest.raises(ModError, match="not a valid key"):
        checked_key(key)


def test_a_shifted_character_is_named_as_typed():
    with pytest.raises(ModError, match="the character that it types"):
        checked_key("shift+1")


def test_a_binding_moves_at_once_stays_moved_and_moves_back(mods, start):
    mods.write("m.lua", DIG)
    mods.write("settings.toml", "# mine\n")
    host = start()
    assert host.command("bind") == "m:g  g\nm:zoom  ctrl++  zoom in\nm:map  m  Map"
    assert host.command("bind m:G Alt+Ö") == "m:g  alt+ö (default g)"
    host.command("bind m:map ?")
    assert (host.command("press g"), host.command("press alt+ö")) == ("", "dug")
    assert stored(mods) == {"m:g": "alt+ö", "m:map": "?"}
    host.reload("m")
    assert host.command("ui") == "map  closed, key ?  [m]"
    host.command("bind m:g G")
    assert (host.command("press g"), stored(mods)) == ("dug", {"m:map": "?"})
    assert "# mine" in (mods / "settings.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "reply"),
    {
        "n:g x": "there is no mod 'n'",
        "m:zom x": "It has: m:g, m:map, m:zoom",
        "m:g tab": "not a valid key",
        "m x": "usage: bind MOD:ID KEY",
        "broken:g x": "it is not running",
    }.items(),
)
def test_a_wrong_line_changes_nothing(mods, start, words, reply):
    mods.write("m.lua", DIG)
    mods.write("broken.lua", "error('no')")
    assert reply in start().command(f"bind {words}")
    assert not (mods / "settings.toml").exists()


def test_a_wrong_key_costs_only_its_entry_and_a_later_binding_is_moved(mods, start, log):
    mods.write("m.lua", DIG)
    mods.write("settings.toml", '[game.keys]\n"m:g" = "tab"\n"m:jump" = "Shift+K"\n')
    host = start()
    host.command("learn")
    assert (host.command("press g"), host.command("press shift+k")) == ("dug", "up")
    host.command("bind m:zoom z")
    [message] = [line for line in log() if "not a valid key" in line]
    assert "settings.toml" in message


def test_two_on_one_key_are_logged_once_with_a_cure_that_works(mods, start, log):
    for id in "ab":
        mods.write(f"{id}.lua", f"mod.ui:bind_key('g', function() return '{id}' end)")
    host = start()
    host.reload("a")
    assert [line for line in log() if "the key" in line] == [
        "a:g and b:g are on the key g, and b:g gets it. To move one: bind a:g KEY"
    ]
    assert [each.id for each in host.ui.key_conflicts["g"]] == ["a:g", "b:g"]
    assert host.command("press g") == "b"
    host.command("bind a:g h")
    assert (host.command("press h"), host.ui.key_conflicts) == ("a", {})
    assert "are on the key h" in host.command("bind b:g h")
    assert "are on the key h" in log()[-1]


def test_a_key_that_a_mod_binds_again_is_one_binding(mods, start):
    source = """
        mod.ui:bind_key("g", function() return "old" end)
        local new = mod.ui:bind_key("g", function() return "new" end)
        mod:command("stop", function() new:cancel() end)
    """
    mods.write("m.lua", source)
    host = start()
    assert host.command("bind m:g h") == "m:g  h (default g)"
    assert [host.command(line) for line in ("press h", "stop", "press h")] == ["new", "", "old"]


def test_a_panel_may_be_named_as_another_key_is(mods, start):
    mods.write("m.lua", "mod.ui:bind_key('x', print) mod.ui:panel('x', print, { key = 'y' })")
    assert start().command("bind") == "m:x  x\nm:x-2  y  x"


@pytest.mark.parametrize(
    ("source", "message"),
    {
        "mod.ui:bind_key('g', print, { id = 'a b' })": "cannot be typed as a key's id",
        "for k in ('gh'):gmatch('.') do mod.ui:bind_key(k, print, { id = 'a' }) end": "has the id",
        "for n = 1, 501 do mod.ui:bind_key('g', print, { id = 'a' .. n }) end": "key bindings",
    }.items(),
)
def test_a_wrong_id_is_a_fault_at_its_line(mods, start, source, message):
    mods.write("m.lua", source)
    host = start()
    [fault] = host.faults
    assert (message in fault.message, fault.where) == (True, mods.line("m.lua", 1))
    assert host.ui.all_bindings == []


@pytest.mark.parametrize("make_game", [Arcade, Tower])
def test_a_run_that_moves_keys_replays(mods, tmp_path, make_game):
    mods.write("m.lua", DIG)
    mods.write("settings.toml", '[game.keys]\n"m:g" = "h"\n')
    with SyncHost(make_game(), mods, record=tmp_path / "tape") as host:
        for line in ("press h", "bind m:g ctrl+ф", "press h", "press Ctrl+Ф", "bind m:g g"):
            host.command(line)
        host.command("press g")

    async def replay():
        async with Replay(tmp_path / "tape", make_game(), mods) as replay:
            return await replay.play(), replay.host.mods["m"].storage

    assert anyio.run(replay) == (None, {"dug": 3})


def test_the_towers_hud_takes_an_id_and_a_mod_may_have_a_command_bind(mods, start):
    source = """
        mod.game.hud:bind_key("g", print, "dig", { id = "dig" })
        mod:command("bind", function() return "bound" end)
    """
    mods.write("m.lua", source)
    host = start(Tower())
    assert (host.command("bind"), host.command("host:bind")) == ("bound", "m:dig  g  dig")
