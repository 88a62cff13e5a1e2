"""A Lua mod cannot hang the game."""

import pytest

from modhost import Limits
from tests.lua.confined import Case, outcomes

LOOP = "while true do end"
SPIN = f"function() {LOOP} end"
CLOSER = f"local _ <close> = setmetatable({{}}, {{__close = {SPIN}}})"
ESCAPED = "game:note('escaped')"
OVERFLOW = "local function deep() return (string.gsub('x', 'x', deep)) end"
HUGE = "setmetatable({}, {__len = function() return 1 << 30 end})"
COUNTED = {"call_instructions": 200_000}
TIMED = {"call_seconds": 0.05, "call_instructions": 10**12}


def busy(seconds):
    return f"local t = os.clock() while os.clock() - t < {seconds} do end"


SWALLOWERS = {
    "a plain loop": LOOP,
    "tail calls": "local function f() return f() end f()",
    "pcall": f"while true do pcall({SPIN}) end",
    "xpcall": f"while true do xpcall({SPIN}, function() {ESCAPED} end) end",
    "xpcall's handler": f"xpcall(error, {SPIN})",
    "xpcall's handler after a stop": f"xpcall({SPIN}, {SPIN})",
    "xpcall's handler after an overflow": f"{OVERFLOW} xpcall(deep, {SPIN})",
    "resume": f"while true do coroutine.resume(coroutine.create({SPIN})) end",
    "wrap": f"while true do pcall(coroutine.wrap({SPIN})) end",
    "short coroutines": "while true do coroutine.wrap(function() for i = 1, 99 do end end)() end",
    "__close": f"do {CLOSER} end",
    "__close after a stop": f"pcall(function() {CLOSER} {LOOP} end)",
    "__close after an error": f"{CLOSER} error('x')",
    "__close in a dead coroutine": f"coroutine.wrap(function() {CLOSER} {LOOP} end)()",
    "coroutine.close": f"local co = coroutine.create(function() {CLOSER} coroutine.yield() end)"
    " coroutine.resume(co) coroutine.close(co)",
    "__tostring": f"pcall(tostring, setmetatable({{}}, {{__tostring = {SPIN}}}))",
    "an error's __tostring": f"error(setmetatable({{}}, {{__tostring = {SPIN}}}))",
    "load's reader": f"while true do load({SPIN}) end",
    "sort's comparator": f"pcall(table.sort, {{3, 2, 1}}, {SPIN})",
    "gsub's callback": f"pcall(string.gsub, 'x', 'x', {SPIN})",
    "its own endless hook": f"paddle:add_hook {{on_hit = {SPIN}}} paddle:hit()",
    "refilling by its own hook": "paddle:add_hook {on_hit = function() for i = 1, 999 do end end}"
    " while true do paddle:hit() end",
}
NATIVE = {
    "find": "string.find(('a'):rep(9000), '.-.-.-b')",
    "match": "string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
    "gmatch": "for _ in (('a'):rep(9000)):gmatch('.-.-.-b') do end",
    "gsub": "string.gsub(('a'):rep(9000), '.-.-.-b', '')",
    "plain find": "local s = ('a'):rep(2e6) while true do s:find(s:sub(1e6) .. 'b', 1, true) end",
    "rep": "while true do string.rep('', 1 << 40) end",
    "move": "table.move({}, 1, 1 << 40, 2)",
    "insert": f"table.insert({HUGE}, 1, 0)",
    "remove": f"table.remove({HUGE}, 1)",
    "concat": "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1 << 40)",
    "sort": "table.sort(setmetatable({}, {__len = function() return 1 << 30 end,"
    " __index = rawlen, __newindex = rawequal}))",
    "unpack": "while true do table.unpack({}, 1, 200000) end",
    "long strings": "local s = ('a'):rep(7e6) while true do utf8.len(s) end",
    "os.date": "local s = ('%n'):rep(4e5) while true do os.date(s) end",
    "the compiler": "load('local x = ' .. ('x or '):rep(1e6) .. 'x')",
    "the collector": "local t = {} for i = 1, 1e4 do t[i] = {} end"
    " while true do collectgarbage() end",
    "unwinding": "local function f() pcall(f) pcall(f) while true do end end f()",
    "registering": "while true do paddle:add_hook {on_hit = print}:cancel() end",
    "slow host calls": "while true do game:dawdle(0.004) end",
}
TOTAL = {"tick_seconds": 0.1}
TOTALS = {
    "timers in one tick": Case(
        f"for i = 1, 999 do mod:after(0, function() {busy(0.005)} end) end", TOTAL
    ),
    "hooks in one dispatch": Case(
        f"for i = 1, 40 do paddle:add_hook {{on_hit = function() {busy(0.005)} end}} end",
        TOTAL,
        files={"b.lua": "mod:after(0, function() mod.game.paddle:hit() end)"},
    ),
    "waits after real I/O": Case(
        "game:fetch() while true do paddle:smash() end", TOTAL, waits=True
    ),
    "waits that need no time": Case("while true do paddle:smash() end", TOTAL, waits=True),
}
SLOW = "mod.game.paddle:add_hook {{on_hit = function() {} end}}"
FIRE = "for i = 1, {} do paddle:hit() end game:note('done')"
BYSTANDERS = {
    "an endless hook": Case(FIRE.format(3), TIMED, files={"b.lua": SLOW.format(LOOP)}),
    "many slow hooks": Case(FIRE.format(99), TIMED, files={"b.lua": SLOW.format(busy(0.002))}),
    "an endless hook around it": Case(
        "other:add_hook {on_hit = function() end} " + FIRE.format(1),
        TIMED,
        files={"b.lua": SLOW.format("while true do mod.game.other:hit() end")},
    ),
    "an endless hook around a slower one": Case(
        "other:add_hook {on_hit = function() for i = 1, 1e4 do end end} " + FIRE.format(1),
        TIMED | {"call_seconds": 0.25},
        files={"b.lua": SLOW.format("while true do mod.game.other:hit() end")},
    ),
    "a slow call of the game's": Case("game:dawdle(0.2) " + FIRE.format(999), TIMED),
}
CTRL_C = {
    "a loop": LOOP,
    "pcall": f"while true do pcall({SPIN}) end",
    "host calls": "while true do pcall(paddle.widen, paddle, 0) end",
    "__close": "while true do pcall(function() local _ <close> = setmetatable({}, {__close ="
    " function(_, e) seen = type(e) == 'userdata' and game:note(1) error('x') end})"
    f" {LOOP} end) end",
}

