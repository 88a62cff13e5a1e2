"""Which Python runs with full rights, which in the sandbox, and which waits."""

import asyncio
import json
import subprocess
import sys
import time

import pytest

from modhost import ModError, Replay, SyncHost
from modhost.bridge.languages import Preparation
from modhost.sandbox.provider import PythonSandbox
from tests.loader.packing import fill, zipped
from tests.support import Arcade, modhost

SOURCE = """\
import sys
def awake(mod):
    mod.storage["starts"] = mod.storage.get("starts", 0) + 1
    mod.game.note(sys.platform == "wasi")
"""
FULL, SANDBOXED, WAITS = ("loaded", [False]), ("loaded", [True]), ("waiting", [])


def put(mods, form, rights=None, source=SOURCE):
    files = {"main.py": source, "mod.toml": f'rights = "{rights}"' if rights else ""}
    if form == "zip":
        mods.write("m.zip", zipped(files))
    else:
        fill(mods, {f"m/{name}": text for name, text in files.items()})


def result(host):
    record, notes = host.mods["m"], host.game.take_notes()
    assert notes in ([], [record.sandboxed])
    return record.state, notes


TABLE = [
    ("zip", None, WAITS, SANDBOXED, SANDBOXED),
    ("zip", "full", WAITS, WAITS, WAITS),
    ("zip", "sandbox", WAITS, SANDBOXED, SANDBOXED),
    ("folder", None, FULL, FULL, SANDBOXED),
    ("folder", "full", FULL, FULL, WAITS),
    ("folder", "sandbox", WAITS, SANDBOXED, SANDBOXED),
]


@pytest.mark.parametrize(("form", "rights", "without", "usually", "if_forced"), TABLE)
def test_who_runs_where(mods, start, request, form, rights, without, usually, if_forced):
    put(mods, form, rights)
    assert result(start()) == usually
    assert result(start(python="sandboxed")) == if_forced
    assert result(start(python=False))[1] == []
    request.getfixturevalue("no_sandbox")
    assert result(start()) == without


def test_without_the_extra_the_cure_is_named(mods, start, no_sandbox):
    put(mods, "folder", "sandbox")
    assert "with the extra 'sandbox'" in start().mods["m"].problem
    with pytest.raises(ModError, match="with the extra 'sandbox'"):
        start(python="sandboxed")
    for command in (["check", "--sandbox"], ["sandbox", "build"]):
        ran = modhost(mods, *command)
        assert (ran.returncode, "with the extra 'sandbox'" in ran.stderr) == (1, True)


def test_trust_restarts_it_with_full_rights_and_its_storage(mods, start):
    put(mods, "zip")
    host = start()
    assert result(host) == SANDBOXED
    host.trust("m")
    assert (result(host), host.mods["m"].storage) == (FULL, {"starts": 2})
    assert result(start()) == FULL
    put(mods, "zip", source=SOURCE + "# An update.")
    host.rescan()
    assert (result(host), host.mods["m"].storage) == (SANDBOXED, {"starts": 3})


@pytest.mark.parametrize(("rights", "python"), [(None, "sandboxed"), ("sandbox", True)])
def test_what_must_be_sandboxed_cannot_be_trusted(mods, start, rights, python):
    put(mods, "zip", rights)
    host = start(python=python)
    with pytest.raises(ModError, match="sandbox"):
        host.trust("m")
    assert result(host) == SANDBOXED


def test_a_mod_that_needs_full_rights_fails_with_the_cure_and_trust_mends_it(mods, start):
    put(mods, "zip", source="import numpy\n" + SOURCE)
    host = start()
    assert result(host) == ("failed", [])
    assert all(each in host.mods["m"].problem for each in ("numpy", "trust m", 'rights = "full"'))
    host.trust("m")
    assert result(host) == FULL


def tick_while_building(host):
    deadline = time.monotonic() + 300
    while "being built" in host.mods["m"].problem:
        assert time.monotonic() < deadline
        host.tick()
        time.sleep(0.05)


def test_if_the_guest_cannot_be_built_the_mod_waits_with_the_cause(mods, start, monkeypatch):
    monkeypatch.setenv("MODHOST_CACHE", str(mods.write("../file", "") / "cache"))
    put(mods, "zip")
    tick_while_building(host := start())
    assert result(host) == WAITS
    assert "could not be built" in host.mods["m"].problem
    assert "modhost sandbox build" in host.mods["m"].problem


