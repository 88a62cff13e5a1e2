import contextlib
import functools

import anyio
import pytest

from modhost import bisect
from tests.replay.ledger import Ledger, on_earn

VICTIM = on_earn("assert(game.share == 1)")
MORE = "mod.game.share = mod.game.share + %d"


@pytest.fixture
def search(record, mods, tape):
    """Records a run with these mods among a dozen innocent ones, and bisects it."""

    def run(files, **options):
        for name, text in {**{f"m{n:02}.lua": "" for n in range(12)}, **files}.items():
            mods.write(name, text)
        with contextlib.suppress(ZeroDivisionError):
            record("work 2", "split")
        return anyio.run(functools.partial(bisect, tape, Ledger, mods, **options))

    return run


def test_run_with_no_fault_takes_one_replay(search):
    verdict = search({})
    assert (verdict.fault, verdict.guilty, verdict.replays) == (None, [], 1)


def test_mod_that_faults_alone_is_found_with_what_it_depends_on(search):
    verdict = search(
        {
            "bad/main.lua": on_earn("error('no')"),
            "bad/mod.toml": 'depends = ["lib"]',
            "lib/main.lua": "",
            "lib/mod.toml": 'depends = ["m07"]',
        }
    )
    assert (verdict.guilty, verdict.needed, verdict.replays) == (["bad"], ["m07", "lib"], 2)


@pytest.mark.parametrize("culprit", ["a", "m05x", "z"])
def test_victim_is_found_with_its_culprit(search, culprit):
    verdict = search({"victim.lua": VICTIM, f"{culprit}.lua": MORE % 1})
    assert verdict.fault.mod == "victim"
    assert verdict.guilty == sorted([culprit, "victim"])


def test_culprit_is_tried_with_its_dependencies(search):
    files = {"a/main.lua": MORE % 1, "a/mod.toml": 'depends = ["m09"]', "victim.lua": VICTIM}
    verdict = search(files)
    assert (verdict.guilty, verdict.needed) == (["a", "victim"], ["m09"])


def test_fault_of_the_games_own_is_traced_to_the_mod_that_brings_it_on(search):
    verdict = search({"m03x.lua": MORE % -1})
    assert (verdict.fault.mod, verdict.guilty) == ("the game", ["m03x"])
    assert "ZeroDivisionError" in verdict.fault.message


def test_pair_that_only_fails_together_is_found_with_progress(search):
    trials = []
    pair = {"m02x.lua": MORE % 4, "m09x.lua": "if mod.game.share == 5 then mod.game.share = 0 end"}
    verdict = search(pair, on_trial=trials.append)
    assert verdict.guilty == ["m02x", "m09x"]
    assert [trial.number for trial in trials] == list(range(1, verdict.replays + 1))
    assert (trials[0].mods, trials[0].faults, trials[1].faults) == (14, True, False)


def test_other_fault_that_a_subset_brings_on_does_not_mislead(search):
    needy = on_earn("assert(mod:api('m11'))")
    verdict = search({"a.lua": needy, "m04x.lua": MORE % 1, "victim.lua": VICTIM})
    assert verdict.guilty == ["m04x", "victim"]