outcome = outcomes(
    {
        **{name: Case(f"{body} {ESCAPED}", COUNTED) for name, body in SWALLOWERS.items()},
        **{name: Case(body, TIMED) for name, body in NATIVE.items()},
        **TOTALS,
        **BYSTANDERS,
        "endless in a flood": Case(
            "local n = 0 other:add_hook {on_hit = function() n = n + 1 while n > 9000 do end end} "
            + FIRE.format(1),
            TIMED | {"call_seconds": 0.5},
            files={"b.lua": SLOW.format("for i = 1, 9001 do mod.game.other:hit() end")},
        ),
        **{
            f"Ctrl-C in {name}": Case(
                f"game:press_ctrl_c_soon() {body}", {**TIMED, "call_seconds": 4}
            )
            for name, body in CTRL_C.items()
        },
        "zero waits": Case("while true do game:note(1) mod:wait(0) end", waits=True),
        "__gc": Case(
            f"local late = {{}} setmetatable({{}}, late) late.__gc = {SPIN}"
            f" setmetatable({{}}, {{__gc = {SPIN}}}) collectgarbage()"
            f" keep = setmetatable({{}}, late)"
        ),
        "__close at unload": Case(f"mod:unload() {CLOSER} mod:wait(99)", COUNTED, waits=True),
        "a long error": Case("error(('main.lua:2: '):rep(1e6))"),
        "tangled storage": Case(
            "local t = {} for i = 1, 40 do t = {t, t} end for i = 1, 999 do mod.storage[i] = t end",
            TOTAL,
        ),
    }
)


def assert_stopped(result, setting):
    [(mod, where, message)] = result.faults
    assert (mod, where, result.states["a"]) == ("a", "main.lua:2", "failed")
    assert f"Limits.{setting} is" in message
    assert result.notes == []
    assert result.seconds < 2


@pytest.mark.parametrize("name", SWALLOWERS)
def test_no_construct_swallows_the_stop(name):
    assert_stopped(outcome(name), "call_instructions")


@pytest.mark.parametrize("name", NATIVE)
def test_a_hang_in_native_code_is_stopped_by_the_clock(name):
    assert_stopped(outcome(name), "call_seconds")


@pytest.mark.parametrize("name", TOTALS)
def test_short_calls_are_stopped_by_their_total(name):
    assert_stopped(outcome(name), "tick_seconds")


@pytest.mark.parametrize("name", BYSTANDERS)
def test_a_mod_is_not_stopped_for_what_runs_inside_its_call(name):
    result = outcome(name)
    assert (result.states["a"], result.notes) == ("loaded", ["done"])
    assert [mod for mod, *_ in result.faults] == (["b"] if "endless" in name else [])


def test_a_hook_that_hangs_is_stopped_though_another_mod_floods_it():
    result = outcome("endless in a flood")
    assert (result.states["a"], result.notes) == ("failed", [])


@pytest.mark.parametrize("name", CTRL_C)
def test_ctrl_c_reaches_the_game_and_leaves_the_mod_working(name):
    result = outcome(f"Ctrl-C in {name}")
    assert (result.after_ctrl_c, result.faults, result.notes) == ("false\tx", [], [])


def test_a_loop_of_zero_waits_runs_once_a_tick():
    result = outcome("zero waits")
    assert (result.faults, len(result.notes)) == ([], 6)


def test_gc_never_runs_the_mods_code():
    assert outcome("__gc").faults == []


def test_an_endless_close_cannot_hang_an_unload():
    [(_, where, message)] = outcome("__close at unload").faults
    assert where == "main.lua:2"
    assert "Limits.call_instructions" in message


def test_a_huge_error_is_cut_quickly():
    result = outcome("a long error")
    assert len(result.faults[0][2]) < 11_000
    assert result.seconds < 2


def test_tangled_storage_cannot_hang_an_unload():
    assert not outcome("tangled storage").faults


def test_the_total_is_for_one_dispatch_outside_a_tick(start, mods, game):
    hook = f"mod.game.paddle:add_hook {{on_hit = function() {busy(0.004)} end}}"
    mods.write("one.lua", hook)
    host = start(limits=Limits(tick_seconds=0.1))
    for _ in range(40):
        game.paddle.hit()
    assert host.faults == []
    mods.write("many.lua", f"for i = 1, 200 do {hook} end")
    host.rescan()
    game.paddle.hit()
    assert [(each.mod, "tick_seconds" in each.message) for each in host.faults] == [("many", True)]
