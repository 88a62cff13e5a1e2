"""Enemies that walk a round: clockwise along the rim of a Tiled rectangle of the class `beat`."""

from typing import Final

from modhost import Clock
from modhost.tower.interval_timer import Metronome
from modhost.world import Enemy, MapObject, World

_PACE: Final = 0.5
"""Seconds between steps."""


class Patrol:
    """Keeps no state: the time says when a step is due, and the cell says which way it goes."""

    def __init__(self, world: World, clock: Clock) -> None:
        self._world, self._clock = world, clock
        self.metronome: Final = Metronome(clock, _PACE, self._step)

    def _step(self) -> None:
        if (floor := self._world.hero.map) is None:
            return
        for beat in (each for each in floor.objects if each.class_ == "beat"):
            for enemy in floor.enemies:
                if enemy.name == beat.name and not (enemy.fighting or enemy.mover.moving):
                    self._walk_on(enemy, beat)

    def _walk_on(self, enemy: Enemy, beat: MapObject) -> None:
        if way := _clockwise(enemy.x - beat.x, enemy.y - beat.y, beat.width - 1, beat.height - 1):
            self._clock.start(_march(enemy, way))


async def _march(enemy: Enemy, way: str) -> None:
    if enemy.alive:
        await enemy.mover.move([way])


def _clockwise(x: int, y: int, right: int, bottom: int) -> str | None:
    if y == 0 and 0 <= x < right:
        return "right"
    if x == right and 0 <= y < bottom:
        return "down"
    if y == bottom and 0 < x <= right:
        return "left"
    return "up" if x == 0 and 0 < y <= bottom else None
