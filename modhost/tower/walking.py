"""What `goto` and a click do: walk to a cell, or up to whatever is on it."""

from typing import Final

from modhost import ModError
from modhost.tower.rules import leads_to
from modhost.tower.words import Words
from modhost.world import GameMap, Path, World

_SIDES: Final = {(0, -1): "up", (0, 1): "down", (-1, 0): "left", (1, 0): "right"}
_STAIRS_DETOUR: Final = 200
_CHASE_ATTEMPTS: Final = 20
"""How often the hero plans a new path to an enemy that has moved."""


def avoid_stairs(world: World, floor: GameMap) -> None:
    """Make stairs costly, since a path over them would end on another floor."""
    floor.obstacles.add_source(lambda x, y: _STAIRS_DETOUR * _has_stairs(world, floor, x, y))


def plan(world: World, x: int, y: int) -> Path | None:
    """Return the hero's path to a cell or, if it must be touched, to its nearest side."""
    hero = world.hero
    if (floor := hero.map) is None:
        return None
    goals = (
        [(x + dx, y + dy) for dx, dy in _SIDES] if _needs_touch(world, floor, x, y) else [(x, y)]
    )
    paths = (
        floor.find_path((hero.x, hero.y), goal, mover=hero.mover)
        for goal in goals
        if floor.contains(*goal)
    )
    return min(filter(None, paths), key=lambda path: path.cost, default=None)


async def go(world: World, words: Words, x: int, y: int) -> None:
    hero, restores = world.hero, world.restores
    if (floor := hero.map) is None:
        raise ModError(words("no-floor"))
    target = floor.enemy_at(x, y)
    for _ in range(_CHASE_ATTEMPTS):
        if (path := plan(world, x, y)) is None:
            raise ModError(words("no-way-to", x=x, y=y))
        touches = path.cells[-1] != (x, y)
        arrived = await hero.mover.go_to(*path.cells[-1])
        if hero.map is not floor or restores != world.restores:
            return
        if target is not None and target.alive and (target.x, target.y) != (x, y):
            x, y = target.x, target.y
            continue
        if not arrived:
            break
        if touches and (side := _SIDES.get((x - hero.x, y - hero.y))):
            await hero.mover.move([side])
        return
    world.tip(words("stop-short", x=x, y=y))


def _needs_touch(world: World, floor: GameMap, x: int, y: int) -> bool:
    if (world.hero.x, world.hero.y) == (x, y):
        return _has_stairs(world, floor, x, y)  # To take them, step off and on again.
    return floor.obstacles.cost(x, y, world.hero.mover) is None


def _has_stairs(world: World, floor: GameMap, x: int, y: int) -> bool:
    return any(leads_to(world, floor, block) for _, block in floor.blocks_at(x, y))
