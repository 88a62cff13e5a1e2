"""What one Lua mod must not do to the game or to another mod."""

import gc
import logging

import pytest

from modhost import CallbackList, SyncHost
from modhost.tower import Tower

LEDGER = """
local total = 0
local ledger = mod.services:register("ledger", {
  add = function(ctx) total = total + 1 end,
  total = function() return total end,
  counter = function() return function() mod:wait(0) total = total + 10 end end,
  deserialize = function(data) total = data end,
})
mod:script("count", {ledger:add()})
mod:command("count", function() mod:play("count") return total end)
mod:command("extend", function() ledger:on("late", function() total = 50 end) end)
"""


@pytest.fixture
def host(mods):
    mods.write("a.lua", LEDGER)
    mods.write("b.lua", "ledger, shop = mod.services:get 'ledger', mod.services:get 'shop'")
    with SyncHost(Tower(), mods) as host:
        yield host


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("ledger:on('add', print)", "belongs to a"),
        ("shop:on('sell', print)", "belongs to game"),
        ("ledger:deserialize(99)", "only the host"),
        ("mod.services:register('mine', ledger)", "registered already, as 'ledger'"),
        ("mod.services:register('mine', shop)", "registered already, as 'shop'"),
        ("shop:sell('_x', 1)", "'attribute' must be"),
        ("mod.game.hero.mover.step_time = 1e308", "from 0 to 60"),
    ],
)
def test_taking_over_what_is_anothers_is_refused(host, code, refusal):
    assert refusal in host.command(f"lua b {code}")
    assert host.command("count") == "1"


def test_an_action_added_to_anothers_service_hides_none_of_its_own(host):
    host.command("lua b ledger:on('total', print):on('late', print)")
    assert host.command("lua b ledger:total()") == "0"
    host.command("extend")
    host.command("lua b mod:script('s', {ledger:late()}):play()")
    assert host.command("count") == "51"


def test_a_borrowed_function_is_registered_to_the_borrower_and_leaves_with_it(host):
    host.command("lua b local f = ledger:counter() mod:every(1, f) mod:command('x', f)")
    host.command("lua b mod.game.hero.mover:add_hook {on_move_end = ledger:counter()}")
    assert "no command" in host.command("a:x")
    host.command("b:x")
    host.unload("b")
    assert "no command" in host.command("x")
    host.command("up")
    for _ in range(3):
        host.tick(1)
    assert (host.command("count"), host.faults) == ("11", [])


def test_the_games_action_failing_in_a_mods_script_is_that_mods_fault(host, caplog):
    host.game.hero.gold = 10
    host.command("lua b mod:script('s', {shop:sell('hp', math.maxinteger)}):play()")
    assert [fault.mod for fault in host.faults] == ["b"]
    assert not any(record.exc_info for record in caplog.records)


@pytest.mark.parametrize("name", ["game.lua", "Game/main.lua"])
def test_a_mod_cannot_take_the_games_id(mods, name):
    mods.write(name, "mod.game.blocks:define('wall')")
    with SyncHost(Tower(), mods) as host:
        assert host.game.blocks.is_solid("wall")
        assert "the game's own id" in host.faults[0].message


def test_scripts_that_show_a_flood_of_lines_in_one_tick_all_play(mods):
    source = """
        local A = mod.actions
        for n = 1, 200 do mod:script("s" .. n, {A.wait(0.5), A.say "x"}):play() end
    """
    mods.write("a.lua", source)
    with SyncHost(Tower(), mods) as host:
        host.tick(1)
        lines = [run.line.text for run in host.scripts.running.values() if run.owner.is_mod]
        assert (lines, host.faults) == (["x"] * 200, [])


@pytest.mark.parametrize("change", ["run:undo()", "game:remove_map 'extra'"])
def test_a_change_refused_inside_calculate_is_not_half_made(host, change):
    host.command("lua b game, say = mod.game, mod.actions.say")
    host.command("lua b run = mod:script('s', {say 'one', say 'two'}):play()")
    host.command("lua b enemy = game:add_map('extra', 3, 3):spawn_enemy('bat', 1, 1)")
    host.command("next")
    before = host.game.serialize()
    host.command(f"lua b game.combat:add_script {{calculate = function() {change} end}}")
    host.command("lua b game.combat:preview(enemy)")
    assert "calculate runs for every preview" in host.faults[0].message
    assert host.game.serialize() == before


@pytest.mark.parametrize("method", ["command", "export"])
def test_cancelled_names_do_not_pile_up_in_the_host(host, method):
    def lists():
        return sum(isinstance(each, CallbackList) for each in gc.get_objects())

    before = lists()
    assert not host.command(f"lua b for n = 1, 200 do mod:{method}('c' .. n, print):cancel() end")
    assert lists() <= before


@pytest.mark.parametrize(
    "code",
    [
        "mod:spawn(function() error(forged) end)",
        "mod.events:on(forged, error, {custom = true}) for _ = 1, 5 do mod.events:emit(forged) end",
        "ledger:on('hold', function(ctx) ctx.skip:refuse(forged) mod:wait(9) end)"
        " mod:spawn(function() mod:script('s', {ledger:hold()}):play():fast_forward() end)",
    ],
)
def test_a_mods_text_in_the_hosts_log_cannot_pass_for_another_mods(host, caplog, code):
    caplog.set_level(logging.INFO, "modhost")
    host.command(f"lua b local forged = 'x\\27\\n[a] hello' {code}")
    host.tick(1)
    text = "\n".join(caplog.messages)
    assert "\n  [a] hello" in text
    assert "\n[a]" not in text
    assert "\x1b" not in text
