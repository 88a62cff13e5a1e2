"""Keys: plain data that names an object of the world, in this process or a later one."""

import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Final, TypeAlias

from modhost import Registry, current_owner
from modhost.world.content.definition import Definition
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.tile import DynamicTile
from modhost.world.maps.map_object import MapObject
from modhost.world.movement.body import Body
from modhost.world.movement.mover import Mover
from modhost.world.navigation.marks import Mark
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.obstacles import Obstacles
from modhost.world.scene.scene import Scene

Key: TypeAlias = list[str | int]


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
            return map.costs.index.marks.find(noun, owner, number)
        case [str(noun), str(owner), int(number), str(where), str(settings)] if number < 0:
            found = map.costs.index.marks.find(noun, owner, number)
            if found is None and (mod := current_owner()).id == owner and mod.is_starting:
                return map.obstacles.add_again(noun, number, where, settings)
            return found
    return None


def _key_of_mark_from_play(mark: Mark) -> Key | None:
    """Return a key with all that it takes to make it again, since no save has it otherwise."""
    if mark.marks.map.removed or not (mark.active or mark.ended_with_mod):
        return None
    where, settings = PurePath(mark.added_at).name, json.dumps(mark.settings, sort_keys=True)
    return ["map", mark.marks.map.id, mark.__noun__, mark.owner.id, mark.number, where, settings]


def _layers(map: GameMap, alias: str) -> list[MapLayer]:
    return [layer for layer in map.stack if layer.alias == alias]
