"""Keys: plain data that names an object of the world, in this process or a later one."""

import json
from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from modhost import Registry, current_owner
from modhost.world.content import Definition
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.tile import DynamicTile
from modhost.world.maps.baseline import MapObject
from modhost.world.movement.body import Body
from modhost.world.movement.mover import Mover
from modhost.world.navigation.marks import Mark
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.obstacles import Obstacles
from modhost.world.scene.scene import Scene

Key: TypeAlias = list[str | int]

_FIGURES: Final = ("hp", "atk", "defence", "gold")


class Keys:
    """Converts objects to keys and back. `parts` are those that last as long as the world."""

    def __init__(self, scene: Scene[GameMap], parts: Mapping[str, object]) -> None:
        self._scene: Final = scene
        self._parts: Final = parts
        self._names: Final = {id(part): name for name, part in parts.items()}

    def key_of(self, obj: object) -> Key | None:
        if isinstance(obj, Mark) and obj.number < 0:
            return _key_of_mark_from_play(obj)
        key = self._describe(obj)
        if isinstance(obj, Enemy | DynamicTile) and not obj.exists:
            return _key_of_removed(obj)
        # A patch replaces a definition's object, so a definition is the same if its name is.
        return key if isinstance(obj, Definition) or self.object_for(key) is obj else None

    def object_for(self, key: object) -> object | None:
        if not isinstance(key, list | tuple) or any(type(each) not in (str, int) for each in key):
            return None
        scene = self._scene
        match key:
            case [str(name)]:
                return self._parts.get(name)
            case ["enemy" | "tile" as noun, int(serial)]:
                body = scene.bodies.get(serial)
                return body if body and body.__noun__ == noun else None
            case ["removed", str(id), int(serial), *rest] if id in scene.maps_by_id:
                known = scene.bodies.get(serial) or scene.world.departed.get(serial)
                return known or _removed_body(scene.maps_by_id[id], serial, rest)
            case ["mover", *rest] if len(rest) <= 2:
                mover_of = self.object_for(rest)
                return mover_of.mover if isinstance(mover_of, Body) else None
            case ["definition", str(part), str(name)]:
                registry = self._parts.get(part)
                return registry.find(name) if isinstance(registry, Registry) else None
            case ["map", str(id), *rest] if id in scene.maps_by_id:
                return _find_in(scene.maps_by_id[id], rest)
        return None

    def _describe(self, obj: object) -> Key | None:
        """Return the key that `obj` has if it is still part of this world."""
        if name := self._names.get(id(obj)):
            return [name]
        match obj:
            case Enemy() | DynamicTile():
                return [obj.__noun__, obj.serial]
            case Mover():
                return ["mover", *(self._describe(obj.tile) or ())]
            case GameMap():
                return ["map", obj.id]
            case Obstacles():
                return ["map", obj.map.id, "obstacles"]
            case MapLayer() if not obj.removed:
                return [
                    "map",
                    obj.map.id,
                    "layer",
                    obj.alias,
                    _layers(obj.map, obj.alias).index(obj),
                ]
            case Mark() if obj.active:
                return ["map", obj.marks.map.id, obj.__noun__, *obj.marks.identify(obj)]
            case MapObject():
                for map in self._scene.maps_by_id.values():
                    if any(each is obj for each in map.tiled_objects):
                        return ["map", map.id, "object", obj.id]
            case Definition():
                for name, part in self._parts.items():
                    if isinstance(part, Registry) and isinstance(obj, part.cls):
                        return ["definition", name, obj.name] if part.find(obj.name) else None
        return None


def _find_in(map: GameMap, key: list[Any]) -> object | None:
    match key:
        case []:
            return map
        case ["obstacles"]:
            return map.obstacles
        case ["object", int(id)]:
            return next((each for each in map.tiled_objects if each.id == id), None)
        case ["layer", str(alias), int(index)]:
            return dict(enumerate(_layers(map, alias))).get(index)
        case [str(noun), str(owner), int(number)]:
            return map.marks.find(noun, owner, number)
        case [str(noun), str(owner), int(number), *_, str(settings)] if number < 0:
            found = map.marks.find(noun, owner, number)
            if found is None and (mod := current_owner()).id == owner and mod.is_starting:
                return map.obstacles.add_again(noun, number, settings)
            return found
    return None


def _key_of_mark_from_play(mark: Mark) -> Key | None:
    """Return a key with all that it takes to make it again, since no save has it otherwise."""
    if mark.marks.map.removed or not (mark.active or mark.ended_with_mod):
        return None
    settings = json.dumps(mark.settings, sort_keys=True)
    return ["map", mark.marks.map.id, mark.__noun__, mark.owner.id, mark.number, settings]


def _key_of_removed(body: Enemy | DynamicTile) -> Key:
    """Return a key with what a timer may still read of an enemy or a tile that has left play."""
    head: Key = ["removed", body.home.id, body.serial, body.x, body.y]
    if isinstance(body, Enemy):
        return [*head, body.name, *(getattr(body, name) for name in _FIGURES)]
    return [*head, body.layer.alias, body.layer.blocks.name_of(body.block)]


def _removed_body(map: GameMap, serial: int, key: list[Any]) -> Enemy | DynamicTile | None:
    body: Enemy | DynamicTile
    match key:
        case [int(x), int(y), str(name), int(), int(), int(), int()] if map.contains(x, y):
            body = Enemy(map, name, x, y, serial)
            body.own_figures = dict(zip(_FIGURES, key[3:], strict=True))
        case [int(x), int(y), str(alias), str(name)] if map.contains(x, y) and _layers(map, alias):
            body = DynamicTile(_layers(map, alias)[0], map.blocks.get(name) or 0, x, y, serial)
        case _:
            return None
    body.dispose()
    return body


def _layers(map: GameMap, alias: str) -> list[MapLayer]:
    return [layer for layer in map.stack if layer.alias == alias]
