"""Timers and modifiers last through saves, reloads and undo, and what cannot is named."""

import pytest

POTIONS = {
    "lua closure": """
        function awake(mod)
          local hero = mod.game.hero
          mod:command("drink", function()
            local gain = 50
            hero.atk = hero.atk + gain
            mod:after(30, function() hero.atk = hero.atk - gain end)
          end)
        end
        """,
    "lua modifier": """
        mod:command("drink", function()
          local bonus = mod.game.hero:add_modifier("atk", { flat = 50 })
          mod:after(30, function() bonus:cancel() end)
        end)
        """,
    "lua countdown": """
        local hero, floor = mod.game.hero, math.floor
        mod:command("drink", function()
          local left, timer = 30, nil
          hero.atk = hero.atk + 50
          timer = mod:every(1, function()
            left = floor(left - 1)
            if left == 0 then hero.atk = hero.atk - 50 timer:cancel() end
          end)
        end)
        return {
          unused = function() return 1 end,
        }
        """,
    "lua self": """
        local Potion = { gain = 50 }
        function Potion:add(sign) mod.game.hero.atk = mod.game.hero.atk + sign * self.gain end
        function Potion:drink() self:add(1) mod:after(30, function() self:add(-1) end) end
        mod:command("drink", function() Potion:drink() end)
        """,
    "lua from storage": """
        local s, hero = mod.storage, mod.game.hero
        local function wear_off() hero.atk, s.ends = hero.atk - 50, nil end
        if s.ends then mod:after(s.ends - mod.time, wear_off) end
        mod:command("drink", function()
          hero.atk, s.ends = hero.atk + 50, mod.time + 30
          mod:after(30, wear_off)
        end)
        """,
    "python closure": """
        def awake(mod):
            hero = mod.game.hero
            def drink(gain=50):
                hero.atk += gain
                async def wear_off():
                    hero.atk -= gain
                mod.after(30, wear_off)
            mod.command("drink", drink)
        """,
    "python modifier": """
        def awake(mod):
            def drink():
                bonus = mod.game.hero.add_modifier("atk", flat=50)
                mod.after(30, lambda: bonus.cancel()), mod.after(99, lambda: 1 / 0).cancel()
            mod.command("drink", drink)
        """,
    "python bound cancel": """
        def awake(mod):
            def drink():
                mod.after(30, mod.game.hero.add_modifier("atk", flat=50).cancel)
            mod.command("drink", drink)
        """,
    "python partial": """
        from functools import partial
        class Potion:
            def add(self, hero, gain): hero.atk += gain
        POTION = Potion()
        def awake(mod):
            def drink():
                POTION.add(mod.game.hero, 50)
                mod.after(30, partial(POTION.add, mod.game.hero, gain=-50))
            mod.command("drink", drink)
        """,
}


def attack_after(host, seconds):
    host.command(f"wait {seconds}")
    return host.game.hero.atk


@pytest.mark.parametrize("potion", POTIONS)
def test_a_potion_wears_off_once_and_on_time(tower, restart, log, potion):
    host = tower(POTIONS[potion])
    host.command("drink")
    for _ in range(2):
        host.tick(0.5)
        host.command("wait 4")
        restart(host)
    assert [attack_after(host, seconds) for seconds in (20, 2, 35)] == [60, 10, 10]
    assert (host.faults, [line for line in log() if "lost" in line]) == ([], [])


@pytest.mark.parametrize("potion", POTIONS)
def test_undo_brings_back_a_potion_that_has_worn_off(tower, mods, potion):
    mods.write("talk.lua", 'mod:script("t", { mod.actions.say("a"), mod.actions.say("b") })')
    host = tower(POTIONS[potion])
    host.command("drink")
    host.command("wait 25")
    host.scripts.play("talk:t")
    host.command("next")
    assert attack_after(host, 6) == 10
    host.command("back")
    assert [attack_after(host, seconds) for seconds in (4, 2, 35)] == [60, 10, 10]
    assert host.faults == []


@pytest.mark.parametrize("potion", ["lua closure", "python closure"])
def test_an_edit_elsewhere_keeps_a_timer_and_one_inside_reaches_it(tower, mods, potion):
    host, name = tower(source := POTIONS[potion]), "m.lua" if "lua" in potion else "m.py"
    host.command("drink")
    mods.write(name, "\n\n" + source.replace("50", "40"))
    assert (host.command("reload m"), attack_after(host, 31)) == ("m reloaded", 10)
    host.command("drink")
    mods.write(name, source.replace("- gain", "- gain - 1").replace("-= gain", "-= gain + 1"))
    assert (host.command("reload m"), attack_after(host, 31)) == ("m reloaded", 9)


