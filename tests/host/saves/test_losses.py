"""What a restart or an undo must keep, and what it must name if it cannot."""

import logging

import pytest

from modhost import Exposed, Snapshot
from modhost.tower import Tower

RESET = "goes on, but the restart has reset what it uses: "


def logged(caplog):
    return "\n".join(caplog.messages)


@pytest.fixture(autouse=True)
def _log_everything(caplog):
    caplog.set_level(logging.INFO, "modhost")


def lua(host, code, mod="m"):
    return host.command(f"lua {mod} {code}")


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('mod.game.items:define("gem", {})', 'define("gem")'),
        ("mod.game.hero.map.obstacles:add_effect(4, 9, { cost = 5 })", "add_effect"),
        ("mod.game.hero.map.obstacles:add_stall(4, 9)", "add_stall"),
        ("mod.game.hero.map.obstacles:add_zone(4, 9, 2, 2)", "add_zone"),
        ('mod.ui:panel("bag", function() end)', 'panel("bag")'),
        ("mod.game.combat:add_script { after = function() end }", "add_script"),
        ('mod:script("tale", { mod.actions.say("a") })', 'script("tale")'),
        ('mod.services:register("bank", {})', 'register("bank")'),
    ],
)
def test_what_play_adds_is_named_when_lost_unless_start_up_adds_it_again(
    code, named, tower, mods, restart, caplog
):
    host = tower(f"""
        local function add() {code} end
        if mod.storage.is_on then add() end
        mod:command("add", add)
        """)
    host.command("add")
    restart(host)
    assert f"{mods.line('m.lua', 1)}: {named} is lost" in logged(caplog)
    caplog.clear()
    host.command("add")
    lua(host, "mod.storage.is_on = true")
    restart(host)
    assert ("is lost" not in logged(caplog), host.faults) == (True, [])


def test_a_hook_that_a_task_of_start_ups_adds_later_is_not_called_lost(tower):
    host = tower("""
        mod:spawn(function()
          mod:wait(1)
          mod.game.hero.mover:add_hook { on_step_end = function() end }
        end)
        """)
    host.command("wait 2")
    assert host.command("reload m") == "m reloaded"


@pytest.mark.parametrize(
    ("add", "probe"),
    [
        ('mod.events:on("entity_hurt", function(e) e:prevent() end)', "hero:hurt(5)"),
        ('world.enemy_kinds:patch("slime", { hp = 99 })', 'world.enemy_kinds:get("slime").hp'),
        ("obstacles:add_source(function() return 3 end)", "obstacles:cost(5, 9)"),
        ("obstacles:add_effect(5, 9, { cost = 5 })", "obstacles:cost(5, 9)"),
        (
            "world.combat:add_script { calculate = function(f) f.damage = 777 end }",
            "world.combat:preview(hero.map.enemies[1]).damage",
        ),
        ('mod.ui:panel("bag", function() return mod.ui.text("herbs") end, { key = "i" })', "@ui"),
        ('mod:command("hail", function() end)', "@help"),
        (
            '{ world.items:define("gem", {}), cancel = function() world.items:remove("gem") end }',
            'world.items:get("gem") ~= nil',
        ),
    ],
)
def test_undo_brings_back_what_was_cancelled(add, probe, tower):
    host = tower(f"""
        world, hero, A = mod.game, mod.game.hero, mod.actions
        obstacles = hero.map.obstacles
        local added = {add}
        local shop = mod.services:register("shop", {{ sell = function(ctx) added:cancel() end }})
        mod:script("t", {{ A.say("a"), shop:sell(), A.say("b") }})
        """)

    def seen():
        return host.command(probe[1:]) if probe[0] == "@" else lua(host, probe)

    before = seen()
    host.scripts.play("m:t")
    for _ in range(2):
        host.command("next")
        assert seen() != before
        host.command("back")
        assert seen() == before
    assert host.faults == []


