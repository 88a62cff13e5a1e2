"""Async dispatch, on asyncio and on trio."""

import anyio
import pytest

from tests.hooks.workshop import both, lua, py

pytestmark = pytest.mark.anyio


def python_waiting(name, seconds=1):
    return py(f"""
    async def on_open():
        note("{name} starts"); await mod.wait({seconds}); note("{name} ends")
    a.add_hook(on_open=on_open)
    """)


def lua_waiting(name, seconds=1):
    return lua(f"""a:add_hook {{ on_open = function()
      note("{name} starts") mod:wait({seconds}) note("{name} ends")
    end }}""")


WAITING = pytest.mark.parametrize("waiting", [python_waiting, lua_waiting])
PLAIN_PY = py("a.add_hook(on_open=lambda: note('py'))")
PLAIN_LUA = lua("a:add_hook { on_open = function() note('lua') end }")


async def test_hooks_start_in_order_and_the_caller_goes_on_after_the_last(hosting, shop):
    mods = {"m1": python_waiting(1), "m2": PLAIN_LUA, "m3": lua_waiting(3, 0.5), "m4": PLAIN_PY}
    async with hosting(**mods, m5=lua_waiting(5), m6=python_waiting(6)) as host:
        await host.run(shop.a.open)
        assert host.clock.now == pytest.approx(1)
    starts = ["1 starts", "lua", "3 starts", "py", "5 starts", "6 starts"]
    assert shop.take() == [*starts, "3 ends", "1 ends", "5 ends", "6 ends"]


def test_three_waits_of_a_second_take_one_second_on_a_sync_host(play, shop):
    host = play(m1=python_waiting(1), m2=lua_waiting(2), m3=python_waiting(3))
    host.run(shop.a.open)
    assert (host.clock.now, len(shop.take())) == (pytest.approx(1), 6)


async def test_hooks_that_wait_for_real_io_run_side_by_side_with_no_tick(hosting, shop):
    shop.signal = anyio.Event()
    waits = py("async def f(): await game.signal.wait(); note(1)\na.add_hook(on_open=f)")
    sets = py("async def f(): game.signal.set(); note(2)\na.add_hook(on_open=f)")
    async with hosting(m1=waits, m2=sets) as host:
        with anyio.fail_after(5):
            await shop.a.open()
        assert (shop.take(), host.clock.ticks) == ([2, 1], 0)


FAILS_LATE = both(
    """
    async def on_open():
        note("tried"); await mod.wait(0.1)
        if game.broken: raise ValueError("boom")  # here
    a.add_hook(on_open=on_open)
    """,
    """
    a:add_hook { on_open = function()
      note("tried") mod:wait(0.1)
      if game.broken then error("boom") end -- here
    end }
    """,
)


@FAILS_LATE
async def test_a_hook_that_fails_does_not_cancel_its_siblings(hosting, shop, source):
    async with hosting(m=source, z=python_waiting("z", 0.2)) as host:
        await host.run(shop.a.open)
    (fault,) = host.faults
    assert (fault.mod, fault.hook, shop.take()[-1]) == ("m", "on_open", "z ends")
    assert fault.where.endswith(source.place("m"))


@FAILS_LATE
async def test_five_failures_running_after_a_wait_switch_a_hook_off(hosting, shop, source):
    async with hosting(m=source) as host:
        for shop.broken in [True] * 4 + [False] + [True] * 7:
            await host.run(shop.a.open)
    assert (len(shop.take()), len(host.faults)) == (10, 9)


@WAITING
async def test_a_batch_goes_on_without_the_hook_of_an_unloaded_mod(hosting, shop, waiting):
    async with hosting(m1=waiting(1, 100), m2=waiting(2)) as host:
        opening = host.start(shop.a.open)
        await host.tick(0)
        await host.unload("m1")
        assert not opening.done
        await host.tick(1)
        assert opening.done
        await host.tick(100)
    assert (shop.take(), host.faults) == (["1 starts", "2 starts", "2 ends"], [])


