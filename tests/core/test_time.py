import re

import anyio
import pytest
from trio.testing import MockClock

from modhost import Host, ModError, SyncHost
from modhost.world import World

WAITERS = {
    "a.lua": """
        mod:each(mod.game.layers, function(layer)
          layer:add_hook { on_open_door = function() mod:wait(1) end }
        end)
    """,
    "b.py": """
        def awake(mod):
            async def on_open_door():
                await mod.wait(1)
            mod.each(mod.game.layers, lambda layer: layer.add_hook(on_open_door=on_open_door))
    """,
    "c.lua": """
        mod:each(mod.game.layers, function(layer)
          layer:add_hook { on_open_door = function() assert(pcall(mod.wait, mod, 1)) end }
        end)
    """,
}


@pytest.fixture
def door(mods):
    for name, source in WAITERS.items():
        mods.write(name, source)
    world = World()
    layer = world.add_map("floor", 3, 3).add_layer("ground")
    layer.set_block(world.blocks.define("door", solid=True), 1, 1)
    return world, layer


@pytest.mark.anyio
async def test_three_mods_that_each_wait_a_second_open_a_door_after_one(mods, door):
    world, layer = door
    async with Host(world, mods=mods) as host:
        host.start(layer.open_door, 1, 1)
        for _ in range(59):
            await host.tick(1 / 60)
        assert layer.get_block(1, 1) != 0
        await host.tick(1 / 60)
        assert (layer.get_block(1, 1), host.faults) == (0, [])


def test_sync_host_opens_that_door_after_one_second_too(start, door):
    world, layer = door
    host = start(world)
    host.run(layer.open_door, 1, 1)
    assert (layer.get_block(1, 1), host.faults) == (0, [])
    assert host.clock.now == pytest.approx(1)


@pytest.mark.anyio
async def test_due_work_runs_by_time_then_load_order_then_sequence(mods, game):
    mods.write(
        "a.py",
        """
        def awake(mod):
            async def task():
                await mod.wait(0.5)
                mod.game.note("a task")
            mod.after(0.5, lambda: mod.game.note("a timer"))
            mod.spawn(task)
        def on_tick(mod, dt):
            mod.game.note("a tick", dt)
        """,
    )
    mods.write(
        "b.lua",
        """
        mod:after(0.5, function() mod.game:note("b late") end)
        mod:after(0.25, function() mod.game:note("b early") end)
        """,
    )
    async with Host(game, mods=mods) as host:
        await host.reload("a")
        await host.tick(1)
    assert game.notes == ["b early", "a timer", "a task", "b late", ("a tick", 1)]


def test_a_wait_of_zero_ends_in_the_next_tick(mods, game, start):
    mods.write("a.lua", "mod:spawn(function() while true do mod:wait(0) mod.game:note(1) end end)")
    host = start()
    for _ in range(3):
        host.tick(0)
    assert game.notes == [1, 1, 1]


def test_every_keeps_its_beat_and_stops_when_cancelled(mods, game, start):
    mods.write(
        "a.lua",
        """
        local beats, timer = 0, nil
        timer = mod:every(0.1, function()
          beats = beats + 1
          mod.storage.beats = beats
          if beats == 25 then timer:cancel() end
        end)
        """,
    )
    host = start()
    host.command("wait 2")
    assert host.mods["a"].storage == {"beats": 20}
    host.command("wait 2")
    assert host.mods["a"].storage == {"beats": 25}


def test_every_does_not_overlap_a_run_that_still_waits(mods, game, start):
    mods.write("a.lua", "mod:every(1, function() mod.game:note('go') mod:wait(2.5) end)")
    start().command("wait 5")
    assert game.notes == ["go", "go"]


