"""Giving what the world holds its new names after an alias, and its new numbers after a restore."""

from typing import Any, Final

import numpy as np

from modhost.world.scene.game_map import GameMap
from modhost.world.scene.scene import Scene

_PARTS: Final = ("maps", "layers", "tiles", "enemies", "origin", "spawns")
"""The keys of a world's data under which names of blocks and enemy kinds are found."""


def has_aliases(scene: Scene[GameMap]) -> bool:
    return any(each.has_aliases for each in (scene.blocks, scene.items, scene.enemy_kinds))


def renamed(scene: Scene[GameMap], data: dict[str, Any]) -> dict[str, Any]:
    """Return valid data of a world with every old name replaced."""
    inventory: dict[str, int] = {}
    for old, count in data["hero"]["inventory"].items():
        name = scene.items.current_name(old)
        inventory[name] = inventory.get(name, 0) + count
    return _renamed(scene, data) | {"hero": data["hero"] | {"inventory": inventory}}


def rename_bodies(scene: Scene[GameMap]) -> None:
    """Rename enemies and tiles in place, so that they stay the objects that mods know."""
    blocks = scene.blocks
    for body in scene.bodies.values():
        if "name" in (fields := vars(body)):
            fields["name"] = scene.enemy_kinds.current_name(fields["name"])
        else:
            name = blocks.current_name(blocks.name_of(fields["block"]))
            fields["block"] = blocks.number_for(name)


def renumber(scene: Scene[GameMap], new: dict[int, int]) -> None:
    """Replace block numbers. Each cell keeps its block, so no hook is called."""
    for map in scene.maps_by_id.values():
        map.background_block = new.get(map.background_block, map.background_block)
        for layer in map.stack:
            numbers = np.unique(layer.cells)
            if not new.keys().isdisjoint(present := numbers.tolist()):
                replacements = np.array([new.get(each, each) for each in present], np.int32)
                layer.replace_cells(replacements[np.searchsorted(numbers, layer.cells)])
    for body in {*scene.bodies.values(), *scene.world.departed.values()}:
        if (block := vars(body).get("block")) in new:
            vars(body)["block"] = new[block]


def _renamed(scene: Scene[GameMap], part: dict[str, Any]) -> dict[str, Any]:
    new, block = dict(part), scene.blocks.current_name
    for key, value in part.items():
        if key in ("block", "background"):
            new[key] = block(value)
        elif key == "palette":
            new[key] = list(map(block, value))
        elif key == "kind":
            new[key] = scene.enemy_kinds.current_name(value)
        elif key in _PARTS and value:
            is_one = isinstance(value, dict)
            new[key] = _renamed(scene, value) if is_one else [_renamed(scene, e) for e in value]
    return new
