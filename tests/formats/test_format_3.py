"""Files of format 3. Every later release must open them: never write them anew."""

import shutil
from pathlib import Path

import pytest

from modhost import Replay, SyncHost
from tests.formats.room import Room

KEPT = Path(__file__).parent / "format-3"


def test_the_save_opens_whole():
    with SyncHost(Room(), KEPT / "mods") as host:
        host.restore(KEPT / "save.json")
        hero, [boss] = host.game.hero, host.game.enemies
        host.command("up")
        assert (hero.atk, hero.defence, hero.gold, boss.hp) == (8, 13, 1, 48)
        host.command("wait 16")
        assert (hero.defence, hero.gold, host.mods["shrine"].storage) == (10, 21, {"gift": 3})
        assert host.mods["ogre"].storage["imp"] == [False, True]
        host.command("flee")
        assert (hero.atk, host.faults) == (10, [])


def test_its_labels_find_functions_that_have_been_edited(tmp_path):
    for file in shutil.copytree(KEPT / "mods", tmp_path / "mods").glob("*.*"):
        file.write_text(file.read_text().replace("= -2", "= -4").replace("=gift", "=gift * 2"))
    with SyncHost(Room(), tmp_path / "mods") as host:
        host.restore(KEPT / "save.json")
        host.command("wait 8")
        assert (host.game.hero.atk, host.game.hero.defence) == (6, 16)
        assert host.mods["shrine"].storage == {"gift": 6}


@pytest.mark.anyio
@pytest.mark.parametrize("as_recorded", [False, True])
async def test_the_recording_replays(as_recorded):
    path = KEPT / "recording.jsonl"
    async with Replay(path, Room(), KEPT / "mods", as_recorded=as_recorded, trust=True) as replay:
        assert await replay.play() is None
        assert replay.host.game.hero.gold == 21
