"""Runs the examples of README.md and of every page in docs/. A new page needs no code here.

Each page is played from top to bottom in a folder of its own. The fenced blocks that count:

- **A file.** Its first line is a comment with its path: `-- mods/x.lua`, `# mods/x.py`,
  `# mods/x/mod.toml`. It is written there, and a later block with the same path replaces it.
- **A script.** A `python` block that is not under `mods/`, whether named (`# game.py`) or not. It
  runs in a process of its own and must exit with 0. The mods written since the last script or
  transcript are its mods: they are removed when it ends.
- **`output`.** What the script before it printed.
- **`console`.** A transcript. Each line that starts with `> ` is typed into the tower's console,
  and the lines below it are the reply, with what was logged meanwhile. One tower serves the whole
  page, and rescans the folder before each transcript.

Mods that no script takes must load, tick and unload against the tower. A fault fails the page
unless a transcript shows it. In expected text `...` matches anything, and spacing is free.

A block fenced as `python fragment` is only compiled. Any other block is left alone.
"""

import contextlib
import doctest
import logging
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from modhost import SyncHost
from modhost.host.messages import format_line
from modhost.tower import Tower

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PATH_COMMENT = re.compile(r"(?:--|#) ([\w./-]+\.\w+)\n")
EXCHANGE = re.compile(r"^> (.*)\n((?:(?!> ).*\n)*)", re.MULTILINE)


def assert_reads_as(actual, expected):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    matches = doctest.OutputChecker().check_output(expected, actual.replace("\\", "/"), flags)
    assert matches, f"the page says:\n{expected}\nbut it was:\n{actual}"


class Reader:
    """Does what a page says, in the current folder."""

    def __init__(self, caplog, cleanup):
        self.caplog = caplog
        self.cleanup = cleanup
        self.host = None
        self.new_files = []
        self.printed = None
        self.shown = ""

    def follow(self, text):
        for kind, body in BLOCK.findall(text):
            named = PATH_COMMENT.match(body)
            if kind == "python fragment":
                compile(f"async def _():\n {body.replace(chr(10), chr(10) + ' ')}", kind, "exec")
            elif named and (named[1].startswith("mods/") or kind != "python"):
                self.new_files.append(self.write(named[1], body))
            elif kind == "python":
                self.run(self.write(named[1] if named else "example.py", body))
            elif kind == "output":
                assert_reads_as(self.printed, body)
            elif kind == "console":
                self.play(body)
        if self.new_files or self.host:
            self.finish()

    def write(self, name, body):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(body, "utf-8")
        return path

    def run(self, script):
        command = [sys.executable, "-X", "utf8", "-W", "error", script]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
        assert result.returncode == 0, result.stderr
        self.printed = result.stdout
        while self.new_files:
            (file := self.new_files.pop()).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                os.removedirs(file.parent)

    def tower(self):
        Path("mods").mkdir(exist_ok=True)
        self.host = self.host or self.cleanup.enter_context(SyncHost(Tower(), "mods"))
        self.host.rescan()
        self.new_files.clear()
        return self.host

    def play(self, transcript):
        self.shown += transcript
        for line, expected in EXCHANGE.findall(transcript):
            host = self.tower()
            self.caplog.clear()
            said = []
            listener = host.scripts.on_line.add(
                lambda run, to=said: to.append(format_line(run.line))
            )
            reply = host.command(line)
            listener.cancel()
            assert_reads_as("\n".join([*self.caplog.messages, *said, reply, ""]), expected)

    def finish(self):
        host = self.tower()
        host.command("wait 1")
        assert [mod.id for mod in host.mods.values() if mod.state == "waiting"] == []
        self.cleanup.close()
        assert [str(fault) for fault in host.faults if fault.message not in self.shown] == []


@pytest.fixture
def reader(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "modhost.mods")
    with contextlib.ExitStack() as cleanup:
        yield Reader(caplog, cleanup)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_of_a_page_do_what_it_says(page, reader):
    reader.follow(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page",
    [
        "```lua\n-- mods/x.lua\nfunction awake() error('no') end\n```",
        "```python\n# mods/x.py\ndef destroy(mod): 1 / 0\n```",
        "```python\n# game.py\nraise SystemExit(1)\n```",
        "```python\nprint(1)\n```\n```output\n2\n```",
        "```console\n> mods\nlava loaded\n```",
    ],
    ids=["load", "unload", "script", "output", "transcript"],
)
def test_a_page_with_a_wrong_example_fails(page, reader):
    with pytest.raises(AssertionError):
        reader.follow(page)