def test_cancelling_a_task_runs_its_cleanup_and_no_more(mods, game, start):
    mods.write(
        "a.lua",
        """
        local task = mod:spawn(function()
          local _ <close> = setmetatable({}, { __close = function() mod.game:note("lua") end })
          pcall(mod.wait, mod, 5)
          mod.game:note("too far")
        end)
        mod:after(1, function() task:cancel() end)
        """,
    )
    mods.write(
        "b.py",
        """
        def awake(mod):
            async def work():
                try:
                    await mod.wait(5)
                    mod.game.note("too far")
                finally:
                    mod.game.note("python")
            mod.after(1, mod.spawn(work).cancel)
        """,
    )
    host = start()
    host.command("wait 6")
    assert (game.notes, host.faults) == (["lua", "python"], [])


@pytest.mark.anyio
async def test_a_tick_does_not_wait_for_real_io(mods, game):
    game.gate = anyio.Event()
    mods.write(
        "a.py",
        """
        def awake(mod):
            async def on_break():
                await mod.game.gate.wait()
                mod.game.note("through")
            mod.game.paddle.add_hook(on_break=on_break)
        """,
    )
    async with Host(game, mods=mods) as host:
        task = host.start(game.paddle.smash)
        await host.tick(1)
        assert (task.done, game.notes) == (False, [])
        game.gate.set()
        await task
        assert game.notes == ["through"]


@pytest.mark.anyio
async def test_a_hook_may_use_cancel_scopes_and_task_groups_around_game_time(mods, game):
    mods.write(
        "a.py",
        """
        import anyio
        def awake(mod):
            async def on_break():
                async with anyio.create_task_group() as group:
                    group.start_soon(mod.wait, 100)
                    await mod.wait(0.1)
                    group.cancel_scope.cancel()
                mod.game.note("done")
            mod.game.paddle.add_hook(on_break=on_break)
        """,
    )
    async with Host(game, mods=mods) as host:
        await host.run(game.paddle.smash)
        assert (game.notes, host.faults) == (["done"], [])
        assert host.clock.now < 1


@pytest.mark.anyio
@pytest.mark.parametrize(
    "anyio_backend", ["asyncio", ("trio", {"clock": MockClock(autojump_threshold=0)})]
)
async def test_awaiting_game_time_while_nothing_ticks_points_to_run(mods, game, log):
    mods.write("a.lua", "mod.game.paddle:add_hook { on_break = function() mod:wait(1) end }")
    async with Host(game, mods=mods), anyio.create_task_group() as group:
        began = anyio.current_time()
        group.start_soon(game.paddle.smash)
        with anyio.fail_after(20):
            while not any("host.run" in line for line in log()):
                await anyio.sleep(0.05)
        assert anyio.current_time() - began > 1.9
        group.cancel_scope.cancel()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.lua", "function awake(mod)\n  mod:wait(1)\nend"),
        ("a.py", "async def awake(mod):\n    await mod.wait(1)"),
    ],
)
def test_waiting_for_game_time_in_awake_points_to_spawn(mods, start, name, source):
    mods.write(name, source)
    (fault,) = start().faults
    assert fault.where == mods.line(name, 2)
    assert "spawn" in fault.message


@pytest.mark.parametrize("seconds", ["-1", "0/0", "math.huge"])
def test_a_wait_that_is_no_length_of_time_is_refused(mods, start, seconds):
    mods.write("a.lua", f"mod:after({seconds}, print)")
    assert re.search("not a valid duration|cannot be NaN", start().faults[0].message)


def test_tasks_that_keep_spawning_each_other_end_in_a_fault(mods, start):
    mods.write(
        "a.py", "def awake(mod):\n    def again(): mod.spawn(again); mod.spawn(again)\n    again()"
    )
    host = start()
    host.tick()
    assert "keep triggering each other" in host.faults[0].message


def test_the_games_own_error_comes_out_of_run_or_else_the_next_tick(start):
    async def broken():
        raise KeyError("the game's")

    host = start()
    with pytest.raises(KeyError):
        host.run(broken)
    host.tick()
    host.start(broken)
    with pytest.raises(KeyError):
        host.tick()


def test_a_host_that_was_not_entered_says_so(mods, game):
    with pytest.raises(ModError, match="Enter it first"):
        SyncHost(game, mods).tick()
