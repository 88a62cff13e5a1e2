import shutil

import pytest

from modhost import ModError
from tests.host.cast import RAISE, both_languages, heard, put, states


@both_languages
def test_a_mod_waits_for_a_missing_dependency_and_follows_it(mods, game, start, log, language):
    put(mods, "app", language, depends=["lib"])
    put(mods, "top", language, depends=["app"])
    host = start()
    host.rescan()
    assert log() == [
        "app is waiting: it requires lib, which is missing. Install it.",
        "top is waiting: it requires app, which is waiting too.",
    ]
    put(mods, "lib", language)
    host.rescan()
    assert game.take_notes() == ["+lib", "+app", "+top"]
    shutil.rmtree(mods / "lib")
    host.rescan()
    assert game.notes == ["-top", "-app", "-lib"]
    assert states(host) == {"app": "waiting", "top": "waiting"}
    assert (host.mods["lib"].state, host.faults) == ("unloaded", [])


def test_a_waiting_mods_message_keeps_up_with_its_dependency(mods, start):
    put(mods, "app", depends=["lib"])
    put(mods, "lib", awake=RAISE["lua"])
    host = start()
    app = host.mods["app"]
    assert app.problem == "it requires lib, which failed."
    shutil.rmtree(mods / "lib")
    host.rescan()
    assert "missing" in app.problem
    put(mods, "lib")
    host.rescan()
    host.unload("lib")
    with pytest.raises(ModError, match=r"requires lib, which is unloaded\. Load it"):
        host.load("app")
    host.disable("lib")
    assert "disabled. Enable it" in app.problem
    host.enable("lib")
    assert (app.state, app.problem) == ("loaded", "")


@pytest.mark.parametrize(
    ("version", "state"),
    [("0.9", "waiting"), ("1.0", "loaded"), ("v1.10", "loaded"), ("2.0", "waiting")],
)
def test_a_version_range_holds_across_an_update(mods, start, version, state):
    put(mods, "app", depends=["lib >= 1.0, < 2"])
    put(mods, "lib", version="1.5")
    host = start()
    put(mods, "lib", version=version)
    host.rescan()
    assert states(host) == {"lib": "loaded", "app": state}
    assert (f"but {version} is installed" in host.mods["app"].problem) == (state == "waiting")


@both_languages
def test_an_optional_dependant_restarts_as_its_dependency_changes(mods, game, start, language):
    put(mods, "app", language, optional_depends=["lib"])
    put(mods, "lib", language, awake=RAISE[language])
    host = start()
    assert game.take_notes() == ["+app"]
    put(mods, "lib", language)
    host.rescan()
    assert game.take_notes() == ["+lib", "-app", "+app"]
    host.reload("lib")
    assert game.take_notes() == ["-app", "-lib", "+lib", "+app"]
    host.unload("lib")
    assert game.take_notes() == ["-app", "-lib", "+app"]


@pytest.mark.parametrize("kind", ["depends", "optional_depends"])
def test_a_cycle_with_an_optional_link_loads_and_reloads(mods, game, start, kind):
    put(mods, "a", **{kind: ["b"]})
    put(mods, "b", "py", optional_depends=["a"])
    host = start()
    order = heard(game)
    host.reload("a")
    host.reload("b")
    assert (heard(game), sorted(order), host.faults) == (order, ["a", "b"], [])


def test_a_hard_cycle_is_named_in_full_and_loads_once_it_is_broken(mods, game, start):
    for id, needed in ("ab", "bc", "ca"):
        put(mods, id, depends=[needed])
    put(mods, "free")
    host = start()
    assert heard(game) == ["free"]
    assert "a -> b -> c -> a" in host.mods["a"].problem
    assert sorted(fault.mod for fault in host.faults) == ["a", "b", "c"]
    put(mods, "c")
    host.rescan()
    assert heard(game) == ["c", "b", "a", "free"]


def test_an_edit_that_closes_a_cycle_costs_no_running_mod(mods, game, start):
    put(mods, "a")
    put(mods, "b", depends=["a"])
    host = start()
    put(mods, "a", name="a2", depends=["b"])
    with pytest.raises(ModError, match="a -> b -> a"):
        host.reload("a")
    assert (game.notes, heard(game)) == (["+a", "+b"], ["a", "b"])


@pytest.mark.parametrize(("declarer", "other"), ["ab", "ba"])
def test_at_start_up_the_mod_that_declares_a_conflict_waits(mods, game, start, declarer, other):
    put(mods, declarer, conflicts=[other])
    put(mods, other)
    host = start()
    assert heard(game) == [other]
    assert f"conflicts with {other}" in host.mods[declarer].problem
    host.unload(other)
    assert heard(game) == [declarer]


def test_later_the_newcomer_to_a_conflict_waits(mods, game, start):
    put(mods, "a", conflicts=["b < 2"])
    host = start()
    put(mods, "b", version="1")
    host.rescan()
    assert states(host) == {"a": "loaded", "b": "waiting"}
    put(mods, "b", version="2")
    host.rescan()
    assert heard(game) == ["b", "a"]


@pytest.mark.parametrize("winner", ["a", "b"])
def test_reloading_the_winner_of_a_conflict_keeps_it_the_winner(mods, game, start, winner):
    manifests = {"a": {"conflicts": ["b"]}, "b": {}}
    put(mods, "base")
    put(mods, winner, depends=["base"], **manifests.pop(winner))
    host = start()
    loser, manifest = manifests.popitem()
    put(mods, loser, **manifest)
    host.rescan()
    for id in (winner, "base"):
        host.reload(id)
        assert heard(game) == ["base", winner]
