"""Turns a world into data and back."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from modhost import ModError
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.tile import DynamicTile
from modhost.world.maps.baseline import TiledBaseline
from modhost.world.maps.map_object import MapObject
from modhost.world.movement.body import Body
from modhost.world.persistence.state import BodyState, LayerState, MapState, WorldState
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer

if TYPE_CHECKING:
    from modhost.world.world import World


def take(world: World) -> dict[str, Any]:
    hero = world.hero
    return {
        "last_serial": world.last_serial,
        "hero": {
            **_body_data(hero),
            "map": hero.map.id if hero.map else None,
            "attributes": hero.attributes.bases(),
            "fallen": hero.attributes.fallen,
            "inventory": hero.inventory.to_dict(),
        },
        "maps": [map_data(map) for map in world.maps_by_id.values()],
    }


def _body_data(body: Body) -> dict[str, Any]:
    return {"x": body.x, "y": body.y, "facing": body.facing, "step_time": body.mover.step_time}


def map_data(map: GameMap) -> dict[str, Any]:
    return {
        "id": map.id,
        "width": map.width,
        "height": map.height,
        "background": map.world.blocks.name_of(map.background),
        "origin": map.origin and _origin_data(map.origin),
        "properties": _copied(map.properties),
        "objects": [_object_data(each) for each in map.objects],
        "obstacles": map.obstacles.serialize(),
        "layers": [_layer_data(layer) for layer in map.layers],
        "enemies": [
            {**_body_data(e), "serial": e.serial, "kind": e.name, "figures": dict(e.own_figures)}
            for e in map.enemies
        ],
    }


def _origin_data(origin: TiledBaseline) -> dict[str, Any]:
    data = _omit_empty(origin.model_dump(), "layer_properties")
    return data | {"layers": [_omit_empty(layer, "properties") for layer in data["layers"]]}


def _object_data(source: MapObject) -> dict[str, Any]:
    copies = {"properties": _copied(source.properties), "points": [*map(list, source.points)]}
    return _omit_empty(vars(source) | copies, "points", "closed")


def _omit_empty(data: dict[str, Any], *optional: str) -> dict[str, Any]:
    """Leave out unused optional keys. A replay would count one as a difference from its record."""
    for key in optional:
        if not data[key]:
            del data[key]
    return data


def _copied(data: Any) -> Any:
    """A deep copy of JSON data, without the bookkeeping of `copy.deepcopy`."""
    if isinstance(data, dict):
        return {key: _copied(value) for key, value in data.items()}
    return [_copied(item) for item in data] if isinstance(data, list) else data


def _layer_data(layer: MapLayer) -> dict[str, Any]:
    name_of = layer.map.world.blocks.name_of
    palette, cells = layer.packed()
    return {
        "alias": layer.alias,
        "palette": list(palette),
        "cells": cells.model_dump(),
        "file_layer": layer.file_layer,
        "tiles": [
            {**_body_data(tile), "serial": tile.serial, "block": name_of(tile.block)}
            for tile in layer.tiles
        ],
    }


def restore(world: World, data: Any) -> None:
    """Sets the whole state first, and tells watchers and hooks only then."""
    world.combat.check_changeable()
    try:
        state = WorldState.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"]) or "its top"
        raise ModError(f"the world's data is damaged at {place}: {first['msg']}.") from None
    check_fits(world, state.maps, beside=[])

    world.restores += 1
    for body in (world.hero, *world.tiles, *world.enemies):
        body.mover.reset()
    hero, wanted = world.hero, {each.id for each in state.maps}
    hero.put(None, hero.x, hero.y)
    for gone in [each for each in world.maps if each.id not in wanted]:
        gone.dispose()
    maps = [build_map(world, each) for each in state.maps]
    for built, saved in zip(maps, state.maps, strict=True):
        built.obstacles.deserialize(saved.obstacles.model_dump())
    world.maps_by_id.clear()
    world.maps_by_id.update((each.id, each) for each in maps)
    world.last_serial = state.last_serial
    _set_body(hero, None if state.hero.map is None else world.get_map(state.hero.map), state.hero)
    hero.attributes.restore(state.hero.attributes, fallen=state.hero.fallen)
    hero.inventory.restore(state.hero.inventory)
    announce(world, maps)


def check_fits(world: World, maps: list[MapState], *, beside: list[GameMap]) -> None:
    """Refuses maps that pass the world's limits, and numbers their blocks: nothing later fails."""
    limits = world.limits
    layers = [layer for map in maps for layer in map.layers]
    for map in maps:
        limits.checked_name(map.id, "a map's id")
        limits.checked_size(map.width, map.height)
        if origin := map.origin:
            limits.checked_size(origin.width, origin.height)
            limits.check("layers", len(origin.layers), f"the map '{map.id}' has too many layers")
        map.obstacles.check(limits)
        limits.check("layers", len(map.layers), f"the map '{map.id}' has too many layers")
    for layer in layers:
        limits.checked_name(layer.alias, "a layer's alias")
        limits.checked_size(*layer.size)
    present = [layer for map in beside for layer in map.layers]
    totals = {
        "maps": len(maps) + len(beside),
        "total_cells": sum(layer.size[0] * layer.size[1] for layer in layers)
        + sum(layer.cells.size for layer in present),
        "tiles": sum(len(each.tiles) for each in layers) + sum(len(each.tiles) for each in present),
        "enemies": sum(len(m.enemies) for m in maps) + sum(len(m.population) for m in beside),
        "objects": sum(len(m.objects) for m in maps) + sum(len(m.tiled_objects) for m in beside),
    }
    for setting, total in totals.items():
        limits.check(setting, total, f"there would be too many {setting.removeprefix('total_')}")
    for name in _block_names(maps):
        world.blocks.number_for(name)


