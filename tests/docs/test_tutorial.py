"""The tutorial's `modhost` commands, run on its files. test_examples.py plays its transcripts."""

import re
import subprocess
import sys
from pathlib import Path

from tests.docs.test_examples import BLOCK, PATH_COMMENT

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"


def test_a_reader_ends_with_two_tested_mods_and_a_zip(tmp_path):
    printed = ""
    for kind, body in BLOCK.findall(PAGE.read_text("utf-8")):
        if named := PATH_COMMENT.match(body):
            assert (tmp_path / named[1]).is_file(), "the page replaces only what `new` wrote"
            (tmp_path / named[1]).write_text(body, "utf-8")
        for words in re.findall(r"^modhost (.+)", body, re.M) if kind == "sh" else ():
            command = [sys.executable, "-m", "modhost.cli", *words.split()]
            done = subprocess.run(
                command, cwd=tmp_path, input="", capture_output=True, encoding="utf-8", timeout=120
            )
            assert done.returncode == 0, done.stdout + done.stderr
            printed += done.stdout
    assert printed.count(" 2 passed in ") == 2
    assert (tmp_path / "pilgrim-0.1.0.zip").is_file()
