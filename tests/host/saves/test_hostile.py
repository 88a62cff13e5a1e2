"""An edited save is refused or reported, and runs nothing that the mods did not offer."""

import json
from pathlib import Path

import pytest

from modhost import ModError, SyncHost
from tests.formats.room import Room

KEPT = Path(__file__).parents[2] / "formats" / "format-2"


@pytest.fixture
def host():
    with SyncHost(Room(), KEPT / "mods") as host:
        yield host


@pytest.fixture
def edited(tmp_path):
    def edited(id, change):
        save = json.loads((KEPT / "save.json").read_text())
        del save["checksum"]
        change(save["state"]["mods"][id])
        (file := tmp_path / "edited.json").write_text(json.dumps(save))
        return file

    return edited


def ref(number):
    return {"$": "ref", "to": number}


DOUBLING = [{"$": "tuple", "items": [ref(n + 1)] * 2} for n in range(60)] + [1]
GRAPHS = {
    "refers to nothing": {"storage": {"a": ref(99)}},
    "of no known kind": {"storage": {"a": {"$": "object", "number": 99}}},
    "contains itself": {"storage": {"a": ref(0)}, "shared": [ref(0)]},
    "nests too deeply": {"storage": {"a": json.loads("[" * 300 + "]" * 300)}},
    "key is too large": {"storage": {"a": {"$": "set", "items": [ref(0)]}}, "shared": DOUBLING},
    "malformed": {"storage": {"a": {"$": "defaultdict", "factory": "open", "items": []}}},
}


@pytest.mark.parametrize("id", ["bank", "kennel"])
@pytest.mark.parametrize("problem", GRAPHS)
def test_a_damaged_graph_is_refused_and_changes_nothing(host, edited, id, problem):
    before = host.snapshot()
    with pytest.raises(ModError, match=f"damaged at mods.{id}.*{problem}"):
        host.restore(edited(id, lambda mod: mod.update(GRAPHS[problem])))
    assert host.snapshot() == before


def test_an_unknown_class_is_only_its_fields(host, edited):
    node = {"$": "instance", "class": "subprocess.Popen", "fields": {"args": "x"}}
    host.restore(edited("bank", lambda mod: mod["storage"].update(a=node)))
    assert (host.mods["bank"].storage["a"], host.faults) == ({"args": "x"}, [])


@pytest.mark.parametrize("id", ["bank", "kennel"])
@pytest.mark.parametrize("change", [{"code": "0" * 16}, {"file": "../x.py"}, {"captures": {}}])
def test_a_function_that_is_not_the_mods_is_named_and_never_runs(host, edited, id, change):
    file = edited(id, lambda mod: [each.update(change) for each in mod["functions"].values()])
    assert "mod.after is lost" in host.command(f"restore {file}")
    host.command("wait 30")
    has_run = {"bank": bool(host.mods["bank"].storage["log"])}
    has_run["kennel"] = host.command("call") == "Rex 4"
    assert (has_run, host.faults) == ({"bank": True, "kennel": True, id: False}, [])


@pytest.mark.parametrize("change", [{"code": "hurt", "args": [999]}, {"keywords": {"flat": "x"}}])
def test_only_a_restorable_method_is_called_and_with_checked_arguments(host, edited, change):
    file = edited("kennel", lambda mod: mod["timers"]["value"][0].update(change))
    assert " is lost" in host.command(f"restore {file}")
    assert (host.game.hero.hp, host.game.hero.atk) == (1000, 10)
