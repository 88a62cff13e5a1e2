"""Seeing inside a Lua mod: printed values, locals, and tests that go through a save."""

import subprocess
import sys

import pytest

from modhost.tower import Tower


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (
            '{ 1, "a\\n", x = { y = true }, ["end"] = print, [5] = 0.5 }',
            '{ 1, "a\\n", [5] = 0.5, ["end"] = <function>, x = { y = true } }',
        ),
        (
            "(function() local t = {} t.me, t.list = t, { t } return t end)()",
            "{ list = { <cycle> }, me = <cycle> }",
        ),
        ("setmetatable({}, { __tostring = function() return 'mine' end })", "mine"),
    ],
    ids=["plain", "cycle", "its own"],
)
def test_print_log_and_the_console_show_a_table(value, shown, mods, start, log):
    mods.write("m.lua", f"print({value}) mod:log({value})")
    assert (start().command(f"lua m {value}"), log()) == (shown, [f"[m] {shown}"] * 2)


def test_a_game_object_shows_its_fields_and_a_huge_table_is_cut(mods, start):
    mods.write(
        "m.lua",
        "local wide = {} for n = 1, 99 do wide[n] = {} for k = 1, 99 do wide[n][k] = k end end",
    )
    host = start(Tower())
    assert "atk = 10, defence = 10" in host.command("lua m mod.game.hero")
    assert len(host.command("lua m wide")) < 3000


def test_the_console_reads_and_writes_top_level_locals(mods, start):
    mods.write("m.lua", "local unused, n = 'here', 1\nmod:command('n', function() return n end)")
    host = start()
    host.command("lua m n = n + 4")
    assert (host.command("lua m unused"), host.command("n")) == ("here", "5")


def test_showing_locals_runs_none_of_the_mods_code(mods, start):
    source = """
        local sly = setmetatable({ k = 1 }, { __tostring = error, __pairs = error, __len = error })
        local text, game = "x.lua:9: in y", mod.game
        error("oops")
    """
    mods.write("m.lua", source)
    [fault] = start().faults
    assert fault.trace.splitlines()[1:3] == ["    sly = { k = 1 }", '    text = "x.lua:9: in y"']


def test_a_lua_test_carries_on_through_save_restore_undo_and_reload(mods):
    source = """
        local runs = 0
        function count() runs = runs + 1 return runs end
        local function serve() mod.storage.cakes = { 1, 2 } end
        mod:command("bake", function() mod:after(5, serve) end)
        mod:script("talk", { mod.actions.say "One", mod.actions.say "Two" })
        mod:command("talk", function() mod:play "talk" end)
    """
    tests = """
        function test_it(t)
          local hero = mod.game.hero
          t:command("bake")
          mod.storage.n, mod:data(hero).mark = 1, "x"
          t:equal(count(), 1)
          t:restart()
          t:equal({ count(), mod.storage.n, mod:data(hero).mark }, { 1, 1, "x" })
          t:save()
          t:wait(6)
          t:equal(mod.storage.cakes, { 1, 2 })
          t:restore()
          t:equal(mod.storage.cakes, nil)
          t:reload()
          t:command("talk")
          t:command("next")
          mod.storage.n = 2
          t:undo()
          t:equal(mod.storage.n, 1)
        end
        function test_that_fails(t)
          t:restart()
          t:equal(1, 2)
        end
    """
    mods.write("m/main.lua", source)
    mods.write("m/test_m.lua", tests)
    done = subprocess.run(
        [sys.executable, "-m", "modhost.cli", "test", "--mods", mods],
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed" in done.stdout
    assert "test_m.lua:22: expected 2, and got 1" in done.stdout
