"""A host belongs to the thread and the event loop that enter it."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest

from modhost import Fault, Host, ModError, SyncHost

CALLS = {
    "tick": (),
    "rescan": (),
    "new_game": (),
    "end_game": (),
    "report": (Fault("a", "", "its sprite is damaged"),),
    "command": ("mods",),
    "run": (int,),
    "start": (int,),
    **dict.fromkeys(["load", "unload", "reload", "enable", "disable", "trust"], ("a",)),
    "snapshot": (),
    **dict.fromkeys(["install", "save", "restore"], ("file",)),
}
SLOW = """
mod.game.paddle:add_hook { on_break = function() mod:wait(0.1) mod.game:note("broke") end }
"""


@pytest.fixture(autouse=True)
def one_mod(mods, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mods.write("a.lua", SLOW)


def in_thread(function, *args):
    with ThreadPoolExecutor(1, "worker") as pool:
        return pool.submit(function, *args).result(20)


def assert_refused_in_thread(function, *args):
    with pytest.raises(ModError, match="cannot be used from 'worker_0'"):
        in_thread(function, *args)


def assert_untouched(host, tmp_path):
    assert (host.mods["a"].state, host.faults, host.game.notes) == ("loaded", [], ["broke"])
    assert [path.name for path in tmp_path.rglob("*")] == ["mods", "a.lua"]


@pytest.mark.parametrize("kind", [Host, SyncHost])
def test_every_public_method_is_tried_here(kind):
    methods = {name for name, _ in inspect.getmembers(kind, inspect.isfunction)}
    assert {name for name in methods if not name.startswith("_")} == set(CALLS)


@pytest.mark.parametrize("during_a_tick", [False, True])
def test_sync_host_refuses_every_call_from_another_thread(start, game, tmp_path, during_a_tick):
    host = start()
    task = host.start(game.paddle.smash)

    def try_all():
        for name, args in {**CALLS, "__exit__": ()}.items():
            assert_refused_in_thread(getattr(host, name), *args)
        assert_refused_in_thread(lambda: host.has_unsaved_progress)
        assert_refused_in_thread(task.cancel)

    host.run(try_all) if during_a_tick else try_all()
    host.run(task.join)
    assert_untouched(host, tmp_path)


def test_sync_host_made_on_one_thread_runs_on_another(mods, game, tmp_path):
    host = SyncHost(game, mods, watch=True)

    def play():
        with host:
            host.run(game.paddle.smash)
            assert_untouched(host, tmp_path)
            host.save("file")

    in_thread(play)
    assert (tmp_path / "file").exists()


def test_sync_host_refuses_a_call_from_inside_another_event_loop(start):
    host = start()

    async def main():
        host.tick()

    with pytest.raises(ModError, match="another event loop"):
        asyncio.run(main())
    host.tick()
    assert host.clock.ticks == 1


async def call(method, *args):
    await method(*args)


@pytest.mark.anyio
async def test_host_refuses_every_call_from_another_thread(mods, game, tmp_path):
    async with Host(game, mods) as host:
        for name, args in {**CALLS, "__aexit__": ()}.items():
            assert_refused_in_thread(anyio.run, call, getattr(host, name), *args)
        assert_refused_in_thread(anyio.run, host.clock.wait, 1)
        await host.run(game.paddle.smash)
        assert_untouched(host, tmp_path)


@pytest.mark.parametrize("other", ["asyncio", "trio"])
def test_host_refuses_every_call_from_another_event_loop(mods, game, tmp_path, other):
    with asyncio.Runner() as runner:
        host = runner.run(Host(game, mods).__aenter__())
        for name, args in {**CALLS, "__aexit__": ()}.items():
            with pytest.raises(ModError, match="another event loop"):
                anyio.run(call, getattr(host, name), *args, backend=other)
        runner.run(host.run(game.paddle.smash))
        assert_untouched(host, tmp_path)
        runner.run(host.__aexit__())


def test_another_thread_can_pass_a_call_to_the_hosts_loop(mods, game, tmp_path):
    async def main():
        loop = asyncio.get_running_loop()
        async with Host(game, mods) as host:

            def save():
                asyncio.run_coroutine_threadsafe(host.save("file"), loop).result(20)
                return (tmp_path / "file").exists()

            return await asyncio.to_thread(save)

    assert asyncio.run(main())