def test_undo_brings_back_the_music_that_was_replaced(mods, start):
    for name in "ab":
        mods.write(f"m/{name}.wav", "RIFF....WAVE")
    mods.write(
        "m/main.lua",
        """
        mod.sound:music("a.wav")
        local function swap(ctx) mod.sound:music("b.wav") end
        local band = mod.services:register("band", { swap = swap })
        mod:script("t", { mod.actions.say("a"), band:swap(), mod.actions.say("b") })
        """,
    )
    host = start(Tower())
    host.scripts.play("m:t")
    host.command("next")
    host.command("back")
    assert host.sound.current_music.file.name == "a.wav"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (
            """
            local bonus = 0
            local function wear_off() mod.game.hero.atk = mod.game.hero.atk - bonus end
            mod:command("drink", function() bonus = 50; mod:after(3, function() wear_off() end) end)
            """,
            "bonus",
        ),
        (
            """
            local function show() print(bonus) end
            mod:command("drink", function() bonus = 50; mod:after(3, show) end)
            bonus = 0
            """,
            "bonus",
        ),
        (
            """
            local buff = {}
            local function show() print(buff.n) end
            mod:command("drink", function() buff.n = 5; mod:after(3, show) end)
            """,
            "buff",
        ),
        (
            """
            bonus = 0
            def awake(mod):
                def drink():
                    global bonus
                    bonus = 50
                    mod.after(3, lambda: print(bonus))
                mod.command("drink", drink)
            """,
            "bonus",
        ),
        (
            """
            class Buff:
                def __init__(self, mod): self.mod, self.n = mod, 0
                def end(self): print(self.n)
                def drink(self):
                    self.n = 50
                    self.mod.after(3, self.end)
            def awake(mod): mod.command("drink", Buff(mod).drink)
            """,
            "self",
        ),
    ],
)
def test_a_timer_that_uses_a_variable_which_the_restart_resets_is_named(
    source, name, tower, restart, caplog
):
    host = tower(source)
    host.command("drink")
    restart(host)
    assert f"{RESET}{name}. Keep that in mod.storage" in logged(caplog)


@pytest.mark.parametrize(
    "source",
    [
        """
        local s, SECONDS, clicks = mod.storage, { short = 3 }, 0
        level = s.level or 1
        mod:command("drink", function()
          level, s.level, clicks = 2, 2, 1
          mod:after(SECONDS.short, function() s.drunk = level + SECONDS.short end)
        end)
        """,
        """
        SECONDS, update = {"short": 3}, []
        def awake(mod):
            def drink():
                update.append(1)
                mod.storage["level"] = 2
                mod.after(3, lambda: mod.storage.update(drunk=SECONDS["short"]))
            mod.command("drink", drink)
        """,
    ],
)
def test_a_timer_whose_variables_come_back_as_they_were_is_not_named(
    source, tower, restart, caplog
):
    host = tower(source)
    host.command("drink")
    restart(host)
    host.command("wait 4")
    assert RESET not in logged(caplog)
    assert "drunk" in host.mods["m"].storage


@pytest.mark.parametrize(
    "source",
    [
        """
        local s, hero, step = mod.storage, mod.game.hero, 1
        s.bonus = s.bonus or hero:add_modifier("atk", { flat = 5 })
        s.drip = s.drip or mod:every(1, function() s.n = (s.n or 0) + step end)
        """,
        """
        def awake(mod):
            s = mod.storage
            if not s:
                s["bonus"] = mod.game.hero.add_modifier("atk", flat=5)
                s["drip"] = mod.every(1, lambda: s.update(n=s.get("n", 0) + 1))
        """,
    ],
)
def test_what_start_up_makes_only_once_goes_on_if_its_handle_is_stored(source, tower, restart):
    host = tower(source)
    for _ in range(2):
        host.command("wait 2.25")
        restart(host)
    host.command("wait 0.75")
    assert (host.game.hero.atk, host.mods["m"].storage["n"], host.faults) == (15, 5, [])


def test_a_stored_modifier_that_an_edit_replaces_does_not_stay(tower, mods):
    code = 'mod.storage.bonus = mod.game.hero:add_modifier("atk", { flat = 5 })'
    host = tower(code)
    mods.write("m.lua", code.replace("5", "7"))
    host.command("reload m")
    assert host.game.hero.atk == 17


LIBRARY = """
    local hero, s = mod.game.hero, mod.storage
    mod:export("later", function(n) mod:after(5, function() s.sum = (s.sum or 0) + n end) end)
    mod:export("spawn", function(x, y) hero.map:spawn_enemy("slime", x, y) end)
    mod:export("bless", function() hero:add_modifier("atk", { flat = 5 }) end)
    local function gift() hero.map:spawn_enemy("bat", 4, 9) end
    mod:export("gift", function() mod:once("gift", gift) end)
    mod:export("give", function(n) s.gold = (s.gold or 0) + n end)
    """


