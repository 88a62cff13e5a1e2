"""`mod.keep`: a piece of start-up that begins in play."""

import pytest

from modhost import Exposed, Registration, expose, repeatable
from modhost.tower import Tower

HEAD = "local hero, world, s = mod.game.hero, mod.game, mod.storage\n"
PAY = "function() hero.gold = hero.gold + 1 end"
STEP = f"hero.mover:add_hook {{ on_step_end = {PAY} }}"
TALK = 'mod:script("t", { mod.actions.say("a"), mod.actions.say("b"), mod.actions.say("c") })\n'


@pytest.fixture
def kept(tower):
    """Starts a mod whose command `go` keeps `body`, and `stop` cancels that, and types `go`."""

    def kept(body, options="nil", top="", first=""):
        host = tower(
            f"{HEAD}{TALK}{top}\n"
            f'mod:command("go", function() {first}\n'
            f"s.keep = mod:keep(function() {body} end, {options}) end)\n"
            'mod:command("stop", function() s.keep:cancel() end)'
        )
        host.command("go")
        return host

    return kept


def earned(host, *lines):
    before = host.game.hero.gold
    for line in lines or ("up", "down"):
        host.command(line)
    return host.game.hero.gold - before


def lua(host, code):
    return host.command(f"lua m {code}")


def losses(log):
    return [line for line in log() if " is lost" in line]


@pytest.mark.parametrize(
    ("body", "probe"),
    [
        ('mod.events:on("entity_hurt", function(e) e:prevent() end)', "hero:hurt(5)"),
        ('world.enemy_kinds:patch("slime", { hp = 99 })', 'world.enemy_kinds:get("slime").hp'),
        ('world.items:define("gem", {})', 'world.items:get("gem") ~= nil'),
        ('hero:add_modifier("atk", { flat = 5 })', "hero.atk"),
        ("hero.map.obstacles:add_effect(5, 9, { cost = 5 })", "hero.map.obstacles:cost(5, 9)"),
        ("hero.map.obstacles:add_stall(5, 9)", "#hero.map.obstacles.stalls"),
        ('mod.services:register("bank", {})', 'mod.services:has("bank")'),
        ('mod:export("two", function() return 2 end)', 'pcall(function() mod:api("m").two() end)'),
        ('mod:new_registry("spell", { cost = 1 })', '(pcall(mod.registry, mod, "spell"))'),
        ('mod.ui:panel("bag", function() return mod.ui.text("a") end, { key = "i" })', "@ui"),
        ('mod:command("hail", function() end)', "@help"),
        ("glows = true mod:defer(function() glows = nil end)", "glows"),
    ],
)
def test_every_kind_lasts_through_a_restart_ends_with_the_handle_and_returns_on_undo(
    kept, restart, log, body, probe
):
    def seen():
        return host.command(probe[1:]) if probe[0] == "@" else lua(host, probe)

    host = kept(body)
    present = seen()
    restart(host)
    assert seen() == present
    host.scripts.play("m:t")
    host.command("next")
    host.command("stop")
    assert seen() != present
    host.command("back")
    assert seen() == present
    host.command("stop")
    restart(host)
    assert seen() != present
    assert (host.faults, losses(log)) == ([], [])


def test_undo_takes_a_keep_back_and_a_later_undo_leaves_an_older_one_whole(kept):
    host = kept(STEP)
    host.scripts.play("m:t")
    for line in ("next", "next", "stop", "go", "go", "back", "back"):
        host.command(line)
    host.scripts.stop_all()
    assert earned(host) == 2


def test_its_seconds_go_on_and_wait_while_its_mod_is_off(kept, restart):
    host = kept('hero:add_modifier("atk", { flat = 5 })', "{ seconds = 10 }")
    for line in ("wait 4", "disable m", "wait 60", "enable m"):
        host.command(line)
    restart(host)
    host.command("wait 5.9")
    assert host.game.hero.atk == 15
    host.command("wait 0.2")
    assert host.game.hero.atk == 10


