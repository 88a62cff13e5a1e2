import zipfile

import pytest

from tests.debug.editor import RefusedError

LIBRARY = """\
local calls = 0
mod:export("double", function(n)
  calls = calls + 1
  return n * 2
end)
mod:export("slowly", function(n)
  mod:wait(0.1)
  return n + 1
end)
mod:export("fail", function(thing)
  local secret = 42
  return thing.missing.field
end)
"""
MAIN = """\
local lib, total = mod:api("lib"), 10
local function add(n, ...)
  total = total + n
  return total
end
mod:command("go", function()
  local hero = mod.game.hero
  local a = add(1, "more")
  mod:wait(0.2)
  local b = lib.double(a)
  local c = lib.slowly(b)
  return "got " .. c
end)
function on_tick()
  mod.storage.ticks = (mod.storage.ticks or 0) + 1
end
level = 3
"""


@pytest.fixture
def main(mods):
    mods.write("lib.lua", LIBRARY)
    mods.write("m/mod.toml", 'depends = ["lib"]')
    return mods.write("m/main.lua", MAIN)


def test_steps_follow_one_call_through_waits_and_other_mods(main, attach):
    game, editor = attach()
    editor.break_at(main, 8)
    game.type("go")
    assert editor.stop() == "breakpoint m:8"
    steps = [
        "stepIn",
        "next",
        "stepOut",
        "next",
        "stepIn",
        "next",
        "next",
        "stepIn",
        "next",
        "stepOut",
    ]
    assert [editor.go(each).removeprefix("step ") for each in steps] == [
        *("m:3 m:8", "m:4 m:8", "m:9", "m:10"),
        *("lib:3 m:10", "lib:4 m:10", "m:11"),
        *("lib:7 m:11", "lib:8 m:11", "m:12"),
    ]
    editor.ask("next")
    game.type("wait 1", "faults")
    assert "got 23\nno faults" in game.finish()


def test_a_caller_that_waits_is_on_the_stack_and_may_catch(main, mods, attach):
    library = mods.write("lib.lua", LIBRARY.replace("return n + 1", "return 1 + n"))
    mods.write(
        "m/main.lua",
        """\
        local lib = mod:api("lib")
        mod:command("go", coroutine.wrap(function(own)
          pcall(lib.slowly)
          own = lib.slowly(1)
          lib.slowly()
        end))
        mod:command("last", function() error("last") end)""",
    )
    game, editor = attach()
    editor.break_at(library, {"line": 8, "condition": "n"})
    game.type("go mine", "last")
    assert (editor.stop(), editor.value("own", frame=2)) == ("breakpoint lib:8 m:4", '"mine"')
    assert [editor.go(each) for each in ("stepOut", "continue", "continue")] == [
        *("step m:5", "exception lib:8 m:5", "exception m:7")
    ]


def test_a_step_over_a_yield_goes_to_the_resumer(mods, attach):
    file = mods.write(
        "m.lua",
        """\
        local count = coroutine.wrap(function()
          coroutine.yield(1)
          return 2
        end)
        mod:command("go", function()
          local n = count()
          return n
        end)""",
    )
    game, editor = attach()
    editor.break_at(file, 2)
    game.type("go", "go")
    assert [editor.stop(), editor.go("next")] == ["breakpoint m:2 m:6", "step m:7"]
    assert editor.value("pcall(error, 'why', 0)") == 'false, "why"'
    editor.ask("next")
    assert game.finish().endswith("1\n2\n")


def test_a_step_goes_from_a_test_into_its_command(mods, attach):
    mods.write("m/main.lua", "mod:command('go', function()\n  return 1\nend)")
    test = "function test_it(t)\n  t:given { seed = 1 }\n  t:restart()\n  t:command('go')\nend"
    file = mods.write("m/test_m.lua", test)
    game, editor = attach("test")
    editor.break_at(file, 4)
    editor.ask("configurationDone")
    assert [editor.stop(), editor.go("stepIn")] == ["breakpoint m:4", "step m:2 m:4"]
    editor.ask("continue")
    assert "1 passed" in game.finish()


