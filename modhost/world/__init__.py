"""The tile world: maps, layers, movers, the hero and fights. These are its public names."""

from modhost.world.blocks import EMPTY, BlockInfo, Blocks
from modhost.world.body import Body
from modhost.world.combat import Combat
from modhost.world.content import EnemyKind, EnemyKinds, Item, Items
from modhost.world.dialogue import Dialogue
from modhost.world.enemy import Enemy
from modhost.world.events import (
    TRIGGERS,
    AfterChangeFloor,
    AfterDoor,
    AfterFight,
    BeforeChangeFloor,
    BeforeDoor,
    BeforeFight,
    BlockTouched,
    Enter,
    EntityDead,
    EntityHealed,
    EntityHurt,
    FloorEntered,
    ItemPickedUp,
    ItemUsed,
    Leave,
    Touch,
    Trigger,
    TriggerEvent,
)
from modhost.world.executor import Executor
from modhost.world.fight import Blows, Fight, Figures
from modhost.world.hero import FloorChange, Hero
from modhost.world.inventory import Inventory
from modhost.world.layer import MapLayer
from modhost.world.layer_controller import LayerController
from modhost.world.limits import WorldLimits
from modhost.world.map import GameMap
from modhost.world.map_object import MapObject
from modhost.world.marks import Effect, Stall, Zone
from modhost.world.mover import Mover
from modhost.world.obstacles import Obstacles
from modhost.world.origin import Tile
from modhost.world.paths import Path
from modhost.world.sources import Source
from modhost.world.specials import Special, Specials
from modhost.world.specs import (
    CombatHooks,
    ExecutorHooks,
    HeroHooks,
    LayerHooks,
    MapHooks,
    MoverHooks,
)
from modhost.world.steps import DIRECTIONS, Direction, Step
from modhost.world.tile import DynamicTile
from modhost.world.tiled import Art, Decoration, TileImage
from modhost.world.world import World

__all__ = [
    "DIRECTIONS",
    "EMPTY",
    "TRIGGERS",
    "AfterChangeFloor",
    "AfterDoor",
    "AfterFight",
    "Art",
    "BeforeChangeFloor",
    "BeforeDoor",
    "BeforeFight",
    "BlockInfo",
    "BlockTouched",
    "Blocks",
    "Blows",
    "Body",
    "Combat",
    "CombatHooks",
    "Decoration",
    "Dialogue",
    "Direction",
    "DynamicTile",
    "Effect",
    "Enemy",
    "EnemyKind",
    "EnemyKinds",
    "Enter",
    "EntityDead",
    "EntityHealed",
    "EntityHurt",
    "Executor",
    "ExecutorHooks",
    "Fight",
    "Figures",
    "FloorChange",
    "FloorEntered",
    "GameMap",
    "Hero",
    "HeroHooks",
    "Inventory",
    "Item",
    "ItemPickedUp",
    "ItemUsed",
    "Items",
    "LayerController",
    "LayerHooks",
    "Leave",
    "MapHooks",
    "MapLayer",
    "MapObject",
    "Mover",
    "MoverHooks",
    "Obstacles",
    "Path",
    "Source",
    "Special",
    "Specials",
    "Stall",
    "Step",
    "Tile",
    "TileImage",
    "Touch",
    "Trigger",
    "TriggerEvent",
    "World",
    "WorldLimits",
    "Zone",
]
