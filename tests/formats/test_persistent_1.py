"""Persistent data of format 1. Every later release must open these files: never write them anew."""

import math
import shutil
from pathlib import Path

import pytest

from modhost import Replay, SyncHost
from tests.formats.room import Room

KEPT = Path(__file__).parent / "persistent-1"


class NamedRoom(Room):
    save_name = "Room"


def test_the_file_is_found_and_a_saved_timer_finds_its_table_in_it(user_folder):
    shutil.copytree(KEPT / "persistent", user_folder / "persistent")
    with SyncHost(NamedRoom(), KEPT / "mods") as host:
        host.restore(KEPT / "save.json")
        host.command("wait 2")
        data = host.mods["medals"].persistent
        assert data == {"wins": 1, 2: {"time": 0.5, "splits": [3, math.inf]}}


@pytest.mark.anyio
async def test_the_recording_replays():
    async with Replay(KEPT / "recording.jsonl", Room(), KEPT / "mods") as replay:
        assert await replay.play() is None
        assert replay.host.game.hero.gold == 2