def _block_names(maps: list[MapState]) -> Iterator[str]:
    for map in maps:
        yield map.background
        for layer in map.layers:
            yield from layer.palette
            yield from (tile.block for tile in layer.tiles)


def build_map(world: World, state: MapState) -> GameMap:
    """Makes the map of this id as `state` says, keeping every object that is in both."""
    map = world.get_map(state.id) or GameMap(world, state.id, state.width, state.height)
    world.maps_by_id[map.id] = map
    map.size, map.origin = (state.width, state.height), state.origin
    map.backdrop = world.blocks.number_for(state.background)
    map.tiled_objects, map.tiled_properties = copy.deepcopy(
        (tuple(state.objects), state.properties)
    )

    old_layers = dict(zip(_numbered(each.alias for each in map.stack), map.layers, strict=True))
    keys = _numbered(each.alias for each in state.layers)
    kept = [old_layers.pop(key, None) for key in keys]
    for layer in old_layers.values():
        layer.dispose()
    map.stack[:] = [_build_layer(map, *pair) for pair in zip(state.layers, kept, strict=True)]

    old_enemies = {(enemy.serial, enemy.name): enemy for enemy in map.enemies}
    map.population.clear()
    for saved in state.enemies:
        enemy = old_enemies.pop((saved.serial, saved.kind), None)
        enemy = enemy or Enemy(map, saved.kind, saved.x, saved.y, saved.serial)
        enemy.own_figures = dict(saved.figures.items())
        map.population[enemy] = None
        _set_body(enemy, map, saved)
    for enemy in old_enemies.values():
        enemy.remove()
    return map


def _build_layer(map: GameMap, state: LayerState, layer: MapLayer | None) -> MapLayer:
    number_for = map.world.blocks.number_for
    numbers = np.array([number_for(name) for name in state.palette], np.int32)
    cells = numbers[state.cells.to_array()]
    layer = layer or MapLayer(map, state.alias, cells)
    layer.replace_cells(cells)
    layer.file_layer = state.file_layer
    old_tiles = {(tile.serial, tile.block): tile for tile in layer.tiles}
    layer.dynamic.clear()
    for saved in state.tiles:
        block = number_for(saved.block)
        tile = old_tiles.get((saved.serial, block))
        if tile is None or tile.leaving:
            tile = DynamicTile(layer, block, saved.x, saved.y, saved.serial)
        layer.dynamic[tile] = None
        _set_body(tile, map, saved)
    for tile in old_tiles.values():
        if tile not in layer.dynamic:
            tile.drop()
    return layer


def _numbered(aliases: Iterable[str]) -> list[tuple[str, int]]:
    """Tells layers with one alias apart by their order."""
    seen: Counter[str] = Counter()
    keys = []
    for alias in aliases:
        seen[alias] += 1
        keys.append((alias, seen[alias]))
    return keys


def _set_body(body: Body, map: GameMap | None, state: BodyState) -> None:
    body.mover.stop()
    body.mover.step_time = state.step_time
    body.facing = state.facing
    body.put(map, state.x, state.y)


def announce(world: World, maps: list[GameMap]) -> None:
    """Lets whole maps join the live collections. A layer that was there hears of its new blocks."""
    layers = [layer for map in maps for layer in map.layers]
    kept = [layer for layer in layers if layer in world.layers]
    joining: list[tuple[Any, list[Any]]] = [
        (world.maps, maps),
        (world.layers, layers),
        (world.tiles, [tile for layer in layers for tile in layer.tiles]),
        (world.enemies, [enemy for map in maps for enemy in map.enemies]),
    ]
    for collection, members in joining:
        for member in members:
            if not member.removed:
                collection.add(member)
    for layer in kept:
        layer.hooks.on_update_area(layer, 0, 0, layer.width, layer.height)
