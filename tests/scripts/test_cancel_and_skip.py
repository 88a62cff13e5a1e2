import gc
import weakref

import pytest

from modhost import Host, ModError
from modhost import actions as act
from modhost.services import fork, jump, label, menu, say, wait

ABORTED = ("abort", True)


@pytest.mark.parametrize("cause", ["undo", "jump", "any", "restore", "unload", "cancel"])
def test_each_cause_aborts_a_waiting_handler(host, play, do, game, cause):
    other = {"jump": [wait(1), jump("out")], "any": wait(1)}.get(cause, wait(50))
    run = play(say("1"), act.any(do("slow", 5), other), label("out"))
    run.advance()
    host.tick(0)
    causes = {
        "undo": run.undo,
        "restore": host.scripts.stop_all,
        "unload": lambda: host.unload("shop"),
        "cancel": run.cancel,
    }
    if cause in causes:
        causes[cause]()
    host.tick(1)
    host.tick(10)
    assert game.notes == [ABORTED]
    assert (host.clock.sleepers, host.clock.tasks) == (0, {})


def test_a_handler_that_ends_is_not_aborted(host, play, do, game):
    run = play(do("slow", 1), say("after"))
    host.tick(1)
    run.cancel()
    assert game.notes == ["done"]


def test_a_finished_handler_leaves_no_listener_behind(host, play, do):
    owner = host.scripts.find("shop:own").owner
    before = len(owner.registrations)
    host.run(play([do("quick")] * 20).fast_forward)
    assert len(owner.registrations) == before


def test_a_late_on_abort_runs_at_once(host, play, do, game):
    play(do("dying")).cancel()
    host.tick(0)
    host.faults.clear()
    assert game.notes == ["late"]


def test_a_dying_error_is_not_reported(host, play, do):
    play(do("dying")).cancel()
    host.tick(0)
    faults = list(host.faults)
    host.faults.clear()
    assert faults == []


@pytest.mark.parametrize("how", ["unload", "reload"])
@pytest.mark.parametrize("waits_in", ["menu", "handler"])
def test_a_mod_that_goes_in_mid_script_leaves_nothing(host, game, how, waits_in):
    run = host.scripts.play("shop:own")
    run.advance()
    if waits_in == "handler":
        run.choose(2)
        run.advance()
        host.tick(2)
    waiter = host.start(run.finished)
    getattr(host, how)("shop")
    host.tick(0)
    assert game.notes[2:] == ([ABORTED] if waits_in == "handler" else [])
    assert (run.state, run.undo(), waiter.done) == ("cancelled", False, True)
    if how == "reload":
        host.scripts.running["shop:own"].cancel()  # The new version has gone on with it.
        host.tick(0)
    assert (host.scripts.running, host.clock.sleepers, host.clock.tasks) == ({}, 0, {})
    gone = [weakref.ref(run), weakref.ref(run.owner)]
    del run, waiter
    gc.collect()
    assert [each() for each in gone] == [None, None]


def test_a_handler_that_finishes_on_request_lets_both_go_on(host, play, do):
    run = play(do("quick"), say("1"), do("quick"))
    host.run(run.skip, True)
    assert run.line.text == "1"
    assert (host.run(run.fast_forward), host.clock.now) == ("end", 0)


def test_a_handler_that_ignores_skips_stalls_after_the_timeout(host, play, do):
    run = play(do("slow", 100))
    host.run(run.skip, True)
    assert (run.state, run.step_timeout) == ("waiting", 10)
    run.step_timeout = 0.5
    assert host.run(run.fast_forward) == "stalled"
    assert host.clock.now == pytest.approx(0.5)


def test_a_timeout_that_is_no_time_is_refused(host, play, do):
    run = play(do("slow", 100))
    run.step_timeout = float("nan")
    with pytest.raises(ModError, match="not a valid duration"):
        host.run(run.fast_forward)


def test_refusals_stack_and_hold_off_skips_until_all_are_withdrawn(host, play, do, log):
    run = play(say("1"), do("refuses"))
    for message in ("second", "first"):
        before = host.clock.now
        outcome = host.run(run.fast_forward)
        host.run(run.skip, True)
        assert (outcome, outcome.message, host.clock.now) == ("refused", message, before)
        assert (run.state, log()[-1]) == ("waiting", f"game cannot be skipped here: {message}")
        host.tick(1)
    assert host.run(run.fast_forward) == "end"


@pytest.mark.parametrize(
    ("requests", "heard"),
    [([False, False, True, True, False], [False, True]), ([True, False, True], [True])],
)
def test_on_request_hears_the_first_and_the_first_forced(play, do, game, requests, heard):
    run = play(do("counts"))
    for forced in requests:
        run.skip(forced)
    assert game.notes == heard


def test_a_skip_reaches_branches_and_forks_and_an_advance_none(play, do, game):
    run = play(fork(do("counts")), act.all(do("counts"), do("counts"), say("1")))
    assert run.advance()
    assert game.notes == []
    run.skip()
    assert game.notes == [False] * 3


def test_fast_forward_tells_handlers_and_stops_at_a_menu(host, play, do, game):
    run = play(do("hurried"), say("1"), wait(60), do("hurried"), menu("?", ("a", do("hurried"))))
    assert host.run(run.fast_forward) == "menu"
    run.skip(True)
    run.choose(1)
    assert game.notes == [False, True, False]


@pytest.mark.parametrize("language", ["py"])
def test_fast_forward_of_an_endless_script_stalls_and_lets_ticks_pass(host, play):
    run = play(label("top"), wait(1), jump("top"))
    assert host.run(run.fast_forward) == "stalled"
    assert host.clock.ticks > 5


@pytest.mark.parametrize("method", ["advance", "skip", "undo", "cancel"])
@pytest.mark.parametrize("action", ["calls", "calls_on_abort"])
def test_a_handler_may_call_back_into_its_own_run(host, play, do, action, method):
    run = play(
        say("1"), act.all(do(action, method), [wait(1), jump("out")]), label("out"), say("2")
    )
    run.advance()
    host.tick(0)
    host.tick(1)
    assert (run.line and run.line.text) == {"undo": "1", "cancel": None}.get(method, "2")
    run.cancel()
    host.tick(0)
    assert (host.scripts.running, host.clock.sleepers, host.clock.tasks) == ({}, 0, {})


@pytest.mark.anyio
async def test_a_script_runs_the_same_on_each_event_loop(mods, game, write_till):
    async with Host(game, mods) as host:
        run = host.scripts.play("shop:own")
        assert await host.run(run.fast_forward) == "menu"
        run.choose(2)
        run.advance()
        await host.tick(1)
        assert run.undo()
        assert await host.run(run.fast_forward) == "end"
    assert (game.notes, host.faults) == (["a", "b", ABORTED, ABORTED, "end"], [])
