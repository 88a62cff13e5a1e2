"""Saving and restoring, against the same work on a world a tenth the size."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

import numpy as np

from benchmarks.harness import Row, hosted, race
from modhost import SyncHost
from modhost.world import World

_SIDE: Final = 64
_DIARY: Final = """
function awake(mod)
  mod:once("written", function()
    for i = 1, 100 * #mod.game.maps do mod.storage[i] = { seen = i, name = "room " .. i } end
  end)
end
"""


def _world(floors: int) -> World:
    world, dice = World(), np.random.default_rng(0)
    blocks = [world.blocks.define(f"block-{n}") for n in range(20)]
    world.enemy_kinds.define("bat", hp=10, atk=1, defence=1)
    for number in range(floors):
        floor = world.add_map(f"floor-{number}", _SIDE, _SIDE)
        for alias in ("ground", "things"):
            floor.add_layer(alias).set_area(0, 0, dice.choice(blocks, (_SIDE, _SIDE)).tolist())
        for x in range(50):
            floor.spawn_enemy("bat", x, 0)
    return world


def _there_and_back(host: SyncHost[Any], file: Path) -> None:
    host.save(file)
    host.restore(file)


def rows() -> Iterator[Row]:
    files = {"diary.lua": _DIARY}
    with (
        tempfile.TemporaryDirectory() as folder,
        hosted(_world(10), files) as small,
        hosted(_world(100), files) as large,
    ):
        file = Path(folder, "save.json")
        best = race(
            {
                "small": lambda: _there_and_back(small, file),
                "large": lambda: _there_and_back(large, file),
            },
            rounds=5,
        )
    yield Row(
        "saving and restoring 100 floors", best["large"], "10 floors", best["small"], at_most=12
    )
