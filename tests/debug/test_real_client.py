"""With Microsoft's test client. `npm install --no-package-lock` in this folder fetches it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from modhost import Limits
from tests.debug import test_replays, test_stopping

HERE = Path(__file__).parent
main, recorded = test_stopping.main, test_replays.recorded

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules").is_dir()),
    reason="Node or the protocol's test client is missing",
)


def drive(scene, game, file, pause=0):
    port = game.wait_for(r"attach to port (\d+)")[1]
    command = ["node", HERE / "client.js", scene, port, file]
    environment = os.environ | {"PAUSE_SECONDS": str(pause)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as client:
        for line in client.stdout:
            if line.startswith("type "):
                game.type(line.removeprefix("type ").strip())
    assert client.returncode == 0
    return json.loads(line)


def test_a_live_game_goes_on_after_a_pause_that_outlasts_every_budget(main, launch):
    limits, game = Limits(), launch("run", "--debug", "0")
    pause = 1 + max(limits.call_seconds, limits.tick_seconds, limits.lifecycle_seconds)
    assert drive("live", game, main, pause) == [
        *("breakpoint main.lua:9", "step main.lua:10", "gold = 0"),
        *("step lib.lua:3", "calls = 0"),
    ]
    game.type("faults")
    assert game.finish().endswith("got 23\nno faults\n")


def test_a_players_fault_and_the_time_before_it(recorded, launch):
    game = launch("replay", "run.jsonl", "--as-recorded", "--debug", "0")
    seen = drive("replay", game, recorded)
    assert seen == ["exception m.lua:4", "load = 0", "breakpoint mine.lua:7", "steps = 2"]
