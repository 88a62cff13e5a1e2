"""Files that the first release wrote. Every later one must open them: never write them anew."""

import math
from pathlib import Path

import pytest

from modhost import Replay, SyncHost
from modhost.tower import Tower
from tests.formats.room import Room

KEPT = Path(__file__).parent / "format-1"


def test_the_save_opens_whole():
    with SyncHost(Tower(), KEPT / "mods") as host:
        host.restore(KEPT / "save.json")
        tower, hero = host.game, host.game.hero
        assert (hero.map.id, hero.x, hero.y, hero.hp, hero.atk) == ("floor-1", 6, 9, 400, 14)
        assert hero.inventory.to_dict() == {"diary:quill": 2}
        assert hero.map.layers[0].get_block(0, 0) == tower.blocks.get("diary:rug")
        assert [(e.x, e.y) for e in tower.enemies if e.name == "diary:moth"] == [(1, 10)]
        assert repr(host.mods["diary"].storage) == repr(
            {"luck": 1401, "odd": {7: "seven", "far": math.inf, "text": "魔塔", "whole": 2.0}}
        )
        assert (host.scripts.current.line.text, host.services.get("pages").read()) == ("Two.", 1)
        host.command("roll")
        assert host.mods["tally"].storage == {"rolls": [0.009301527720402492, 0.9234339071702747]}
        assert host.faults == []


@pytest.mark.anyio
@pytest.mark.parametrize("as_recorded", [False, True])
async def test_the_recording_replays(as_recorded):
    path = KEPT / "recording.jsonl"
    async with Replay(path, Room(), KEPT / "mods", as_recorded=as_recorded, trust=True) as replay:
        assert await replay.play() is None
        assert (replay.current.number, replay.host.game.hero.y) == (13, 8)


@pytest.mark.anyio
async def test_a_recording_that_a_mended_fault_changes_says_which_release_made_it():
    """In it, each start of a mod added its enemies again."""
    async with Replay(KEPT / "restarts.jsonl", Room(), None, as_recorded=True) as replay:
        assert (await replay.play()).step.title == "reload nest"
        assert replay.notes()[0].startswith("modhost 0.1.0 recorded it.")
