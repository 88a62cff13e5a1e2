"""Games that share files, each in a process of its own."""

import contextlib
import json
import subprocess
import sys
import tomllib
import zipfile

import pytest

from modhost import ModError, SyncHost

GAME = """
import sys
from modhost import SyncHost

def pause_at(event):
    '''Stand still before the first such audit event, until a line comes.'''
    waiting = [event]
    def hook(name, args):
        if name in waiting:
            waiting.clear()
            print("paused", flush=True)
            input()
    sys.addaudithook(hook)

with SyncHost(object(), "mods", record=sys.argv[1] or None) as host:
    print("ready", flush=True)
    for line in sys.stdin:
        exec(line)
        print("done", flush=True)
"""


class Game:
    def __init__(self, process):
        self.process = process

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def expect(self, line):
        assert self.process.stdout.readline() == f"{line}\n"

    def pause_before_the_rename_in(self, line):
        self.send(f"pause_at('os.rename'); {line}")
        self.expect("paused")

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def launch(mods, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def launch(record=""):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-c", GAME, record], **pipes)
        game = Game(processes.enter_context(process))
        processes.callback(game.kill)
        game.expect("ready")
        return game

    with contextlib.ExitStack() as processes:
        yield launch


@pytest.fixture
def download(tmp_path):
    (folder := tmp_path / "downloads" / "lava").mkdir(parents=True)
    (folder / "main.lua").write_text("-- lava")
    return folder


def test_games_that_write_the_same_files_at_once_lose_nothing(launch, mods, user_folder, tmp_path):
    ids = [f"m{number}" for number in range(20)]
    for id in ids:
        with zipfile.ZipFile(mods / f"{id}.zip", "w") as archive:
            archive.writestr("main.py", f"# {id}")
    games = {launch(): ids[:10], launch(): ids[10:]}
    for call in ("save('saves/one.json')", "disable(id)", "trust(id)"):
        for game, own in games.items():
            game.send(f"for id in {own}: host.{call}")
        for game in games:
            game.expect("done")
    assert set(tomllib.loads((mods / "settings.toml").read_text())["disabled"]) == set(ids)
    assert len(json.loads((user_folder / "trusted.json").read_text())["sha256"]) == len(ids)
    assert [*tmp_path.rglob(".*"), *user_folder.rglob(".*")] == []


@pytest.mark.parametrize("name", ["save.json", "long" * 60])
def test_a_save_deletes_what_a_killed_save_left(launch, tmp_path, name):
    game = launch()
    game.pause_before_the_rename_in(f"host.save('saves/{name}')")
    with SyncHost(object(), None) as host:
        host.save(f"saves/{name}2")
        assert len(list(tmp_path.glob("saves/.*.tmp"))) == 1
        game.kill()
        host.save(f"saves/{name}")
    assert {path.name for path in tmp_path.glob("saves/*")} == {name, f"{name}2"}


def test_a_recording_is_refused_while_its_game_lives(launch, start, tmp_path):
    game = launch(record="run.jsonl")
    recorded = (tmp_path / "run.jsonl").read_bytes()
    with pytest.raises(ModError, match="another running game is recording to this file"):
        start(record=tmp_path / "run.jsonl")
    assert (tmp_path / "run.jsonl").read_bytes() == recorded
    game.kill()
    with SyncHost(object(), None, record="run.jsonl", seed=7):
        pass
    assert b'"seed":7' in (tmp_path / "run.jsonl").read_bytes()
    assert list(tmp_path.glob(".*")) == []


def test_an_install_survives_the_start_of_another_game(launch, start, mods, download):
    game = launch()
    game.pause_before_the_rename_in("host.install('downloads/lava')")
    assert not start().mods
    game.send("")
    game.expect("done")
    assert [path.name for path in mods.path.rglob("*")] == ["lava", "main.lua"]


@pytest.mark.parametrize("next_step", ["start", "install"])
def test_what_a_killed_install_left_is_deleted(launch, start, mods, download, next_step):
    download.chmod(0o555)
    (mods / ".install_scripts").mkdir()
    host, game = start(), launch()
    game.pause_before_the_rename_in("host.install('downloads/lava')")
    game.kill()
    assert list(mods.path.glob(".*/*/main.lua"))
    start() if next_step == "start" else host.install(download)
    assert [path.name for path in mods.path.glob(".*")] == [".install_scripts"]


def test_a_file_that_cannot_be_locked_is_saved_all_the_same(start, tmp_path):
    (tmp_path / ".save.json.lock").mkdir()
    start().save(tmp_path / "save.json")
    start().restore(tmp_path / "save.json")
    assert (tmp_path / ".save.json.lock").is_dir()
