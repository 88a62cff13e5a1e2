"""Files of format 2. Every later release must open them: never write them anew."""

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
