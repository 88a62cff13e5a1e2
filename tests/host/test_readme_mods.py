"""The two mods with which the README introduces modhost."""

import re
from pathlib import Path

import pytest

from modhost.world import World

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")


def test_the_readmes_mods_heal_the_hero_and_slow_the_doors(mods, start, log):
    for name, source in re.findall(
        r"^(?:--|#) mods/(\S+)\n(.*?)```", README, re.DOTALL | re.MULTILINE
    ):
        mods.write(name, source)
    world = World()
    host = start(world)
    floor = world.add_map("floor", 3, 3)
    ground = floor.add_layer("ground")
    host.run(world.hero.change_floor, floor, 0, 0)
    hp = world.hero.hp

    host.run(world.hero.mover.move, ["right", "down"])
    host.run(ground.open_door, 2, 2)

    assert (world.hero.hp, host.mods["regen"].storage) == (hp + 2, {"steps": 2})
    assert log() == ["[doors] a door creaks at 2, 2"]
    assert host.clock.now == pytest.approx(0.5)
