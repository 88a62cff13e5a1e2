"""Versions and ranges, as mods' manifests write them."""

import json
from itertools import pairwise

import pytest

from tests.loader.packing import fill, lua, states


def mod(folder, **manifest):
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in manifest.items())
    return {f"{folder}/mod.toml": text, f"{folder}/main.lua": lua("mod.id .. ' ' .. mod.version")}


RANGES = {  # The versions that are in each, and those that are not.
    "^1.2": ("1.2 1.9.9 1.3.0-beta 1.2.0-fabric", "1.1.9 2.0 2.0.0-rc.1 1.2.0-rc.1"),
    "^0.2.3": ("0.2.3 0.2.9", "0.2.2 0.3"),
    "^0.0.3": ("0.0.3", "0.0.4"),
    "^0": ("0.0.1 0.9", "1"),
    "^1.x": ("1.0 1.9", "2"),
    "~1.2": ("1.2 1.2.9", "1.3 1.1"),
    "~1": ("1.9", "2"),
    "~> 1.2": ("1.2 1.9", "2.0 1.1"),
    "~>1.2.3": ("1.2.3 1.2.9", "1.3 1.2.2"),
    "~= 1.2": ("1.2 1.9", "2.0"),
    "1.x": ("1 1.9.1", "0.9 2 10"),
    "1.2.X": ("1.2.7", "1.3 1.20"),
    "1.x.x": ("1.4.5", "2"),
    "1.2.*": ("1.2", "1.3"),
    "== 1.*": ("1.5", "2"),
    "!= 1.*": ("2", "1.5"),
    "> 1.x": ("2", "1.5"),
    "*": ("0 7.1-beta", ""),
    "@1.2": ("1.2 1.2.5", "1.3 1.1"),
    "@ ^1.2": ("1.5", "2"),
    "@1.3.0-beta.2": ("1.3.0b2", "1.3.0 1.3.0-beta.3"),
    "= v1.2": ("1.2.0 1.2+win", "1.2.1"),
    "== 1.3.1-fabric": ("1.3.1-fabric", "1.3.1-forge 1.3.1"),
    ">= 1.3.1": ("1.3.1-fabric 1.3.1+mc1.20", "1.3.1-SNAPSHOT 1.3.1-fabric-beta.2"),
    ">=1.0.0-alpha.beta": ("1.0.0-beta 1.0.0", "1.0.0-alpha.7"),
    ">=1.2 <2": ("1.5", "2 1.1 2.0b1"),
    ">= 1.0, < 2, != 1.5": ("1.4", "1.5 2"),
    "(>= 1.2)": ("1.2", "1.1"),
    "1.x || >= 3": ("1.5 3", "2"),
    "@1.2 - 1.4": ("1.2 1.4.9", "1.1 1.5"),
}


@pytest.mark.parametrize("space", ["", " "])
@pytest.mark.parametrize("range", RANGES)
def test_a_range_holds_exactly_its_versions(range, space, mods, start):
    expected = {}
    for state, versions in zip(("loaded", "waiting"), RANGES[range], strict=True):
        for version in versions.split():
            name = "abcdefgh"[len(expected)]
            fill(mods, mod(f"lib_{name}", version=version))
            fill(mods, mod(f"user_{name}", depends=[f"lib_{name}{space}{range}"]))
            expected[f"user_{name}"] = state
    host = start()
    assert ({id: states(host)[id] for id in expected}, host.faults) == (expected, [])


ASCENDING = [
    *("0.9", "1.0.0-0.3.7", "1.0.0-SNAPSHOT", "1.0.0.dev2", "1.0.0-alpha", "1.0.0-alpha.1"),
    *("1.0.0-alpha.1.2", "1.0.0-alpha.beta", "1.0.0-beta", "1.0.0b2", "1.0.0-beta.11"),
    *("1.0.0-rc.1+build.5", "1.0.0-x.7.z.92", "1.0.0", "1.0.0-fabric", "1.0.post1", "1.0.1"),
    *("1.10", "1!0.1"),
]


