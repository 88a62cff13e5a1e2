import subprocess
import sys

import pytest

from modhost.cli.bundled import bundled

HEAVY = {"numpy", "tcod", "pygame", "pyglet"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["-c", "import modhost"], HEAVY | {"typer"}), (["-m", "modhost.cli", "--help"], HEAVY)],
    ids=["import", "help"],
)
def test_starting_loads_no_heavy_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "modhost" in loaded
    assert loaded & unwanted == set()


def test_a_checkout_finds_its_samples():
    assert (bundled("mods") / "forge" / "mod.toml").is_file()
