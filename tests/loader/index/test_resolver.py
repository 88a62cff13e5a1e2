"""Choosing versions: against brute force, and in indexes that are hard to search."""

import collections
import json

import pytest

from modhost import Limits, ModError
from modhost.loader.index.plans import Planner
from tests.loader.index.brute_force import verdict


@pytest.fixture
def plan(tmp_path):
    """Plans an install from an index that is given as each mod's manifests."""

    def plan(mods, *specs):
        entry = {"file": "a.zip", "size": 1, "sha256": "0" * 64, "language": "lua"}
        listed = {id: [entry | {"manifest": m} for m in each] for id, each in mods.items()}
        index = {"modhost": "index", "format": 1, "mods": listed}
        (tmp_path / "index.json").write_text(json.dumps(index))
        planner = Planner(tmp_path / "mods", Limits(), addresses=[str(tmp_path)])
        return list(map(str, planner.install(specs).add))

    return plan


def test_plans_agree_with_brute_force():
    counts = collections.Counter(map(verdict, range(200)))
    assert counts.keys() == {"solved", "refused"}


def test_a_long_chain_with_a_missing_end_is_explained(plan):
    mods = {
        f"m{n}": [{"version": str(v), "depends": [f"m{n + 1} <= {v}"]} for v in range(1, 6)]
        for n in range(1500)
    }
    with pytest.raises(ModError, match="no index has m1500"):
        plan(mods, "m0")


def test_a_late_clash_does_not_try_every_mix_of_the_mods_between(plan):
    mods = {f"m{n}": [{"version": str(v)} for v in range(1, 51)] for n in range(200)}
    mods["last"] = [{"version": "1", "depends": [f"m{n} == 1" for n in range(0, 200, 2)]}]
    chosen = plan(mods, *mods)
    assert set(chosen) == {"last 1", *(f"m{n} {50 if n % 2 else 1}" for n in range(200))}


def test_a_puzzle_is_given_up(plan):
    ids = [f"pigeon{n}" for n in range(14)]
    mods = {
        id: [
            {"version": str(hole), "conflicts": [f"{e} == {hole}" for e in ids if e != id]}
            for hole in range(13)
        ]
        for id in ids
    }
    with pytest.raises(ModError, match="steps in choosing versions"):
        plan(mods, *ids)


def test_dash_zero_comes_before_every_other_pre_release(plan):
    mods = {"lib": [{"version": v} for v in ("1.9.0", "2.0.0-0", "2.0.0-alpha", "2.0.0")]}
    assert plan(mods, "lib < 2.0.0-0") == ["lib 1.9.0"]
    assert plan(mods, "lib >= 2.0.0-0") == ["lib 2.0.0"]
    assert plan(mods, "lib > 1.9, < 2.0.0-alpha") == ["lib 2.0.0-0"]
