"""The game's own exception in its script is raised. A mod's mistake there never is."""

import pytest

from modhost import LimitError, ModError, Service
from modhost.services import fork, jump, label, say, wait, when


def broken(*args):
    raise KeyError("the game's bug")


@pytest.fixture
def own(host):
    """Returns a trigger for one of the game's own handlers."""

    async def breaks_late(ctx):
        await host.clock.wait(1)
        broken()

    return Service().on("broken", broken).on("breaks_late", breaks_late).trigger


@pytest.mark.parametrize("where", ["handler", "condition", "text"])
def test_it_is_raised_from_the_call_that_moved_the_script(play, own, where):
    action = {"handler": own("broken"), "condition": when(broken, ()), "text": say(broken)}[where]
    run = play(say("one"), action, say("never"))
    with pytest.raises(KeyError, match="the game's bug") as raised:
        run.advance()
    assert (run.state, run.line, raised.value.__context__) == ("failed", None, None)


@pytest.mark.parametrize("after", ["its own wait", "a wait action", "a mod's handler"])
def test_with_no_caller_it_is_raised_from_the_tick_once(host, play, do, own, after):
    run = play(
        {
            "its own wait": own("breaks_late"),
            "a wait action": [wait(1), own("broken")],
            "a mod's handler": [do("slow", 1), own("broken")],
        }[after]
    )
    with pytest.raises(KeyError, match="the game's bug"):
        host.tick(1)
    host.tick(1)
    assert run.state == "failed"


def test_it_does_not_interrupt_the_unload_that_let_the_script_continue(host, play, do, own):
    play(do("slow", 100), own("broken"))
    host.unload("shop")
    assert not host.services.has("till")
    with pytest.raises(KeyError, match="the game's bug"):
        host.tick()


@pytest.mark.parametrize(
    "code", ['mod:play("game")', 'mod:script("s", mod.services:get("own"):broken()):play()']
)
def test_it_is_the_fault_of_a_mod_that_made_the_call(host, mods, own, code):
    host.services.register("own", Service().on("broken", broken))
    host.scripts.define("game", own("broken"))
    mods.write("caller.lua", f"mod:system(function() {code} end)")
    host.load("caller")
    host.tick()
    fault = host.faults.pop()
    assert (fault.mod, "the game's bug" in fault.message) == ("caller", True)


def test_the_games_own_infinite_loop_is_raised(host):
    with pytest.raises(LimitError, match="loops near the label 'top'"):
        host.scripts.define("game", [label("top"), jump("top")]).play()


def test_a_loop_that_waited_in_a_mod_that_has_gone_only_fails(host, play, do, log):
    run = play(label("top"), do("slow", 1), jump("top"))
    host.unload("shop")
    host.tick()
    assert run.state == "failed"
    assert "loops near the label 'top'" in log()[-1]


def test_branches_that_a_mod_never_finishes_only_fail_the_script(host, play, do, log):
    run = play([fork(do("slow", 100))] * 600, wait(1), [fork(do("slow", 100))] * 600)
    host.tick(1)
    assert run.state == "failed"
    assert "too many branches" in log()[-1]


def test_the_games_error_is_raised_even_after_a_mods_action(play, do):
    def refuse():
        raise ModError("not now")

    run = play(do("add", "a"), say("one"), when(refuse, ()))
    with pytest.raises(ModError, match="not now"):
        run.advance()


@pytest.mark.parametrize("how", ["undo", "resume"])
def test_other_scripts_are_restarted_despite_it(host, how):
    texts = ["one"]
    first = host.scripts.define("first", [say(texts.pop), say("two")])
    other = host.scripts.define("other", [say("a"), say("b")])
    if how == "resume":
        first.play(), other.play()
        positions = host.scripts.positions()
        host.scripts.stop_all()
        with pytest.raises(IndexError):
            host.scripts.resume(positions)
    else:
        texts.append("one")
        run = first.play()
        other.play()
        run.advance()
        other.play().advance()
        texts.clear()
        with pytest.raises(IndexError):
            other.play().undo()
    assert host.scripts.running["other"].line.text == "a"
