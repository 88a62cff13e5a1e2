"""Makes arcade's own example, asteroid_smasher, moddable. It is used as it is installed."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import arcade
from arcade.examples import asteroid_smasher as game
from PIL import Image
from pydantic import Field

from modhost import GameContext, Registry, SyncHost, expose_type
from modhost.pyglet import Overlay

MOTION = dict.fromkeys(["center_x", "center_y", "change_x", "change_y", "angle"], float)
expose_type(game.AsteroidSprite, fields=MOTION, readonly={"type": int}, hooks=["update"])
expose_type(game.ShipSprite, fields={**MOTION, "max_speed": float}, hooks=["update", "respawn"])
expose_type(game.GameView, fields={"score": int}, hooks=["split_asteroid", "start_new_game"])
expose_type(game.GameView, readonly={"lives": int, "player_sprite": game.ShipSprite})
SIZES = {"tiny": 1, "small": 2, "med": 3, "big": 4}


@dataclass(frozen=True)
class Shower:
    """Asteroids that fall from the top when a game begins."""

    size: Literal["tiny", "small", "med", "big"]
    count: Annotated[int, Field(ge=1, le=50)] = 1
    speed: Annotated[float, Field(gt=0, le=20)] = 1


class Asteroids(game.GameView):
    """The game, which mods see as `mod.game`."""

    showers = Registry("shower", Shower)

    def __init__(self) -> None:
        arcade.Window(game.WINDOW_WIDTH, game.WINDOW_HEIGHT, game.WINDOW_TITLE)
        super().__init__()

    def attach(self, context: GameContext) -> None:
        def load(cache: arcade.TextureCacheManager, path: str, **options: Any) -> arcade.Texture:
            override = context.assets.load(str(path).removeprefix(":resources:"), decode)
            return override or cache.load_or_get_texture(path, **options)

        context.intercept(arcade.TextureCacheManager.load_or_get_texture, load)
        context.add_registry(self.showers)

    def start_new_game(self) -> None:
        super().start_new_game()
        for shower in map(self.showers.require, self.showers.names()):
            picture = f":resources:images/space_shooter/meteorGrey_{shower.size}1.png"
            for n in range(shower.count):
                rock = game.AsteroidSprite(picture, game.SCALE * 1.5, SIZES[shower.size])
                rock.position = game.WINDOW_WIDTH * (n + 0.5) / shower.count, game.WINDOW_HEIGHT
                rock.change_y = -shower.speed
                self.asteroid_list.append(rock)


def decode(data: bytes) -> arcade.Texture:
    return arcade.Texture(Image.open(io.BytesIO(data)).convert("RGBA"))


def play(mods: Path) -> None:
    with SyncHost(view := Asteroids(), mods, watch=True) as host:
        overlay = Overlay(host, view.window)

        def on_update(dt: float) -> bool:
            host.tick(0 if overlay.has_keyboard else dt)
            if host.quit_requested:
                arcade.exit()
            return overlay.has_keyboard  # True pauses the game, which then gets no event.

        view.start_new_game()
        view.window.show_view(view)
        view.window.push_handlers(on_update)
        arcade.run()


if __name__ == "__main__":
    play(Path(__file__).with_name("mods"))
