"""Builds modhost and uses it in new virtual environments, as its users get it.

These need a package index and some minutes, so pytest collects this file only when it is named:
`make test-wheel` runs the wheel's cases, and `make test-installs` all of them.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.pyglet.xvfb import virtual_screen

ROOT = Path(__file__).parents[2]
PLACES = {"modhost": "modhost", "mods": "modhost/bundled/mods", "sdk": "modhost/bundled/sdk"}

PYGLET_GAME = """
import pyglet

from modhost import SyncHost
from modhost.pyglet import Overlay

window = pyglet.window.Window()
with SyncHost(object(), "mods") as host:
    overlay = Overlay(host, window)
    window.dispatch_event("on_key_press", pyglet.window.key.TAB, 0)
    window.draw(0)
    print(overlay.page, host.translations.text("mods-none", domain="modhost"))
"""


def run(*command, status=0, cwd=None, input=""):
    result = subprocess.run(
        command,
        cwd=cwd,
        input=input,
        env=os.environ | {"PYTHONPATH": "", "PYTHONUTF8": "1", "SDL_VIDEODRIVER": "dummy"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    assert (result.returncode == 0) == (status == 0), result.stdout
    assert "Traceback" not in result.stdout
    return result.stdout


class Environment:
    """A new virtual environment, and an empty folder to work in."""

    def __init__(self, folder):
        venv.create(folder / "venv", with_pip=True)
        self.scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder / "venv"}))
        self.work = folder / "my game"
        self.work.mkdir()

    def __call__(self, program, *arguments, **options):
        return run(self.scripts / program, *arguments, cwd=self.work, **options)

    def install(self, *requirements):
        self("pip", "install", "--quiet", *requirements)


def build(folder, *options):
    run(sys.executable, "-m", "build", "--outdir", folder, *options, ROOT)
    return next(folder.glob("*.whl"))


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"), "--wheel")


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path)


def make_a_first_mod(env, source):
    env.install(source)
    env("modhost", "init")
    env("modhost", "new", "moon")
    env("modhost", "new", "sun", "--python")
    env("modhost", "check")
    env("modhost", "pack", "moon", "--out", "moon.zip")
    assert any(name.endswith("main.lua") for name in contents(env.work / "moon.zip"))

    played = env("modhost", "run", input="up\nmods\n").splitlines()
    for id in ("forge", "quests", "moon", "sun"):
        assert any(line.startswith(f"{id} ") and "loaded" in line.split() for line in played)

    assert "modhost[test]" in env("modhost", "test", status=1)
    env.install("modhost[test]")
    assert " passed" in env("modhost", "test")


def test_the_wheel_holds_every_source_file_and_nothing_else(wheel):
    listing = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *PLACES, cwd=ROOT
    )
    files = (name.split("/", 1) for name in listing.split("\0") if (ROOT / name).is_file())
    expected = {f"{PLACES[top]}/{rest}" for top, rest in files}
    assert contents(wheel) == expected - {"modhost/bundled/mods/settings.toml"}
    assert "modhost/py.typed" in expected


def test_a_wheel_built_from_the_sdist_holds_the_same(wheel, tmp_path):
    assert contents(build(tmp_path)) == contents(wheel)


def test_the_commands_work_when_installed_from_the_wheel(env, wheel):
    make_a_first_mod(env, wheel.as_uri())


def test_the_commands_work_when_installed_from_git(env):
    make_a_first_mod(env, f"git+{ROOT.as_uri()}")


def play_a_python_mod_from_an_index(env, source, monkeypatch):
    monkeypatch.setenv("MODHOST_CACHE", str(env.work.parent / "cache"))
    env.install(f"modhost[sandbox] @ {source}")
    env("modhost", "new", "sun", "--python", "--mods", "source")
    (env.work / "site").mkdir()
    env("modhost", "pack", "sun", "--mods", "source", "--out", "site/sun-0.1.0.zip")
    env("modhost", "index", "site")
    assert "Python, sandboxed" in env("modhost", "install", "sun", "--index", "site")
    played = env("modhost", "run", input="up\nmods\n")
    assert re.search(r"^sun +loaded +Python, sandboxed", played, re.MULTILINE), played


def test_the_sandbox_works_when_installed_from_the_wheel(env, wheel, monkeypatch):
    play_a_python_mod_from_an_index(env, wheel.as_uri(), monkeypatch)


def test_the_sandbox_works_when_installed_from_git(env, monkeypatch):
    play_a_python_mod_from_an_index(env, f"git+file://localhost{ROOT.as_uri()[7:]}", monkeypatch)


def test_a_frozen_game_ships_the_sandbox(env, wheel, monkeypatch):
    env.install(f"modhost[window,sandbox] @ {wheel.as_uri()}", "pyinstaller")
    arcade = ROOT / "examples" / "arcade"
    env("pyinstaller", arcade / "arcade.py")
    (mods := env.work / "dist" / "arcade" / "mods").mkdir()
    with zipfile.ZipFile(mods / "multiball.zip", "w") as archive:
        archive.write(arcade / "mods" / "multiball.py", "main.py")
    monkeypatch.setenv("MODHOST_CACHE", str(env.work / "unused"))
    assert "[multiball] multiball!" in run(mods.parent / "arcade", "--demo", "10", cwd=env.work)
    assert not (env.work / "unused").exists()


def test_the_frozen_arcade_loads_both_languages_from_a_folder_beside_it(env, wheel):
    env.install(f"modhost[window] @ {wheel.as_uri()}", "pyinstaller")
    arcade = ROOT / "examples" / "arcade"
    env("pyinstaller", "--hidden-import", "colorsys", arcade / "arcade.py")
    shipped = env.work / "dist" / "arcade"
    shutil.copytree(arcade / "mods", shipped / "mods")
    (shipped / "mods" / "unbundled.py").write_text("import wave")

    log = run(shipped / "arcade", "--demo", "10", cwd=env.work)
    assert "[dynamite] boom" in log
    assert "[multiball] multiball!" in log
    assert "No module named 'wave'" in log


def test_a_frozen_pyglet_game_draws_the_overlay(env, wheel, monkeypatch):
    with virtual_screen() as environment:
        monkeypatch.setenv("DISPLAY", environment["DISPLAY"])
        env.install(f"modhost[pyglet] @ {wheel.as_uri()}", "pyinstaller")
        (env.work / "game.py").write_text(PYGLET_GAME)
        env("pyinstaller", "game.py")
        assert run(env.work / "dist" / "game" / "game", cwd=env.work) == "mods none yet\n"


def test_the_wheel_installs_and_plays_beside_numpy_1_26(env, wheel):
    if sys.version_info >= (3, 13):
        pytest.skip("numpy 1.26 does not run on this Python")
    env.install(wheel.as_uri(), "numpy==1.26.*")
    env("modhost", "init")
    assert "loaded" in env("modhost", "run", input="up\nmods\n")
