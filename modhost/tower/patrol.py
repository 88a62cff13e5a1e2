"""Enemy patrols: clockwise along the edge of a Tiled rectangle of the class `beat`.

A patrol has no state: the time says when a step is due, and the cell says which way it goes.
"""

from typing import Final

from modhost import Clock
from modhost.world import Enemy, World

STEP_SECONDS: Final = 0.5


def step(world: World, clock: Clock) -> None:
    if (floor := world.hero.map) is None:
        return
    for route in (each for each in floor.objects if each.class_ == "beat"):
        for enemy in floor.enemies:
            if enemy.name == route.name and not (enemy.fighting or enemy.mover.moving):
                x, y = enemy.x - route.x, enemy.y - route.y
                if direction := _clockwise(x, y, route.width - 1, route.height - 1):
                    clock.start(_move(enemy, direction))


async def _move(enemy: Enemy, direction: str) -> None:
    if enemy.alive:
        await enemy.mover.move([direction])


def _clockwise(x: int, y: int, right: int, bottom: int) -> str | None:
    if y == 0 and 0 <= x < right:
        return "right"
    if x == right and 0 <= y < bottom:
        return "down"
    if y == bottom and 0 < x <= right:
        return "left"
    return "up" if x == 0 and 0 < y <= bottom else None
