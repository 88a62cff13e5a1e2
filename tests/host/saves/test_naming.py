"""No loss is silent, and what is no loss is not named."""

import pytest

from modhost.tower import Tower
from tests.support import modhost

HEAD = "local hero, s = mod.game.hero, mod.storage\n"
STEP = "hero.mover:add_hook { on_step_end = function() hero.gold = hero.gold + 1 end }"


def test_a_listener_is_named_though_an_edit_adds_another_to_its_event(tower, mods):
    code = 'mod:command("go", function()\n  mod.events:on("enter", function() a = 1 end)\nend)'
    host = tower(code)
    host.command("go")
    mods.write("m.lua", f'{code}\nmod.events:on("enter", function() b = 2 end)')
    assert f'{mods.line("m.lua", 2)}: on("enter") is lost' in host.command("reload m")


def test_the_cure_is_keep(tower):
    host = tower(f'{HEAD}mod:command("go", function() {STEP} end)')
    host.command("go")
    assert "Make the call inside mod.keep" in host.command("reload m")


def test_music_that_has_replaced_start_ups_is_named(mods, start):
    for name in "ab":
        mods.write(f"m/{name}.wav", "RIFF....WAVE")
    play = 'mod.sound:music("a.wav") mod:command("go", function() mod.sound:music("b.wav") end)'
    mods.write("m/main.lua", play)
    host = start(Tower())
    host.command("go")
    assert 'music("b.wav") is lost' in host.command("reload m")


@pytest.mark.parametrize(
    "code",
    [
        f"mod:transient(function() {STEP} mod:spawn(function() mod:wait(9) end) end)",
        "mod:transient(function() mod:after(9, error) end)",
        'local bat = hero.map:spawn_enemy("bat", 4, 9) '
        "bat:add_hook { on_after_combat = function() end } bat:remove()",
        'mod:script("t", { mod.actions.wait(0.1) }):play()',
        "mod:defer(function() end)",
    ],
    ids=["transient", "a transient timer", "its object is gone", "an ended script", "a defer"],
)
def test_what_is_no_loss_is_not_named(tower, restart, log, tmp_path, code):
    host = tower(f'{HEAD}mod:command("go", function() {code} end)')
    host.command("go")
    host.command("wait 1")
    assert host.save(tmp_path / "a.json") == []
    restart(host)
    host.command("wait 10")
    assert ([line for line in log() if "lost" in line], host.faults) == ([], [])


def test_the_reply_to_save_names_a_waiting_task(tower, tmp_path):
    host = tower('mod:command("go", function()\n  mod:spawn(function() mod:wait(9) end)\nend)')
    host.command("go")
    assert "m.lua:2: a waiting task is left out" in host.command(f"save {tmp_path / 'a.json'}")


def test_check_fails_on_a_loss(mods):
    mods.write("m.lua", f"{HEAD}function on_tick() done = done or {STEP} end")
    done = modhost(mods, "check", "--seconds", "1")
    assert (done.returncode, "m.lua:2: add_hook is lost" in done.stdout) == (1, True)


def test_a_tests_restart_fails_on_a_loss_and_the_test_on_a_change_that_a_keep_repeats(mods):
    mods.write(
        "m/main.lua",
        f"""{HEAD}mod:command("bare", function() {STEP} end)
        mod:command("kept", function() mod:keep(function() {STEP} end) end)
        mod:command("gift", function() mod:keep(function() hero.gold = hero.gold + 1 end) end)""",
    )
    mods.write(
        "m/test_m.lua",
        "".join(
            f'function test_{name}(t) t:command("{name}") t:restart() end\n'
            for name in ("bare", "kept", "gift")
        ),
    )
    test = 'def test_python(modhost):\n    modhost.command("bare")\n    modhost.restart()'
    mods.write("m/test_m.py", test)
    said = modhost(mods, "test").stdout
    assert "3 failed, 1 passed" in said
    assert said.count("main.lua:2: add_hook is lost: it began in play") >= 2
    assert "restarting it changed game.hero" in said


