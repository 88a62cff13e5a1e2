import gc

import anyio
import pytest

from modhost import Host, Limits, ModError
from tests.host.cast import RAISE, both_languages, heard, put, states

IMPATIENT = Limits(cancel_seconds=0.03, lifecycle_seconds=0.03)
UNLOAD = {"lua": "mod:unload()", "py": "mod.unload()"}


@both_languages
def test_unload_takes_dependants_first_though_each_destroy_raises(mods, game, start, language):
    for id, depends in {"c": [], "b": ["c"], "a": ["b"]}.items():
        put(mods, id, language, depends=depends, destroy=RAISE[language])
    host = start()
    host.unload("c")
    assert (game.notes[3:], heard(game)) == (["-a", "-b", "-c"], [])
    assert [(fault.mod, fault.hook) for fault in host.faults] == [(id, "destroy") for id in "abc"]
    assert states(host) == {"c": "unloaded", "b": "waiting", "a": "waiting"}
    host.load("c")
    assert heard(game) == ["c", "b", "a"]


@pytest.mark.anyio
@pytest.mark.parametrize("wait", ["mod.wait(1000)", "anyio.sleep(1000)"])
@pytest.mark.parametrize("way", ["catch", "catch_all", "nested", "shield", "stacked"])
async def test_a_task_that_swallows_its_cancellation_is_given_up(mods, game, way, wait):
    mods.write(
        "a.py",
        f"""
        import anyio, contextlib
        async def catch(mod, kind=None):
            kind = kind or anyio.get_cancelled_exc_class()
            while True:
                try:
                    await {wait}
                except kind:
                    mod.game.note("still here")
        async def catch_all(mod):
            await catch(mod, BaseException)
        async def nested(mod):
            with anyio.move_on_after(1000):
                await catch_all(mod)
        async def shield(mod):
            with anyio.CancelScope(shield=True):
                await {wait}
            mod.game.note("still here")
        async def stacked(mod):
            with contextlib.ExitStack() as stack:
                stack.enter_context(anyio.fail_after(2000, shield=True))
                await {wait}
        def awake(mod):
            mod.spawn(lambda: {way}(mod))
        """,
    )
    async with Host(game, mods, limits=IMPATIENT) as host:
        await host.unload("a")
        game.take_notes()
        await host.tick(2000)
        await anyio.sleep(0.005)
    gc.collect(1)
    (fault,) = host.faults
    assert "given up" in fault.message
    assert fault.where.startswith(str(mods / "a.py:"))
    assert (game.notes, host.clock.tasks, host.clock.sleepers) == ([], {}, 0)


@pytest.mark.anyio
async def test_a_task_that_catches_its_cancellation_and_ends_is_no_fault(mods, game):
    mods.write(
        "a.py",
        """
        def awake(mod):
            async def work():
                try:
                    await mod.wait(1)
                except BaseException:
                    mod.game.note("cancelled")
                    mod.after(0, lambda: mod.game.note("too late"))
            mod.spawn(work)
        """,
    )
    async with Host(game, mods) as host:
        await host.unload("a")
        await host.tick(2)
    assert (game.notes, host.faults) == (["cancelled"], [])


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("wait", "message"), [("anyio.sleep(1000)", "lifecycle_seconds"), ("mod.wait(1)", "mod.spawn")]
)
async def test_an_awake_that_would_not_end_is_rolled_back(mods, game, wait, message):
    put(mods, "a", "py")
    async with Host(game, mods, limits=IMPATIENT) as host:
        mods.write("a/main.py", f"import anyio\nasync def awake(mod):\n    await {wait}")
        with pytest.raises(ModError, match=message) as error:
            await host.reload("a")
        assert error.value.where == mods.line("a/main.py", 3)
        assert (heard(game), host.clock.tasks) == (["a"], {})


