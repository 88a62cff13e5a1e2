"""The contents of a world."""

from typing import Any, Generic, Protocol, TypeVar

from modhost import (
    LiveCollection,
    ModError,
    StartupAdditions,
    ambiguity_error,
    current_owner,
    did_you_mean,
    resolve_name,
)
from modhost.world.content import EnemyKind, Item, WorldRegistry
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import Hero
from modhost.world.entities.placed import PlacedBody
from modhost.world.entities.tile import DynamicTile
from modhost.world.events import TriggerEvent
from modhost.world.maps.blocks import Blocks
from modhost.world.maps.tile_map import TileMap
from modhost.world.scene.layer import MapLayer

M = TypeVar("M", bound=TileMap[Any])


class TriggerRunner(Protocol):
    """What maps and layers need from the executor."""

    async def run(self, event: TriggerEvent) -> bool: ...
    def forget(self, map: object) -> None: ...


class Scene(Generic[M]):
    """A world's maps, everything on them, and the definitions that they refer to."""

    triggers: TriggerRunner

    def __init__(
        self,
        hero: Hero,
        blocks: Blocks,
        items: WorldRegistry[Item],
        enemy_kinds: WorldRegistry[EnemyKind],
    ) -> None:
        self.world, self.limits, self.hero = hero.world, hero.world.limits, hero
        self.blocks, self.items, self.enemy_kinds = blocks, items, enemy_kinds
        self.maps_by_id: dict[str, M] = {}
        self.bodies: dict[int, PlacedBody] = {}
        """The enemies and tiles, by serial."""
        self.maps: LiveCollection[M] = LiveCollection(self.maps_by_id.values)
        self.layers: LiveCollection[MapLayer] = LiveCollection(self._stacked_layers)
        self.tiles: LiveCollection[DynamicTile] = LiveCollection(self._oldest_first)
        self.enemies: LiveCollection[Enemy] = LiveCollection(self._oldest_first)
        self.startup = StartupAdditions()

    def _stacked_layers(self) -> list[MapLayer]:
        return [layer for map in self.maps_by_id.values() for layer in map.stack]

    def _oldest_first(self) -> list[PlacedBody]:
        return [self.bodies[serial] for serial in sorted(self.bodies)]

    def forget_body(self, body: PlacedBody) -> None:
        if self.bodies.get(body.serial) is body:  # A restore may have given its serial to another.
            del self.bodies[body.serial]
            self.startup.note_removal(body)

    def find_map(self, id: str) -> M | None:
        """Return the map that an id means to the caller. Raise `ModError` if that is ambiguous."""
        if ":" in id and id in self.maps_by_id:
            return self.maps_by_id[id]
        bare = id.split(":", 1)[-1]
        ids = [bare, *(each for each in self.maps_by_id if each.endswith(f":{bare}"))]
        maps = (self.maps_by_id[each] for each in ids if each in self.maps_by_id)
        namesakes = {f"{m.mod}:{bare}" if m.mod else m.id: m for m in maps}
        if id != bare:
            return namesakes.get(id.removeprefix("game:"))
        if (found := resolve_name(id, namesakes)) is None and namesakes:
            raise ambiguity_error("map", id, namesakes)
        return namesakes.get(found or "")

    def id_for_new_map(self, id: str) -> str:
        """Return `id` or, if the game or another mod has that, `modid:id`."""
        owner, taken = current_owner(), self.maps_by_id.get(id)
        is_others = taken and (taken.mod not in ("", owner.id) or self.startup.is_of_game(taken))
        full = f"{owner.id}:{id}"
        return full if owner.is_mod and (is_others or full in self.maps_by_id) else id

    def require_map(self, map: M | str) -> M:
        if isinstance(map, str):
            if found := self.find_map(map):
                return found
            raise ModError(f"there is no map '{map}'.{did_you_mean(map, self.maps_by_id)}")
        if not isinstance(map, TileMap) or map.world is not self.world:
            raise ModError(f"{map!r} is not a map of this world. Pass a map or its id.")
        map.check_present()
        return map

    def check_new_map(self, id: str) -> None:
        if self.limits.checked_name(id, "a map's id") in self.maps_by_id:
            raise ModError(f"there is a map '{id}' already. Choose another id, or use get_map.")
        self.limits.check("maps", len(self.maps_by_id) + 1, "there are too many maps")