@WAITING
async def test_cancelling_the_callers_task_cancels_the_batch(hosting, shop, waiting):
    async with hosting(m1=waiting(1), m2=waiting(2)) as host:
        opening = host.start(shop.a.open)
        await host.tick(0)
        opening.cancel()
        await host.tick(2)
        assert not host.clock.tasks
    assert (shop.take(), host.faults) == (["1 starts", "2 starts"], [])


@WAITING
async def test_cancelling_the_callers_scope_cancels_the_batch(hosting, shop, waiting):
    async with hosting(m1=waiting(1), m2=waiting(2)) as host:
        async with anyio.create_task_group() as group:
            group.start_soon(shop.a.open)
            while len(shop.notes) < 2:
                await host.tick(0)
            group.cancel_scope.cancel()
        await host.tick(2)
        assert not host.clock.tasks
    assert (shop.take(), host.faults) == (["1 starts", "2 starts"], [])


async def test_hooks_that_never_wait_run_inline_with_no_task(hosting, shop):
    async with hosting(m1=PLAIN_PY, m2=PLAIN_LUA) as host:
        batch = shop.a.hooks.on_open(shop.a)
        assert (batch.done, shop.take(), host.clock.tasks) == (True, ["py", "lua"], {})


@WAITING
async def test_a_sync_caller_starts_the_batch_and_does_not_wait(hosting, shop, waiting):
    async with hosting(m=waiting(1)) as host:
        batch = shop.a.hooks.on_open(shop.a)
        await host.tick(0.5)
        assert (batch.done, shop.take()) == (False, ["1 starts"])
        await host.tick(1)
        assert (batch.done, shop.take()) == (True, ["1 ends"])


@pytest.mark.parametrize("removed", [0, 1])
async def test_a_hook_removed_before_it_starts_never_runs_after_its_destroy(hosting, shop, removed):
    class Hook:
        async def on_open(self):
            shop.note(hooks.index(self))

    hooks = [Hook(), Hook()]
    async with hosting() as host:
        for hook in hooks:
            shop.a.add_hook(hook)
        batch = shop.a.hooks.on_open(shop.a)
        shop.a.remove_hook(hooks[removed])
        await host.run(batch.wait)
    assert shop.take() == [1 - removed]


@pytest.mark.parametrize("branches", [1, 2])
@pytest.mark.parametrize("language", [py, lua])
async def test_async_hooks_that_trigger_each_other_end_in_a_fault(
    hosting, shop, language, branches
):
    bodies = {
        py: f"async def f(): {'await a.open(); ' * branches}\na.add_hook(on_open=f)",
        lua: f"a:add_hook {{ on_open = function() {'a:open() ' * branches} end }}",
    }
    async with hosting(m=language(bodies[language])) as host:
        await host.run(shop.a.open)
    (fault,) = host.faults
    assert "keep triggering each other" in fault.message
    assert "m's on_open" in fault.message


async def test_a_hook_that_triggers_itself_after_game_time_is_no_runaway(hosting, shop):
    again = "async def f(): note(1); await mod.wait(1); a.hooks.on_open(a)\na.add_hook(on_open=f)"
    async with hosting(m=py(again)) as host:
        shop.a.hooks.on_open(shop.a)
        for _ in range(50):
            await host.tick(1)
    assert (len(shop.take()), host.faults) == (51, [])


async def test_with_no_host_the_games_error_reaches_the_caller_after_the_siblings(shop):
    async def fails():
        raise ValueError("boom")

    async def finishes():
        await anyio.lowlevel.checkpoint()
        shop.note("done")

    await shop.a.open()
    shop.a.add_hook(on_open=fails)
    shop.a.add_hook(on_open=finishes)
    with pytest.raises(ValueError, match="boom"):
        await shop.a.open()
    assert shop.take() == ["done"]


def test_with_no_host_and_no_event_loop_a_sync_callers_batch_still_runs(shop):
    async def on_open():
        await anyio.lowlevel.checkpoint()
        shop.note("done")

    shop.a.add_hook(on_open=on_open)
    shop.a.hooks.on_open(shop.a)
    assert shop.take() == ["done"]
