"""Loading a map file into the world, either completely or not at all."""

import logging
from pathlib import PurePath
from typing import Final

from pydantic import ValidationError

from modhost import ModError, Resource, current_owner, printable
from modhost.world.persistence import snapshot
from modhost.world.persistence.state import MapState
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.scene import Scene
from modhost.world.tiled.art import Art, MapArt
from modhost.world.tiled.map_file import MALFORMED, MapFile
from modhost.world.tiled.merge import MapMerge, blank
from modhost.world.tiled.tile_contents import baseline_of

_log: Final = logging.getLogger("modhost.world")
_log.addHandler(logging.NullHandler())

_PROBLEMS_NAMED: Final = 3
_LONGEST_CAUSE: Final = 200


def load_map(scene: Scene[GameMap], all_art: Art, file: Resource, id: str | None) -> GameMap:
    id = scene.id_for_new_map(PurePath(file.name).stem if id is None else id)
    map = scene.maps_by_id.get(id)
    if map is None or not _is_from(map, all_art.maps.get(id), file):
        scene.check_new_map(id)
    now = None if map is None else MapState.model_validate(snapshot.map_data(map))
    try:
        content = MapFile(file, scene.limits)
        origin, art = baseline_of(scene, content), MapArt(scene, file, content)
        merge = MapMerge(now or blank(id, origin), origin, scene.world.last_serial)
        state = merge.result()
        state.objects, state.properties = content.objects, content.properties
        others = [each for each in scene.maps_by_id.values() if each is not map]
        snapshot.check_fits(scene, [state], beside=others)
    except ModError as error:
        places = [] if (error.where or "").startswith(str(file)) else [str(file)]
        raise type(error)(": ".join(filter(None, [*places, error.where, error.message]))) from None
    except MALFORMED as error:
        raise ModError(
            f"{file}: this map cannot be read ({_cause(error)}). Save it from Tiled again."
        ) from None
    all_art.keep(id, art)
    if map is None or now is None or _file_part(now) != _file_part(state):
        map = _apply(scene, state, merge)
    if art.problems:
        _report(file, art.problems)
    return map


def _is_from(map: GameMap, art: MapArt | None, file: Resource) -> bool:
    """Return whether `map` came from `file`, which a mod's next version may have renamed."""
    owner = current_owner()
    is_another = art is not None and art.loader() is owner and art.file.name != file.name
    return map.origin is not None and map.origin.mod == owner.id and not is_another


def _file_part(state: MapState) -> object:
    """Return the part of a map that only its file determines."""
    return state.model_dump(include={"origin", "objects", "properties"})


def _apply(scene: Scene[GameMap], state: MapState, merge: MapMerge) -> GameMap:
    old = scene.maps_by_id.get(state.id)
    sizes = {layer: (layer.width, layer.height) for layer in (old.layers if old else ())}
    scene.world.last_serial = merge.last_serial
    map, hero = snapshot.build_map(scene, state), scene.hero
    for body in (*map.population, *(tile for layer in map.stack for tile in layer.dynamic)):
        body.mover.stop()
    was_at = hero.place
    map.marks.shift(*merge.shift)
    if hero.map is map:
        x, y = hero.x + merge.shift[0], hero.y + merge.shift[1]
        hero.put(map, max(0, min(x, map.width - 1)), max(0, min(y, map.height - 1)))
    has_moved, is_restacked = hero.place != was_at, map.layers != list(sizes)
    snapshot.announce(scene, [map])
    for layer, size in sizes.items():
        if not layer.removed and size != (layer.width, layer.height):
            layer.hooks.on_resize(layer, layer.width, layer.height)
            map.hooks.on_resize_layer(map, layer, layer.width, layer.height)
    if old is not None and is_restacked:
        map.hooks.on_update_layer(map, map.layers)
    if has_moved:
        hero.announce_position()
    return map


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
        owner.report(ModError(message), where=owner.faults.calling_line())
    else:
        _log.warning("%s", printable(message))
