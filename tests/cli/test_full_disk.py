"""A full disk gives one message, and the game goes on."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")

TOO_LARGE, NO_SPACE = os.strerror(errno.EFBIG), os.strerror(errno.ENOSPC)
CHATTER = "".join(f"echo {number}-{'x' * 200}\n" for number in range(30))
LIMITED = """
import resource, sys
from modhost.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)
main()
"""

needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.fixture
def modhost(mods, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    mods.write("echo.lua", "mod:command('echo', function(word) print(word) end)")

    def run(*arguments, input="", room=2**30, **streams):
        command = [sys.executable, "-B", "-c", LIMITED, str(room), *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.run(command, input=input, text=True, cwd=tmp_path, timeout=60, **streams)

    return run


@pytest.mark.parametrize("room", [0, 3000])
def test_the_last_runs_log_and_recording_give_one_warning(modhost, user_folder, room):
    done = modhost("run", input=CHATTER, room=room)
    assert (done.returncode, done.stderr, done.stdout.count("[echo]")) == (0, "", 30)
    assert [line for line in done.stdout.splitlines() if "[echo]" not in line] == [
        f"the rest of this run is not kept in {user_folder}: {TOO_LARGE}."
    ]


def test_the_log_a_recording_a_save_and_an_install_each_give_one_line(modhost, mods, tmp_path):
    (tmp_path / "lava").mkdir()
    for name in ("main.lua", "a.lua", "b.lua"):
        (tmp_path / "lava" / name).write_text("-- lava")
    lines = f"save s.json\ninstall lava\ndisable echo\n{CHATTER}"
    done = modhost("run", "--record", "run.jsonl", input=lines, room=0)
    assert (done.returncode, done.stderr, done.stdout.count("[echo]")) == (0, "", 30)
    assert [line.count(TOO_LARGE) for line in done.stdout.splitlines()[:-30]] == [1] * 5
    assert list(tmp_path.rglob(".*")) == []


def test_a_per_user_folder_that_cannot_be_made_is_reported(modhost, mods, monkeypatch):
    monkeypatch.setenv("MODHOST_HOME", str(mods / "echo.lua" / "home"))
    done = modhost("run", input="echo hello\n")
    assert (done.returncode, done.stdout) == (0, "[echo] hello\n")
    assert done.stderr.count("this run is not kept") == 1


@needs_dev_full
@pytest.mark.parametrize("streams", [["stdout"], ["stdout", "stderr"]], ids=" and ".join)
def test_a_game_whose_output_is_lost_plays_its_remaining_lines(modhost, tmp_path, streams):
    with Path("/dev/full").open("w") as full:
        done = modhost("run", input=f"{CHATTER}save s.json\n", **dict.fromkeys(streams, full))
    assert done.returncode == 1
    assert (tmp_path / "s.json").exists()
    if "stderr" not in streams:
        (line,) = done.stderr.splitlines()
        assert NO_SPACE in line


@needs_dev_full
@pytest.mark.parametrize("command", ["list", "--help"])
def test_a_command_whose_output_is_lost_says_so_once(modhost, command):
    with Path("/dev/full").open("w") as full:
        done = modhost(command, stdout=full)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, NO_SPACE in line) == (1, True)
