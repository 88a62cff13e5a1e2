import pytest

from tests.host.cast import LANGUAGES

LIBRARY = {
    "lua": """
        mod:export("fail", function() error("boom") end)
        mod:export("add", function(n) return n + STEP end)
        mod:export("slow", function(n) mod:wait(1) return n end)
        mod:export("listen", function(fn) kept = fn end)
        mod:export("hook", function()
          mod.game.paddle:add_hook { on_hit = function() mod.game:note("lib") end }
        end)
        mod:command("tell", function() mod.game:note("told", kept(4)) end)
        """,
    "py": """
        def fail(): raise ValueError("boom")
        def awake(mod):
            async def slow(n):
                await mod.wait(1)
                return n
            def hook():
                mod.game.paddle.add_hook(on_hit=lambda: mod.game.note("lib"))
            kept = []
            for fn in (fail, slow, hook):
                mod.export(fn.__name__, fn)
            mod.export("add", lambda n: n + STEP)
            mod.export("listen", kept.append)
            mod.command("tell", lambda: mod.game.note("told", kept[0](4)))
        """,
}
CALLER = {
    "lua": """
        local lib, game = mod:api("lib"), mod.game
        local function listener(n)
          game.paddle:add_hook { on_hit = function() game:note("user") end }
          return n * 2
        end
        mod:command("add", function() game:note(lib.add(1)) end)
        mod:command("slow", function() mod:spawn(function() game:note("got", lib.slow(7)) end) end)
        mod:command("fail", function() mod:spawn(function() lib.fail() end) end)
        mod:command("typo", function() mod:spawn(function() lib.ad() end) end)
        mod:command("hook", function() lib.hook() end)
        mod:command("listen", function() lib.listen(listener) end)
        mod:command("there", function() game:note(mod:api("lib") ~= nil) end)
        """,
    "py": """
        def awake(mod):
            lib, game = mod.api("lib"), mod.game
            def listener(n):
                game.paddle.add_hook(on_hit=lambda: game.note("user"))
                return n * 2
            async def slow():
                game.note("got", await lib.slow(7))
            mod.command("add", lambda: game.note(lib.add(1)))
            mod.command("slow", lambda: mod.spawn(slow))
            mod.command("fail", lambda: mod.spawn(lambda: lib.fail()))
            mod.command("typo", lambda: mod.spawn(lambda: lib.ad()))
            mod.command("hook", lambda: lib.hook())
            mod.command("listen", lambda: lib.listen(listener))
            mod.command("there", lambda: game.note(mod.api("lib") is not None))
        """,
}


@pytest.fixture(params=LANGUAGES)
def library(request, mods):
    def write(step=1):
        return mods.write(f"lib.{request.param}", LIBRARY[request.param].replace("STEP", str(step)))

    return write


@pytest.fixture(params=LANGUAGES)
def host(request, library, mods, start):
    library()
    mods.write(f"user.{request.param}", CALLER[request.param])
    return start()


def test_an_api_follows_reloads_and_is_none_once_its_mod_is_gone(host, game, library):
    host.command("add")
    library(step=10)
    host.reload("lib")
    host.command("add")
    host.command("there")
    host.unload("lib")
    host.command("there")
    assert (game.notes, host.faults) == ([2, 11, True, False], [])
    assert "'lib' is not loaded" in host.command("add") + str(host.faults)


def test_a_waiting_export_gives_its_result_or_none_if_its_mod_goes(host, game):
    host.command("slow")
    assert game.notes == []
    host.tick(1)
    host.command("slow")
    host.unload("lib")
    assert (game.notes[0], game.notes[1:] in (["got"], [("got", None)])) == (("got", 7), True)
    assert host.faults == []


def test_unloading_the_caller_cancels_the_export_that_it_waits_for(host, game):
    host.command("slow")
    host.unload("user")
    host.tick(0)
    assert (game.notes, host.clock.tasks, host.faults) == ([], {}, [])


def test_an_error_is_the_callers_fault_and_names_its_cause(host, library):
    host.command("fail")
    host.command("typo")
    failed, misspelt = host.faults
    assert failed.mod == misspelt.mod == "user"
    assert f"{library()}:1" in str(failed)
    assert "boom" in failed.message
    assert "exports no 'ad'" in misspelt.message
    assert "add" in misspelt.message


def test_an_export_runs_as_its_exporter_and_a_callback_as_its_giver(host, game):
    for line in ("hook", "listen", "tell"):
        host.command(line)
    game.paddle.hit()
    assert game.take_notes() == [("told", 8), "lib", "user"]
    host.unload("user")
    host.command("tell")
    game.paddle.hit()
    assert game.notes in ([("told", None), "lib"], ["told", "lib"])
    assert host.faults == []
