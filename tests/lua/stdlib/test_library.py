"""What the sandbox's library does in its own way: modules, text, and a fixed order."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from modhost.lua.interpreter import host_scripts


@pytest.fixture
def run(mods, start, game):
    """Runs `code` as the body of a mod's awake, from line 2, and gives what it noted."""

    def run(code, faults=0):
        head = "function awake(mod) local function note(...) mod.game:note(...) end\n"
        mods.write("m/main.lua", f"{head}{code}\nend".encode())
        run.host = start()
        assert len(run.host.faults) == faults, run.host.faults
        return game.notes

    return run


@pytest.mark.parametrize("file", ["lib/util.lua", "lib/util/init.lua"])
def test_require_runs_a_file_once_and_tells_it_its_name(run, mods, file):
    mods.write(f"m/{file}", "runs = (runs or 0) + 1 return { ... }")
    code = "local util = require 'lib.util' note(util, util == require 'lib.util', runs)"
    assert run(code) == [(["lib.util", file], True, 1)]


def test_require_gives_the_sandboxs_libraries_and_preloaded_modules(run):
    code = """package.preload.x = function() end
    note(require "string" == string, require "_G" == _G, (require "x"))"""
    assert run(code) == [(True, True, True)]


@pytest.mark.parametrize("name", ["python", "meter", "../other/main", "other.main", "/other/main"])
def test_require_of_anything_but_the_mods_files_is_an_error(run, mods, name):
    mods.write("other/main.lua", "function awake() end")
    [(ok, message)] = run(f"note(pcall(require, '{name}'))")
    assert not ok
    assert f"module '{name}' not found" in message


def test_require_in_a_circle_names_the_module(run, mods):
    mods.write("m/a.lua", "require 'b'")
    mods.write("m/b.lua", "require 'a'")
    [(_, message)] = run("note(pcall(require, 'a'))")
    assert message.startswith("b.lua:1: the module 'a' requires itself")


def test_require_after_a_failure_tries_again(run, mods):
    mods.write("m/shy.lua", "return ready and 7 or error('not yet', 0)")
    code = "note(pcall(require, 'shy')) ready = true note((require 'shy'))"
    assert run(code) == [(False, "not yet"), 7]


def test_print_goes_to_the_log(run, log):
    run("print(1, nil, setmetatable({}, { __tostring = function() return 'thing' end }))")
    assert any(line.expandtabs(1).endswith("1 nil thing") for line in log())


@pytest.mark.parametrize("mode", ["nil", "'b'", "'bt'"])
def test_load_refuses_bytecode(run, mode):
    bytecode = "".join(f"\\{byte}" for byte in host_scripts()[b"sandbox.compile"])
    [(chunk, message)] = run(f"note(load('{bytecode}', 'x', {mode}))")
    assert chunk is None
    assert message.startswith("attempt to load a binary chunk")


def test_load_stays_in_the_sandbox(run):
    assert run("note(load('return _G')() == _G, load('return dofile or python')())") == [
        (True, None)
    ]


@pytest.mark.parametrize("name", ["=?", r"=?\0x"])
def test_load_cannot_name_a_chunk_as_the_hosts(run, name):
    [trace] = run(f"note(load('return (debug.traceback())', '{name}')())")
    assert "(?):1: in main chunk" in trace


def test_string_cut_inside_a_character_breaks_nothing(run, log):
    code = """local cut = ("é"):sub(1, 1)
    print("cut " .. cut)
    note(cut, cut:rep(2):gsub(cut, "%0."):byte(1, -1))
    note(utf8.len(cut))
    error("bad " .. cut)"""
    assert run(code, faults=1) == [("\udcc3", 195, 46, 195, 46), (None, 1)]
    assert any("cut \ufffd" in line for line in log())
    assert "bad \ufffd" in str(run.host.faults[0])


def test_pairs_gives_numbers_strings_booleans_then_game_objects(run, game):
    code = """local a, b = mod.game.paddle, mod.game:add_paddle()
    local t = { [b] = 9, [a] = 8, [true] = 7, [false] = 6, b = 5, B = 4, [9] = 3, [1.5] = 2, 1 }
    for _, value in pairs(t) do note(value) end"""
    assert run(code) == list(range(1, 10))


def test_error_level_past_a_pcall_counts_one_frame_more(run):
    code = "note(pcall(error, 'x', 2)) note(pcall(error, 'x', 3))"
    assert run(code) == [(False, "x"), (False, "main.lua:2: x")]


def test_bad_argument_in_a_tail_call_keeps_its_text_but_not_its_line(run):
    code = "note(pcall(function() return string.rep('x', {}) end))"
    assert run(code) == [(False, "bad argument #2 to 'rep' (number expected, got table)")]


ORDER = """
function awake(mod)
  local t, seen, list = { [true] = "yes", [false] = "no" }, {}, {}
  for i = 1, 30 do t["key" .. i], t[i * 7.5], t[mod.game:add_paddle()] = "s" .. i, "n" .. i, i end
  for _, value in pairs(t) do seen[#seen + 1] = value end
  -- With the least at the ends and the middle, stock Lua takes its next pivots from the clock.
  for i = 1, 2000 do list[i] = { id = i, rank = i % 5 } end
  list[1].rank, list[1000].rank, list[2000].rank = -3, -2, -1
  table.sort(list, function(a, b) return a.rank < b.rank end)
  for _, item in ipairs(list) do seen[#seen + 1] = item.id end
  mod.game:note(table.concat(seen, " "))
end
"""
CHILD = """
import sys
from modhost import SyncHost
from tests.support import Arcade
with SyncHost(Arcade(), sys.argv[1]) as host:
    print(host.game.notes[0])
"""


def test_pairs_and_sort_give_one_order_in_twenty_fresh_processes(mods):
    mods.write("order.lua", ORDER)
    command, root = [sys.executable, "-c", CHILD, mods], Path(__file__).parents[3]
    with ThreadPoolExecutor(2) as pool:
        outputs = set(pool.map(lambda _: subprocess.check_output(command, cwd=root), range(20)))
    assert len(outputs) == 1
    assert len(outputs.pop().split()) == 2092
