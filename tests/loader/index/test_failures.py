"""Whatever goes wrong, the mod folder stays as it was."""

import json
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from modhost import Limits, SyncHost
from tests.loader.index.conftest import contents
from tests.support import Arcade

QUICK = settings(
    max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


def answering(status=200, body=b"", endless=False, **headers):
    def answer(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)
        while endless:
            handler.wfile.write(bytes(1 << 20))

    return answer


def stalling(handler):
    handler.rfile.read(1)  # Until the client hangs up.


@pytest.mark.parametrize(
    ("file", "answer", "cause"),
    [
        ("lib-1.5.zip", answering(404), "404 Not Found"),
        ("lib-1.5.zip", stalling, "has stalled"),
        ("lib-1.5.zip", answering(body=b"PK", Content_Length="100"), "connection was dropped"),
        ("lib-1.5.zip", answering(body=b"PK"), "cut short"),
        ("lib-1.5.zip", lambda handler: None, "connection was dropped"),
        ("lib-1.5.zip", answering(302, Location="/lib-1.5.zip", endless=True), "in a loop"),
        ("lib-1.5.zip", answering(302, Location="file:///lib.zip"), "cannot be used"),
        ("lib-1.5.zip", answering(endless=True), "larger than"),
        ("index.json", answering(endless=True), "too large"),
        ("index.json", answering(body=b"<html>"), "not JSON"),
        ("index.json", answering(body=b"[" * 100_000), "not JSON"),
        ("index.json", answering(body=b"{}"), "not a modhost index"),
    ],
)
def test_a_server_that_misbehaves(file, answer, cause, stocked, mods, start):
    stocked.routes[file] = answer
    host, before = (
        start(limits=Limits(download_seconds=0.3 if answer is stalling else 20)),
        contents(mods),
    )
    assert cause in host.command("install lava --yes")
    assert (contents(mods), host.faults) == (before, [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sha256": "0" * 64}, "SHA-256"),
        ({"file": "../lib.zip"}, "not the plain name"),
        ({"file": "..\\lib.zip"}, "not the plain name"),
        ({"file": "settings.toml"}, "not the plain name"),
        ({"file": "NUL.zip"}, "not the plain name"),
        ({"size": 10**12}, "too large"),
        ({"language": "data"}, "differs in its language"),
        ({"manifest": {"version": "1.6"}}, "differs in its version"),
        ({"manifest": {"version": "x y"}}, "not a valid version"),
    ],
)
def test_an_index_that_lies(change, cause, stocked, mods, cli):
    index = json.loads((file := stocked.folder / "index.json").read_text())
    index["mods"]["lib"][1] |= change
    file.write_text(json.dumps(index))
    before = contents(mods)
    assert cause in cli("install", "lava")
    assert contents(mods) == before


def test_downloads_run_side_by_side(stocked, cli):
    both = threading.Barrier(2, timeout=10)
    for name in ("lava-1.1.zip", "lib-1.5.zip"):
        answer = answering(body=(stocked.folder / name).read_bytes())
        stocked.routes[name] = lambda handler, answer=answer: (both.wait(), answer(handler))
    assert cli("install", "lava").endswith("Done.\n")


KILLED_AT_EACH_STEP = """
import itertools, os, sys
from modhost import survey
from modhost.cli import app
from tests.loader.index.conftest import contents

from pathlib import Path
mods, lock = map(Path, sys.argv[1:])
before = contents(mods)
app(["search", "--mods", str(mods)], standalone_mode=False)
for step in itertools.count(1):
    if os.fork() == 0:
        steps = itertools.count(1)
        events = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
        sys.addaudithook(lambda event, _: event in events and next(steps) == step and os._exit(9))
        app(["sync", str(lock), "--mods", str(mods)], standalone_mode=False)
        os._exit(0)
    os.wait()
    survey(mods)
    shown = {name: data for name, data in contents(mods).items() if not name.startswith(".")}
    if shown != before:
        sys.exit(f"{step} {sorted(shown)} {'mine' in shown['settings.toml'].decode()}")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_at_any_point_changes_all_or_nothing(stocked, cli, mods, tmp_path):
    mods.write("settings.toml", f"indexes = ['{stocked.folder}']")
    cli("install", "lava")
    cli("lock", "--out", lock := tmp_path / "mods.lock")
    cli("install", "lava == 1.0")
    mods.write("mine.lua", "")
    command = [sys.executable, "-W", "ignore", "-c", KILLED_AT_EACH_STEP, mods, lock]
    step, _, rest = subprocess.run(command, capture_output=True, text=True).stderr.partition(" ")
    assert rest.strip() == "['lava-1.1.zip', 'lib-1.5.zip', 'mine.lua', 'settings.toml'] True"
    assert int(step) > 10


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=4,
)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_a_fuzzed_index_is_used_or_refused(stocked, mods):
    original, zips = (
        (file := stocked.folder / "index.json").read_text(),
        set(stocked.folder.iterdir()),
    )
    mods.write("settings.toml", "")

    @QUICK
    @given(st.data())
    def check(data):
        node, key = data.draw(st.sampled_from(list(places(index := json.loads(original)))))
        node[key] = data.draw(JSON)
        file.write_text(json.dumps(index))
        for line in ("search", "install lava ice --yes", "install lava --yes", "update --yes"):
            assert host.command(line).replace("\n", "").isprintable()
        for path in mods.path.glob("*.zip"):
            assert stocked.folder / path.name in zips
            path.unlink()

    with SyncHost(Arcade(), mods, index=stocked.folder) as host:
        check()


def test_a_fuzzed_lock_file_is_used_or_refused(stocked, cli, mods, tmp_path):
    cli("install", "lava")
    cli("lock", "--out", lock := tmp_path / "mods.lock")
    original = lock.read_bytes()

    @QUICK
    @given(st.integers(0, len(original)), st.integers(0, 9), st.binary(max_size=4))
    def check(at, cut, junk):
        lock.write_bytes(original[:at] + junk + original[at + cut :])
        assert host.command(f"sync {lock}")
        assert len(list(mods.path.glob("*.zip"))) == 2

    with SyncHost(Arcade(), mods) as host:
        check()
