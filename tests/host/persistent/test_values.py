"""What `mod.persistent` holds, and what leaves it alone."""

import math

import pytest

from modhost import Exposed, Limits, ModError, SyncHost
from modhost.tower import Tower

UNDO = """
mod:script("talk", { mod.actions.say("One"), mod.actions.say("Two") })
mod:command("talk", function() mod:play("talk") end)
"""


def undoing(host, line):
    """Run a command between two lines of a script, and step back over it."""
    for each in ("talk", line, "next", "back"):
        assert not host.command(each)


def test_it_outlives_a_reload_a_restore_a_new_game_and_the_run(setter, mods, game):
    with SyncHost(game, mods) as host:
        before = host.snapshot()
        host.command("put best 7")
        assert (host.snapshot().mods, host.has_unsaved_progress) == (before.mods, False)
        for restart in (lambda: host.reload("m"), lambda: host.restore(before), host.new_game):
            restart()
            assert host.mods["m"].persistent == {"best": 7}
    with SyncHost(game, mods) as host:
        assert (host.mods["m"].persistent, host.faults) == ({"best": 7}, [])


def test_values_come_back_exactly(write, language, mods, game):
    write(
        lua="""
        local p = mod.persistent
        if p.whole then
          mod.game:note(math.type(p.whole), math.type(p.real), p.far, p[3].x[2], p["$"] == "\\xff")
        end
        mod.persistent = { whole = 1, real = 1.0, far = -math.huge, [3] = { x = { 1, true } },
          ["$"] = "\\xff" }
        """,
        py="""
        def awake(mod):
            mod.game.note(repr(mod.persistent))
            mod.persistent = {"a": 1, (1, 2): {1.0}, 3: [None, b"x", float("inf")]}
        """,
    )
    for _ in range(2):
        with SyncHost(game, mods) as host:
            assert host.faults == []
    expected = {
        "lua": ("integer", "float", -math.inf, True, True),
        "py": "{'a': 1, (1, 2): {1.0}, 3: [None, b'x', inf]}",
    }
    assert game.notes[-1] == expected[language]


@pytest.mark.parametrize(
    ("lua", "py", "what"),
    [
        ("print", "print", "a function"),
        ("{ { mod.game.paddle } }", "[[mod.game.paddle]]", "a game object"),
        ("mod.persistent", "mod.persistent", "a table that contains itself"),
        ("mod.storage", "mod.storage", "mod.storage itself"),
        ("setmetatable({}, {})", "Pet()", "a"),
    ],
)
def test_what_is_not_plain_costs_only_its_key(write, start, stored, lua, py, what):
    write(
        lua=f"""
        mod.persistent.bad = mod.persistent.bad or 1
        mod:command("spoil", function(n) mod.persistent.bad, mod.persistent.good = {lua}, n end)
        """,
        py=f"""
        class Pet: ...
        def awake(mod):
            mod.persistent.setdefault("bad", 1)
            mod.command("spoil", lambda n: mod.persistent.update(bad={py}, good=n))
        """,
    )
    host = start()
    host.command("spoil a")
    host.command("spoil b")
    host.unload("m")
    [fault] = host.faults
    assert fault.mod == "m"
    assert fault.message.startswith(f'mod.persistent["bad"] holds {what}')
    assert stored() == {"bad": 1, "good": "b"}


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("mod.persistent = 5", "must stay a table"),
        ("local t = {} for _ = 1, 50 do t = { t, t } end mod.persistent.t = t", "value_bytes"),
        ("local t = {} for _ = 1, 5000 do t = { t } end mod.persistent.t = t", "nest over 64"),
        ("local t = {} t[1] = t mod.persistent.t = t", "contains itself"),
        ("mod.persistent[{}] = 1", "a key that is a table"),
        ("mod.persistent.t = mod.game.hero.inventory", "a game object"),
    ],
)
def test_what_cannot_be_kept_leaves_the_last_data(mods, start, stored, code, problem):
    mods.write("m.lua", f"mod.persistent.best = 1 mod:command('go', function() {code} end)")
    host = start(Tower())
    host.command("go")
    host.unload("m")
    assert [problem in each.message for each in host.faults] == [True]
    assert stored() == {"best": 1}


def test_the_deepest_value_comes_back(mods, start):
    mods.write(
        "m.lua",
        """
        local depth, t = 0, mod.persistent.t
        while t do depth, t = depth + 1, t[true] end
        mod.game:note(depth)
        for _ = 1, 64 do t = { [true] = t or false } end
        mod.persistent.t = t
        """,
    )
    (host := start()).reload("m")
    assert (host.game.notes, host.faults) == ([0, 64], [])


