"""What becomes of a mod that exceeds a budget, and of the mods that need it."""

import pytest

from tests.host.cast import RAISE, heard, put, states

EXCEED = "pcall(function() while true do end end)"
EXCEED_ON_HIT = f"mod.game.paddle:add_hook {{ on_hit = function() {EXCEED} end }}"


def test_it_fails_at_once_and_is_unloaded_with_its_dependants_but_not_destroyed(mods, game, start):
    put(mods, "a", awake=EXCEED_ON_HIT)
    put(mods, "b", depends=["a"])
    host = start()
    assert heard(game) == ["a", "b"]
    (fault,) = host.faults
    assert host.mods["a"].state == "failed"
    assert fault.message in host.mods["a"].problem
    host.tick()
    assert (game.notes, heard(game)) == (["-b"], [])
    assert (states(host), host.faults) == ({"a": "failed", "b": "waiting"}, [fault])


def test_a_bad_edit_does_not_bring_it_back(mods, game, start):
    put(mods, "a", awake=EXCEED_ON_HIT)
    host = start()
    game.paddle.hit()
    host.tick()
    put(mods, "a", awake=RAISE["lua"])
    host.rescan()
    assert states(host) == {"a": "failed"}


@pytest.mark.parametrize("source", ["%s", "function awake() %s end"], ids=["file", "awake"])
def test_exceeding_it_while_starting_fails_the_start_once(source, mods, start):
    mods.write("a.lua", source % EXCEED)
    host = start()
    assert (states(host), len(host.faults)) == ({"a": "failed"}, 1)


def test_exceeding_it_in_destroy_is_one_fault(mods, start):
    put(mods, "a", destroy=EXCEED)
    host = start()
    host.unload("a")
    assert (states(host), len(host.faults)) == ({"a": "unloaded"}, 1)


def test_no_mod_starts_on_one_that_exceeded_it_earlier_in_the_same_rescan(mods, game, start):
    mods.write("a.lua", f"function on_mod_loaded() {EXCEED} end")
    host = start()
    put(mods, "b", optional_depends=["a"])
    put(mods, "c", depends=["a"])
    host.rescan()
    assert "+c" not in game.notes
    assert states(host) == {"a": "failed", "b": "loaded", "c": "waiting"}
