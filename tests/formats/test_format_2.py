"""Files of format 2. Every later release must open them: never write them anew."""

import pickle
from collections import Counter, deque
from pathlib import Path

import pytest

from modhost import Replay, SyncHost
from tests.formats.room import Room

KEPT = Path(__file__).parent / "format-2"


def test_the_save_opens_whole():
    with SyncHost(Room(), KEPT / "mods") as host:
        result = host.restore(KEPT / "save.json")
        assert (result.missing, host.game.hero.atk, host.command("call")) == ([], 15, "Rex 3")
        host.command("wait 30")
        assert (host.game.hero.atk, host.command("call"), host.faults) == (10, "Rex 4", [])
        assert repr(host.mods["bank"].storage) == repr(
            {"log": deque([7], maxlen=2), "odd": {(1, 2): {3}, b"\xff": Counter("aa")}}
        )


@pytest.mark.anyio
@pytest.mark.parametrize("as_recorded", [False, True])
async def test_the_recording_replays(as_recorded):
    path = KEPT / "recording.jsonl"
    async with Replay(path, Room(), KEPT / "mods", as_recorded=as_recorded, trust=True) as replay:
        assert await replay.play() is None
        assert replay.host.mods["bank"].storage["log"] == deque([7])


@pytest.mark.parametrize("name", ["save.json", "snapshot.pickle"])
@pytest.mark.parametrize("saves_again", [False, True])
def test_every_kind_of_pending_timer_goes_on(name, saves_again, log, tmp_path):
    file = KEPT / "timers" / name
    with SyncHost(Room(), KEPT / "timers/mods") as host:
        host.restore(pickle.loads(file.read_bytes()) if file.suffix == ".pickle" else file)
        if saves_again:
            host.save(tmp_path / "again.json")
            host.restore(tmp_path / "again.json")
        hero, yard = host.game.hero, host.mods["yard"]
        assert (hero.defence, hero.map.is_blocked(2, 2)) == (13, True)
        host.command("wait 15.5")
        assert host.mods["watch"].storage["log"] == "wave1 wall wave0 bell drum dawn bell "
        assert (hero.gold, hero.map.is_blocked(2, 2)) == (101, False)
        assert (yard.storage["hen"].eggs, yard.storage["fed"]) == (11, 1)
        host.command("rest")
        host.command("wait 5")
        assert (hero.defence, host.mods["watch"].storage["log"].count("drum")) == (10, 1)
        assert host.faults == []
    [loss] = [line for line in log() if " is lost" in line]
    assert "watch.lua:18" in loss