def test_a_failed_start_neither_rolls_it_back_nor_empties_it(mods, start, stored):
    mods.write("m.lua", "mod.persistent.a = 1")
    host = start()
    mods.write("m.lua", "mod.persistent.b = 2 error('no')")
    with pytest.raises(ModError):
        host.reload("m")
    assert stored() == host.mods["m"].persistent == {"a": 1, "b": 2}


def test_a_mod_that_is_stopped_for_its_budget_keeps_its_changes(write, start, stored):
    write(
        lua="mod:command('go', function() mod.persistent.a = 1 while true do end end)",
        py="""
        def awake(mod):
            def go():
                mod.persistent["a"] = 1
                while True:
                    pass
            mod.command("go", go)
        """,
    )
    host = start(limits=Limits(call_seconds=0.2))
    host.command("go")
    assert (host.mods["m"].state, stored()) == ("failed", {"a": 1})


@pytest.mark.parametrize("how", ["reload", "restore", "undo"])
def test_a_timer_and_a_keep_capture_the_live_tables(write, mods, start, tmp_path, log, how):
    write(
        lua="""
        mod.persistent.runs = mod.persistent.runs or { { count = 0 } }
        local top = mod.persistent.runs[1]
        mod:command("begin", function()
          local all, run = mod.persistent, mod.persistent.runs[1]
          mod:after(5, function() all.done, run.count = true, top.count + 1 end)
          mod:keep(function() mod:command("bump", function() run.count = run.count + 10 end) end)
        end)
        """,
        py="""
        def awake(mod):
            top = mod.persistent.setdefault("runs", [{"count": 0}])[0]
            def begin():
                whole, run = mod.persistent, mod.persistent["runs"][0]
                def end():
                    whole["done"], run["count"] = True, top["count"] + 1
                def bump():
                    run["count"] += 10
                mod.after(5, end)
                mod.keep(lambda: mod.command("bump", bump))
            mod.command("begin", begin)
        """,
    )
    mods.write("talk.lua", UNDO)
    host = start(Tower())
    host.command("begin")
    host.save(slot := tmp_path / "slot.json")
    if how == "undo":
        undoing(host, "bump")
    else:
        host.command("bump")
        host.reload("m") if how == "reload" else host.restore(slot)
    host.command("bump")
    host.command("wait 6")
    assert host.mods["m"].persistent == {"runs": [{"count": 21}], "done": True}
    assert (host.faults, log()) == ([], [])
    assert '"count"' not in slot.read_text()


def test_a_timer_whose_table_is_gone_is_named(write, start, log):
    write(
        lua="""
        mod:command("begin", function()
          local run = {}
          mod.persistent.run = run
          mod:after(5, function() run.done = true end)
        end)
        mod:command("forget", function() mod.persistent = {} end)
        """,
        py="""
        def awake(mod):
            def begin():
                run = mod.persistent["run"] = {}
                mod.after(5, lambda: run.update(done=True))
            mod.command("begin", begin)
            mod.command("forget", lambda: mod.persistent.clear())
        """,
    )
    host = start()
    host.command("begin")
    before = host.snapshot()
    host.command("forget")
    host.restore(before)
    assert "a part of mod.persistent that is no longer there" in log()[-1]
    assert host.mods["m"].persistent == {}


def test_an_undo_does_not_reach_it_through_a_table_of_storage(write, mods, start):
    write(
        lua="""
        mod.storage.run = { score = 1 }
        mod:command("win", function()
          mod.storage.run.score, mod.persistent.best = 9, mod.storage.run
        end)
        """,
        py="""
        def awake(mod):
            mod.storage["run"] = {"score": 1}
            def win():
                mod.storage["run"]["score"], mod.persistent["best"] = 9, mod.storage["run"]
            mod.command("win", win)
        """,
    )
    mods.write("talk.lua", UNDO)
    undoing(host := start(Tower()), "win")
    record = host.mods["m"]
    assert (record.storage, record.persistent) == ({"run": {"score": 1}}, {"best": {"score": 9}})


def test_a_view_of_the_games_list_is_copied_as_in_storage(mods, start, game):
    class Game(type(game)):
        loot: Exposed[list[str]]

    game = Game()
    game.loot = ["key"]
    mods.write("m.lua", "mod.persistent.loot = mod.game.loot  table.insert(mod.game.loot, 'gem')")
    host = start(game)
    assert (host.mods["m"].persistent, host.faults) == ({"loot": ["key"]}, [])
