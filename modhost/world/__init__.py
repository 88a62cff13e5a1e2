"""The tile world: maps, layers, movers, the hero and fights. These are its public names."""

from modhost.world.blocks import EMPTY, BlockInfo, Blocks
from modhost.world.body import Body
from modhost.world.combat import Combat, Fight, Figures
from modhost.world.content import EnemyKind, EnemyKinds, Item, Items
from modhost.world.enemy import Enemy
from modhost.world.executor import TRIGGERS, Executor, TriggerEvent
from modhost.world.hero import FloorChange, Hero
from modhost.world.inventory import Inventory
from modhost.world.layer import LayerController, MapLayer
from modhost.world.limits import WorldLimits
from modhost.world.map import GameMap, MapObject
from modhost.world.mover import Mover
from modhost.world.specs import (
    CombatHooks,
    ExecutorHooks,
    HeroHooks,
    LayerHooks,
    MapHooks,
    MoverHooks,
)
from modhost.world.steps import DIRECTIONS, Step
from modhost.world.tile import DynamicTile
from modhost.world.world import World

__all__ = [
    "DIRECTIONS",
    "EMPTY",
    "TRIGGERS",
    "BlockInfo",
    "Blocks",
    "Body",
    "Combat",
    "CombatHooks",
    "DynamicTile",
    "Enemy",
    "EnemyKind",
    "EnemyKinds",
    "Executor",
    "ExecutorHooks",
    "Fight",
    "Figures",
    "FloorChange",
    "GameMap",
    "Hero",
    "HeroHooks",
    "Inventory",
    "Item",
    "Items",
    "LayerController",
    "LayerHooks",
    "MapHooks",
    "MapLayer",
    "MapObject",
    "Mover",
    "MoverHooks",
    "Step",
    "TriggerEvent",
    "World",
    "WorldLimits",
]
