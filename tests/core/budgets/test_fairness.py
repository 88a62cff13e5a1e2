"""A budget counts a mod's own work, and a mod that keeps the game slow is stopped."""

import sys
import time

import pytest

from modhost import Limits, SyncHost
from modhost.tower import Tower
from tests.lua.confined import Case, outcomes

TIMED = {"call_seconds": 0.2, "tick_seconds": 0.3, "call_instructions": 10**12}
SLOW = {"slow_tick_seconds": 0.02, "slow_seconds": 0.3}
SLEEPER = "import time\ndef awake(mod): mod.game.paddle.add_hook(on_hit=lambda: time.sleep({}))"
BRISK = """
    def awake(mod):
        mod.game.paddle.add_hook(on_hit=lambda: sum(range(5000)) and None)
"""


def busy(seconds):
    return f"local t = os.clock() while os.clock() - t < {seconds} do end"


def both(lua, python, limits, **options):
    return {"lua": Case(lua, limits, **options), "py": Case(python, limits, python=True, **options)}


def every_tick(lua, python, limits=SLOW, **options):
    lua = f"local n = 0 mod:every(0, function() n = n + 1 {lua} end)"
    python = f"ticks = itertools.count(1)\ndef tick():\n  n = next(ticks)\n  {python}\n"
    return both(lua, python + "mod.every(0, tick)", limits, **options)


CASES = {
    "suspended": both(
        "game:suspend_soon(0.6) while not game:resumed() do end game:note('done')",
        "game.suspend_soon(0.6)\nwhile not game.resumed(): pass\ngame.note('done')",
        TIMED,
    ),
    "another's slow hook": both(
        "for i = 1, 100 do paddle:hit() end game:note('done')",
        "for _ in range(100): paddle.hit()\ngame.note('done')",
        {"call_seconds": 0.1},
        files={"b.py": SLEEPER.format(0.004)},
    ),
    "another's quick hook without end": both(
        "while true do paddle:hit() end",
        "while True: paddle.hit()",
        {"tick_seconds": 0.15},
        files={"b.py": BRISK},
    ),
    "another's slow hook without end": both(
        "while true do paddle:hit() end",
        "while True: paddle.hit()",
        {"tick_seconds": 0.4},
        files={"b.py": SLEEPER.format(0.0012)},
    ),
    "slow by a flood": every_tick(
        "for i = 1, 500 do paddle:hit() end",
        "for _ in range(500): paddle.hit()",
        seconds=5,
        files={"b.py": BRISK},
    ),
    "stutters": every_tick(
        "game:dawdle(n % 9 == 0 and n < 99 and 0.09 or 0)",
        "game.dawdle(0.09 * (n % 9 == 0 and n < 99))",
        {"slow_tick_seconds": 0.02},
        seconds=1,
    ),
    "slow": every_tick(busy(0.04), "time.sleep(0.04)", seconds=5),
    "slow in the game's code": every_tick("game:dawdle(0.04)", "game.dawdle(0.04)", seconds=5),
    "slow every other tick": every_tick(
        "game:dawdle(n % 2 * 0.08)", "game.dawdle(n % 2 * 0.08)", seconds=5
    ),
    "one long tick": every_tick(
        "if n == 2 then game:dawdle(0.4) end", "n == 2 and game.dawdle(0.4)", seconds=0.1
    ),
    "slow through another": every_tick(
        "paddle:hit()", "paddle.hit()", seconds=5, files={"b.py": SLEEPER.format(0.04)}
    ),
}
if sys.platform == "win32":
    del CASES["suspended"]
outcome = outcomes(
    {f"{name} {lang}": case for name, cases in CASES.items() for lang, case in cases.items()}
)
languages = pytest.mark.parametrize("language", ["lua", "py"])


@languages
@pytest.mark.parametrize("name", [n for n in ("suspended", "another's slow hook") if n in CASES])
def test_time_that_is_not_the_mods_own_counts_for_nothing(name, language):
    result = outcome(f"{name} {language}")
    assert (result.faults, result.notes) == ([], ["done"])


