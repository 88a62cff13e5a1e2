"""Converting a world to data and back."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from modhost import ModError, deep_copy
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.tile import DynamicTile
from modhost.world.maps.baseline import MapObject, TiledBaseline
from modhost.world.movement.body import Body
from modhost.world.persistence import additions, renames
from modhost.world.persistence.state import BodyState, LayerState, MapState, WorldState
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.scene import Scene


def take(scene: Scene[GameMap]) -> dict[str, Any]:
    hero = scene.hero
    data = {
        "last_serial": scene.world.last_serial,
        "hero": {
            **_body_data(hero),
            "map": hero.map.id if hero.map else None,
            "attributes": hero.attributes.bases(),
            "fallen": hero.attributes.fallen,
            "inventory": hero.inventory.to_dict(),
        },
        "maps": [map_data(map) for map in scene.maps_by_id.values()],
        "mods": additions.take(scene),
    }
    return _omit_empty(data, "mods")


def _body_data(body: Body) -> dict[str, Any]:
    return {"x": body.x, "y": body.y, "facing": body.facing, "step_time": body.mover.step_time}


def map_data(map: GameMap) -> dict[str, Any]:
    return {
        "id": map.id,
        "width": map.width,
        "height": map.height,
        "background": map.blocks.name_of(map.background),
        "origin": map.origin and _origin_data(map.origin),
        "properties": map.properties,
        "objects": [_object_data(each) for each in map.objects],
        "obstacles": map.obstacles.serialize(),
        "layers": [_layer_data(layer) for layer in map.layers],
        "enemies": [
            {**_body_data(e), "serial": e.serial, "kind": e.name, "figures": dict(e.own_figures)}
            for e in map.population
        ],
    }


def _origin_data(origin: TiledBaseline) -> dict[str, Any]:
    data = _omit_empty(origin.model_dump(), "layer_properties")
    return data | {"layers": [_omit_empty(layer, "properties") for layer in data["layers"]]}


def _object_data(source: MapObject) -> dict[str, Any]:
    copies = {"properties": deep_copy(source.properties), "points": [*map(list, source.points)]}
    return _omit_empty(vars(source) | copies, "points", "closed")


def _omit_empty(data: dict[str, Any], *optional: str) -> dict[str, Any]:
    """Leave out unused optional keys. A replay would see one as a difference from its recording."""
    for key in optional:
        if not data[key]:
            del data[key]
    return data


def _layer_data(layer: MapLayer) -> dict[str, Any]:
    name_of = layer.blocks.name_of
    palette, cells = layer.packed()
    return {
        "alias": layer.alias,
        "palette": list(palette),
        "cells": dict(vars(cells)),  # Its fields are scalars, and model_dump is much slower.
        "file_layer": layer.file_layer,
        "tiles": [
            {**_body_data(tile), "serial": tile.serial, "block": name_of(tile.block)}
            for tile in layer.dynamic
        ],
    }


def checked(scene: Scene[GameMap], data: Any) -> WorldState:
    """Return `data` as a state that can be restored, or raise `ModError`."""
    scene.world.check_changeable()
    try:
        state = WorldState.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"]) or "its top"
        raise ModError(f"the world's data is damaged at {place}: {first['msg']}.") from None
    check_fits(scene, state.maps, beside=[])
    added = [each for entries in state.mods.startup.values() for each in entries]
    for setting, places in (
        ("marks", [each.key for each in added if each.stall or each.zone]),
        ("zones", [each.key for each in added if each.zone]),
    ):
        most = max(Counter(map(str, places)).values(), default=0)
        scene.limits.check(setting, most, f"a map has too many {setting}")
    return state


def apply_aliases(scene: Scene[GameMap]) -> None:
    """Give whatever has an old name its new one, while what is under way goes on."""
    if renames.has_aliases(scene) and renames.renamed(scene, data := take(scene)) != data:
        renames.rename_bodies(scene)
        restore(scene, data, keep_moving=True)


def restore(scene: Scene[GameMap], data: Any, *, keep_moving: bool) -> None:
    """Set the whole state, and only then notify watchers and hooks."""
    state = checked(scene, data)
    if renames.has_aliases(scene):
        state = checked(scene, renames.renamed(scene, data))
    scene.world.restores += not keep_moving
    for placed in scene.bodies.values():
        placed.enter_play()
    for body in () if keep_moving else (scene.hero, *scene.tiles, *scene.enemies):
        body.mover.reset()
    hero, wanted = scene.hero, {each.id for each in state.maps}
    hero.put(None, hero.x, hero.y)
    for gone in [each for each in scene.maps if each.id not in wanted]:
        gone.dispose()
    maps = [build_map(scene, each) for each in state.maps]
    for built, saved in zip(maps, state.maps, strict=True):
        built.obstacles.deserialize(saved.obstacles.model_dump())
    scene.maps_by_id.clear()
    scene.maps_by_id.update((each.id, each) for each in maps)
    scene.world.last_serial = state.last_serial
    _set_body(
        hero, None if state.hero.map is None else scene.maps_by_id[state.hero.map], state.hero
    )
    hero.attributes.restore(state.hero.attributes, fallen=state.hero.fallen)
    hero.inventory.restore(state.hero.inventory)
    additions.restore(scene, state.mods)
    additions.leave_absent_map(scene)
    announce(scene, maps)


def check_fits(scene: Scene[GameMap], maps: list[MapState], *, beside: list[GameMap]) -> None:
    """Check maps against the limits, so that building them cannot fail."""
    limits = scene.limits
    layers = [layer for map in maps for layer in map.layers]
    for map in maps:
        limits.checked_name(map.id, "a map's id")
        limits.checked_size(map.width, map.height)
        if origin := map.origin:
            limits.checked_size(origin.width, origin.height)
            limits.check("layers", len(origin.layers), f"the map '{map.id}' has too many layers")
        stalls, effects, zones = map.obstacles.stalls, map.obstacles.effects, map.obstacles.zones
        marks = len(stalls) + len(effects) + len(zones)
        limits.check("marks", marks, "a map has too many stalls and effects")
        limits.check("zones", len(zones), "a map has too many zones")
        limits.check("layers", len(map.layers), f"the map '{map.id}' has too many layers")
    for layer in layers:
        limits.checked_name(layer.alias, "a layer's alias")
        limits.checked_size(*layer.size)
    present = [layer for map in beside for layer in map.layers]
    totals = {
        "maps": len(maps) + len(beside),
        "total_cells": sum(layer.size[0] * layer.size[1] for layer in layers)
        + sum(layer.cells.size for layer in present),
        "tiles": sum(len(each.tiles) for each in layers)
        + sum(len(each.dynamic) for each in present),
        "enemies": sum(len(m.enemies) for m in maps) + sum(len(m.population) for m in beside),
        "objects": sum(len(m.objects) for m in maps) + sum(len(m.tiled_objects) for m in beside),
    }
    for setting, total in totals.items():
        limits.check(setting, total, f"there would be too many {setting.removeprefix('total_')}")
    scene.blocks.numbering.check_room(_block_names(maps))


def _block_names(maps: list[MapState]) -> Iterator[str]:
    for map in maps:
        yield map.background
        for layer in map.layers:
            yield from layer.palette
            yield from (tile.block for tile in layer.tiles)


def build_map(scene: Scene[GameMap], state: MapState) -> GameMap:
    """Create or update a map to match `state`, keeping every object that is in both."""
    map = scene.maps_by_id.get(state.id) or GameMap(scene, state.id, state.width, state.height)
    scene.maps_by_id[map.id] = map
    map.size, map.origin = (state.width, state.height), state.origin
    map.background_block = scene.blocks.number_for(state.background)
    map.tiled_objects = tuple(replace(o, properties=deep_copy(o.properties)) for o in state.objects)
    map.tiled_properties = deep_copy(state.properties)

    # Layers that share an alias are matched in order.
    unmatched: defaultdict[str, list[MapLayer]] = defaultdict(list)
    for layer in map.stack:
        unmatched[layer.alias].append(layer)
    kept = [old.pop(0) if (old := unmatched[each.alias]) else None for each in state.layers]
    for layer in [layer for layer in map.stack if layer in unmatched[layer.alias]]:
        layer.dispose()
    map.stack[:] = [_build_layer(map, *pair) for pair in zip(state.layers, kept, strict=True)]

    old_enemies = {(enemy.serial, enemy.name): enemy for enemy in map.population}
    map.population.clear()
    for saved in state.enemies:
        enemy = old_enemies.pop((saved.serial, saved.kind), None)
        enemy = enemy or _departed(map, saved.serial, name=saved.kind)
        enemy = enemy or Enemy(map, saved.kind, saved.x, saved.y, saved.serial)
        enemy.own_figures = dict(saved.figures.items())
        map.population[enemy] = None
        _set_body(enemy, map, saved)
    for enemy in old_enemies.values():
        enemy.remove()
    return map


def _build_layer(map: GameMap, state: LayerState, layer: MapLayer | None) -> MapLayer:
    number_for = map.blocks.number_for
    numbers = np.array([number_for(name) for name in state.palette], np.int32)
    cells = numbers[state.cells.to_array()]
    layer = layer or MapLayer(map, state.alias, cells)
    layer.replace_cells(cells)
    layer.file_layer = state.file_layer
    old_tiles = {(tile.serial, tile.block): tile for tile in layer.dynamic}
    layer.dynamic.clear()
    for saved in state.tiles:
        block = number_for(saved.block)
        tile = old_tiles.get((saved.serial, block))
        if tile is None or tile.leaving:
            tile = _departed(map, saved.serial, layer=layer, block=block)
        if tile is None:
            tile = DynamicTile(layer, block, saved.x, saved.y, saved.serial)
        layer.dynamic[tile] = None
        _set_body(tile, map, saved)
    for tile in old_tiles.values():
        if tile not in layer.dynamic:
            tile.drop()
    return layer


def _departed(map: GameMap, serial: int, **fields: object) -> Any:
    """Bring back the disposed body with this serial and these fields, if it is still held."""
    body = map.world.departed.get(serial)
    if body is None or body.home is not map or not (body.disposed and body.mover.disposed):
        return None
    if any(getattr(body, name, None) != value for name, value in fields.items()):
        return None
    body.reinstate()
    return body


def _set_body(body: Body, map: GameMap | None, state: BodyState) -> None:
    body.mover.step_time = state.step_time
    body.facing = state.facing
    body.put(map, state.x, state.y)


def announce(scene: Scene[GameMap], maps: list[GameMap]) -> None:
    """Add complete maps to the live collections, and fire `on_update_area` on reused layers."""
    layers = [layer for map in maps for layer in map.layers]
    kept = [layer for layer in layers if layer in scene.layers]
    joining: list[tuple[Any, list[Any]]] = [
        (scene.maps, maps),
        (scene.layers, layers),
        (scene.tiles, [tile for layer in layers for tile in layer.tiles]),
        (scene.enemies, [enemy for map in maps for enemy in map.enemies]),
    ]
    for collection, members in joining:
        for member in members:
            if not member.removed:
                collection.add(member)
    for layer in kept:
        layer.hooks.on_update_area(layer, 0, 0, layer.width, layer.height)
