"""A Lua mod reaches nothing but what the game exposes."""

import pytest

from tests.lua.confined import Case, outcomes

WALK = """
local seen, found = {}, {}
local function walk(value)
  if type(value) == "userdata" then found[#found + 1] = tostring(value) end
  if value == nil or seen[value] then return end
  seen[value] = true
  walk(getmetatable(value))
  if type(value) == "table" then for k, v in next, value do walk(k) walk(v) end end
end
for _, root in next, {_G, "", game, paddle, paddle.hit, select(2, pcall(game.crash, game))} do
  walk(root)
end
return #found
"""
VANDAL = """
local strings = getmetatable("")
local function hang() while true do end end
for _, library in next, {string, table, math, coroutine, utf8, os, debug} do
  for name in next, library do library[name] = hang end
end
strings.__index, strings.__tostring, strings.__concat, strings.__call = hang, hang, hang, hang
strings.__name, strings.__len, strings.__add, strings.__close = hang, hang, hang, hang
leak, type, next, tostring, select, pcall, setmetatable = 1, hang, hang, hang, hang, hang, hang
mod.storage.kept = {"yes"}
game:note(game:echo {a = {"b"}}.a[1])
error("plain")
"""

ANSWERS = {
    "missing globals": (
        "return python or io or require('io').popen or require('io').open('main.lua')"
        " or dofile or loadfile or package.loadlib",
        None,
    ),
    "missing functions": (
        "return os.execute or os.getenv or os.remove or os.exit or string.dump or ('').dump"
        " or debug.sethook or debug.getinfo(1).func or debug.getregistry or debug.getupvalue",
        None,
    ),
    "load's globals": ("return load('return _ENV')() == _G and load('return python')()", None),
    "Python objects": (WALK, 0),
    "an exception": ("return type(select(2, pcall(game.crash, game)))", "string"),
    "an exception in __close": (
        "local seen pcall(function() local _ <close> = setmetatable({},"
        " {__close = function(_, e) seen = e end}) game:crash() end) return type(seen)",
        "string",
    ),
    "a proxy's metatable": ("return getmetatable(paddle)", "paddle"),
    "a proxy's contents": ("return (next(paddle))", None),
    "bytecode": ("return (select(2, load('\\27Lua', 'x', 'b')):match('binary'))", "binary"),
    "the host's frames": (
        "return (debug.traceback():gsub('\\tmain.lua:[^\\n]*\\n?', ''))",
        "stack traceback:\n",
    ),
    "the host's coroutine": ("return (pcall(coroutine.close, coroutine.running()))", False),
    "stopping the collector": ("collectgarbage('stop') return collectgarbage('isrunning')", True),
}
ERRORS = {
    "an unexposed attribute": ("local _ = paddle.secret", "no member 'secret'"),
    "a dunder": ("local _ = paddle.__class__", "no member '__class__'"),
    "a private attribute": ("local _ = mod._host", "no member '_host'"),
    "a function's attribute": ("local _ = paddle.hit.__globals__", "attempt to index"),
    "setting an attribute": ("paddle.secret = 1", "no member 'secret'"),
    "a forged object": ("paddle.widen({}, 1)", "is a method of a paddle"),
    "another class's method": ("paddle.widen(game, 1)", "is a method of a paddle"),
    "a new metatable": ("setmetatable(paddle, {})", "protected metatable"),
    "a file above": ("mod:read('../witness.lua')", "outside the mod"),
    "a file above, backslashed": ("mod:read('..\\\\witness.lua')", "outside the mod"),
    "another mod's file": ("require '../witness'", "not found"),
    "the host's scripts": ("require 'meter'", "not found"),
    "lupa by require": ("require 'python'", "not found"),
}
KEEPER = """
local own = {1}
mod:export("get", function() return own end)
mod:export("first", function() return own[1] end)
"""

outcome = outcomes(
    {
        **{
            name: Case(f"game:note((function() {body} end)())")
            for name, (body, _) in ANSWERS.items()
        },
        **{name: Case(body) for name, (body, _) in ERRORS.items()},
        "vandal": Case(VANDAL),
        "sharing": Case(
            "local b = mod:api('b') b.get()[1] = 2 game:note(b.first())"
            " rawset(paddle, 'width', 0) game:note(b.width())",
            files={
                "b.lua": KEEPER + "mod:export('width', function() return mod.game.paddle.width end)"
            },
        ),
    }
)


@pytest.mark.parametrize("name", ANSWERS)
def test_looking_for_a_way_out_finds_none(name):
    result = outcome(name)
    assert (result.faults, result.notes) == ([], [ANSWERS[name][1]])


@pytest.mark.parametrize("name", ERRORS)
def test_reaching_out_is_an_error_at_its_line(name):
    [(_, where, message)] = outcome(name).faults
    assert where == "main.lua:2"
    assert ERRORS[name][1] in message


def test_wrecking_the_libraries_harms_neither_the_sandbox_nor_another_mod():
    result = outcome("vandal")
    assert (result.notes, result.faults) == (["b"], [["a", "main.lua:13", "plain"]])


def test_another_mods_values_and_proxies_are_its_own():
    assert outcome("sharing").notes == [1, 10]


def test_io_writes_only_to_the_log(start, mods, log):
    mods.write(
        "a.lua", "io = require 'io' io.write('one ', 1, '\\n') io.stderr:write('two'):flush()"
    )
    assert start().faults == []
    assert [line for line in log() if line.startswith("[a]")] == ["[a] one 1", "[a] two"]
