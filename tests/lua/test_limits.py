"""A Lua mod cannot exhaust memory, its own or the host's."""

import pytest

from tests.lua.confined import MEGABYTE, Case, outcomes

SMALL = {"memory_bytes": 2 * MEGABYTE}
GROW = "local t = {} while true do t[#t + 1] = {} end"
# Fills the heap past its limit, to within some bytes of where Lua itself refuses.
FILL = "while collectgarbage('count') < 2048 + {} do hoard = {{hoard}} end"

FULL_HEAPS = {
    "a table": GROW,
    "a string": "local s = 'x' while true do s = s .. s end",
    "one huge string": "string.rep('x', 1 << 30)",
    "pcall": f"while true do pcall(function() {GROW} end) end",
    "xpcall": f"while true do xpcall(function() {GROW} end, print) end",
    "a coroutine": f"while true do coroutine.resume(coroutine.create(function() {GROW} end)) end",
    "recursion": "local function f() return 1 + f() end f()",
    "events that it keeps": "local t, s = {}, ('x'):rep(1e5)"
    " while true do t[#t + 1] = mod.events:emit('e', {s = s}) end",
    "events that it fills": "local t, s = {}, ('x'):rep(1e5)"
    " while true do t[#t + 1] = mod.events:emit('e') t[#t]:set(s, 1) end",
    "a large result": "game:text(4e6)",
    "going on after an inner stop": f"paddle:add_hook {{on_hit = function() {GROW} end}}"
    " paddle:hit() local s = 'x' for i = 1, 40 do s = s .. s end",
}
PUSHES = {
    "a string": "game:text(900)",
    "a long string": "game:text(3e5)",
    "a table": "game:echo {1, 2, 3}",
    "an error": "pcall(game.crash, game)",
    "a new class": "mod:after(9, print):cancel()",
    "a wait": "mod:wait(0)",
    "a hook's arguments": "paddle:ask(question)",
    "a module": "pcall(require, 'main')",
}
BRIMS = [200, 240, 246, 250, 253, 255]
SHARED = "local t = {} for i = 1, 60 do t = {t, t} end"
VALUES = {"value_bytes": 100_000}
REFUSALS = {
    "a cyclic table": (Case("local t = {} t.t = t game:echo(t)"), "contains itself"),
    "a deep table": (
        Case("local t = {} for i = 1, 1e4 do t = {t} end game:echo(t)"),
        "Limits.value_depth",
    ),
    "a shared table": (Case(f"{SHARED} game:echo(t)", VALUES), "Limits.value_bytes"),
    "a long string": (Case("paddle:ask(('x'):rep(2e5))", VALUES), "Limits.value_bytes"),
    "a long result": (Case("game:text(2e5)", VALUES), "Limits.value_bytes"),
    "hooks": (
        Case("while true do paddle:add_hook {on_hit = print} end", {"registrations": 99}),
        "Limits.registrations",
    ),
    "timers": (
        Case("while true do mod:after(99, print) end", {"registrations": 99}),
        "Limits.registrations",
    ),
    "tasks": (
        Case("for i = 1, 10 do mod:spawn(function() mod:wait(99) end) end", {"tasks": 9}),
        "Limits.tasks",
    ),
    "handles": (
        Case("local t = {} while true do t[#t + 1] = game:fresh() end", {"handles": 400}),
        "Limits.handles",
    ),
    "a huge map": (Case("game:add_map('m', 1e6, 1e6)", world={}), "WorldLimits.map_cells"),
    "maps": (
        Case("for i = 1, 1e9 do game:add_map('m' .. i, 1, 1) end", world={"maps": 9}),
        "WorldLimits.maps",
    ),
    "cells": (
        Case(
            "local m = game:add_map('m', 99, 99) while true do m:add_layer() end",
            world={"total_cells": 99_999},
        ),
        "WorldLimits.total_cells",
    ),
    "tiles": (
        Case(
            "local l = game:add_map('m', 9, 9):add_layer()"
            " while true do l:create_dynamic(1, 0, 0) end",
            world={"tiles": 99},
        ),
        "WorldLimits.tiles",
    ),
}

outcome = outcomes(
    {
        **{f"full by {name}": Case(body, SMALL) for name, body in FULL_HEAPS.items()},
        **{
            f"{name} at {brim}": Case(
                "local question = ('?'):rep(900) paddle:add_hook {on_ask = function(_, q) end}"
                f" {FILL.format(brim)} {body} {GROW}",
                SMALL,
                waits=True,
            )
            for name, body in PUSHES.items()
            for brim in BRIMS
        },
        **{name: case for name, (case, _) in REFUSALS.items()},
        "dropped handles": Case("for i = 1, 3000 do game:fresh() end", {"handles": 400}),
        "garbage": Case("for i = 1, 200 do local s = game:text(2e5) end", SMALL),
        "log": Case(
            "for i = 1, 999 do print(('x'):rep(999)) end", {"log_lines": 9, "log_line_length": 300}
        ),
    }
)


def assert_out_of_memory(result):
    [(mod, where, message)] = result.faults
    assert (mod, where, result.states["a"]) == ("a", "main.lua:2", "failed")
    assert "Limits.memory_bytes is 2,097,152" in message


@pytest.mark.parametrize("name", FULL_HEAPS)
def test_a_full_heap_fails_the_mod(name):
    assert_out_of_memory(outcome(f"full by {name}"))


@pytest.mark.parametrize("name", PUSHES)
def test_pushing_onto_a_full_heap_fails_only_the_mod(name):
    for brim in BRIMS:
        assert_out_of_memory(outcome(f"{name} at {brim}"))


@pytest.mark.parametrize("name", REFUSALS)
def test_passing_a_limit_of_the_hosts_is_an_error_at_its_line(name):
    result = outcome(name)
    [(mod, where, message)] = result.faults
    assert (mod, where, result.states["a"]) == ("a", "main.lua:2", "loaded")
    assert REFUSALS[name][1] in message


@pytest.mark.parametrize("name", ["dropped handles", "garbage"])
def test_what_a_mod_has_dropped_does_not_count(name):
    assert outcome(name).faults == []


def test_a_flood_of_log_lines_is_cut_and_dropped():
    lines = [line for line in outcome("log").log if line.startswith("[a]")]
    assert len(lines) == 9
    assert max(map(len, lines)) < 350
    assert any("Limits.log_lines" in line for line in outcome("log").log)