def test_what_start_up_makes_through_a_library_exists_once(mods, start, restart, caplog):
    mods.write("lib.lua", LIBRARY)
    mods.write("m/mod.toml", 'depends = ["lib"]')
    calls = "lib.later(1) lib.later(10) lib.spawn(5, 9) lib.bless() lib.gift()"
    mods.write("m/main.lua", f'local lib = mod:api("lib") {calls}')
    host = start(Tower())
    enemies = len(host.game.enemies)
    for _ in range(2):
        host.command("wait 2")
        restart(host)
        assert (len(host.game.enemies), host.game.hero.atk) == (enemies, 15)
    host.command("wait 1.1")
    assert host.mods["lib"].storage == {"sum": 11}
    host.command("wait 10")
    assert (host.mods["lib"].storage, host.faults) == ({"sum": 11}, [])
    assert "lost" not in logged(caplog)


def test_a_failed_start_leaves_nothing_in_a_library_or_before_its_once(mods, start):
    mods.write("lib.lua", LIBRARY)
    host = start(Tower())
    world = host.game
    before = len(world.enemies), len(world.maps), 0, 10
    mods.write(
        "m.lua",
        """
        local lib, hero = mod:api("lib"), mod.game.hero
        hero.map:spawn_enemy("slime", 5, 9)
        mod.game:add_map("cave", 3, 3)
        mod:once("pay", function() hero.gold = 7; lib.give(10) end)
        error("a slip")
        """,
    )
    host.command("load m")
    assert [each.message for each in host.faults] == ["a slip"]
    assert (len(world.enemies), len(world.maps), world.hero.gold, world.hero.atk) == before
    host.command("wait 6")
    assert host.mods["lib"].storage == {}


TALE = """
    local A, hero = mod.actions, mod.game.hero
    local function pay(ctx) hero.gold = hero.gold + 100 end
    local bank = mod.services:register("bank", { pay = pay })
    mod:script("t", { A.say("a"), bank:pay(), A.say("b"), bank:pay(), A.say("c") })
    """


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ('"b"', '"B"'),
        ('A.say("a")', 'A.say("first"), A.say("a")'),
        ('"b"), bank:pay(), A.say("c")', '"B"), bank:pay(), A.say("c"), A.say("d")'),
        ("mod:script", "function on_game_start() mod:play('t') end mod:script"),
    ],
    ids=["unchanged", "reworded", "longer", "both", "played by start-up"],
)
def test_a_script_goes_on_from_its_line_after_a_restart(old, new, tower, mods, restart):
    host = tower(TALE)
    host.scripts.play("m:t")
    host.command("next")
    mods.write("m.lua", TALE.replace(old, new))
    host.command("reload m")
    restart(host)
    assert (host.scripts.current.line.text.lower(), host.game.hero.gold) == ("b", 100)
    host.command("next")
    assert (host.scripts.current.line.text, host.game.hero.gold) == ("c", 200)


def test_a_script_goes_on_when_its_mod_returns_even_through_a_save(tower, tmp_path):
    host = tower(TALE)
    host.scripts.play("m:t")
    for line in ("next", "disable m", f"save {tmp_path / 'a'}", f"restore {tmp_path / 'a'}"):
        host.command(line)
    assert host.scripts.current is None
    host.command("enable m")
    assert (host.scripts.current.line.text, host.game.hero.gold) == ("b", 100)


def test_a_script_that_an_edit_has_removed_is_named(tower, mods):
    host = tower(TALE)
    host.scripts.play("m:t")
    mods.write("m.lua", "")
    assert "the script m:t has ended" in host.command("reload m")
    assert host.scripts.positions() == []


def test_a_mods_own_definition_in_storage_is_named_when_lost(tower, caplog):
    host = tower("""
        local gem = mod.game.items:define("gem", {})
        mod:once("keep", function() mod.storage.gem = gem end)
        """)
    host.restore(Snapshot.from_json(host.snapshot().to_json()))
    assert "in its storage is lost, since it did not exist until start-up" in logged(caplog)


def test_an_enum_and_an_ordered_dict_that_come_back_plain_are_named(tower, caplog):
    host = tower("""
        import collections, enum
        Mood = enum.IntEnum("Mood", "CALM")
        def awake(mod): mod.storage.update(mood=Mood.CALM, order=collections.OrderedDict(a=1))
        """)
    host.snapshot()
    assert "the class Mood is stored as plain data" in logged(caplog)
    assert "an OrderedDict is stored as plain data" in logged(caplog)


class Chest:
    loot: Exposed[list[int]]

    def __init__(self):
        self.loot = [1]


