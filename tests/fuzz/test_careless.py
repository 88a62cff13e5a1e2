"""The first games. `python -m tests.fuzz.careless FIRST COUNT` goes on from there."""

import re
import subprocess
import sys
from pathlib import Path


def test_the_game_goes_on_whatever_a_careless_mod_calls():
    command, root = (
        [sys.executable, "-m", "tests.fuzz.careless", "0", "3"],
        Path(__file__).parents[2],
    )
    child = subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=60)
    assert child.returncode == 0, child.stdout + child.stderr
    reached, exposed = map(int, re.search(r"(\d+) of (\d+) members", child.stdout).groups())
    assert reached > exposed / 3
