"""The root object: what mods see as `mod.game`."""

from __future__ import annotations

from collections import deque
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, Final, TypeVar

from modhost import (
    CallbackList,
    Clock,
    Event,
    Exposed,
    LiveCollection,
    ModError,
    ResourcePath,
    Task,
    did_you_mean,
    expose,
    printable,
    resource,
)
from modhost.world import events, tiled
from modhost.world.allowance import Allowance
from modhost.world.combat import classics
from modhost.world.combat.combat import Combat
from modhost.world.combat.specials import Specials
from modhost.world.content import provenance
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import Hero
from modhost.world.entities.items import EnemyKinds, Items
from modhost.world.entities.tile import DynamicTile
from modhost.world.limits import WorldLimits
from modhost.world.maps.blocks import Blocks
from modhost.world.persistence import snapshot
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.triggers.executor import Executor

if TYPE_CHECKING:
    from modhost import Events, GameContext, Scripts

T = TypeVar("T")
E = TypeVar("E", bound=Event)

_TIPS_KEPT: Final = 100

events.complete(Enemy, GameMap, Hero, MapLayer)


class World:
    """A tile world. With no host it works too, and nothing in it takes time."""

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
    """The player's figure. It is the same object for the world's life."""
    combat: Final[Exposed[Combat]]
    """Previews and fights, with their scripts and hooks."""
    executor: Final[Exposed[Executor]]
    """Runs what is bound to a cell or a block."""

    def __init__(self, limits: WorldLimits | None = None) -> None:
        self.limits: Final = limits or WorldLimits()
        self.clock: Clock | None = None
        self.scripts: Scripts | None = None
        self._events: Events | None = None
        self.tips: Final[deque[str]] = deque(maxlen=_TIPS_KEPT)
        """The latest tips, oldest first."""
        self.on_tip: Final = CallbackList("on_tip")
        """A view adds a function here, and it is given each tip."""
        self.maps_by_id: Final[dict[str, GameMap]] = {}
        self.cell_count = 0
        self.last_serial = 0
        self.restores = 0
        """Work that was begun before the latest `deserialize` must change nothing more."""
        self._tips_given = Allowance()
        self._actions_begun = Allowance()
        self.searches: Final = Allowance()
        self.items = Items(self.limits)
        self.blocks = Blocks(self.limits, self.items)
        self.specials = Specials(self.limits)
        self.enemy_kinds = EnemyKinds(self.limits, self.specials)
        self._registries = (self.blocks, self.items, self.enemy_kinds, self.specials)
        classics.define(self.specials)
        self.art: Final = tiled.Art(self)
        self.maps = LiveCollection()
        self.layers = LiveCollection()
        self.tiles = LiveCollection()
        self.enemies = LiveCollection()
        self.hero = Hero(self)
        self.combat = Combat(self)
        self.executor = Executor(self)

    def attach(self, context: GameContext) -> None:
        """Called by the host. From here on the world runs on its game time."""
        self.clock = context.clock
        self.scripts = context.scripts
        self._events = context.events
        self.art.mod_file = context.mod_file
        context.scripts.add_commands(context.commands.add)
        summary = "show who defined and patched a block, an item, an enemy kind or a special"
        context.commands.add("why", self.why, summary, rest=True).is_gameplay = False

    def why(self, name: str) -> str:
        """Shows who defined and patched a block, an item, an enemy kind or a special."""
        return provenance.why(self._registries, name)

    def problems(self) -> list[str]:
        """Where mods' patches overwrite each other, or miss what they aim at."""
        return provenance.problems(self._registries)

    def has_listener(self, name: str) -> bool:
        return self._events is not None and self._events.has(name)

    def emit(self, event: E) -> E:
        """Sends an event as the game, and gives it back as its listeners left it."""
        return event if self._events is None else self._events.emit(event)

    @expose
    def add_map(self, id: str, width: int, height: int) -> GameMap:
        """Adds a map with no layers."""
        self.check_new_map(id)
        map = self.maps_by_id[id] = GameMap(self, id, *self.limits.checked_size(width, height))
        self.maps.add(map)
        return map

    @expose
    def load_map(self, path: ResourcePath, id: str | None = None) -> GameMap:
        """Adds the map of a Tiled file, or applies the file's changes to the one it gave before."""
        return tiled.load_map(self, resource(path), id)

    @expose
    def get_map(self, id: str) -> GameMap | None:
        """The map with this id, or none."""
        return self.maps_by_id.get(id)

    @expose
    def remove_map(self, map: GameMap | str) -> None:
        """Ends a map with its layers, enemies and hooks. The hero's map cannot be removed."""
        if not (isinstance(map, GameMap) and map.removed):
            self.require_map(map).dispose()

    @expose
    def tip(self, text: str | int | float) -> None:
        """Shows the player a short line."""
        if self._tips_given.spend(self.clock) > self.limits.tips:
            return
        line = printable(str(text)[: self.limits.tip_length])
        self.tips.append(line)
        self.on_tip.fire(line)

    def serialize(self) -> dict[str, Any]:
        """The world's state as JSON data, with blocks by name. Definitions are not state."""
        return snapshot.take(self)

    def deserialize(self, data: Any) -> None:
        """Returns to a state that `serialize` gave. Damaged data changes nothing."""
        snapshot.restore(self, data)

    def start(self, work: Coroutine[Any, Any, T]) -> Task[T]:
        """Runs `work` as the game, so that unloading whoever asked cannot leave it half done."""
        try:
            begun = self._actions_begun.spend(self.clock)
            self.limits.check("actions", begun, "too many moves, doors and the like in one tick")
        except ModError:
            work.close()
            raise
        return (self.clock or Clock()).start(work)

    def next_serial(self) -> int:
        self.last_serial += 1
        return self.last_serial

    def require_map(self, map: GameMap | str) -> GameMap:
        if isinstance(map, str):
            if found := self.get_map(map):
                return found
            raise ModError(f"there is no map '{map}'.{did_you_mean(map, self.maps_by_id)}")
        if not isinstance(map, GameMap) or map.world is not self:
            raise ModError(f"{map!r} is no map of this world. Give a map or its id.")
        map.check_present()
        return map

    def check_new_map(self, id: str) -> None:
        if self.limits.checked_name(id, "a map's id") in self.maps_by_id:
            raise ModError(
                f"there is a map '{id}' already. Choose another id, or use get_map. "
                "A map outlives its mod, so add it in mod.once."
            )
        self.limits.check("maps", len(self.maps_by_id) + 1, "there are too many maps")

    def check_room(self, more_cells: int) -> None:
        total = self.cell_count + more_cells
        self.limits.check("total_cells", total, "the layers have too many cells in all")
