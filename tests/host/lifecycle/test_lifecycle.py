import pytest

from modhost import Host, ModError

HOOKED = {
    "lua": "mod.game.paddle:add_hook { on_hit = function() mod.game:note('%s') end }",
    "py": "def awake(mod): mod.game.paddle.add_hook(on_hit=lambda: mod.game.note('%s'))",
}


def heard(game):
    game.paddle.hit()
    return game.take_notes()


@pytest.mark.parametrize("suffix", HOOKED)
@pytest.mark.parametrize("name", ["a.{}", "a/main.{}"])
def test_rescan_applies_a_drop_an_edit_and_a_deletion(mods, game, start, name, suffix):
    host, name = start(), name.format(suffix)
    file = mods.write(name, HOOKED[suffix] % "one")
    host.rescan()
    assert heard(game) == ["one"]
    mods.write(name, HOOKED[suffix] % "two")
    host.rescan()
    assert heard(game) == ["two"]
    file.unlink()
    host.rescan()
    assert heard(game) == []


def test_rescan_leaves_unchanged_mods_running_and_unloaded_ones_unloaded(mods, game, start):
    mods.write("a.lua", "mod.game:note('a')")
    mods.write("b.lua", "mod.game:note('b')")
    host = start()
    host.unload("b")
    mods.write("b.lua", "mod.game:note('b2')")
    host.rescan()
    assert (game.notes, host.mods["b"].state) == (["a", "b"], "unloaded")
    host.load("b")
    assert game.notes[-1] == "b2"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("bad.lua", "local x\nif then", "unexpected symbol"),
        ("bad.py", "x = 1\nif:", "SyntaxError"),
        ("bad.lua", "mod.game.paddle:add_hook { on_hit = error }\nerror('no')", "no"),
        (
            "bad.py",
            "def awake(mod):\n    mod.game.paddle.add_hook(on_hit=lambda: 1 / 0); 1 / 0",
            "Zero",
        ),
        ("bad.py", "import sys\nsys.exit(3)", "SystemExit"),
        ("bad.py", "async def awake(mod):\n    raise BaseException('odd')", "odd"),
    ],
)
def test_a_failed_load_is_a_fault_leaves_nothing_and_stops_no_other(
    mods, game, start, name, source, message
):
    mods.write(name, source)
    mods.write("good.lua", HOOKED["lua"] % "good")
    host = start()
    assert (heard(game), host.mods["bad"].state) == (["good"], "failed")
    (fault,) = host.faults
    assert (fault.mod, fault.where) == ("bad", mods.line(name, 2))
    assert message in fault.message
    with pytest.raises(ModError, match=message):
        host.load("bad")


@pytest.mark.anyio
async def test_unload_cancels_tasks_then_destroys_then_releases_newest_first(mods, game):
    mods.write(
        "a.py",
        """
        class Hook:
            def __init__(self, mod): self.mod = mod
            def destroy(self, controller): self.mod.game.note("hook")

        def awake(mod):
            async def work():
                try:
                    await mod.wait(10)
                finally:
                    mod.game.note("task")
            mod.defer(lambda: mod.game.note("oldest"))
            mod.game.paddle.add_hook(Hook(mod))
            mod.defer(lambda: 1 / 0)
            mod.spawn(work)

        async def destroy(mod):
            mod.game.note("destroy")
            raise ValueError
        """,
    )
    async with Host(game, mods=mods) as host:
        pass
    assert game.notes == ["task", "destroy", "hook", "oldest"]
    assert [fault.hook for fault in host.faults] == ["destroy", "mod.defer"]


def test_what_is_registered_late_belongs_to_the_mod_too(mods, game, start):
    mods.write(
        "a.py",
        """
        import anyio
        def awake(mod):
            def hook(text):
                mod.game.paddle.add_hook(on_hit=lambda: mod.game.note(text))
            async def child():
                hook("raw task")
            async def work():
                await mod.wait(0)
                hook("after a wait")
                async with anyio.create_task_group() as group:
                    group.start_soon(child)
            mod.spawn(work)
            mod.after(0, lambda: hook("timer"))
        """,
    )
    host = start()
    host.command("wait 0.2")
    game.paddle.add_hook(on_hit=lambda: game.note("game"))
    assert sorted(heard(game)) == ["after a wait", "game", "raw task", "timer"]
    host.unload("a")
    assert heard(game) == ["game"]


def test_a_bad_edit_to_a_data_file_does_not_cost_the_working_mod(mods, game, start):
    mods.write("a/main.lua", "mod.game:note(assert(tonumber(mod:read('n.txt'))))")
    mods.write("a/n.txt", "1")
    host = start()
    for text in ("one", "2"):
        mods.write("a/n.txt", text)
        host.rescan()
        assert host.mods["a"].state == "loaded"
    assert (game.notes, len(host.faults)) == ([1, 1, 2], 1)