LIBRARY = f"""{HEAD}
    mod:export("bless", function() {STEP} end)
    mod:export("later", function(seconds, key) mod:after(seconds, function() s[key] = true end) end)
    mod:export("tick", function() mod:every(4, function() s.ticks = (s.ticks or 0) + 1 end) end)
    """


@pytest.fixture
def caller(mods, start):
    def caller(code):
        mods.write("lib.lua", LIBRARY)
        mods.write("m/mod.toml", 'depends = ["lib"]')
        mods.write("m/main.lua", f'lib = mod:api("lib") {code}')
        return start(Tower())

    return caller


def test_what_a_library_adds_for_a_start_up_is_replaced_when_that_runs_again(caller, restart, log):
    host = caller("lib.bless() lib.tick()")
    for _ in range(3):
        host.command("wait 3")
        restart(host)
    host.command("up")
    assert (host.game.hero.gold, host.mods["lib"].storage) == (1, {"ticks": 2})
    assert [line for line in log() if "lost" in line] == []


def test_a_librarys_timer_for_a_start_up_swallows_none_from_play(caller, restart):
    host = caller('lib.later(1, "greeted")')
    host.command("wait 2")
    host.command('lua m lib.later(60, "paid")')
    restart(host)
    host.command("wait 61")
    assert host.mods["lib"].storage == {"greeted": True, "paid": True}


@pytest.mark.parametrize("when", ["{}", 'mod:once("k", function() {} end)'])
def test_a_failed_start_takes_back_what_a_library_has_registered_for_it(caller, when):
    host = caller(when.format('lib.bless() lib.later(1, "rang")') + ' error("a slip")')
    host.command("up")
    host.command("wait 2")
    assert (host.mods["m"].state, host.game.hero.gold, host.mods["lib"].storage) == (
        "failed",
        0,
        {},
    )


def test_a_librarys_hook_from_play_is_named_when_the_library_restarts(caller, mods):
    host = caller("")
    host.command("lua m lib.bless()")
    assert f"lib: {mods.line('lib.lua', 3)}: add_hook is lost" in host.command("reload lib")


@pytest.mark.parametrize(
    ("export", "loss"),
    [
        ("mod:after(3, fn)", "lib's mod.after is lost: it began in play"),
        ("hero.mover:add_hook { on_step_end = fn }", "lib's add_hook is lost: it began in play"),
        ("mod.caller:defer(function() end)", "the work of the export is lost: it began in play"),
    ],
)
@pytest.mark.parametrize("scope", ["pcall(", "mod:keep(", "mod:transient("])
def test_what_a_library_cannot_keep_without_its_caller_is_named(mods, start, export, loss, scope):
    mods.write("lib.lua", f'{HEAD}mod:export("use", function(fn) {export} end)')
    use = 'function() mod:api("lib").use(function() end) end'
    mods.write("m.lua", f'mod:command("go", function() {scope}{use}) end)')
    host = start(Tower())
    host.command("go")
    reply = host.command("reload m")
    if scope == "pcall(":
        assert f"m: {mods.line('m.lua', 1)}: {loss}" in reply
    else:
        assert reply == "m reloaded"


def test_a_keep_that_outlives_its_library_is_named(mods, start, restart, log):
    mods.write("lib.lua", LIBRARY)
    bless = 'local function bless() mod:api("lib").bless() end\n'
    mods.write("m.lua", bless + 'mod:command("go", function() mod:keep(bless) end)')
    host = start(Tower())
    host.command("go")
    restart(host)
    assert [line for line in log() if "lost" in line] == []
    host.command("reload lib")
    [line] = [line for line in log() if "lost" in line]
    assert "lib's part of this keep is lost: lib has stopped since. List it under 'depends'" in line
