"""The public names of the tile world: maps, layers, movers, the hero and fights."""

from modhost.world.combat.combat import Combat
from modhost.world.combat.enemy_kinds import EnemyKinds
from modhost.world.combat.fight import Blows, Fight, Figures
from modhost.world.combat.specials import Special, Specials
from modhost.world.content import EnemyKind, Item
from modhost.world.dialogue import Dialogue
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import FloorChange, Hero
from modhost.world.entities.inventory import Inventory
from modhost.world.entities.items import Items
from modhost.world.entities.tile import DynamicTile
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
from modhost.world.hooks import (
    CombatHooks,
    ExecutorHooks,
    HeroHooks,
    LayerHooks,
    MapHooks,
    MoverHooks,
)
from modhost.world.limits import WorldLimits
from modhost.world.maps.baseline import MapObject, Tile
from modhost.world.maps.blocks import EMPTY, BlockInfo, Blocks
from modhost.world.movement.body import Body
from modhost.world.movement.mover import Mover
from modhost.world.movement.steps import DIRECTIONS, Direction, Step
from modhost.world.navigation.marks import Effect, Stall, Zone
from modhost.world.navigation.paths import Path
from modhost.world.navigation.sources import Source
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import LayerController, MapLayer
from modhost.world.scene.obstacles import Obstacles
from modhost.world.tiled.art import Art
from modhost.world.tiled.images import Decoration, TileImage
from modhost.world.triggers.executor import Executor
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
