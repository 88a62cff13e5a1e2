"""The root object: what mods see as `mod.game`."""

from collections import deque
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Final

from modhost import (
    CallbackList,
    Exposed,
    GameContext,
    LiveCollection,
    ResourcePath,
    current_owner,
    expose,
    printable,
    resource,
    why,
)
from modhost.world import events
from modhost.world.base import WorldBase
from modhost.world.combat import classics
from modhost.world.combat.combat import Combat
from modhost.world.combat.enemy_kinds import EnemyKinds
from modhost.world.combat.specials import Specials
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import Hero
from modhost.world.entities.items import Items
from modhost.world.entities.tile import DynamicTile
from modhost.world.limits import WorldLimits
from modhost.world.maps.blocks import Blocks
from modhost.world.persistence import renames, snapshot
from modhost.world.persistence.keys import Key, Keys
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.scene import Scene
from modhost.world.tiled.art import Art
from modhost.world.tiled.loading import load_map
from modhost.world.triggers.executor import Executor
from modhost.world.triggers.hero_actions import HeroActions

_TIPS_KEPT: Final = 100

events.resolve_annotations(Enemy, GameMap, Hero, MapLayer)


class World(WorldBase):
    """A tile world. It also works without a host, and then nothing in it takes time."""

    __noun__ = "world"

    blocks: Final[Exposed[Blocks]]
    """The registry of what a layer's cells can hold."""
    items: Final[Exposed[Items]]
    """The registry of what the hero can pick up."""
    enemy_kinds: Final[Exposed[EnemyKinds]]
    """The registry of what `map.spawn_enemy` can make."""
    specials: Final[Exposed[Specials]]
    """The registry of rules that change an enemy's fights."""
    maps: Final[Exposed[LiveCollection[GameMap]]]
    """Every map, for `mod.each`."""
    layers: Final[Exposed[LiveCollection[MapLayer]]]
    """The layers of every map, for `mod.each`."""
    tiles: Final[Exposed[LiveCollection[DynamicTile]]]
    """The dynamic tiles of every layer, for `mod.each`."""
    enemies: Final[Exposed[LiveCollection[Enemy]]]
    """The enemies of every map, for `mod.each`."""
    hero: Final[Exposed[Hero]]
    """The player's character. It is the same object for the world's life."""
    combat: Final[Exposed[Combat]]
    """Previews and fights, with their scripts and hooks."""
    executor: Final[Exposed[Executor]]
    """Runs what is bound to a cell or a block."""

    def __init__(self, limits: WorldLimits | None = None) -> None:
        super().__init__(limits)
        self.tips: Final[deque[str]] = deque(maxlen=_TIPS_KEPT)
        """The latest tips, oldest first."""
        self.on_tip: Final = CallbackList("on_tip")
        """A view adds a function here, which is called with each tip."""
        self.items = Items(self.limits)
        self.blocks = Blocks(self.limits, self.items)
        self.specials = Specials(self.limits)
        self.enemy_kinds = EnemyKinds(self.limits, self.specials)
        self._registries = (self.blocks, self.items, self.enemy_kinds, self.specials)
        classics.define(self.specials)
        self.hero = Hero(self, self.items)
        scene = self._scene = Scene[GameMap](self.hero, self.blocks, self.items, self.enemy_kinds)
        self.maps, self.layers = scene.maps, scene.layers
        self.tiles, self.enemies = scene.tiles, scene.enemies
        self.executor = scene.triggers = Executor(scene)
        self.combat = Combat(self.hero, self.specials, self.executor)
        self.hero.rules = HeroActions(scene, self.executor, self.combat.fight)
        self.art: Final = Art(scene)
        self.blocks.numbering.on_renumber.add(partial(renames.renumber, scene))

    def attach(self, context: GameContext) -> None:
        """Connect to a host, which calls this. From then on the world runs on its game time."""
        self.clock = context.clock
        self.scripts = context.scripts
        self._host_context, self._events = context, context.events
        self._scene.startup.attach(context, [*self.maps, *self.layers, *self.tiles, *self.enemies])
        self.art.mod_file = context.mod_file
        context.scripts.add_commands(context.commands.add)
        for name in self.blocks.numbering.numbers:
            if ":" not in name:  # The game may have kept these numbers since it was made.
                self.blocks.numbering.pin(name)
        for registry in self._registries:
            context.add_registry(registry)
            registry.on_change.add(self._definition_changed)
        context.on_started.add(lambda _: snapshot.apply_aliases(self._scene))

    def why(self, name: str) -> str:
        """Show who defined and patched a block, an item, an enemy kind or a special."""
        return why(self._registries, name)

    def problems(self) -> list[str]:
        """Return the patches that overwrite each other, or whose target does not exist."""
        return [line for registry in self._registries for line in registry.conflicts()]

    def _definition_changed(self, name: str) -> None:
        """Apply an alias that is added in play. One of a start-up waits, since that may fail."""
        is_alias = any(each.current_name(name) != name for each in self._registries)
        if is_alias and not self._scene.startup.is_starting:
            snapshot.apply_aliases(self._scene)

    @expose
    def add_map(
        self, id: str, width: int, height: int, properties: Mapping[str, Any] | None = None
    ) -> GameMap:
        """Add a map with no layers. `properties` are plain data, as those of a Tiled map are."""
        checked = self.limits.checked_properties(properties)
        scene, size = self._scene, self.limits.checked_size(width, height)
        id = scene.id_for_new_map(self.limits.checked_name(id, "a map's id"))
        existing = scene.maps_by_id.get(id)

        def create() -> GameMap:
            scene.check_new_map(id)
            map = scene.maps_by_id[id] = GameMap(scene, id, *size)
            map.tiled_properties = checked
            self.maps.add(map)
            return map

        call, owner = ("map", id, *size), current_owner()
        if existing and (entry := scene.startup.made_by_caller(existing)) and entry.call != call:
            existing.resize(*size)  # An edit has changed its size. The hero may be on it.
            scene.startup.amend(entry, call)
        is_alike = existing and not existing.origin and existing.added_by in ("", owner.id)
        found = [existing] if existing and is_alike else []
        map = scene.startup.make(call, create, lookalikes=lambda: found)
        map.tiled_properties = checked
        map.added_by = owner.id if owner.is_mod else ""
        return map

    @expose
    def load_map(self, path: ResourcePath, id: str | None = None) -> GameMap:
        """Add the map of a Tiled file or, if it was loaded before, apply the file's changes."""
        return load_map(self._scene, self.art, resource(path), id)

    @expose
    def get_map(self, id: str) -> GameMap | None:
        """Return the map with this id, or none.

        `modid:id` is that mod's. A bare id is the caller's own, else the game's, else the only one.
        """
        return self._scene.find_map(id)

    @expose
    def remove_map(self, map: GameMap | str) -> None:
        """Remove a map with its layers, enemies and hooks. The hero's map cannot be removed."""
        if not (isinstance(map, GameMap) and map.removed):
            self._scene.require_map(map).dispose()

    @expose
    def tip(self, text: str | int | float) -> None:
        """Show the player a short line of text."""
        if self.charge_mod("tips") > self.limits.tips:
            return
        line = printable(str(text)[: self.limits.tip_length])
        self.tips.append(line)
        self.on_tip.fire(line)

    def key_of(self, obj: object) -> Key | None:
        """Return JSON data that names `obj` in the current state, or None if it is not in it."""
        return self._keys.key_of(obj)

    def object_for(self, key: object) -> object | None:
        """Return the object that a key from `key_of` names, or None."""
        return self._keys.object_for(key)

    def named_parts(self) -> dict[str, object]:
        """Return the objects that last as long as the world, by key. A subclass adds its own."""
        names = "hero blocks items enemy_kinds specials maps layers tiles enemies combat executor"
        parts = {name: getattr(self, name) for name in names.split()}
        return {"world": self, "inventory": self.hero.inventory, **parts}

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self._scene, self.named_parts())

    def serialize(self) -> dict[str, Any]:
        """Return the world's state as JSON data, with blocks by name and without definitions."""
        return snapshot.take(self._scene)

    def check_save(self, data: Any) -> None:
        """Raise `ModError` if `deserialize` would refuse `data`. This changes nothing."""
        snapshot.checked(self._scene, data)

    def deserialize(self, data: Any) -> None:
        """Restore a state that `serialize` returned. Damaged data changes nothing."""
        is_correcting = self._host_context is not None and self._host_context.is_correcting
        snapshot.restore(self._scene, data, keep_moving=is_correcting)
