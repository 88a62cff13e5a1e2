"""Starting on a Tiled map that is not part of the tower: `modhost run --map`."""

from pathlib import Path

import numpy as np

from modhost import ModError
from modhost.world import GameMap, World


def enter(world: World, file: Path) -> GameMap:
    """Load a map, and put the hero on its `start` object or the free cell nearest the middle."""
    floor = world.load_map(file, f"{file.stem} (visited)" if world.get_map(file.stem) else None)
    if floor.origin is not None and (kind := floor.origin.orientation) != "orthogonal":
        raise ModError(f"{file}: this map is {kind}, and only an orthogonal one can be walked.")
    background = str(floor.properties.get("background", "")) or "none"
    if world.blocks.get(background):
        floor.set_background(background)
    starts = [(each.x, each.y) for each in floor.objects if each.name.lower() == "start"]
    cell = next((each for each in starts if floor.contains(*each)), None) or _free_cell(floor)
    world.hero.set_floor(floor, *cell)
    return floor


def _free_cell(floor: GameMap) -> tuple[int, int]:
    painted = np.zeros((floor.height, floor.width), bool)
    solid = painted.copy()
    for layer in floor.layers:
        blocks = np.unique(layer.cells).tolist()
        painted |= layer.cells != 0
        solid |= np.isin(layer.cells, [*filter(floor.blocks.is_solid, blocks)])
    for enemy in floor.enemies:
        solid[enemy.y, enemy.x] = True
    ys, xs = np.ogrid[: floor.height, : floor.width]
    distance = abs(xs - floor.width // 2) + abs(ys - floor.height // 2)
    far = floor.width + floor.height
    is_void = ~painted & (not floor.background)
    y, x = divmod(int(np.argmin(distance + far * is_void + 2 * far * solid)), floor.width)
    return x, y
