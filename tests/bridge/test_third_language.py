"""A language is one more package, and no other changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import modhost

TINY = Path(__file__).with_name("tiny")


def test_a_package_with_a_runtime_is_found_played_recorded_and_replayed(tmp_path, mods):
    package = shutil.copytree(Path(modhost.__file__).parent, tmp_path / "lib/modhost")
    shutil.copytree(TINY, package / "tiny")
    mods.write("spring.tiny", 'sip heal 5\ngulp heal "lots"')
    mods.write("slip/main.tiny", "sip heal 5\nheal")

    def run(*arguments, typed=""):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "modhost.cli", *arguments, "--mods", mods.path],
            env=os.environ | {"PYTHONPATH": str(package.parent)},
            input=typed,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr

    typed = f"mods\nsip\nreload spring\nsave {tmp_path / 'a.json'}\nsip\ngulp\nlook\n"
    said = run("run", "--headless", "--record", tmp_path / "tape", typed=typed)
    assert "Tiny" in said
    assert "hp 410" in said
    assert "main.tiny:2: write three words." in said
    assert "'amount' must be" in said
    assert "match" in run("replay", tmp_path / "tape", "--as-recorded")