@languages
@pytest.mark.parametrize("speed", ["quick", "slow"])
def test_an_endless_loop_is_not_blamed_on_the_hook_that_it_triggers(speed, language):
    result = outcome(f"another's {speed} hook without end {language}")
    assert [mod for mod, *_ in result.faults] == ["a"]
    assert result.states["b"] == "loaded"


@languages
@pytest.mark.parametrize(
    "name", ["slow", "slow in the game's code", "slow every other tick", "slow by a flood"]
)
def test_a_mod_that_keeps_the_game_slow_is_named_and_then_stopped(name, language):
    result = outcome(f"{name} {language}")
    [(mod, where, message)] = result.faults
    assert (mod, where.partition(":")[0], result.states["a"]) == ("a", f"main.{language}", "failed")
    assert "Limits.slow_tick_seconds" in message
    assert ["slowing the game down" in line for line in result.log] == [True, False]


@languages
def test_a_mod_that_makes_the_game_stutter_is_named_but_not_stopped(language):
    [line] = outcome(f"stutters {language}").log
    assert line.startswith("a: ")
    assert "slowing the game down" in line


def test_work_in_a_task_of_the_mods_own_making_counts(mods, start):
    source = """
        import asyncio, time
        def awake(mod):
            async def work():
                while True:
                    await mod.wait(0)
                    end = time.time() + 0.2
                    while time.time() < end: pass
            mod.spawn(lambda: asyncio.gather(work()))
    """
    mods.write("a.py", source)
    host = start(limits=Limits(**SLOW))
    host.command("wait 1")
    assert ["slow_tick_seconds" in each.message for each in host.faults] == [True]


@languages
def test_one_long_tick_is_allowed(language):
    assert outcome(f"one long tick {language}").log == []


@languages
def test_the_slow_hook_is_stopped_and_not_the_mod_that_triggers_it(language):
    result = outcome(f"slow through another {language}")
    assert ([mod for mod, *_ in result.faults], result.states["a"]) == (["b"], "loaded")


def test_hooks_that_the_game_fires_between_ticks_count(mods, game, start):
    mods.write("a.py", SLEEPER.format(0.004))
    host = start(limits=Limits(**SLOW))
    for _ in range(100):
        for _ in range(10):
            game.paddle.hit()
        host.tick()
    assert host.mods["a"].state == "failed"


def test_a_game_that_is_slow_by_itself_blames_no_mod(mods, game, start, log):
    mods.write("a.py", SLEEPER.format(0.001))
    host = start(limits=Limits(slow_tick_seconds=0.005, slow_seconds=0.05))
    for _ in range(4):  # A turn-based game, which draws many frames between two ticks.
        for _ in range(10):
            game.paddle.hit()
            time.sleep(0.01)
        host.tick()
    assert log() == []


def test_the_moves_that_a_mod_starts_are_its_own_work(mods):
    source = """
        mod:spawn(function()
          while true do mod.game.hero.mover:move("face_up") end
        end)
    """
    mods.write("a.lua", source)
    with SyncHost(Tower(), mods, limits=Limits(tick_seconds=0.1)) as host:
        host.tick()
        assert "Limits.tick_seconds" in host.faults[0].message


def test_anothers_large_state_never_fails_a_script(mods):
    hoard = """
        def awake(mod):
            mod.storage["all"] = [{"n": n} for n in range(5000)]
            mod.export("touch", lambda: mod.storage.update(n=mod.storage.get("n", 0) + 1))
    """
    talk = """
        local lines = {}
        for n = 1, 20 do lines[n] = mod.actions.say("line " .. n) end
        local script = mod:script("talk", lines)
        mod:command("talk", function()
          local run = script:play()
          repeat mod:api("hoard").touch() until not run:advance()
          return run.state
        end)
    """
    mods.write("hoard.py", hoard)
    mods.write("talk.lua", talk)
    with SyncHost(object(), mods, limits=Limits(call_seconds=0.2, tick_seconds=0.2)) as host:
        assert (host.command("talk"), host.faults) == ("ended", [])
