"""The first trials of each target. `python -m tests.fuzz SECONDS TARGET` goes on from there."""

from random import Random

import pytest

from modhost import SyncHost
from tests.fuzz import canary, strangers
from tests.fuzz.strangers import CalledError, Yard

TRIALS = {"python_captures": 100, "lua_captures": 30, "labels": 80, "recorded_saves": 10}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", strangers.ALL)
def test_an_edited_file_calls_nothing_that_it_may_not_name(name):
    outcomes = set()
    with strangers.ALL[name]() as trial:
        for seed in range(TRIALS[name]):
            try:
                outcomes.add(trial(Random(seed)))
            except CalledError as error:
                error.add_note(f"Its seed is {seed}.")
                raise
    assert outcomes == {True, False}


@pytest.mark.parametrize(("name", "timers"), [("pets.py", 12), ("pets.lua", 9)])
def test_the_timers_of_an_unedited_seed_all_fire(name, timers):
    with strangers.silence("the seed"):
        strangers.saved(strangers.install(name), "go")
        with SyncHost(Yard(), "mods") as host:
            host.restore("seed.json")
            host.tick(1)
            assert (host.game.fired, list(host.faults)) == (timers, [])


@pytest.mark.parametrize(
    "use",
    [
        lambda: strangers.replay("mixed.jsonl", as_recorded=True, trust=True),
        lambda: strangers.extract_and_start("mixed.jsonl", "--trust"),
    ],
    ids=["replayed", "extracted"],
)
def test_recorded_python_is_noticed_when_it_is_trusted(use):
    strangers.record("mixed", has_python=True)
    canary.notes.clear()
    assert use()
    assert set(canary.notes) == {"recorded code"}