def test_a_top_level_local_is_the_new_runs_and_a_stored_table_stays_one(tower, restart):
    host = tower("""
        local rings = 0
        mod:once("x", function()
          local bell, count = { rung = 0 }, 0
          mod.storage.bell = bell
          for i = 1, 2 do
            mod:after(i, function() rings, count = rings + 1, count + i bell.rung = count end)
          end
        end)
        mod:command("ask", function() return rings .. " " .. mod.storage.bell.rung end)
        """)
    restart(host)
    host.command("wait 3")
    assert (host.command("ask"), host.faults) == ("2 3", [])


def test_start_ups_timers_keep_their_time_left_and_run_again_once_fired(tower, restart):
    host = tower("""
        local hero = mod.game.hero
        for gain = 1, 2 do mod:after(5 * gain, function() hero.atk = hero.atk + gain end) end
        mod:every(7, function() hero.atk = hero.atk + 100 end)
        """)
    assert attack_after(host, 6) == 11
    restart(host)
    assert [attack_after(host, seconds) for seconds in (1.5, 3, 1)] == [111, 113, 114]


def test_what_a_restart_loses_is_named_with_its_line_unless_it_is_transient(tower, mods):
    host = tower("""
        mod:command("go", function()
          mod:spawn(function() mod:wait(9) end)
          mod:every(1, function() end)
          mod.game.hero:add_modifier("atk", { flat = 1 })
          local task = coroutine.create(print)
          mod:after(9, function() return task end)
          mod:spawn(function() mod:wait(8) end, { transient = true })
          mod:after(9, function() error("saved") end, { transient = true })
        end)
        """)
    host.command("go")
    lines = host.command("reload m").splitlines()[1:]
    assert sorted(line.partition(" is lost")[0] for line in lines) == [
        f"m: {mods.line('m.lua', 2)}: a waiting task",
        f"m: {mods.line('m.lua', 3)}: mod.every",
        f"m: {mods.line('m.lua', 4)}: add_modifier",
        f"m: {mods.line('m.lua', 6)}: mod.after",
    ]
    assert (attack_after(host, 10), host.faults) == (10, [])


@pytest.mark.parametrize("how", ["reload", "restore"])
def test_hooks_and_callbacks_from_play_are_named_when_lost(how, tower, mods, tmp_path):
    host = tower("""
        local hook = { on_step_end = function() end }
        mod:once("first", function() mod.events:on("rang", function() end) end)
        mod:command("go", function()
          mod.game.hero.mover:add_hook(hook)
          mod:command("later", function() end)
        end)
        """)
    host.command("go")
    host.save(tmp_path / "a.json")
    reply = host.command("reload m" if how == "reload" else f"restore {tmp_path / 'a.json'}")
    assert sorted(line.partition(" is lost")[0] for line in reply.splitlines()[1:]) == [
        f'm: {mods.line("m.lua", 2)}: on("rang")',
        f"m: {mods.line('m.lua', 4)}: add_hook",
        f'm: {mods.line("m.lua", 5)}: command("later")',
    ]
    assert host.command("reload m") == "m reloaded"


def test_a_hook_that_start_up_adds_again_is_not_lost_even_after_an_edit(tower, mods):
    code = """
        local hook = { on_step_end = function() end }
        if mod.storage.cursed then mod.game.hero.mover:add_hook(hook) end
        mod:command("curse", function()
          mod.storage.cursed = true
          mod.game.hero.mover:add_hook({ on_step_end = hook.on_step_end })
        end)
        """
    host = tower(code)
    host.command("curse")
    mods.write("m.lua", "-- A line that moves the others.\n" + code)
    assert host.command("reload m") == "m reloaded"
    host.command("curse")  # Now there are two, and start-up adds one.
    assert "add_hook is lost" in host.command("reload m")


def test_what_on_mod_loaded_adds_for_a_later_mod_is_not_lost(tower, mods, tmp_path):
    mods.write("z.lua", "")
    host = tower("""
        function on_mod_loaded(mod, id)
          if id == "z" then mod:command("with_z", function() return "yes" end) end
        end
        """)
    host.save(tmp_path / "a.json")
    assert "lost" not in host.command(f"restore {tmp_path / 'a.json'}")
    assert host.command("with_z") == "yes"