def test_each_later_version_migrates_and_can_be_saved(mods, game, start, tmp_path):
    def install(version):
        fill(mods, mod("lava", version=version))
        mods.write("lava/main.lua", "function migrate(mod, old) mod.game:note(old) end")

    install(ASCENDING[0])
    host = start()
    for old, new in pairwise(ASCENDING):
        shown = host.mods["lava"].version
        host.save(tmp_path / "save.json")
        install(new)
        host.reload("lava")
        host.restore(tmp_path / "save.json")
        assert game.take_notes() == [shown, shown], (old, new)


NOT_RANGES = [
    *("lib ^banana", "lib >= ", "lib => 1", "lib 1.2", "lib v1.2.0-beta", "lib [1.0,2.0)"),
    *("lib 1.2+", "lib ~", "lib @latest", "lib@latest", "lib >= 1 and < 2", "lib ^1 ||"),
    *("lib 1", "lib v1", "lib latest", "lib 1.2 or newer", "lib-1.2", "lib x", "lib ~= *"),
]


@pytest.mark.parametrize("key", ["depends", "optional_depends", "conflicts"])
@pytest.mark.parametrize("text", NOT_RANGES)
def test_what_is_not_understood_is_an_error_about_the_range(key, text, mods, game, start):
    fill(mods, {**mod("lib", version="1.2"), **mod("user", **{key: [text]})})
    [fault] = start().faults
    assert (game.notes, fault.mod) == (["lib 1.2"], "user")
    assert f"{text!r} has no valid version range" in fault.message


def test_a_mistyped_conflict_holds_back_a_mod_that_comes_later(mods, start):
    fill(mods, mod("user", conflicts=["lib 1"]))
    host = start()
    fill(mods, mod("lib", version="1"))
    host.rescan()
    assert states(host) == {"user": "loaded", "lib": "waiting"}
    assert "'lib 1' has no valid version range" in host.mods["lib"].problem


@pytest.mark.parametrize("id", ["floor 2", "me@home", "c++", "mod x", "sdl2", "Doom (1993)"])
@pytest.mark.parametrize("range", ["", " >= 1", "^1", " 1.x"])
def test_an_id_may_look_a_little_like_a_range(id, range, mods, start):
    fill(mods, {**mod("floor"), **mod("a", id=id, version="1"), **mod("b", depends=[id + range])})
    assert set(states(start()).values()) == {"loaded"}


def test_a_mod_is_not_suggested_as_its_own_dependency(mods, start):
    fill(mods, mod("lava_ui", depends=["lava_api"]))
    assert "Did you mean" not in start().mods["lava_ui"].problem


LIBS = {**mod("lib-1", id="lib"), **mod("lib-2", id="lib"), **mod("lib-3", id="lib")}


@pytest.mark.parametrize(
    ("users", "running"),
    [
        (mod("a", depends=["lib < 3"]), ["lib 2", "a 0"]),
        (mod("a", conflicts=["lib >= 2"]), ["lib 1", "a 0"]),
        (mod("a", optional_depends=["lib 1.x"]), ["lib 1", "a 0"]),
        (mod("a", depends=["lib > 5"]), ["lib 3"]),
        (mod("a", depends=["lib < 3"]) | mod("b", depends=["lib != 2"]), ["lib 1", "a 0", "b 0"]),
        (mod("a", depends=["lib < 2"]) | {"settings.toml": "disabled = ['a']"}, ["lib 3"]),
        (mod("a-1", depends=["lib ^1"]) | mod("a-2", depends=["lib ^2"]), ["lib 2", "a 2"]),
        (mod("a-1", depends=["lib ^1"]) | mod("a-2", depends=["lib ^9"]), ["lib 1", "a 1"]),
        (
            mod("a-1", depends=["lib ^1"])
            | mod("a-2", depends=["lib ^2"])
            | mod("top", depends=["a < 2"]),
            ["lib 1", "a 1", "top 0"],
        ),
    ],
)
def test_the_best_copy_that_its_dependants_accept_runs(users, running, mods, game, start):
    fill(mods, LIBS | users)
    start()
    assert game.notes == running


def test_the_running_copy_changes_as_a_dependant_comes_and_goes(mods, game, start):
    fill(mods, LIBS)
    host = start()
    fill(mods, mod("a", depends=["lib < 2"]))
    host.rescan()
    host.disable("a")
    assert game.notes == ["lib 3", "lib 1", "a 0", "lib 3"]
    assert len(host.faults) == 1  # That there are several copies.
