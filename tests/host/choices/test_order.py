"""The player's load order."""

import itertools
import tomllib
import zipfile
from random import Random

import pytest

from modhost import Replay
from modhost.tower import Tower
from tests.support import modhost

PATCH = """
mod.game.enemy_kinds:patch("slime", {{ hp = {} }})
mod:command("who", function() return mod.id end)
"""


def add(mods, id, manifest="", code=""):
    mods.write(f"{id}/main.lua", code)
    mods.write(f"{id}/mod.toml", manifest)


def test_a_move_settles_who_wins_at_once_lasts_and_keeps_the_files_comments(mods, start):
    for id, hp in (("a", 1), ("b", 2)):
        add(mods, id, code=PATCH.format(hp))
    file = mods.write("settings.toml", "# mine\nvolume = 10  # quiet\n")
    host = start(Tower())
    first = host.mods["a"].instance
    assert host.command("move a after b") == "a loads after b"
    assert (host.game.enemy_kinds.get("slime").hp, host.command("who")) == (1, "a")
    assert host.mods["a"].instance is first
    assert file.read_text().startswith("# mine\nvolume = 10  # quiet\n")
    assert tomllib.loads(file.read_text())["game"] == {"order": ["b", "a"]}
    assert list(start(Tower()).mods) == ["b", "a"]


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("move top before base", "top needs base to load first"),
        ("move base after top", "top needs base to load first"),
        ("move tpo before base", "Did you mean 'top'?"),
        ("move top beside base", "usage: move ID before OTHER"),
        ("move top after top", "Name two mods"),
        ("hold lava", "there is no mod 'lava'"),
        ("release top", "it is not held"),
    ],
)
def test_what_cannot_be_done_is_said_and_changes_nothing(mods, start, line, reply):
    add(mods, "base")
    add(mods, "mid", 'optional_depends = ["base"]')
    add(mods, "top", 'depends = ["mid"]')
    host = start()
    assert reply in host.command(line)
    assert (list(host.mods), (mods / "settings.toml").exists()) == (["base", "mid", "top"], False)


@pytest.mark.parametrize("seed", range(6))
def test_after_any_move_the_two_stand_as_asked_and_all_follow_their_needs(mods, start, seed):
    random, ids = Random(seed), list("abcdefg")
    random.shuffle(ids)
    needs = {id: [each for each in ids[:n] if random.random() < 0.2] for n, id in enumerate(ids)}
    for id in ids:
        add(mods, id, f"depends = {needs[id]}")
    host = start()
    for id, other in random.sample(list(itertools.permutations(ids, 2)), 15):
        before, where = list(host.mods), random.choice(["before", "after"])
        reply, order = host.command(f"move {id} {where} {other}"), list(host.mods)
        if "nothing is moved" in reply:
            assert order == before
        else:
            assert (order.index(id) < order.index(other)) == (where == "before")
        assert all(order.index(each) < order.index(id) for id in ids for each in needs[id])


def test_load_before_is_a_default_that_the_player_overrules(mods, start):
    add(mods, "a")
    add(mods, "b")
    host = start()
    host.command("move b before a")
    add(mods, "z", 'load_before = ["a", "absent"]')
    host.rescan()
    assert list(host.mods) == ["b", "z", "a"]
    host.command("move z after a")
    assert list(host.mods) == ["b", "a", "z"]


def test_load_before_yields_to_a_dependency_and_to_a_cycle(mods, start):
    add(mods, "a", 'load_before = "b"\ndepends = ["b"]')
    add(mods, "b", 'load_before = "c"')
    add(mods, "c", 'load_before = "b"')
    host = start()
    assert [(id, each.state) for id, each in host.mods.items()] == [(id, "loaded") for id in "bac"]


def test_a_new_library_leaves_the_players_order_alone_and_an_absent_mod_keeps_its_place(
    mods, start
):
    for id in "abc":
        add(mods, id)
    mods.write("settings.toml", '[game]\norder = ["c", "gone", "b", "a"]')
    add(mods, "c", 'depends = ["lib"]')
    add(mods, "lib")
    host = start()
    assert list(host.mods) == ["lib", "c", "b", "a"]
    host.command("move a before b")
    add(mods, "gone")
    host.rescan()
    assert list(host.mods) == ["lib", "c", "gone", "a", "b"]


@pytest.mark.anyio
@pytest.mark.parametrize("as_recorded", [False, True])
async def test_moves_and_presets_replay(recorded, mods, as_recorded):
    async with Replay(recorded, Tower(), mods.path, as_recorded=as_recorded) as replay:
        assert await replay.play() is None
        assert replay.host.game.hero.gold == 121


@pytest.fixture
def recorded(mods, tmp_path):
    for id, n in (("a", 1), ("b", 2)):
        pay = f"mod.game.hero.gold = mod.game.hero.gold * 10 + {n}"
        add(mods, id, code=f'mod:command("pay", function() {pay} end)')
    typed = (
        "preset save plain\nmove a after b\npay\npreset use plain\npay\ndisable b\npay\nenable b\n"
    )
    modhost(mods, "run", "--headless", "--record", tmp_path / "tape", input=typed)
    return tmp_path / "tape"


def test_the_shell_has_the_same_commands_and_runs_no_mod(mods, start, tmp_path):
    mods.write("a.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    add(mods, "b", 'version = "1.2"')
    assert "a loads after b" in modhost(mods, "move", "a", "after", "b").stdout
    assert "b is held at version 1.2" in modhost(mods, "hold", "b").stdout
    modhost(mods, "preset", "save", "mine")
    assert modhost(mods, "preset").stdout == "mine  (in use)\n"
    assert not (tmp_path / "ran").exists()
    host = start()
    assert [(id, each.held) for id, each in host.mods.items()] == [("b", True), ("a", False)]
    assert (host.command("release b"), host.mods["b"].held) == ("b is released", False)


def test_a_mod_may_have_a_command_called_move(mods, start):
    add(mods, "a", code='mod:command("move", function() return "mine" end)')
    add(mods, "b")
    host = start()
    assert (host.command("move"), host.command("host:move a after b")) == (
        "mine",
        "a loads after b",
    )


@pytest.mark.parametrize(
    ("manifest", "api"),
    [("", None), ('api = 1\nload_before = "b"', 2), ("[settings.n]\ndefault = 1\nstep = 2", 2)],
)
def test_pack_states_the_api_that_a_new_key_needs(mods, tmp_path, manifest, api):
    add(mods, "a", manifest)
    modhost(mods, "pack", "a", "--out", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        assert tomllib.loads(packed.read("mod.toml").decode()).get("api") == api


def test_a_comment_inside_the_order_moves_with_its_mod(mods, start):
    for id in "abc":
        add(mods, id)
    file = mods.write("settings.toml", '[game]\norder = [\n"a", # first\n# why\n"b",\n"c"]  # mine')
    start().command("move a after c")
    assert (
        file.read_text() == '[game]\norder = [\n  "b",  # why\n  "c",\n  "a",  # first\n]  # mine\n'
    )