def test_a_view_in_mod_data_is_a_copy(mods, start):
    mods.write("m.lua", "")
    host = start(Chest())
    lua(host, "mod:data(mod.game).before = mod.game.loot")
    host.game.loot.append(2)
    assert lua(host, "#mod:data(mod.game).before") == "1"
    lua(host, "table.remove(mod:data(mod.game).before)")
    assert host.game.loot == [1, 2]


class Hall:
    chest: Exposed[Chest] = Chest()


def test_to_json_names_the_objects_that_have_no_key(mods, start, caplog):
    mods.write("m.lua", "mod.storage.chest = mod.game.chest")
    start(Hall()).snapshot().to_json()
    assert "m: mod.storage['chest'] holds a game object for which" in logged(caplog)


def test_to_json_names_such_an_object_in_a_services_data(mods, start, caplog):
    mods.write(
        "m.lua",
        """
        local function serialize() return { chest = mod.game.chest } end
        mod.services:register("bank", { serialize = serialize, deserialize = function() end })
        """,
    )
    start(Hall()).snapshot().to_json()
    assert "bank': data['chest'] holds a game object for which" in logged(caplog)


def test_a_restore_says_why_an_installed_mod_does_not_run(tower, tmp_path):
    host = tower("")
    host.save(tmp_path / "a.json")
    host.command("disable m")
    reply = host.command(f"restore {tmp_path / 'a.json'}")
    assert reply.endswith("m is not running, and its data is kept: it is disabled.")


def test_a_reload_does_not_repeat_a_handler_that_was_half_done(tower):
    host = tower(TALE.replace("+ 100 end", "+ 100; mod:wait(60) end"))
    host.scripts.play("m:t")
    host.command("next")
    assert "the script m:t has ended, since a handler was half done" in host.command("reload m")
    assert (host.game.hero.gold, host.scripts.current) == (100, None)


def test_a_modifier_that_one_undo_brought_back_outlasts_the_next(tower):
    host = tower("""
        local A = mod.actions
        mod:script("t", { A.say("1"), A.say("2"), A.say("3") })
        mod:command("rage", function()
          local bonus = mod.game.hero:add_modifier("atk", { flat = 7 })
          mod:after(20, function() bonus:cancel() end)
        end)
        """)
    host.command("rage")
    host.scripts.play("m:t")
    for line in ("next", "next", "wait 21", "back", "back"):
        host.command(line)
    assert host.game.hero.atk == 17
    host.command("wait 21")
    assert host.game.hero.atk == 10


@pytest.mark.parametrize("destroy", ["", "self.listener:cancel()"])
def test_what_a_hooks_awake_registers_exists_once_after_an_undo(destroy, tower):
    host = tower(f"""
        local A, Ward = mod.actions, {{ on_step_end = function() end }}
        heard = 0
        local function count() heard = heard + 1 end
        function Ward:awake() self.listener = mod.events:on("entity_hurt", count) end
        function Ward:destroy() {destroy} end
        local ward = mod.game.hero.mover:add_hook(Ward)
        local shop = mod.services:register("shop", {{ sell = function(ctx) ward:unload() end }})
        mod:script("t", {{ A.say("0"), A.say("1"), shop:sell(), A.say("2") }})
        """)
    host.scripts.play("m:t")
    for line in ("next", "next", "back", "next", "back", "back"):
        host.command(line)
    host.game.hero.hurt(1)
    assert (lua(host, "heard"), host.faults) == ("1", [])


FIRE = """
    local obstacles, s = mod.game.hero.map.obstacles, mod.storage
    obstacles:add_effect(1, 9, { cost = 1 })
    local function burn(seconds)
      local fire = obstacles:add_effect(4, 9, { cost = 5 })
      mod:after(seconds, function() fire:remove(); s.ends = nil end)
      return fire
    end
    mod:command("fire", function() s.ends = mod.time + 10; burn(10):set_pos(5, 9) end)
    """


def effects(host):
    return [(each.x, each.cost) for each in host.game.hero.map.obstacles.effects]


def test_an_obstacle_that_a_timer_holds_lasts_until_that_removes_it(tower, restart, caplog):
    host = tower(FIRE)
    host.command("fire")
    for _ in range(3):
        host.command("wait 3")
        restart(host)
        assert sorted(effects(host)) == [(1, 1), (5, 5)]
    host.command("wait 2")
    assert (effects(host), host.faults, "lost" in logged(caplog)) == ([(1, 1)], [], False)


