import importlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from modhost import SyncHost

EXAMPLES = Path(__file__).parents[2] / "examples"
NO_WINDOW = {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


def launch(name, *arguments, python=()):
    return subprocess.Popen(
        [sys.executable, "-W", "error", *python, EXAMPLES / name / f"{name}.py", *arguments],
        env=os.environ | NO_WINDOW,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def play(name, *arguments):
    """Gives a game's output and its log, having checked that it did without the tile world."""
    with launch(name, *arguments, python=["-X", "importtime"]) as game:
        printed, errors = game.communicate(timeout=60)
    assert game.returncode == 0, errors
    assert "modhost.host" in errors
    assert "modhost.world" not in errors
    return printed, re.sub(r"(?m)^import time:.*\n", "", errors).splitlines()


@pytest.fixture
def breakout(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "arcade")
    game = importlib.import_module("breakout").Breakout()
    with SyncHost(game, EXAMPLES / "arcade" / "mods") as host:
        host.tick(0)
        yield host
    assert host.faults == []


def dynamite(game):
    return [brick for brick in game.bricks if brick.colour == "#f0503c"]


def test_the_arcade_plays_itself_with_both_mods_and_no_fault():
    printed, log = play("arcade", "--demo", "10")
    assert re.fullmatch(r"Score: [1-9]\d+\n", printed)
    assert set(log) == {"[dynamite] boom", "[multiball] multiball!"}


def test_a_run_of_the_arcade_replays(tmp_path):
    play("arcade", "--demo", "12", "--record", tmp_path / "tape")
    command = [sys.executable, "-m", "modhost.cli", "replay", tmp_path / "tape", "--game"]
    replay = subprocess.run(
        [*command, "breakout:Breakout"], cwd=EXAMPLES / "arcade", capture_output=True, text=True
    )
    assert replay.stdout == "All 4 steps match.\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_leaves_the_arcade_quietly():
    with launch("arcade", "--demo", "600") as game:
        game.stderr.readline()
        game.send_signal(signal.SIGINT)
        _, log = game.communicate(timeout=30)
    assert game.returncode == 0
    assert set(log.splitlines()) <= {"[dynamite] boom", "[multiball] multiball!"}


def test_dynamite_lingers_and_then_breaks_its_neighbours(breakout):
    game = breakout.game
    charge = dynamite(game)[0]
    game.smash(charge)
    breakout.tick(0.1)
    assert (game.score, charge.disposed) == (10, False)
    breakout.tick(0.5)
    assert game.score >= 40
    assert charge.disposed


def test_unloading_dynamite_gives_the_bricks_their_colours_back(breakout):
    assert dynamite(breakout.game)
    breakout.unload("dynamite")
    assert dynamite(breakout.game) == []


def test_multiball_adds_two_balls_on_the_third_hit(breakout):
    game = breakout.game
    [ball] = game.balls
    counts = []
    for _ in range(3):
        game.paddle.hooks.on_hit(game.paddle, ball)
        counts.append(len(game.balls))
    assert counts == [1, 1, 3]


def test_each_lot_of_the_auction_goes_to_the_mod_that_values_it_most():
    printed, log = play("auction")
    assert re.findall(r"goes to the (\w+)", printed) == ["collector", "collector", "dealer"]
    assert [line.split()[0] for line in log] == ["[dealer]"] * 3
