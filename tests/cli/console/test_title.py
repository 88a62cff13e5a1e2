import subprocess
import sys
from pathlib import Path
from typing import ClassVar


class Titled:
    host_options: ClassVar = {"in_game": False}

    def attach(self, context):
        context.on_setup.add(lambda: print("the world is built"))


def test_a_text_console_begins_a_game_that_has_a_title_screen(mods, tmp_path):
    command = [sys.executable, "-m", "modhost.cli", "run", "--mods", mods]
    done = subprocess.run(
        [*command, "--game", f"{__name__}:Titled"],
        input=f"save {tmp_path / 'a.json'}\n",
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
    )
    assert (done.stdout.count("the world is built"), (tmp_path / "a.json").exists()) == (1, True)
