"""Saves, reloads and undos do not change how a game ends. `MODHOST_SEEDS=2,3` tries others."""

import asyncio
import os
import shutil
from collections import deque

import pytest

from modhost import Registration
from modhost.world import DynamicTile, Enemy, Hero
from tests.soak.players import OWN_MODS, CalmPlayer, InterruptedPlayer, install_mods

SEEDS = [int(seed) for seed in os.environ.get("MODHOST_SEEDS", "1").split(",")]


def flatten(value, path, seen):
    """Yield the path and value of each leaf. A container met before yields its first path."""
    if isinstance(value, DynamicTile | Enemy | Hero):
        yield path, "hero" if isinstance(value, Hero) else repr(value)
    elif isinstance(value, Registration):
        yield path, value.active
    elif value is None or isinstance(value, str | int | float | set):
        yield path, value
    elif not isinstance(value, tuple) and seen.setdefault(id(value), path) != path:
        yield path, seen[id(value)]
    else:
        yield path, type(value).__name__
        if isinstance(value, list | tuple | deque):
            entries = enumerate(value)
        else:
            fields = value if isinstance(value, dict) else vars(value)
            entries = sorted(fields.items(), key=lambda entry: str(entry[0]))
        for key, each in entries:
            yield from flatten(each, f"{path}.{key}", seen)


def outcome(host):
    hero = host.game.hero
    storage = {id: host.mods[id].storage for id in host.mods}
    return {
        "inventory": hero.inventory.to_dict(),
        "gold": hero.gold,
        "figures": (hero.atk, hero.defence, hero.shield),
        "enemies": [(enemy.map.id, repr(enemy)) for enemy in host.game.enemies],
        **dict(flatten(storage, "storage", {})),
    }


async def play_twice(folder, seed, python):
    async with CalmPlayer(folder, seed) as calm:
        await calm.play()
        expected = outcome(calm.host)
    async with InterruptedPlayer(folder, seed, python) as player:
        cut = player.random.randrange(len(calm.typed) - 100)
        await player.play(calm.typed[:cut])
        await player.play_in_new_process(calm.typed[cut : cut + 100])
        await player.play(calm.typed[cut + 100 :])
        if python == "sandboxed":  # Only with full rights is storage the mod's own objects.
            player.python = True
            await player.save_and_restore()
        return expected, outcome(player.host), player.done


@pytest.mark.parametrize("seed", SEEDS)
def test_an_interrupted_game_ends_like_a_calm_one(tmp_path, seed, python):
    install_mods(tmp_path)
    if python == "sandboxed":  # It has no state, and its drawing would take most of the time.
        shutil.rmtree(tmp_path / "mods/minimap")
    expected, actual, done = asyncio.run(play_twice(tmp_path, seed, python))
    assert expected["inventory"]["crown"] == 1
    assert all(expected[f"storage.{id}.bag.ended"] > 30 for id in OWN_MODS)
    assert actual == expected
    assert done["detour", "rest"]
    for moment in ("hook", "handler", "action", "rest"):
        assert done["save_and_restore", moment]
        assert done["reload", moment]
