"""Games that were not written for modhost, through their adapters."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import pytest

from modhost import Replay, SyncHost, bisect
from tests.pyglet.xvfb import run_on_screen
from tests.support import corpus

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(folder), "SDL_VIDEODRIVER": "dummy"}
    done = subprocess.run(
        [sys.executable, "-Wignore", *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def roguelike(tmp_path):
    folder = shutil.copytree(
        corpus("games/roguelike"), tmp_path / "game", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    shutil.copytree(EXAMPLES / "roguelike", folder, dirs_exist_ok=True)
    actions = folder / "actions.py"
    text, changed = re.subn(r"\.hp -= (\w+)", r".take_damage(\1)", actions.read_text())
    actions.write_text(text)
    assert changed == 1
    return folder


def test_the_roguelike_is_modded_through_its_own_save_and_a_second_game(roguelike):
    script = Path(__file__).with_name("roguelike_play.py")
    first = json.loads(run(roguelike, script, "first_process"))
    assert {"Imp", "Vial of Venom", "Orc"} <= set(first.pop("names"))
    # The dagger's 4 and the poison's 1 are doubled. Each orc's 1 is doubled, and then padded.
    assert first == {"diagonal": False, "hp": [90, 28], "faults": []}
    second = json.loads(run(roguelike, script, "second_process"))
    assert second == {"poisoned": [88, 100], "edited": 78, "second game": [{}, 0], "faults": []}


def test_the_tools_know_the_roguelike(roguelike):
    game = ["--game", "moddable:Roguelike"]
    assert "4 of 4 mods loaded: 0 faults" in run(roguelike, "-m", "modhost.cli", "check", *game)
    run(roguelike, "-m", "modhost.cli", "sdk", *game)
    definitions = (roguelike / "sdk/modhost.lua").read_text()
    assert "---@class Actor: Entity" in definitions
    assert "---@field fighter Fighter" in definitions
    assert (roguelike / "sdk/content.monster.schema.json").exists()


@pytest.fixture
def aliens(monkeypatch, mods):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.syspath_prepend(EXAMPLES / "aliens")
    shutil.copytree(EXAMPLES / "aliens/mods", mods, dirs_exist_ok=True)
    return importlib.import_module("moddable_aliens")


def test_aliens_has_a_sprite_and_a_sound_replaced_live(aliens, mods):
    aliens.pygame.mixer.init()
    try:
        with SyncHost(game := aliens.Aliens(), mods) as host:
            neon = (
                aliens.game.Shot.images[0].get_at((1, 9)),
                game.media.sound("car_door.wav").get_length(),
            )
            shutil.rmtree(mods / "neon")
            host.rescan()
            assert aliens.game.Shot.images[0].get_at((1, 9)) != neon[0] == (0, 255, 220, 255)
            assert game.media.sound("car_door.wav").get_length() > neon[1]
    finally:
        aliens.pygame.mixer.quit()


def test_aliens_replays_exactly_and_bisect_finds_a_guilty_pair(aliens, mods, tmp_path, monkeypatch):
    halt = "function(a) if a.frame == 30 then a.facing = 0 end end"
    mods.write("halt.lua", f"mod:hook_all('Alien', {{ before_update = {halt} }})")
    mods.write(
        "trail.lua",
        "mod:hook_all('Alien', { after_update = function(a) local _ = 1 // a.facing end })",
    )
    keys = ((n // 25 % 3 - 1, n % 10 < 5) for n in range(400))
    monkeypatch.setattr(aliens, "read_keys", lambda: next(keys))
    with SyncHost(game := aliens.Aliens(), mods, record=(tape := tmp_path / "tape")) as host:
        for _ in range(400):
            host.tick(1 / 40)
    state = game.serialize()
    assert len(state[1]) > 3

    async def replay():
        async with Replay(tape, aliens.Aliens(), as_recorded=True) as replay:
            return await replay.play(), replay.host.game.serialize()

    assert anyio.run(replay) == (None, state)
    assert anyio.run(bisect, tape, aliens.Aliens, mods).guilty == ["halt", "trail"]


def test_aliens_mods_are_checked_and_tested_on_the_game_itself():
    game, folder = ["--game", "moddable_aliens:Aliens"], EXAMPLES / "aliens"
    assert "2 of 2 mods loaded: 0 faults" in run(folder, "-m", "modhost.cli", "check", *game)
    assert "1 passed" in run(folder, "-m", "modhost.cli", "test", *game)


def test_arcades_asteroids_are_modded_in_a_real_window():
    run_on_screen(Path(__file__).with_name("in_asteroids.py"))
