"""A frame of the window on a huge floor, compared with the same view of a small floor."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Final
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Row, race
from modhost import STEP
from modhost.tower import Tower

_PATTERN, _SMALL, _HUGE = 13, 39, 512
_FRAMES: Final = 30
"""Enough for each run to include one expiry of the sprite cache."""


def _tower(side: int) -> Tower:
    """Return a tower whose floor repeats one 13 x 13 pattern of walls and enemies."""
    tower = Tower()
    floor = tower.add_map("field", side, side)
    floor.set_background("floor")
    walls = np.random.default_rng(0).choice([0, tower.blocks.get("wall")], (_PATTERN, _PATTERN))
    floor.add_layer().set_area(0, 0, np.tile(walls, (40, 40))[:side, :side])
    for y in range(3, side, _PATTERN):
        for x in range(3, side, _PATTERN):
            floor.spawn_enemy("bat", x, y)
    # The same cell of the pattern on every floor, so that the same things are in view.
    middle = side // 2 + (_HUGE // 2 - side // 2) % _PATTERN
    tower.hero.set_floor(floor, middle, middle)
    return tower


def _frames(screen: Any) -> Callable[[], None]:
    def draw() -> None:
        for _ in range(_FRAMES):
            screen.draw(STEP)

    return draw


def rows() -> Iterator[Row]:
    with (
        patch.dict(os.environ, SDL_VIDEODRIVER="dummy"),
        closing(_tower(_SMALL).open_window()) as small,
        closing(_tower(_HUGE).open_window()) as huge,
    ):
        best = race({"small": _frames(small.screen), "huge": _frames(huge.screen)}, rounds=10)
    ours, theirs = best["huge"] / _FRAMES, best["small"] / _FRAMES
    yield Row("a frame of the window, 512 x 512", ours, "39 x 39", theirs, at_most=1.5)
