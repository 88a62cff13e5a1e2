"""The samples, the template and the examples' mods, from the same source in the sandbox."""

import asyncio
import importlib
import shutil
from pathlib import Path

import pytest

from modhost import Host, Replay, SyncHost
from modhost.tower import Tower
from tests.soak.bot import ROUTE
from tests.support import modhost

ROOT = Path(__file__).parents[2]
SAMPLES = sorted(path.parent.name for path in ROOT.glob("mods/*/main.py"))


@pytest.fixture
def samples(mods):
    ignored = shutil.ignore_patterns("__pycache__", "settings.toml")
    shutil.copytree(ROOT / "mods", mods.path, ignore=ignored, dirs_exist_ok=True)
    return mods


def replay(file, game):
    async def play():
        async with Replay(file, game, as_recorded=True) as played:
            mismatch = await played.play()
            return mismatch, [id for id, each in played.host.mods.items() if each.sandboxed]

    return asyncio.run(play())


def test_each_python_sample_and_a_new_mod_pass_their_own_tests(samples):
    modhost(samples, "new", "sun", "--python")
    tested = modhost(samples, "test", "--sandbox", *SAMPLES, "sun")
    assert tested.returncode == 0, tested.stdout
    assert " passed" in tested.stdout


def test_the_tower_plays_the_same_in_both_modes_and_replays_with_no_trust(samples, tmp_path):
    def play(python):
        tape = tmp_path / f"{python}.jsonl"
        with SyncHost(Tower(), samples, seed=1, python=python, record=tape) as host:
            replies = [host.command(line) for line in ROUTE[:30]]
            assert host.faults == []
            return replies, {id: repr(each.storage) for id, each in host.mods.items()}

    assert play("sandboxed") == play(True)
    for name in ("sandboxed", "True"):
        mismatch, sandboxed = replay(tmp_path / f"{name}.jsonl", Tower())
        assert (mismatch, sorted(sandboxed)) == (None, SAMPLES)


def test_the_arcades_python_mod_plays_and_replays(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(folder := ROOT / "examples/arcade")
    new_game, tape = importlib.import_module("breakout").Breakout, tmp_path / "tape"
    with SyncHost(new_game(), folder / "mods", python="sandboxed", record=tape) as host:
        for _ in range(600):
            host.tick(1 / 60)
        assert host.faults == []
    assert replay(tape, new_game()) == (None, ["multiball"])


@pytest.mark.anyio
async def test_the_auctions_python_mod_wins_its_lot(monkeypatch):
    monkeypatch.syspath_prepend(folder := ROOT / "examples/auction")
    auction = importlib.import_module("auction")
    lot = auction.Lot("a map of Atlantis", 90)
    async with Host(auction.Auction(), folder / "mods", python="sandboxed") as host:
        await host.run(host.game.sell, lot)
    assert (lot.leader, host.faults) == ("the dealer", [])
