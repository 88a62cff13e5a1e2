"""The console's `lua ID CODE`."""

import pytest

from modhost import Limits


@pytest.fixture
def host(start, mods):
    mods.write("a.lua", "count = 3")
    mods.write("b.py", "")
    return start(limits=Limits(call_instructions=200_000))


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("count + 1, 'two  words', nil", "4\ttwo  words\tnil"),
        ("{1, 'x', b = {c = true}}", '{ 1, "x", b = { c = true } }'),
        ("mod.game.paddle:widen(1)", "11"),
        ("dofile, python", "nil\tnil"),
        ("local t = {} t[1] = t return t", "{ <cycle> }"),
    ],
)
def test_code_runs_in_the_mods_sandbox_and_its_values_are_shown(host, code, shown):
    assert host.command(f"lua a {code}") == shown


def test_a_statement_changes_the_mods_globals(host):
    assert host.command("lua a count = 9") == ""
    assert host.command("lua a count") == "9"


@pytest.mark.parametrize(("code", "cause"), [("1 +", "near"), ("error('oops')", "oops")])
def test_a_mistake_is_shown_and_the_mod_goes_on(host, code, cause):
    assert cause in host.command(f"lua a {code}")
    assert host.mods["a"].state == "loaded"


def test_what_a_line_registers_goes_with_the_mod(host, game):
    host.command("lua a mod.game.paddle:add_hook {on_ask = function() return 1 end}")
    assert game.paddle.ask() == 1
    host.unload("a")
    assert game.paddle.ask() is None


def test_an_endless_line_fails_the_mod_and_says_why(host):
    assert "Limits.call_instructions" in host.command("lua a while true do end")
    host.tick(0)
    assert host.mods["a"].state == "failed"


@pytest.mark.parametrize("id", ["b", "absent"])
def test_only_a_loaded_lua_mod_can_be_asked(host, id):
    assert f"no loaded Lua mod is called '{id}'" in host.command(f"lua {id} 1")
