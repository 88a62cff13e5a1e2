"""Converting what mods have added to the world to data and back."""

from typing import Any

from modhost import GAME, CallSite, StartupEntry, acting_as
from modhost.world.entities.hero import Place
from modhost.world.entities.tile import DynamicTile
from modhost.world.navigation.marks import Mark, Stall, Zone
from modhost.world.persistence.keys import Keys
from modhost.world.persistence.state import AdditionState, ModsState
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.scene import Scene


def take(scene: Scene[GameMap]) -> dict[str, Any]:
    """Return the data of a `ModsState`, without its empty parts."""
    keys, maps = Keys(scene, {}), scene.maps_by_id.values()
    data = {
        "startup": {
            mod: [_entry_data(each, keys) for each in entries]
            for mod, entries in sorted(scene.startup.entries.items())
            if entries
        },
        "maps": {map.id: map.added_by for map in maps if map.added_by},
        "way_back": [list(place) for place in scene.hero.way_back],
    }
    return {name: part for name, part in data.items() if part}


def _entry_data(entry: StartupEntry, keys: Keys) -> dict[str, Any]:
    data, thing = {"call": list(entry.call), "site": list(entry.site)}, entry.thing
    if thing is None or not thing.exists:
        return data
    if isinstance(thing, Mark):
        return {**data, "key": ["map", thing.marks.map.id], thing.__noun__: dict(thing.settings)}
    return {**data, "key": keys.key_of(thing)}


def restore(scene: Scene[GameMap], state: ModsState) -> None:
    """Restore the record, once the maps are built. Marks in both states keep their identity."""
    for map in scene.maps_by_id.values():
        map.added_by = state.maps.get(map.id, "")
    scene.hero.way_back = [Place(*each) for each in state.way_back]
    old_marks = {
        (mod, index, entry.call): entry.thing
        for mod, entries in scene.startup.entries.items()
        for index, entry in enumerate(entries)
        if isinstance(entry.thing, Mark)
    }
    keys, record = Keys(scene, {}), dict[str, list[StartupEntry]]()
    for mod, saved_entries in state.startup.items():
        for index, saved in enumerate(saved_entries):
            thing = keys.object_for(saved.key)
            if isinstance(thing, GameMap) and (saved.stall or saved.zone):
                thing = _build_mark(
                    thing, mod, saved, old_marks.pop((mod, index, saved.call), None)
                )
            elif getattr(thing, "__noun__", None) != saved.call[0]:
                thing = None
            elif isinstance(thing, DynamicTile):
                thing.was_static = not saved.call[1]  # Such a call names no block.
            record.setdefault(mod, []).append(
                StartupEntry(saved.call, CallSite(*saved.site), thing)
            )
    with acting_as(GAME):
        for mark in old_marks.values():
            mark.remove()
    scene.startup.restore(record)


def _build_mark(map: GameMap, mod: str, saved: AdditionState, mark: Mark | None) -> Mark:
    marks, settings = map.marks, dict(saved.stall or saved.zone or {})
    kind = Stall if saved.stall else Zone
    with acting_as(GAME):
        if isinstance(mark, kind) and mark.active and mark.marks is marks:
            mark.change(**settings)
            marks.all[mark] = marks.all.pop(mark)  # Its key is its position in the saved order.
            return mark
        if mark is not None:
            mark.remove()
        return kind(marks, added_by=mod, **settings)


def leave_absent_map(scene: Scene[GameMap]) -> None:
    """Put a hero who is on an absent mod's map where he last stood on another."""
    hero = scene.hero

    def is_usable(map: GameMap) -> bool:
        return not (map.mod and scene.startup.is_absent(map.mod))

    if hero.map is not None and not is_usable(hero.map):
        hero.go_back(scene.maps_by_id, is_usable)
