"""The asteroids in arcade's own loop. `test_other_games.py` runs this file on a virtual screen."""

import importlib
import logging
import random
import shutil
from pathlib import Path

import arcade

from tests.pyglet.player import Player

EXAMPLE = Path(__file__).parents[2] / "examples" / "asteroids"
STORMS_SHIP = 0, 255, 200, 255


def ship_colour(game):
    return game.player_sprite.texture.image.getpixel((48, 15))


def heights(game):
    return [round(rock.center_y, 3) for rock in game.asteroid_list]


def script(mods):
    window = arcade.get_window()
    game = window.current_view
    player = Player(window, lambda: window.dispatch_event("on_update", 1 / 60))
    assert (len(game.asteroid_list), ship_colour(game)) == (3 + 8, STORMS_SHIP)

    game.split_asteroid(game.asteroid_list[-1])
    assert game.score == 1 + 10

    player.press("Tab")
    before = heights(game)
    player.press("r")
    assert (heights(game), game.score) == (before, 11)

    # The last mod is the storm. Escape would also close the game's window.
    player.press("Down", "Down", "Down", "Return", "Escape")
    player.until(lambda: not game.showers.names())
    player.press("r", "f")
    assert len(before := heights(game)) == 3
    assert ship_colour(game) != STORMS_SHIP
    player.frames()
    assert heights(game) == before

    player.press("F1", *"quit", "Return")


def test_the_mods_and_the_overlay_work_until_the_console_quits(mods, monkeypatch, caplog):
    shutil.copytree(EXAMPLE / "mods", mods, dirs_exist_ok=True)
    mods.write("smudge/overrides/images/space_shooter/playerLife1_orange.png", b"junk")
    monkeypatch.syspath_prepend(EXAMPLE)
    random.seed(0)
    arcade.schedule_once(lambda _: script(mods), 0)
    importlib.import_module("moddable_asteroids").play(mods.path)
    [problem] = [each.message for each in caplog.records if each.levelno >= logging.WARNING]
    assert problem.startswith("smudge: ")