def test_an_obstacle_that_start_up_makes_again_from_storage_exists_once(tower, restart):
    host = tower(FIRE + "if s.ends then burn(s.ends - mod.time):set_pos(5, 9) end")
    host.command("fire")
    restart(host)
    assert effects(host) == [(1, 1), (5, 5)]
    host.command("wait 11")
    assert (effects(host), host.faults) == ([(1, 1)], [])


def test_a_run_of_an_every_that_a_restart_cuts_short_is_named(tower, mods, restart, caplog):
    host = tower("mod:every(1, function() mod:wait(30) end)")
    host.command("wait 2")
    restart(host)
    assert f"{mods.line('m.lua', 1)}: a waiting task is lost" in logged(caplog)


SPELLS = """
    local spells = mod:new_registry("spell", { on_end = false })
    spells:define("zap", { on_end = function() mod.storage.has_ended = true end })
    local function cast()
      local spell, task = spells:get("zap"), mod.caller and coroutine.create(print)
      mod:after(5, function() spell.on_end(); return task end)
    end
    mod:command("cast", cast)
    mod:export("cast", cast)
    """
PYTHON_SPELLS = """
    def awake(mod):
        spells = mod.new_registry("spell", {"on_end": None})
        spells.define("zap", on_end=lambda: mod.storage.update(has_ended=True))
        def cast():
            on_end = spells.get("zap").on_end
            mod.after(5, lambda: on_end())
        mod.command("cast", cast)
    """


@pytest.mark.parametrize("source", [SPELLS, PYTHON_SPELLS], ids=["lua", "python"])
def test_a_timer_keeps_a_definitions_function(source, tower, restart):
    host = tower(source)
    host.command("cast")
    for _ in range(2):
        restart(host)
    host.command("wait 6")
    assert (host.mods["m"].storage, host.faults) == ({"has_ended": True}, [])


def test_a_save_is_silent_on_a_librarys_timer_that_start_up_makes_again(tower, mods, tmp_path):
    mods.write("user/mod.toml", 'depends = ["m"]')
    mods.write("user/main.lua", 'mod:api("m").cast()')
    assert tower(SPELLS).save(tmp_path / "a.json") == []


def test_a_slain_enemy_says_that_it_is_not_alive(tower):
    host = tower("enemy = mod.game.hero.map.enemies[1]; mod:data(enemy); enemy:remove()")
    assert lua(host, "enemy.alive") == "false"


def test_a_script_whose_lines_have_shifted_goes_on_from_the_same_line(tower, mods):
    code = 'local say = mod.actions.say; mod:script("t", { say "%s", say "%s", say "%s" })'
    host = tower(code % tuple("abc"))
    host.scripts.play("m:t").advance()
    mods.write("m.lua", code % tuple("bcd"))
    host.command("reload m")
    assert host.scripts.current.line.text == "b"


def test_start_up_does_not_repeat_the_opening_of_a_script_that_goes_on(tower, restart):
    host = tower(TALE.replace('A.say("a"), ', "") + 'mod:play("t")')
    restart(host)
    assert (host.scripts.current.line.text, host.game.hero.gold) == ("b", 100)


def test_what_a_library_makes_for_its_first_caller_only_outlasts_that(mods, start):
    bless = 'is_made = is_made or mod.game.hero:add_modifier("atk", { flat = 5 })'
    mods.write("lib.lua", f'mod:export("ensure", function() {bless} end)')
    mods.write("m.lua", 'mod:api("lib").ensure()')
    host = start(Tower())
    host.reload("m")
    assert host.game.hero.atk == 15


@pytest.mark.parametrize(("destroy", "left"), [("", 15), ("self.bonus:cancel()", 10)])
def test_the_modifier_of_a_hook_that_undo_brings_back_is_the_hooks_own(destroy, left, tower):
    host = tower(f"""
        local A, hero, Ward = mod.actions, mod.game.hero, {{ on_step_end = function() end }}
        function Ward:awake() self.bonus = hero:add_modifier("atk", {{ flat = 5 }}) end
        function Ward:destroy() {destroy} end
        local ward = hero.mover:add_hook(Ward)
        local shop = mod.services:register("shop", {{ sell = function(ctx) ward:unload() end }})
        mod:script("t", {{ A.say("0"), A.say("1"), shop:sell(), A.say("2") }})
        """)
    host.scripts.play("m:t")
    seen = []
    for line in ("next", "next", "back", "next", "back", "back", "next", "next"):
        host.command(line)
        seen.append(host.game.hero.atk)
    assert (seen, host.faults) == ([15, left, 15, left, 15, 15, 15, left], [])
