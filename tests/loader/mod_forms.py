"""Runs one mod as a folder, as a zip, or from a recording after its files are gone."""

import shutil

import anyio
import pytest

from modhost import Replay, SyncHost
from tests.loader.packing import fill, zipped
from tests.support import Arcade


async def replay(tape, game):
    async with Replay(tape, game, None, as_recorded=True, trust=True) as replay:
        assert await replay.play() is None


@pytest.fixture(params=["folder", "zip", "recording"])
def notes_of(request, mods, tmp_path):
    """Returns what a mod with these files notes as it loads."""

    def run(files):
        if request.param == "zip":
            mods.write("m.zip", zipped({f"m/{name}": data for name, data in files.items()}))
        else:
            fill(mods, {f"m/{name}": data for name, data in files.items()})
        game, tape = Arcade(), tmp_path / "run.jsonl"
        with SyncHost(game, mods, record=tape) as host:
            if host.mods["m"].state != "loaded" and request.param == "zip":
                host.trust("m")
            assert host.mods["m"].state == "loaded", host.faults
        if request.param == "recording":
            shutil.rmtree(mods / "m")
            anyio.run(replay, tape, game := Arcade())
        return game.notes

    return run