@pytest.mark.parametrize(
    "thing",
    ['hero.map:spawn_enemy("bat", 4, 9)', 'hero.map.layers[1]:create_dynamic("wall", 4, 9)'],
)
def test_it_ends_when_what_it_is_tied_to_leaves_the_game(kept, restart, log, thing):
    host = kept(STEP, "{ tied_to = s.thing }", first=f"s.thing = {thing}")
    restart(host)
    assert earned(host) == 2
    lua(host, "s.thing:remove()" if "enemy" in thing else "s.thing:to_static()")
    assert earned(host) == 0
    restart(host)
    assert (earned(host), host.faults, losses(log)) == (0, [], [])


def test_a_boss_that_undo_brings_back_has_its_keep_again(kept):
    host = kept(STEP, "{ tied_to = s.boss }", first='s.boss = hero.map:spawn_enemy("bat", 4, 9)')
    host.scripts.play("m:t")
    for line in ("next", "lua m s.boss:remove()", "back"):
        host.command(line)
    host.scripts.stop_all()
    assert (earned(host), host.faults) == (2, [])
    lua(host, "s.boss:remove()")
    assert earned(host) == 0


def test_its_timers_go_on_where_they_were_and_a_fired_after_stays_fired(kept, restart):
    timers = (
        "for _, n in ipairs { 1, 10 } do mod:after(n, function() s[n] = (s[n] or 0) + 1 end) end"
    )
    host = kept(f"{timers} mod:every(4, {PAY})")
    for _ in range(3):
        host.command("wait 3")
        restart(host)
    assert (host.game.hero.gold, earned(host, "wait 2.9"), earned(host, "wait 0.2")) == (2, 0, 1)
    assert (lua(host, "s[1], s[10]"), host.faults) == ("1\t1", [])


def test_what_its_own_timer_has_ended_stays_ended(kept, restart):
    curse = 'local curse = hero:add_modifier("atk", { flat = -5 })'
    host = kept(
        f"{curse} local hook = {STEP} mod:after(2, function() curse:cancel() hook:unload() end)"
    )
    restart(host)
    assert (host.game.hero.atk, earned(host)) == (5, 2)
    host.command("wait 3")
    for _ in range(2):
        restart(host)
        assert (host.game.hero.atk, earned(host), host.faults) == (10, 0, [])


def test_an_edit_of_its_function_reaches_what_is_already_there(kept, mods):
    host = kept(STEP)
    mods.write("m.lua", (mods / "m.lua").read_text().replace("gold + 1", "gold + 10"))
    assert (host.command("reload m"), earned(host)) == ("m reloaded", 20)


def test_in_play_its_error_reaches_the_caller_and_nothing_stays(kept):
    host = kept(f'{STEP} error("a slip")')
    assert ([each.message for each in host.faults], earned(host)) == (["a slip"], 0)
    assert (host.command("reload m"), earned(host)) == ("m reloaded", 0)


def test_on_a_restart_its_error_is_a_fault_and_it_is_tried_again_at_the_next(kept, mods, restart):
    host = kept(f"{STEP} mod:after(1, {PAY}) assert(not s.is_broken, 'a slip')")
    host.command("wait 2")
    lua(host, "s.is_broken = true")
    restart(host)
    assert [(each.message, each.hook) for each in host.faults] == [("a slip", "mod.keep")]
    assert (host.mods["m"].state, earned(host)) == ("loaded", 0)
    lua(host, "s.is_broken = nil")
    restart(host)
    assert earned(host, "up", "wait 2") == 1


def test_its_function_cannot_wait(kept):
    [fault] = kept("mod:wait(1)").faults
    assert "keep and sync hooks cannot" in fault.message


