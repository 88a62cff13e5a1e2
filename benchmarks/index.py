"""Choosing versions in a large index, compared with a plain walk of that index."""

import itertools
import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from packaging.requirements import Requirement
from packaging.version import Version

from benchmarks.harness import Row, race
from modhost import Limits
from modhost.loader.index.plans import Planner

_MODS, _VERSIONS = 5_000, 10
_GRAPH: Final = Path(__file__).with_name("voxelibre.txt")
"""Each of VoxeLibre's mods, and then those that it depends on."""


def _index(graph: dict[str, list[str]]) -> str:
    """Return an index in which only the older half of each dependency's versions is accepted."""
    names, pick = [f"filler{n}" for n in range(_MODS - len(graph))], random.Random(0).sample
    graph = graph | {name: pick(list(graph), 3) for name in names}
    entry = {"file": "a.zip", "size": 1, "sha256": "0" * 64, "language": "lua"}
    mods = {
        id: [
            entry | {"manifest": {"version": f"1.{n}", "depends": [f"{e} < 1.6" for e in needs]}}
            for n in range(_VERSIONS)
        ]
        for id, needs in graph.items()
    }
    return json.dumps({"modhost": "index", "format": 1, "mods": mods})


def _choose(file: Path, wanted: str) -> dict[str, str]:
    """Take the newest accepted version of each mod. This index needs no backtracking."""
    mods = json.loads(file.read_bytes())["mods"]
    chosen: dict[str, Version] = {}
    pending = [wanted]
    while pending:
        if (need := Requirement(pending.pop())).name not in chosen:
            manifests = (each["manifest"] for each in mods[need.name])
            depends = {Version(each["version"]): each["depends"] for each in manifests}
            chosen[need.name] = max(need.specifier.filter(depends))
            pending += depends[chosen[need.name]]
    return {id: str(version) for id, version in chosen.items()}


def rows() -> Iterator[Row]:
    lines = (line.split() for line in _GRAPH.read_text().splitlines() if not line.startswith("#"))
    graph = {id: needs for id, *needs in lines}
    graph |= {id: [] for id in itertools.chain(*graph.values()) if id not in graph}
    depths = dict.fromkeys(graph, 0)
    for _ in graph:
        depths = {
            id: 1 + max(map(depths.__getitem__, needs), default=0) for id, needs in graph.items()
        }
    deepest = max(graph, key=depths.__getitem__)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "index.json")).write_text(_index(graph))

        def plan() -> dict[str, str]:
            planner = Planner(Path(folder, "mods"), Limits(), addresses=[folder])
            return {each.id: str(each.version) for each in planner.install([deepest]).add}

        chosen = plan()
        assert chosen == _choose(file, deepest)
        title = f"reading {_MODS:,} mods and choosing {len(chosen)}"
        best = race({"plan": plan, "walk": lambda: _choose(file, deepest)}, rounds=5)
    yield Row(title, best["plan"], "json.loads and a walk", best["walk"], at_most=3)