@both_languages
def test_a_mod_unloads_itself_from_awake_and_stays_so(mods, game, start, language):
    put(mods, "a", language, awake=UNLOAD[language])
    host = start()
    host.rescan()
    assert (game.notes, states(host), host.faults) == (["+a", "-a"], {"a": "unloaded"}, [])


@both_languages
@pytest.mark.anyio
async def test_unload_from_destroy_neither_ends_a_reload_nor_undoes_the_exit(mods, game, language):
    put(mods, "a", language, destroy=UNLOAD[language])
    put(mods, "b", language)
    async with Host(game, mods) as host:
        await host.reload("a")
        assert heard(game) == ["a", "b"]
    assert (game.notes, heard(game)) == (["-b", "-a"], [])


@both_languages
def test_a_mod_unloads_itself_once_its_hook_is_done(mods, game, start, language):
    hook = {
        "lua": "mod.game.paddle:add_hook { on_hit = function() mod:unload() mod:unload() end }",
        "py": "mod.game.paddle.add_hook(on_hit=lambda: (mod.unload(), mod.unload()))",
    }
    put(mods, "a", language, awake=hook[language])
    put(mods, "b", language)
    host = start()
    assert heard(game) == ["a", "b"]
    host.tick()
    assert (game.notes, heard(game), host.faults) == (["-a"], ["b"], [])


def in_a_batch(mods, id, language, action):
    source = {
        "lua": f"""
            mod.game.paddle:add_hook {{ on_break = function()
              mod:wait(0.02); {action or ""}; mod:wait(0.05); mod.game:note("{id}")
            end }}
            """,
        "py": f"""
            def awake(mod):
                async def on_break():
                    await mod.wait(0.02); {action or "pass"}; await mod.wait(0.05)
                    mod.game.note("{id}")
                mod.game.paddle.add_hook(on_break=on_break)
            """,
    }
    mods.write(f"{id}.{language}", source[language])


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("language", "action"), [*UNLOAD.items(), ("py", "await mod.game.host.unload('a')")]
)
async def test_a_batch_goes_on_without_a_mod_that_unloads_itself(mods, game, language, action):
    in_a_batch(mods, "a", language, action)
    in_a_batch(mods, "b", language, None)
    game.host = Host(game, mods)
    async with game.host as host:
        await host.run(game.paddle.smash)
        assert (game.notes, host.mods["a"].state, host.faults) == (["b"], "unloaded", [])


def test_a_mod_unloads_itself_in_mid_batch_through_a_sync_host(mods, game, start):
    in_a_batch(mods, "a", "py", "mod.game.host.unload('a')")
    in_a_batch(mods, "b", "lua", None)
    game.host = host = start()
    host.run(game.paddle.smash)
    assert (game.notes, host.mods["a"].state, host.faults) == (["b"], "unloaded", [])


@pytest.mark.parametrize(
    "awake",
    [
        "mod.game.host.unload('a')",
        "mod.game.paddle.add_hook(on_hit=lambda: mod.game.host.unload('a'))",
    ],
    ids=["awake", "hook"],
)
def test_a_mod_unloads_itself_through_a_sync_host(mods, game, start, awake):
    game.host = host = start()
    put(mods, "a", "py", awake=awake)
    host.load("a")
    game.paddle.hit()
    host.tick()
    assert (game.notes[-1], heard(game), host.faults) == ("-a", [], [])


@pytest.mark.anyio
async def test_calls_from_awake_through_the_host_are_queued_and_errors_are_the_mods(mods, game):
    mods.write(
        "a.py",
        """
        async def awake(mod):
            await mod.game.host.load("nothing")
            await mod.game.host.unload("a")
            mod.game.note(mod.game.host.mods["a"].state)
        """,
    )
    game.host = Host(game, mods)
    async with game.host as host:
        await host.tick()
        assert (game.notes, states(host)) == (["loaded"], {"a": "unloaded"})
    assert [(each.mod, each.message) for each in host.faults] == [
        ("a", "there is no mod 'nothing'.")
    ]
