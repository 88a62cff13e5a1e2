"""Every third hit of the paddle launches two more balls, in bright colours."""

import colorsys

from breakout import Breakout

from modhost import Mod


def bright(hue: float) -> str:
    return "#" + bytes(round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.7, 1)).hex()


def awake(mod: Mod[Breakout]) -> None:
    def count_hit() -> None:
        mod.storage["hits"] = mod.storage.get("hits", 0) + 1
        if mod.storage["hits"] % 3 == 0:
            mod.log("multiball!")
            for angle in (-30, 30):
                mod.game.launch(angle).colour = bright(mod.random.random())

    mod.game.paddle.add_hook(on_hit=count_hit)