def test_at_start_up_it_is_part_of_start_up_and_in_once_it_is_kept(tower, restart):
    keep = f"mod:keep(function() {STEP} end)"
    host = tower(f'{HEAD}{keep}\nmod:once("k", function() {keep} end)')
    for _ in range(2):
        restart(host)
        assert earned(host) == 4


def test_a_start_up_that_makes_it_again_from_a_flag_has_it_once(tower, restart):
    host = tower(
        f"{HEAD}local function bless() mod:keep(function() {STEP} mod:every(4, {PAY}) end) end\n"
        'if s.is_on then bless() end mod:command("go", function() s.is_on = true bless() end)'
    )
    host.command("go")
    host.command("wait 3")
    restart(host)
    assert (earned(host, "wait 1.1"), earned(host)) == (1, 2)


def test_what_its_each_adds_to_later_members_ends_with_it(kept, restart, log):
    host = kept("mod:each(world.enemies, function() hero:add_modifier('atk', { flat = 1 }) end)")
    lua(host, 'hero.map:spawn_enemy("bat", 4, 9)')
    restart(host)
    lua(host, 'hero.map:spawn_enemy("bat", 5, 9)')
    assert (host.game.hero.atk, losses(log)) == (10 + len(host.game.enemies), [])
    host.command("stop")
    assert host.game.hero.atk == 10


def test_a_keep_that_only_a_lost_timer_held_ends_early(tower, mods):
    code = f"""{HEAD}mod:command("go", function()
      local blessing = mod:keep(function() {STEP} end)
      TIMER
    end)"""
    host = tower(code.replace("TIMER", "mod:after(30, function() blessing:cancel() end)"))
    host.command("go")
    mods.write("m.lua", code.replace("TIMER", ""))
    assert "mod.keep is lost" in host.command("reload m")
    assert earned(host) == 0


@pytest.mark.parametrize("how", ["end_game", "new_game"])
def test_the_end_of_the_game_ends_it(kept, how):
    host = kept('mod:command("hail", function() return "well met" end)')
    host.reload("m")
    getattr(host, how)()
    host.reload("m")
    assert "well met" not in host.command("hail")


def test_a_timer_and_the_game_find_its_definitions_by_name(kept, restart):
    define = 'world.enemy_kinds:define("imp", { hp = 7, atk = 1, defence = 0 })'
    host = kept(define)
    lua(host, 's.imp = hero.map:spawn_enemy("imp", 4, 9)')
    restart(host)
    assert lua(host, "s.imp.hp, s.imp.solid") == "7\ttrue"


LIBRARY = f"""{HEAD}
    listeners = 0
    mod:export("bless", function()
      {STEP}
      mod:after(5, function() hero.gold = hero.gold + 100 end)
      listeners = listeners + 1
      mod.caller:defer(function() listeners = listeners - 1 end)
    end)"""


def test_what_a_library_registers_for_it_belongs_to_it(kept, mods, restart, log):
    mods.write("lib.lua", LIBRARY)
    host = kept('mod:api("lib").bless()')
    host.command("wait 3")
    restart(host)
    assert (earned(host, "wait 2.1"), earned(host)) == (100, 2)
    restart(host)
    assert (earned(host, "up", "wait 6"), host.command("lua lib listeners")) == (1, "1")
    host.command("stop")
    assert (earned(host, "down"), host.command("lua lib listeners")) == (0, "0")
    assert (host.faults, losses(log)) == ([], [])


class Aura(Registration):
    def __init__(self, shrine):
        super().__init__()
        self.shrine = shrine
        self.hold()
        shrine.auras.append(self)

    def release(self):
        self.shrine.auras.remove(self)


class Shrine:
    auras: Exposed[list[Aura]]

    def __init__(self):
        self.auras = []

    def attach(self, context):
        context.scripts.add_commands(context.commands.add)

    @expose
    @repeatable
    def bless(self) -> Aura:
        return Aura(self)

    @expose
    def curse(self) -> Aura:
        return Aura(self)