def test_an_update_that_waits_for_the_build_is_no_warning_and_starts_after_it(
    mods, start, sandbox, monkeypatch, log, caplog
):
    building = Preparation()
    monkeypatch.setattr(PythonSandbox, "prepare", lambda _: building)
    put(mods, "zip")
    mods.write("app/main.lua", "")
    mods.write("app/mod.toml", 'depends = ["m"]')
    host = start()
    host.trust("m")
    assert result(host) == FULL
    put(mods, "zip", source=SOURCE + "# An update.")
    host.rescan()
    assert "being built" in host.mods["m"].problem
    building.finish("")
    host.tick()
    assert result(host) == SANDBOXED
    waits = [each.levelname for each in caplog.records if "is waiting" in each.message]
    assert waits == ["INFO"] * 3


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_copy_that_runs_on_after_a_broken_update_replays(mods, tmp_path, sandbox, is_trusted):
    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), as_recorded=True, trust=True) as played:
            return await played.play(), played.host.mods["m"].storage

    put(mods, "zip")
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        if is_trusted:
            host.trust("m")
        put(mods, "zip", source="def (")
        host.rescan()
        host.rescan()
        host.tick()
        storage = host.mods["m"].storage
        assert (host.mods["m"].state, host.mods["m"].sandboxed) == ("loaded", not is_trusted)
    assert asyncio.run(replay()) == (None, storage)


def test_the_game_goes_on_during_the_first_build_and_that_replays(mods, tmp_path, monkeypatch, log):
    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), as_recorded=True) as played:
            return await played.play(), played.host.game.notes

    monkeypatch.setenv("MODHOST_CACHE", str(tmp_path / "cache"))
    put(mods, "zip")
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        assert result(host) == WAITS
        tick_while_building(host)
        assert host.clock.ticks > 1
        assert result(host) == SANDBOXED
    assert any("step 2 of 2" in line for line in log())
    assert asyncio.run(replay()) == (None, [True])


def test_a_last_working_copy_goes_on_in_a_replay_too(mods, tmp_path):
    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), as_recorded=True) as played:
            return await played.play(), played.host.mods["m"].state

    put(mods, "folder", "sandbox")
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        mods.write("m/mod.toml", 'depends = ["m"]')
        host.rescan()
        assert result(host) == SANDBOXED
    assert asyncio.run(replay()) == (None, "loaded")


def test_a_game_that_meets_no_such_mod_imports_none_of_it(mods):
    put(mods, "folder", source="")
    mods.write("other.zip", zipped({"main.lua": ""}))
    game = f"""if True:
        import sys, modhost
        with modhost.SyncHost(object(), {str(mods.path)!r}) as host:
            print(*(each.state for each in host.mods.values()))
        print([name for name in sys.modules if name.startswith(("modhost.sandbox", "wasmtime"))])
    """
    printed = subprocess.check_output([sys.executable, "-c", game], text=True)
    assert printed == "loaded loaded\n[]\n"


def test_the_lists_say_which_holds(mods, start):
    put(mods, "zip", source="")
    mods.write("own.py", "")
    listed = json.loads(modhost(mods, "list", "--json").stdout)["mods"]
    assert {e["id"]: (e["sandboxed"], e["full_rights"]) for e in listed} == {
        "m": (True, False),
        "own": (False, True),
    }
    for text in (modhost(mods, "list").stdout, start().command("mods")):
        assert [line.split()[0] for line in text.splitlines() if "sandboxed" in line] == ["m"]


@pytest.mark.parametrize(
    ("source", "rights", "said", "status"),
    [
        ("import json", None, "It starts in the sandbox", 0),
        ("import numpy", None, "It does not run in the sandbox: ", 1),
        ("import numpy", "full", "It asks for full rights", 0),
    ],
)
def test_pack_and_check_say_whether_it_runs_there(mods, source, rights, said, status):
    put(mods, "folder", rights, source)
    assert said in modhost(mods, "pack", "m").stdout
    assert modhost(mods, "check").returncode == 0
    if not rights:
        assert modhost(mods, "check", "--sandbox").returncode == status


def test_a_mod_from_an_index_plays_with_no_trust(mods, start, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "m-1.0.zip").write_bytes(zipped({"main.py": SOURCE}))
    (site / "n-1.0.zip").write_bytes(zipped({"main.py": SOURCE, "mod.toml": 'rights = "full"'}))
    assert modhost(mods, "index", site).returncode == 0
    host = start(index=site)
    assert "Python, sandboxed" in host.command("install m")
    assert "Python with full rights" in host.command("install n")
    host.command("install m --yes")
    assert result(host) == SANDBOXED


def test_a_plan_says_that_a_folder_will_be_sandboxed(mods):
    folder = mods.write("../m/main.py", "").parent
    assert "Python, sandboxed" in modhost(mods, "install", folder, "--yes").stdout
