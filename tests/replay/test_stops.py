"""A budget stop depends on the machine, and still replays to the same state."""

import anyio
import pytest

from modhost import Limits, Replay, SyncHost
from modhost.tower import Tower

LUA = """
    local hero = mod.game.hero
    local function spin()
      while {} do hero.gold = hero.gold + 1 mod.storage.n = hero.gold end
    end
    {}
"""
ON_STEP = "hero.mover:add_hook { on_step_end = spin }"
PYTHON = """
    def awake(mod):
        hero = mod.game.hero
        def spin():
            while True:
                hero.gold += 1
                mod.storage["n"] = mod.random.random()
        hero.mover.add_hook(on_step_end=spin)
"""
WITNESS = """
    mod.game.hero.mover:add_hook { on_step_end = function()
      mod.storage.gold = mod.game.hero.gold
      mod:after(0.5, function() mod.storage.later = (mod.storage.later or 0) + 1 end)
    end }
"""
QUICK = Limits(call_seconds=0.05, lifecycle_seconds=0.1)
PATIENT = Limits(call_seconds=0.2, lifecycle_seconds=0.3)


def replayed(tape, limits):
    async def play():
        async with Replay(tape, Tower(), as_recorded=True, trust=True, limits=limits) as replay:
            assert await replay.play() is None
            mods = replay.host.mods
            return replay.host.game.serialize(), {
                id: (mods[id].state, mods[id].storage) for id in mods
            }

    return anyio.run(play)


@pytest.mark.parametrize(
    ("name", "source", "limits"),
    [
        ("a.lua", LUA.format("true", ON_STEP), PATIENT),
        ("a.py", PYTHON, PATIENT),
        ("a.lua", LUA.format("true", "spin()"), PATIENT),
        ("a.lua", LUA.format("hero.gold < 30000", ON_STEP), Limits(call_seconds=60)),
    ],
    ids=["lua", "python", "while starting", "on a machine that finishes"],
)
def test_the_replay_reaches_the_recorded_state(name, source, limits, mods, tmp_path):
    mods.write(name, source)
    mods.write("witness.lua", WITNESS)
    with SyncHost(Tower(), mods, limits=QUICK, record=(tape := tmp_path / "tape")) as host:
        x, y = host.game.hero.x, host.game.hero.y
        host.command(f"goto {x} {y - 2}")
        host.command("wait 1")
        assert (host.mods["a"].state, host.game.hero.y) == ("failed", y - 2)
        state = host.game.serialize(), {id: (m.state, m.storage) for id, m in host.mods.items()}
    assert replayed(tape, limits) == state


def test_a_stop_inside_an_operation_does_not_come_before_it(mods, tmp_path):
    source = """
        def awake(mod):
            async def hold():
                await mod.wait(0.5)
                while True: pass
            mod.game.hero.mover.add_hook(on_step_start=hold)
    """
    mods.write("a.py", source)
    mods.write(
        "b.lua", "mod.game.hero.mover:add_hook { on_step_start = function() mod:wait(1) end }"
    )
    with SyncHost(Tower(), mods, limits=QUICK, record=(tape := tmp_path / "tape")) as host:
        walk = host.start(host.command, "up 2")
        host.tick(0.1)
        host.reload("a")  # It first finishes the step, which runs into the loop.
        host.disable("a")
        while not walk.done:
            host.tick(0.1)
        assert "ran too long" in host.faults[0].message
        state = host.game.serialize()
    assert '"is_starting":true' in tape.read_text(encoding="utf-8")
    assert replayed(tape, PATIENT)[0] == state


def test_a_slower_machine_stops_no_mod_that_the_recording_does_not(mods, tmp_path):
    source = """
        import time
        def awake(mod):
            def dawdle():
                end = time.monotonic() + 0.6
                while time.monotonic() < end: pass
                mod.storage["done"] = True
            mod.game.hero.mover.add_hook(on_step_end=dawdle)
    """
    mods.write("a.py", source)
    tape = tmp_path / "tape"
    with SyncHost(Tower(), mods, limits=Limits(call_seconds=60), record=tape) as host:
        host.command("up")
    assert replayed(tape, Limits(call_seconds=0.3))[1]["a"] == ("loaded", {"done": True})


@pytest.mark.parametrize(
    "wait", ["asyncio.Event().wait()", "asyncio.gather(mod.wait(0.1), mod.wait(0.2))"]
)
def test_a_hook_that_waits_through_asyncio_replays(wait, mods, tmp_path):
    source = f"""
        import asyncio
        def awake(mod):
            async def hold(): await {wait}
            mod.game.hero.mover.add_hook(on_step_end=hold)
    """
    mods.write("a.py", source)
    limits = Limits(action_seconds=1)
    with SyncHost(Tower(), mods, limits=limits, record=(tape := tmp_path / "tape")) as host:
        host.command("up 2")
        state = host.game.serialize()
    assert replayed(tape, limits)[0] == state
