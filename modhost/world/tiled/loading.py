"""Loads a map file into the world: all of it, or nothing."""

from __future__ import annotations

import logging
from pathlib import PurePath
from typing import TYPE_CHECKING, Final

from pydantic import ValidationError

from modhost import ModError, Resource, current_owner, printable
from modhost.world.persistence import snapshot
from modhost.world.persistence.state import MapState
from modhost.world.scene.game_map import GameMap
from modhost.world.tiled.art import MapArt
from modhost.world.tiled.map_file import DAMAGE, MapFile
from modhost.world.tiled.merge import Merge, blank
from modhost.world.tiled.tile_contents import origin_of

if TYPE_CHECKING:
    from modhost.world.world import World

_log: Final = logging.getLogger("modhost.world")
_log.addHandler(logging.NullHandler())

_PROBLEMS_NAMED: Final = 3
_LONGEST_CAUSE: Final = 200


def load_map(world: World, file: Resource, id: str | None) -> GameMap:
    id = PurePath(file.name).stem if id is None else id
    map = world.get_map(id)
    if map is None or not _is_from(map, file):
        world.check_new_map(id)
    now = None if map is None else MapState.model_validate(snapshot.map_data(map))
    try:
        content = MapFile(file, world.limits)
        origin, art = origin_of(world, content), MapArt(world, file, content)
        merge = Merge(now or blank(id, origin), origin, world.last_serial)
        state = merge.result()
        state.objects, state.properties = content.objects, content.properties
        others = [each for each in world.maps_by_id.values() if each is not map]
        snapshot.check_fits(world, [state], beside=others)
    except ModError as error:
        places = [] if (error.where or "").startswith(str(file)) else [str(file)]
        raise type(error)(": ".join(filter(None, [*places, error.where, error.message]))) from None
    except DAMAGE as error:
        raise ModError(
            f"{file}: this map cannot be read ({_cause(error)}). Save it from Tiled again."
        ) from None
    world.art.keep(id, art)
    if map is None or now is None or _said(now) != _said(state):
        map = _apply(world, state, merge)
    if art.problems:
        _report(file, art.problems)
    return map


def _is_from(map: GameMap, file: Resource) -> bool:
    """A mod's next version may move or rename the file, but one run has one file for an id."""
    owner, art = current_owner(), map.world.art.maps.get(map.id)
    is_another = art is not None and art.loader() is owner and art.file.name != file.name
    return map.origin is not None and map.origin.mod == owner.id and not is_another


def _said(state: MapState) -> object:
    """The part of a map that is its file's word alone."""
    return state.model_dump(include={"origin", "objects", "properties"})


def _apply(world: World, state: MapState, merge: Merge) -> GameMap:
    old = world.get_map(state.id)
    sizes = {layer: (layer.width, layer.height) for layer in (old.layers if old else ())}
    world.last_serial = merge.last_serial
    map, hero = snapshot.build_map(world, state), world.hero
    was_at = hero.place
    _shift_marks(map, *merge.shift)
    if hero.map is map:
        x, y = hero.x + merge.shift[0], hero.y + merge.shift[1]
        hero.put(map, max(0, min(x, map.width - 1)), max(0, min(y, map.height - 1)))
    has_moved, is_restacked = hero.place != was_at, map.layers != list(sizes)
    snapshot.announce(world, [map])
    for layer, size in sizes.items():
        if not layer.removed and size != (layer.width, layer.height):
            layer.hooks.on_resize(layer, layer.width, layer.height)
            map.hooks.on_resize_layer(map, layer, layer.width, layer.height)
    if old is not None and is_restacked:
        map.hooks.on_update_layer(map, map.layers)
    if has_moved:
        hero.announce_position()
    return map


def _shift_marks(map: GameMap, dx: int, dy: int) -> None:
    for mark in list(map.obstacles.dynamic.marks):
        if not map.contains(mark.x + dx, mark.y + dy):
            mark.remove()
        elif dx or dy:
            mark.change(x=mark.x + dx, y=mark.y + dy)


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"{error.errors()[0]['loc']}: {error.errors()[0]['msg']}"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return (f"it lacks {error}" if isinstance(error, KeyError) else str(error))[:_LONGEST_CAUSE]


def _report(file: Resource, problems: list[str]) -> None:
    count = "an image is" if len(problems) == 1 else f"{len(problems)} images are"
    message = f"{file}: {count} drawn as a placeholder: {' '.join(problems[:_PROBLEMS_NAMED])}"
    if (owner := current_owner()).is_mod:
        owner.report(ModError(message), where=owner.calling_line())
    else:
        _log.warning("%s", printable(message))