def test_music_from_play_is_named_when_lost_unless_start_up_plays_it_again(tower, mods):
    mods.write("band/a.wav", "RIFF....WAVE")
    mods.write(
        "band/main.lua",
        """
        if mod.storage.is_on then mod.sound:music("a.wav") end
        mod:command("once", function() mod.sound:play("a.wav") end)
        mod:command("tune", function() mod.sound:music("a.wav") end)
        mod:command("keep", function() mod.storage.is_on = true end)
        """,
    )
    host = tower("")
    host.command("once")
    assert host.command("reload band") == "band reloaded"
    host.command("tune")
    assert 'main.lua:3: music("a.wav") is lost' in host.command("reload band")
    host.command("tune")
    host.command("keep")
    assert host.command("reload band") == "band reloaded"
    assert host.sound.current_music.file.name == "a.wav"


def test_undo_takes_back_hooks_and_tasks_and_brings_back_ended_hooks(tower):
    host = tower("""
        local A, Act, hero, s = mod.actions, {}, mod.game.hero, mod.storage
        local function count(name)
          return hero.mover:add_hook { on_step_end = function() s[name] = true end }
        end
        local old = count("old")
        function Act:swap(ctx)
          old:unload()
          count("new")
          mod:spawn(function() mod:wait(1) s.task = true end)
        end
        local act = mod.services:register("act", Act)
        mod:script("t", { A.menu("?", { "go", act:swap(), A.say("b") }, { "no" }) })
        """)
    host.scripts.play("m:t")
    for line in ("choose 1", "back", "choose 2", "up", "wait 2"):
        host.command(line)
    assert (host.mods["m"].storage, host.faults) == ({"old": True}, [])


def test_undo_brings_back_a_slain_enemy_with_each_hook_once(tower):
    host = tower("""
        local A, Act, s = mod.actions, {}, mod.storage
        local bat = mod.game.hero.map:spawn_enemy("bat", 4, 11)
        local function count(enemy, name)
          enemy.mover:add_hook { on_step_end = function() s[name] = (s[name] or 0) + 1 end }
        end
        count(bat, "direct")
        mod:each(mod.game.enemies, function(enemy) count(enemy, "each") end)
        function Act:slay(ctx) bat:remove() end
        mod:script("t", { A.say("a"), mod.services:register("act", Act):slay(), A.say("b") })
        mod:command("turn", function() bat.mover:move { "right" } end)
        """)
    host.scripts.play("m:t")
    for line in ("next", "back", "next", "back", "turn"):
        host.command(line)
    assert (host.mods["m"].storage, host.faults) == ({"direct": 1, "each": 1}, [])


WARDS = {
    "lua": """
        function awake(mod)
          local ward, expired, tally, Bar = nil, 0, { n = 0 }, { served = 0 }
          function Bar:serve(ctx) mod:after(1, function() self.served = self.served + 1 end) end
          mod:script("bar", { mod.services:register("bar", Bar):serve() })
          mod:command("on", function()
            ward = mod.game.hero:add_modifier("atk", { flat = 50 })
            mod:after(30, function() ward:cancel() expired, tally.n = expired + 1, tally.n + 1 end)
          end)
          mod:command("off", function() ward:cancel() end)
          mod:command("ask", function() return expired .. tally.n .. Bar.served end)
        end
        """,
    "py": """
        from modhost import Service
        class Bar(Service):
            served = 0
            def tally(self): self.served += 1
        def awake(mod):
            ward, expired, tally, bar = None, 0, {"n": 0}, mod.services.register("bar", Bar())
            bar.on("serve", lambda ctx: mod.after(1, bar.tally) and None)
            mod.script("bar", [bar.trigger("serve")])
            def expire():
                nonlocal expired
                ward.cancel()
                expired, tally["n"] = expired + 1, tally["n"] + 1
            def on():
                nonlocal ward
                ward = mod.game.hero.add_modifier("atk", flat=50)
                mod.after(30, expire)
            mod.command("on", on)
            mod.command("off", lambda: ward.cancel())
            mod.command("ask", lambda: f"{expired}{tally['n']}{bar.served}")
        """,
}


@pytest.mark.parametrize("language", WARDS)
def test_a_timer_goes_on_sharing_awakes_variables_and_objects(tower, restart, language):
    host = tower(WARDS[language])
    host.command("on")
    host.scripts.play("m:bar")
    restart(host)
    restart(host)
    host.command("off")
    assert (attack_after(host, 0), attack_after(host, 31)) == (10, 10)
    assert (host.command("ask"), host.faults) == ("111", [])


def test_a_timer_from_a_module_that_is_required_in_play_is_kept(mods, start, game):
    mods.write("m/main.lua", 'mod:command("light", function() require("fuse")(3) end)')
    mods.write("m/fuse.lua", "return function(n) mod:after(n, function() mod.game:note(n) end) end")
    host = start(game)
    host.command("light")
    host.restore(host.snapshot())
    host.tick(4)
    assert game.notes == [3]
