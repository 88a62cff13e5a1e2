"""Replays, tests and `check` have persistent data of their own."""

import json

import pytest

from modhost import ModError, Replay, SyncHost, bisect
from modhost.tower import Tower
from tests.support import Arcade, modhost

COUNTER = {
    "lua": """
        mod.persistent.runs = (mod.persistent.runs or 0) + 1
        mod.storage.runs = mod.persistent.runs
        """,
    "py": """
        def awake(mod):
            mod.storage["runs"] = mod.persistent["runs"] = mod.persistent.get("runs", 0) + 1
        """,
}


@pytest.fixture
def recording(write, mods, tmp_path):
    """A recording of the second run, which restarts its mod once."""
    write(**COUNTER)
    for _ in range(2):
        with SyncHost(Arcade(), mods, record=(path := tmp_path / "run.jsonl")) as host:
            host.reload("m")
    return path


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_a_replay_begins_with_what_its_run_began_with(recording, mods, files):
    before = files()[0].read_bytes()
    for as_recorded in (False, True):
        async with Replay(recording, Arcade(), mods, as_recorded=as_recorded, trust=True) as replay:
            assert await replay.play() is None
            assert replay.host.mods["m"].persistent == {"runs": 4}
    assert (await bisect(recording, Arcade, mods)).fault is None
    assert [each.read_bytes() for each in files()] == [before]


@pytest.mark.parametrize("language", ["lua"])
@pytest.mark.parametrize(
    "node",
    [
        {"$": "function", "file": "m.lua", "index": 1, "captures": {}},
        {"$": "named", "name": "mod"},
        {"$": "defaultdict", "factory": "eval", "items": []},
    ],
)
def test_a_recording_can_hold_only_plain_data(recording, mods, node):
    line = {"kind": "persistent", "mod": "m", "data": json.dumps({"runs": node})}
    recording.write_text(f"{recording.read_text()}{json.dumps(line)}\n")
    with pytest.raises(ModError, match="this recording is damaged"):
        Replay(recording, Arcade(), mods)


def test_check_and_tests_neither_read_nor_write_the_players_file(mods, files):
    mods.write(
        "m/main.lua",
        """
        assert(not mod.persistent.is_players)
        mod.persistent.began = true
        mod:command("mark", function() mod.persistent.is_players = true end)
        """,
    )
    mods.write(
        "m/test_m.lua",
        """
        function test_it_lasts_through_restarts(t)
          mod.persistent.best = 1
          t:restart()
          mod.persistent.best = mod.persistent.best + 1
          t:restart()
          t:equal(mod.persistent.best, 2)
        end

        function test_it_begins_empty(t) t:equal(mod.persistent.best, nil) end
        """,
    )
    with SyncHost(Tower(), mods) as host:
        host.command("mark")
    before = [(each, each.read_bytes()) for each in files()]
    assert b"is_players" in before[0][1]
    for words in (["check", "--seconds", "0"], ["test"]):
        done = modhost(mods, *words)
        assert done.returncode == 0, done.stdout
    assert [(each, each.read_bytes()) for each in files()] == before