@pytest.mark.parametrize("method", ["bless", "curse"])
def test_a_games_own_registration_is_kept_or_else_named(mods, start, method):
    call = f"mod.game:{method}()"
    keep = f"mod:keep(function() {call} end)"
    mods.write("m.lua", f'mod:command("go", function() {keep}\n{call} end)')
    host = start(Shrine())
    host.command("go")
    assert f"{mods.line('m.lua', 2)}: " in host.command("reload m")
    assert len(host.game.auras) == 1


def test_undo_repeats_a_games_repeatable_method_and_gives_the_same_object(mods, start):
    mods.write("m.lua", f"{TALK}aura = mod.game:bless()")
    host = start(Shrine())
    [aura] = host.game.auras
    host.scripts.play("m:t")
    for line in ("next", "lua m aura:cancel()", "back"):
        host.command(line)
    assert (host.game.auras, aura.active) == ([aura], True)


def test_tied_to_must_be_a_game_object(mods, start):
    mods.write("m.py", "def awake(mod): mod.export('go', lambda: mod.keep(print, tied_to='boss'))")
    mods.write("user.py", "def awake(mod): mod.command('go', lambda: mod.api('m').go())")
    host = start(Tower())
    host.command("go")
    assert "'tied_to' must be a game object" in host.faults[0].message


@pytest.mark.parametrize(
    ("edit", "hits"),
    [
        (("ogr", "ogre"), "ogr2 ogre9 "),
        (("mod:after(2", 'mod:after(1, function() hit("imp") end) mod:after(2'), "ogr2 imp ogr9 "),
    ],
)
def test_an_edit_of_all_its_timers_makes_none_fire_again(kept, mods, edit, hits):
    timers = " ".join(f'mod:after({n}, function() hit("ogr{n}") end)' for n in (2, 9))
    host = kept(timers, top='local function hit(name) s.hits = (s.hits or "") .. name .. " " end')
    host.command("wait 3")
    mods.write(
        "m.lua", (mods / "m.lua").read_text().replace(*edit).replace('") end)', '") n = 1 end)')
    )
    host.reload("m")
    host.command("wait 6.5")
    assert lua(host, "s.hits") == hits


def test_a_row_added_to_its_table_of_timers_makes_no_other_fire_again(kept, mods):
    hit = 'function() s.hits = (s.hits or "") .. n end'
    host = kept(f"for _, n in ipairs {{ 2, 5 }} do mod:after(n, {hit}) end")
    host.command("wait 3")
    mods.write("m.lua", (mods / "m.lua").read_text().replace("{ 2, 5 }", "{ 1, 2, 5 }"))
    host.reload("m")
    host.command("wait 9")
    assert lua(host, "s.hits") == "215"


def test_what_had_fired_in_an_inner_keep_stays_fired_when_undo_brings_that_back(kept):
    host = kept(f"mod:keep(function() mod:after(1, {PAY}) end, {{ seconds = 5 }})")
    host.command("wait 2")
    host.scripts.play("m:t")
    assert earned(host, "next", "wait 4", "back", "wait 2") == 0


@pytest.mark.parametrize("call", ["mod:after(30, nothing)", "mod:keep(nothing, { seconds = 30 })"])
def test_seconds_left_follows_undo_unload_and_restart_and_is_none_once_over(tower, restart, call):
    once = f'mod:once("k", function() s.t = {call} end)'
    host = tower(f"{HEAD}{TALK}local function nothing() end {once}")
    host.command("wait 5")
    host.scripts.play("m:t")
    for line in ("next", "wait 20", "back", "unload m", "wait 100", "load m"):
        host.command(line)
    restart(host)
    assert lua(host, "s.t.seconds_left") == "25.0"
    host.command("wait 25")
    restart(host)
    assert (lua(host, "s.t.seconds_left == nil"), host.faults) == ("true", [])
