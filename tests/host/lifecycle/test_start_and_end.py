"""The steps of starting and ending a mod, as the game and other mods see them."""

import sys

import pytest

from modhost import ModError, SyncHost, current_owner
from tests.host.cast import RAISE, put, states


def test_the_start_up_signals_come_before_and_after_the_mods(mods, game):
    put(mods, "a")
    host = SyncHost(game, mods)
    host.preloaded.on(lambda: game.note(states(host)))
    host.initialized.on(lambda: game.note(states(host)))
    with host:
        assert game.notes == [{"a": "unloaded"}, "+a", {"a": "loaded"}]


def test_a_mod_hears_of_the_others_that_really_load_and_unload(mods, game, start):
    mods.write(
        "a.lua",
        """
        function on_mod_loaded(mod, id) mod.game:note("loaded " .. id) end
        function on_mod_unloaded(mod, id) mod.game:note("unloaded " .. id) end
        """,
    )
    mods.write("b.lua", "")
    mods.write("broken.lua", RAISE["lua"])
    start().unload("b")
    assert game.notes == ["loaded b", "unloaded b"]


def test_a_mod_has_failed_by_the_time_the_game_hears_of_its_fault(mods, game, start):
    host = start()
    host.on_fault.add(lambda fault: game.note(host.mods[fault.mod].state))
    put(mods, "a", awake=RAISE["lua"])
    host.rescan()
    assert game.notes == ["failed"]


def test_an_objects_hook_in_the_entry_file_is_refused_if_nothing_is_registered(mods, start):
    mods.write("idle.lua", "function on_hit() end")
    mods.write("used.lua", "function on_hit() end mod.game.paddle:add_hook { on_hit = on_hit }")
    host = start()
    assert states(host) == {"idle": "failed", "used": "loaded"}
    assert "on_hit would never run" in host.mods["idle"].problem


def test_ctrl_c_in_awake_reaches_the_game(mods, start):
    host = start()
    put(mods, "a", "py", awake="raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        host.rescan()
    assert host.faults == []


def test_ctrl_c_at_the_end_of_an_unload_does_not_destroy_the_mod_twice(mods, game):
    mods.write("a.py", "def on_mod_unloaded(mod, id): raise KeyboardInterrupt")
    put(mods, "b")
    with SyncHost(game, mods) as host, pytest.raises(KeyboardInterrupt):
        host.unload("b")
    assert (game.notes, states(host)) == (["+b", "-b"], {"a": "unloaded", "b": "unloaded"})


def test_a_task_started_by_destroy_ends_before_the_clean_up(mods, game, start):
    mods.write(
        "a.py",
        """
        import anyio

        async def destroy(mod):
            async def work():
                started.set()
                try:
                    await mod.wait(10)
                finally:
                    mod.game.note("task")

            started = anyio.Event()
            mod.spawn(work)
            mod.defer(lambda: mod.game.note("clean-up"))
            await started.wait()
        """,
    )
    host = start()
    host.unload("a")
    assert (game.notes, host.faults) == (["task", "clean-up"], [])


def test_a_task_started_by_a_clean_up_does_not_outlive_the_mod(mods, game, start):
    mods.write(
        "a.py",
        """
        from modhost import Callback

        def awake(mod):
            game = mod.game
            async def farewell():
                game.note("too late")
            mod.defer(Callback(farewell, "farewell", waits=True).start)
        """,
    )
    host = start()
    host.unload("a")
    host.tick()
    assert (game.notes, host.faults) == ([], [])


def test_a_release_that_raises_is_a_fault_and_the_rest_are_released(mods, game, start):
    game.lend = lambda: current_owner().defer(lambda: 1 / 0)
    put(mods, "a", "py", awake="mod.defer(lambda: mod.game.note('released')); mod.game.lend()")
    host = start()
    host.unload("a")
    assert game.notes == ["+a", "-a", "released"]
    assert [(fault.mod, fault.hook) for fault in host.faults] == [("a", "unload")]


def test_an_unloaded_mod_has_no_module_and_reaches_neither_the_host_nor_its_storage(
    mods, game, start
):
    put(mods, "a", "py", awake="mod.game.kept = mod, mod.storage, __name__")
    host = start()
    mod, storage, module = game.kept
    assert module in sys.modules
    host.unload("a")
    storage["late"] = True
    assert (host.mods["a"].storage, module in sys.modules) == ({}, False)
    with pytest.raises(ModError, match="unloaded"):
        mod.defer(lambda: None)