def test_variables_can_be_read_and_set(main, attach):
    game, editor = attach()
    editor.break_at(main, 3)
    game.type("wait 0.05", "go")
    editor.stop()
    assert [each["name"] for each in editor.frames] == ["add (m)", 'command("go") (m)']
    assert editor.variables("Locals") == {"n": "1", "...": '{ "more" }'}
    assert editor.variables("Upvalues") == {"total": "10"}
    assert editor.variables("Globals") == {"level": "3", "mod": "<mod>", "on_tick": "<function>"}
    assert int(editor.variables("Storage")["ticks"]) >= 3
    assert editor.variables("Locals", "hero", frame=2)["gold"] == "0"
    assert (editor.value("n + total + level"), editor.value("...")) == ("14", '"more"')
    assert editor.value("io or python") == "nil"
    with pytest.raises(RefusedError, match=r"^a hero has no member 'gol'"):
        editor.value("hero.gol", frame=2)
    hero, own = editor.reference("Locals", "hero", frame=2), editor.reference("Locals")
    editor.ask("setVariable", variablesReference=hero, name="gold", value="7")
    editor.ask("setVariable", variablesReference=own, name="n", value="n + 4")
    editor.value("total = 100")
    editor.ask("continue")
    game.type("lua m mod.game.hero.gold", "faults")
    assert "got 211\n7\nno faults" in game.finish()


def test_a_large_table_comes_in_pages(main, attach):
    game, editor = attach()
    editor.break_at(main, 3)
    game.type("lua m big = {} for n = 1, 700 do big[n] = '\\255' end", "go")
    editor.stop()
    assert len(editor.variables("Globals", "big")) == 501
    assert [*editor.variables("Globals", "big", "(more)")][::199] == ["[501]", "[700]"]


def test_conditions_hit_counts_and_log_messages(mods, attach):
    file = mods.write(
        "m.lua",
        """\
        mod:command("go", function()
          for n = 1, 9 do
            local a = n
            -- No code.
            local b = { name = "b" .. n }
            local c = b
          end
        end)""",
    )
    game, editor = attach()
    placed = editor.break_at(
        file,
        {"line": 3, "condition": "n == 2"},
        {"line": 4, "hitCondition": "% 4"},
        {"line": 6, "logMessage": "{b.name} of {n}{oops.x}", "condition": "n > 8"},
        {"line": 6, "hitCondition": "often"},
        99,
    )
    assert [each["verified"] and each["line"] for each in placed] == [3, 5, 6, False, False]
    game.type("go")
    seen = [(editor.stop(), editor.value("n"), editor.ask("continue")) for _ in range(3)]
    assert [each[:2] for each in seen] == [
        ("breakpoint m:3", "2"),
        ("breakpoint m:5", "4"),
        ("breakpoint m:5", "8"),
    ]
    assert editor.event("output")["output"].startswith("b9 of 9<attempt to index a nil value")


def test_breakpoints_last_through_a_reload_in_modules_and_coroutines(mods, attach):
    mods.write(
        "m/main.lua", "local walk = require 'walk'\nmod:command('go', function()\n walk() end)"
    )
    source = "return coroutine.wrap(function()\n  local step = 1\n  coroutine.yield()\nend)"
    file = mods.write("m/walk.lua", source)
    game, editor = attach()
    editor.break_at(file, 2)
    game.type("reload m", "go")
    assert editor.stop() == "breakpoint m:2 m:3"
    assert editor.frames[0]["source"]["path"] == str(file)


def test_a_file_stands_for_a_zips_only_while_it_has_the_same_text(mods, attach, tmp_path):
    source = "mod:command('go', function()\n  return 'gone'\nend)\n"
    mods.write("other.lua", "")
    with zipfile.ZipFile(mods / "z.zip", "w") as archive:
        archive.writestr("main.lua", source)
    (copy := tmp_path / "copy.lua").write_text(source + "-- Edited.")
    game, editor = attach()
    assert not editor.break_at(copy, 2)[0]["verified"]
    [packed] = (e for e in editor.ask("loadedSources")["sources"] if "sourceReference" in e)
    assert editor.ask("source", source=packed)["content"] == source
    editor.break_at(packed, 2)
    game.type("go", "go")
    assert (editor.stop(), editor.frames[0]["source"]) == ("breakpoint z:2", packed)
    copy.write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    editor.break_at(packed)
    editor.break_at(copy, 2)
    assert (editor.go("continue"), editor.frames[0]["source"]["path"]) == (
        "breakpoint z:2",
        str(copy),
    )


