"""A floor: its layers, and who stands where on it."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from modhost import Exposed, Hookable, ModError, expose
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.items import EnemyKind
from modhost.world.hooks import MapHooks
from modhost.world.limits import checked_cell
from modhost.world.maps.baseline import TiledBaseline
from modhost.world.maps.blocks import EMPTY
from modhost.world.maps.geometry import pair
from modhost.world.maps.map_object import MapObject
from modhost.world.movement.body import Body
from modhost.world.movement.mover import Mover
from modhost.world.navigation.occupancy import ByCell
from modhost.world.navigation.paths import Path, Search, checked_window
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.obstacles import Obstacles

if TYPE_CHECKING:
    from modhost.world.world import World


class GameMap(Hookable[MapHooks]):
    """Made by `world.add_map` and `world.load_map`."""

    __noun__ = "map"

    id: Final[Exposed[str]]
    """The name that `world.get_map` finds it by."""
    obstacles: Final[Exposed[Obstacles]]
    """What blocks or slows a mover here."""

    def __init__(self, world: World, id: str, width: int, height: int) -> None:
        self.world: Final = world
        self.id = id
        self.size = width, height
        self.removed = False
        self.stack: Final[list[MapLayer]] = []
        self.population: Final[dict[Enemy, None]] = {}
        self.occupancy: Final[ByCell[Body]] = ByCell()
        self.obstacles = Obstacles(self)
        self.backdrop = EMPTY
        self.origin: TiledBaseline | None = None
        """What its Tiled file said, with the orientation and the tiles' size in pixels."""
        self.tiled_objects: tuple[MapObject, ...] = ()
        self.tiled_properties: Mapping[str, Any] = {}

    def __repr__(self) -> str:
        return f"<map {self.id}>"

    @property
    @expose
    def width(self) -> int:
        """In cells."""
        return self.size[0]

    @property
    @expose
    def height(self) -> int:
        """In cells."""
        return self.size[1]

    @property
    @expose
    def background(self) -> int:
        """The block that is drawn under all layers."""
        return self.backdrop

    @property
    @expose
    def layers(self) -> list[MapLayer]:
        """Its layers, from the bottom up."""
        return list(self.stack)

    @property
    @expose
    def enemies(self) -> list[Enemy]:
        """Its enemies, oldest first."""
        return list(self.population)

    @property
    @expose
    def objects(self) -> list[MapObject]:
        """The objects of its Tiled file."""
        return list(self.tiled_objects)

    @property
    @expose
    def properties(self) -> Mapping[str, Any]:
        """The map properties of its Tiled file."""
        return self.tiled_properties

    @expose
    def get_layer_properties(self, name: str) -> Mapping[str, Any]:
        """The custom properties of a Tiled layer of any kind, with those of its groups."""
        return copy.deepcopy(self.origin.layer_properties.get(name, {})) if self.origin else {}

    @expose
    def add_layer(self, alias: str = "") -> MapLayer:
        """Adds an empty layer on top. The alias may be one that another layer has."""
        self.check_present()
        limits = self.world.limits
        limits.checked_name(alias, "a layer's alias")
        limits.check("layers", len(self.stack) + 1, f"the map '{self.id}' has too many layers")
        self.world.check_room(self.width * self.height)
        layer = MapLayer(self, alias, np.zeros((self.height, self.width), np.int32))
        self.stack.append(layer)
        self.world.layers.add(layer)
        self.hooks.on_update_layer(self, self.layers)
        return layer

    @expose
    def get_layer(self, alias: str) -> MapLayer | None:
        """The newest layer with this alias, or none."""
        return next((layer for layer in reversed(self.stack) if layer.alias == alias), None)

    @expose
    def remove_layer(self, layer: MapLayer) -> None:
        """Ends a layer with its tiles and hooks. Asking again does nothing."""
        if not isinstance(layer, MapLayer):
            raise ModError(f"{layer!r:.60} is no layer. Give what get_layer(alias) returns.")
        if layer.map is not self:
            raise ModError(
                f"this layer is on the map '{layer.map.id}'. Ask layer.map to remove it."
            )
        if not layer.removed:
            layer.dispose()
            self.hooks.on_update_layer(self, self.layers)

    @expose
    def set_background(self, block: int | str) -> None:
        """Sets the block that is drawn under all layers. It stops nobody."""
        if (number := self.world.blocks.checked(block)) != self.backdrop:
            self.backdrop = number
            self.hooks.on_change_background(self, number)

    @expose
    def resize(self, width: int, height: int) -> None:
        """Resizes every layer. What no longer fits is dropped, but the hero is moved inside."""
        width, height = self.world.limits.checked_size(width, height)
        self.world.check_room(sum(width * height - layer.cells.size for layer in self.stack))
        self.size = width, height
        self.obstacles.drop_outside()
        if (hero := self.world.hero).map is self:
            hero.set_pos(min(hero.x, width - 1), min(hero.y, height - 1))
        for enemy in self.enemies:
            if not self.contains(enemy.x, enemy.y):
                enemy.remove()
        for layer in self.layers:
            layer.drop_tiles_outside(*self.size)
            layer.resize(*self.size)

    @expose
    def spawn_enemy(self, kind: str | EnemyKind, x: int, y: int) -> Enemy:
        """Puts a new enemy on a cell."""
        self.check_present()
        world = self.world
        name = world.enemy_kinds.require(kind).name if isinstance(kind, str) else kind.name
        world.limits.check("enemies", len(world.enemies) + 1, "there are too many enemies")
        enemy = Enemy(self, name, *self.checked_cell(x, y), world.next_serial())
        world.enemies.add(enemy)
        return enemy

    @expose
    def contains(self, x: int, y: int) -> bool:
        """Whether a cell is on the map."""
        return 0 <= x < self.size[0] and 0 <= y < self.size[1]

    @expose
    def occupants(self, x: int, y: int) -> list[Body]:
        """Who stands on a cell: the hero, enemies and dynamic tiles."""
        return self.occupancy.at(*self.checked_cell(x, y))

    @expose
    def enemy_at(self, x: int, y: int) -> Enemy | None:
        """The oldest enemy on a cell, or none. An absent mod's enemy does not count."""
        enemies = [body for body in self.occupants(x, y) if isinstance(body, Enemy) and body.solid]
        return min(enemies, key=lambda enemy: enemy.serial, default=None)

    @expose
    def is_blocked(self, x: int, y: int, mover: Mover | None = None) -> bool:
        """Whether `mover` could not step on a cell just now. Someone in mid-step counts."""
        return self.obstacles.ask(*self.checked_cell(x, y), mover, planning=False) is None

    @expose
    def find_path(
        self,
        start: tuple[int, int],
        goal: tuple[int, int],
        diagonal: bool = False,
        mover: Mover | None = None,
        window: tuple[int, int] | None = None,
    ) -> Path | None:
        """The cheapest path, or none if there is no way or the goal is taken.

        `window` is the width and height of a rectangle around the start that the path stays in.
        """
        self.check_present()
        start = self.checked_cell(*pair(start, "the start"))
        goal = self.checked_cell(*pair(goal, "the goal"))
        return Search(self, start, goal, diagonal=diagonal, mover=mover).run(checked_window(window))

    def blocks_at(self, x: int, y: int) -> list[tuple[MapLayer, int]]:
        """The blocks on a cell with their layers, from the top down."""
        layers = (layer for layer in reversed(self.stack) if layer.contains(x, y))
        return [(layer, block) for layer in layers if (block := layer.cells.item(y, x))]

    def checked_cell(self, x: int, y: int) -> tuple[int, int]:
        return checked_cell(x, y, *self.size, self.id)

    def check_present(self) -> None:
        if self.removed:
            raise ModError(f"the map '{self.id}' was removed. Ask world.get_map for today's.")

    def dispose(self) -> None:
        """Takes the map out of the world, and ends it with all that is on it."""
        if self.world.hero.map is self:
            raise ModError(
                f"the hero is on the map '{self.id}', so it cannot be removed. "
                "Take the hero elsewhere first, with hero.change_floor."
            )
        if self.removed:
            return
        self.world.combat.check_changeable()
        self.removed = True
        del self.world.maps_by_id[self.id]
        self.world.maps.discard(self)
        self.world.executor.forget(self)
        for enemy in self.enemies:
            enemy.remove()
        for layer in reversed(self.layers):
            layer.dispose()
        self.obstacles.clear()
        super().dispose()
        self.origin, self.tiled_objects, self.tiled_properties = None, (), {}
