import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from modhost import Limits, SyncHost, survey
from modhost.cli import app
from tests.loader.packing import fill
from tests.support import Arcade

ARCADE = ["--game", "tests.support:Arcade"]
ROOT = Path(__file__).parents[3]


class Strict(Arcade):
    def __init__(self):
        super().__init__()
        self.host_options = {"limits": Limits(file_bytes=10)}


@pytest.fixture(autouse=True)
def in_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


def modhost(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_init_adds_samples_that_check_clean_and_keeps_what_is_there(mods):
    fill(mods, {"cat.lua": "-- mine", "lockpick.py": "# mine"})
    modhost("init")
    (mods / "loot/main.lua").write_text("-- edited")
    assert "Added" not in modhost("init")
    assert (mods / "loot/main.lua").read_text() == "-- edited"
    assert (mods / "lockpick.py").read_text() == "# mine"
    assert not {"cat", "test_lockpick.py"} & {path.name for path in mods.path.iterdir()}
    assert modhost("check", "--seconds", 1).endswith("mods loaded: 0 faults, 0 leftovers.\n")


def test_init_for_another_game_adds_none_of_the_towers_samples():
    modhost("init", "--mods", "a/b", *ARCADE)
    assert survey("a/b").mods == []


def test_new_mods_in_both_languages_pass_their_tests_on_any_game(capfd):
    modhost("new", "lava-2", *ARCADE)
    modhost("new", "岩浆's (hot)", "--python", *ARCADE)
    assert [mod.id for mod in survey("mods").mods] == ["lava-2", "岩浆's (hot)"]
    modhost("test", *ARCADE)
    assert "4 passed" in capfd.readouterr().out
    modhost("test", "lava-2", "-k", "greeting", *ARCADE)
    assert "1 passed, 1 deselected" in capfd.readouterr().out


@pytest.mark.parametrize("name", ["", "../up", "a/b", 'a"b', "a\nb", ".git", "nul", "x.bak", "a."])
def test_new_with_a_name_that_is_no_folders_writes_nothing(name, tmp_path):
    assert "is not a valid" in modhost("new", name, status=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("taken", ["lava.py", "Lava-1.2/main.lua", "lava/notes.txt"])
def test_new_with_a_name_that_is_taken_writes_nothing(mods, taken):
    mods.write(taken, "")
    assert "already exists" in modhost("new", "lava", *ARCADE, status=1)
    assert [path for path in mods.path.rglob("*") if path.is_file()] == [mods / taken]


@pytest.mark.parametrize("command", [["check"], ["test"], ["pack", "lava"]])
def test_command_with_no_mod_folder_points_to_init(command):
    assert "modhost init" in modhost(*command, status=1)


def test_test_without_pytest_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert "modhost[test]" in modhost("test", status=1)


def test_check_reports_faults_of_load_tick_and_unload_once_each(mods):
    mods.write("a.lua", "function (")
    mods.write("b.lua", "--\nmod:every(1, function() error('late') end)")
    mods.write("c.py", "def destroy(mod):\n    1 / 0")
    lines = modhost("check", *ARCADE, status=1).replace("\\", "/").splitlines()
    assert [line.split(": ")[2] for line in lines[:3]] == [
        "mods/a.lua:1",
        "mods/b.lua:2",
        "mods/c.py:2",
    ]
    assert lines[3:] == ["2 of 3 mods loaded: 3 faults, 0 leftovers."]


def test_check_reports_waiting_mods_and_conflicts_and_passes(mods):
    for id, hp in (("a", 1), ("b", 2)):
        mods.write(f"{id}.lua", f"mod.game.enemy_kinds:patch('bat', {{ hp = {hp} }})")
    fill(mods, {"c/main.lua": "", "c/mod.toml": 'depends = ["absent"]'})
    output = modhost("check", "--seconds", 0)
    assert "waiting: c: " in output
    assert "conflict: mods disagree on the enemy kind 'bat'" in output


def test_check_names_an_override_that_matches_no_file_of_the_game(mods):
    door = (ROOT / "modhost/tower/sounds/door.wav").read_bytes()
    for name in ("Sounds/Door.wav", "sounds/dor.wav", "zzz"):
        mods.write(f"skin/overrides/{name}", door)
    typo, stray, _ = modhost("check", "--seconds", 0).splitlines()
    assert typo.startswith("unused: skin: ")
    assert typo.endswith("no file 'sounds/dor.wav' to override. Did you mean 'sounds/door.wav'?")
    assert stray.endswith("move it out of overrides.")
    assert "unused" not in modhost("check", "--seconds", 0, *ARCADE)


@pytest.mark.parametrize("length", [0, 30, 44, -2])
def test_check_reports_a_truncated_wav_that_was_never_played(mods, length):
    door = (ROOT / "modhost/tower/sounds/door.wav").read_bytes()
    mods.write("bell/main.lua", "")
    mods.write("bell/whole.wav", door)
    mods.write("bell/piped.wav", door[:40] + b"\xff" * 4 + door[44:])
    mods.write("bell/float.wav", door[:20] + b"\x03" + door[21:])
    mods.write("bell/sounds/cut.wav", door[:length])
    with zipfile.ZipFile(mods / "gong.zip", "w") as archive:
        archive.writestr("gong/main.lua", "")
        archive.writestr("gong/cut.wav", door[:length])
    mods.write("single.lua", "")
    output = modhost("check", "--seconds", 0, status=1)
    assert output.count("cut.wav: this sound is cut short.") == 2
    assert "2 faults" in output


def test_check_names_each_kind_of_leftover_and_does_not_wait_for_a_thread(mods):
    mods.write("function.py", "def awake(mod):\n    mod.game.note(lambda: 0)")
    mods.write("held.lua", "--\nmod.game:note(function() end)")
    mods.write("object.py", "class Thing: pass\ndef awake(mod): mod.game.note(Thing())")
    mods.write(
        "task.py",
        "import asyncio\nasync def nap(): await asyncio.sleep(999)\n"
        "def awake(mod): mod.game.note(asyncio.create_task(nap()))",
    )
    mods.write(
        "thread.py", "import threading\ndef awake(mod): threading.Timer(999, lambda: 0).start()"
    )
    mods.write(
        "tidy.py",
        "import threading\ndef awake(mod):\n"
        "    timer = threading.Timer(999, lambda: 0); timer.start(); mod.defer(timer.cancel)",
    )
    command = [sys.executable, "-m", "modhost.cli", "check", *ARCADE]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, "")
    for id in ("function.py", "held.lua", "task.py", "thread.py"):
        assert f"leftover: {id.partition('.')[0]}: {Path('mods', id)}:2: " in done.stdout
    assert "leftover: object: an object of its class Thing" in done.stdout
    assert "tidy" not in done.stdout


@pytest.mark.parametrize(("command", "status"), [("list", 0), ("check", 1)])
def test_games_own_limits_are_honoured(mods, command, status):
    mods.write("long.lua", "-- longer than ten bytes")
    assert "file_bytes is 10" in modhost(command, "--game", f"{__name__}:Strict", status=status)


def test_pack_names_the_hidden_files_that_may_be_needed(mods):
    fill(mods, {f"lava/{name}": "" for name in ["main.lua", ".data/a.txt", ".git/HEAD"]})
    assert modhost("pack", "lava", *ARCADE).endswith("begin with a dot: .data\n")


def test_pack_gives_the_same_bytes_later_and_leaves_litter_out(mods):
    litter = [".git/HEAD", "__pycache__/a.pyc", "main.lua~", ".vscode/a", "a.code-workspace"]
    fill(mods, {f"lava/{name}": "" for name in ["main.lua", "art/a.png", *litter]})
    modhost("pack", "lava", *ARCADE)
    os.utime(mods / "lava/main.lua", (1e9, 1e9))
    modhost("pack", "mods/lava/", "--out", "again.zip", *ARCADE)
    assert Path("lava.zip").read_bytes() == Path("again.zip").read_bytes()
    with zipfile.ZipFile("lava.zip") as archive:
        assert archive.namelist() == ["art/a.png", "main.lua", "mod.toml"]


@pytest.mark.parametrize(
    "files",
    [
        {"lava-1.2.lua": "mod.game:note('ran')"},
        {"lava-1.2.py": "def awake(mod): mod.game.note('ran')"},
        {"x/y/Main.LUA": "mod.game:note('ran')", "x/y/mod.toml": 'id="lava"\nversion="v1.2"'},
        {
            "lava-1.2/init.lua": "mod.game:note('ran')",
            "lava-1.2/mod.toml": "\ufeff[settings]\r\na=1",
        },
    ],
)
@pytest.mark.usefixtures("no_sandbox")
def test_packed_mod_loads_with_its_id_and_version_under_any_name(mods, game, files):
    fill(mods, files)
    modhost("pack", "lava", "--out", "player/other-9.zip", *ARCADE)
    with SyncHost(game, "player") as host:
        if host.mods["lava"].language == "python":
            host.trust("lava")
        assert (host.mods["lava"].version.lstrip("v"), game.notes) == ("1.2", ["ran"])


def test_pack_replaces_a_file_only_by_force_and_stays_out_of_the_mod_folder(mods, monkeypatch):
    mods.write("lava/main.lua", "")
    (out := Path("lava.zip").absolute()).write_text("mine")
    monkeypatch.chdir(mods / "lava")
    pack = ["pack", "lava", "--mods", "..", *ARCADE]
    assert "already exists" in modhost(*pack, status=1)
    assert out.read_text() == "mine"
    modhost(*pack, "--force")
    assert zipfile.is_zipfile(out)


def test_pack_of_a_broken_or_unknown_mod_says_why(mods):
    mods.write("lava.lua", "--\nfunction (")
    assert "lava.lua:2" in modhost("pack", "lava", *ARCADE, status=1)
    assert "Did you mean 'lava'" in modhost("pack", "lav", *ARCADE, status=1)
    assert not list(Path().glob("*.zip"))