def test_it_stops_once_for_each_fault_and_for_no_error_that_is_caught(main, mods, attach):
    mods.write(
        "m/main.lua",
        """\
        local lib = mod:api("lib")
        mod:command("go", function()
          pcall(error, "own")
          pcall(lib.fail, {})
          coroutine.resume(coroutine.create(lib.fail), {})
          pcall(coroutine.wrap(function() error("wrapped") end))
          lib.fail({ n = 1 })
        end)
        mod:command("wrap", function() coroutine.wrap(function(inner)
          error({ code = 5 })
        end)(7) end)""",
    )
    game, editor = attach()
    game.type("go", "lua m error('typed')", "wrap")
    assert editor.stop() == "exception lib:12 m:7"
    assert editor.variables("Locals") == {"thing": "{ n = 1 }", "secret": "42"}
    assert editor.ask("exceptionInfo")["description"].startswith("attempt to index a nil value")
    assert (editor.go("continue"), editor.value("inner")) == ("exception m:10 m:11", "7")
    assert editor.stopped["text"] == "{ code = 5 }"
    editor.ask("continue")
    assert "lib.lua:12" in game.finish()


def test_an_error_loses_its_place_and_none_of_its_words(mods, attach):
    mods.write("m.lua", "mod:command('go', function() error('shut at 12:30: hurry') end)")
    game, editor = attach()
    game.type("go")
    editor.stop()
    assert editor.stopped["text"] == "shut at 12:30: hurry"
    with pytest.raises(RefusedError, match=r"^open at 9:15: wait$"):
        editor.value("error('open at 9:15: wait')")


def test_a_storage_that_is_no_table_is_shown_as_empty(mods, attach):
    mods.write("m.lua", "mod:command('go', function() mod.storage = 5; error('no') end)")
    game, editor = attach()
    game.type("go")
    editor.stop()
    assert editor.variables("Storage") == {}


def test_an_endless_loop_can_be_paused_and_is_stopped_once_the_editor_has_gone(mods, attach):
    file = mods.write(
        "m.lua",
        "mod:command('spin', function()\nprint('in')\nlocal n\nwhile true do n = 1 end\nend)",
    )
    game, editor = attach()
    editor.break_at(file, 5)
    game.type("spin")
    editor.event("output")
    editor.ask("pause")
    editor.stop()
    editor.ask("continue")
    editor.ask("pause")
    assert editor.stop() == "pause m:4"
    editor.close()
    assert "m.lua:4: stopped: one call ran too" in game.finish()


def test_an_endless_evaluation_is_stopped_as_a_console_line_is(main, attach):
    game, editor = attach()
    editor.break_at(main, 3)
    game.type("go")
    editor.stop()
    with pytest.raises(RefusedError, match="m is stopped"):
        editor.value("while true do end")
    editor.ask("continue")
    game.type("lua lib 1 + 1")
    assert game.finish().endswith("\n2\n")


def test_a_test_waits_for_the_editor(mods, attach):
    main = mods.write("m/main.lua", "local early = 1\nfunction twice(n)\n  return n * 2\nend")
    mods.write(
        "m/test_m.lua", "function test_it(t)\n  local got = twice(2)\n  assert(got == 5)\nend"
    )
    game, editor = attach("test")
    editor.break_at(main, 1, 3)
    editor.ask("configurationDone")
    assert [editor.stop(), editor.go("continue")] == ["breakpoint m:1", "breakpoint m:3 m:2"]
    assert (editor.go("continue"), editor.value("got")) == ("exception m:3", "4")
    editor.ask("continue")
    editor.event("terminated")
    assert "1 failed" in game.finish()
