"""A kill or a full disk leaves a save that opens."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, random, signal, sys, time
from pathlib import Path
from modhost import ModError, SyncHost

class Ledger:
    entry = 0
    def serialize(self): return [self.entry, f"{self.entry:9}" * 20_000]
    def deserialize(self, data):
        self.entry = data[0]
        assert data == self.serialize()

file = Path(sys.argv[1], "save [1].json")

def opened():
    with SyncHost(Ledger(), None) as host:
        host.restore(file)
        return host.game.entry

with SyncHost(Ledger(), None) as host:
    host.save(file)
    began = time.perf_counter()
    host.save(file)
    one_save = min(time.perf_counter() - began, 0.005)
"""

KILLS = """
dice, entries, most_files = random.Random(1), set(), 0
for round in range(1, 201):
    ready, say_ready = os.pipe()
    if not (child := os.fork()):
        try:
            with SyncHost(Ledger(), None) as host:
                os.write(say_ready, b"!")
                for host.game.entry in range(round * 1000, round * 1000 + 999):
                    host.save(file)
        finally:
            os._exit(1)
    os.close(say_ready)
    os.read(ready, 1)
    os.close(ready)
    time.sleep(dice.uniform(0, 3 * one_save))
    os.kill(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    entries.add(opened())
    most_files = max(most_files, len(os.listdir(file.parent)))
print(len(entries), most_files)
"""

FULL_DISK = """
import resource
for room in (0, 1, 4096, file.stat().st_size - 1):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
    with SyncHost(Ledger(), None) as host:
        host.game.entry = 1
        try:
            host.save(file)
        except ModError as error:
            print(error.where == str(file), host.has_unsaved_progress, opened())
"""

posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and resource limits")


def run(script, folder):
    command = [sys.executable, "-B", "-c", textwrap.dedent(PRELUDE + script), folder]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


@posix
def test_a_process_killed_at_200_moments_of_saving_always_leaves_a_save_that_opens(tmp_path):
    different_saves, most_files = map(int, run(KILLS, tmp_path).split())
    assert different_saves > 1
    assert most_files <= 3  # The save, one draft and its lock.


@posix
def test_a_full_disk_is_an_error_that_leaves_the_old_save_and_no_draft(tmp_path):
    assert run(FULL_DISK, tmp_path) == "True True 0\n" * 4
    assert [each.name for each in tmp_path.iterdir()] == ["save [1].json"]


def test_a_save_clears_its_own_stale_drafts_and_no_other_file(start, tmp_path):
    folder = tmp_path / "saves"
    folder.mkdir()
    others = {".a[1].mine.tmp", ".a1.0123abcd.tmp"}
    for name in (*others, ".a[1].0123abcd.tmp"):
        (folder / name).touch()
    start().save(folder / "a[1]")
    assert {each.name for each in folder.iterdir()} == {*others, "a[1]"}
