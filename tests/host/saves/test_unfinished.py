"""A save first finishes the actions and handlers that are under way."""

import pytest

from modhost import ModError
from modhost.tower import Tower

TILL = """
local A, Till, hero = mod.actions, {}, mod.game.hero
function Till:pay(ctx) %s end
local till = mod.services:register("till", Till)
mod:script("buy", { %s })
"""
CHARGE = "hero.gold = hero.gold - 10 "


@pytest.fixture
def slot(tmp_path):
    return tmp_path / "slot.json"


@pytest.fixture
def play(start, mods):
    def play(source):
        mods.write("m.lua", source.encode())
        host = start(Tower())
        host.game.hero.gold = 100
        return host

    return play


@pytest.fixture
def shop(play):
    def shop(body, script='till:pay(), A.say("Thanks.")'):
        host = play(TILL % (body, script))
        run = host.scripts.play("m:buy")
        host.tick(0.1)
        return host, run

    return shop


def begin_fight(host):
    tower = host.game
    tower.hero.atk = 999
    host.start(tower.combat.fight, next(each for each in tower.enemies if each.name == "turnkey"))
    host.tick(0.1)


def test_a_save_finishes_a_fight_and_touches_no_other_wait(play, slot):
    host = play("""
        local log = {}
        mod.storage.log = log
        local function note(text, seconds) mod:wait(seconds) log[#log + 1] = text end
        mod.game.combat:add_hook { on_after_combat = function() note("a", 1) note("c", 1) end }
        mod.game.combat:add_hook { on_after_combat = function() note("b", 1.5) end }
        mod:spawn(function() note("task", 0.2) end)
        mod:after(0.2, function() log[#log + 1] = "timer" end)
    """)
    begin_fight(host)
    host.save(slot)
    assert host.command("lua m table.concat(mod.storage.log)").strip('"') == "abc"
    assert host.clock.now == 0.1
    host.restore(slot)
    assert (host.game.hero.inventory.count("red_key"), host.faults) == (1, [])


@pytest.mark.parametrize("wait", ["mod:wait(6)", "while true do mod:wait(0) end"])
def test_a_fight_that_takes_too_long_refuses_the_save(play, slot, wait):
    host = play(f"\nmod.game.combat:add_script {{ after = function() {wait} end }}")
    host.save(slot)
    old = slot.read_bytes()
    begin_fight(host)
    with pytest.raises(ModError, match=r"m\.lua:2.*more than 5 seconds.*mod\.spawn"):
        host.save(slot)
    assert slot.read_bytes() == old


def test_a_walk_stops_after_its_step_and_goes_on_after_the_save(play, slot):
    host = play("")
    hero = host.game.hero
    hero.mover.step_time, home = 1, (hero.x, hero.y)
    side = next(x for x in (1, -1) if not hero.map.is_blocked(hero.x + x, hero.y, hero.mover))
    walk = host.start(hero.mover.move, ["right", "left"][::side])
    host.tick(0.1)
    host.save(slot)
    host.command("wait 2")
    assert (walk.result(), hero.x, hero.y) == (True, *home)
    host.restore(slot)
    assert (hero.x, hero.y) == (home[0] + side, home[1])


def test_a_fight_that_waits_for_a_script_is_finished(play, slot):
    host = play(
        TILL % ("mod:wait(1) " + CHARGE, "A.wait(1), till:pay()")
        + 'mod.game.combat:add_script { after = function() mod:play("buy"):finished() end }'
    )
    begin_fight(host)
    host.save(slot)
    assert host.game.hero.inventory.count("red_key") == 1


def test_an_action_that_awaits_its_own_save_is_told_the_cure(start, slot):
    host = start()

    async def autosave():
        async with host.clock.action():
            return await host.commands.run(f"save {slot}")

    assert "start the save as a task" in host.run(autosave)
    assert not slot.exists()


def test_a_save_that_an_action_starts_holds_the_whole_action(start, slot):
    host = start(Tower())
    hero = host.game.hero

    async def trade():
        host.clock.start(host.commands.run(f"save {slot}"))
        hero.gold = 0
        await host.clock.wait(1)
        hero.gold = 7

    host.clock.start(trade(), action=True)
    host.tick(0)
    hero.gold = 1
    host.restore(slot)
    assert hero.gold == 7


def test_a_handler_that_has_charged_is_finished_and_the_next_is_not_begun(shop, slot):
    host, _ = shop(CHARGE + "mod:wait(4)", "till:pay(), till:pay()")
    host.save(slot)
    host.restore(slot)
    assert host.game.hero.gold == 80
    host.command("wait 5")
    assert (host.game.hero.gold, host.scripts.running) == (80, {})


def test_a_handler_that_has_changed_nothing_starts_again(shop, slot):
    host, run = shop("mod:wait(10) " + CHARGE)
    host.game.hero.gold = 50
    host.save(slot)
    assert run.state == "waiting"
    host.restore(slot)
    host.command("wait 11")
    assert host.game.hero.gold == 40


@pytest.mark.parametrize("rest", ["mod:wait(6)", 'ctx.skip:refuse("No.") mod:wait(1)'])
def test_a_handler_that_cannot_be_finished_refuses_the_save(shop, slot, rest):
    host, run = shop(CHARGE + rest)
    with pytest.raises(ModError, match=r"m\.lua:3.*two actions"):
        host.save(slot)
    assert (run.state, slot.exists()) == ("waiting", False)


def test_undo_passes_over_a_line_shown_while_a_handler_was_half_done(shop):
    script = 'A.say("One."), A.all({ till:pay() }, { A.say("Two.") }), A.say("Three.")'
    host, run = shop(CHARGE + "mod:wait(1)", script)
    for seconds in (0, 2):
        run.advance()
        assert run.line.text == "Two."
        if seconds:
            run.advance()
            host.tick(0)
            host.tick(seconds)
            assert run.line.text == "Three."
        assert run.undo()
        assert (run.line.text, host.game.hero.gold) == ("One.", 100)


def test_a_reload_finishes_the_fight_that_the_mod_holds_up(play):
    host = play("""
        mod.game.combat:add_hook { on_after_combat = function()
          mod:wait(1)
          mod.game.hero.inventory:add("blue_key")
        end }
    """)
    begin_fight(host)
    host.reload("m")
    host.tick(2)
    assert host.game.hero.inventory.count("blue_key") == 1


def test_a_reload_finishes_a_handler_that_has_changed_something(shop):
    host, _ = shop(CHARGE + 'mod:wait(1) hero.inventory:add("blue_key")')
    host.reload("m")
    assert (host.game.hero.gold, host.game.hero.inventory.count("blue_key")) == (90, 1)
