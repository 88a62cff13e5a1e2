"""A map with everything that stands on it."""

from __future__ import annotations

from typing import Any, Final

import numpy as np

from modhost import Exposed, Hookable, ModError, expose
from modhost.world.content import EnemyKind
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.placed import likeliest
from modhost.world.hooks import MapHooks
from modhost.world.maps.geometry import ByCell, Cell, pair
from modhost.world.maps.tile_map import TileMap
from modhost.world.movement.body import Body
from modhost.world.movement.mover import Mover
from modhost.world.navigation.costs import CostMap
from modhost.world.navigation.marks import MapMarks
from modhost.world.navigation.occupancy import OccupancyIndex
from modhost.world.navigation.paths import Path, PathSearch, checked_window
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.obstacles import Obstacles
from modhost.world.scene.scene import Scene


class GameMap(TileMap[MapLayer], Hookable[MapHooks]):
    """A map, made by `world.add_map` or `world.load_map`."""

    __noun__ = "map"

    obstacles: Final[Exposed[Obstacles]]
    """What blocks or slows a mover here."""

    def __init__(self, scene: Scene[GameMap], id: str, width: int, height: int) -> None:
        super().__init__(scene.world, scene.blocks, id, width, height)
        self.scene: Final = scene
        self.population: Final[dict[Enemy, None]] = {}
        self.occupancy: Final[ByCell[Body]] = ByCell()
        self.marks: Final = MapMarks(self, scene.startup.note_removal)
        self.costs: Final = CostMap(OccupancyIndex(self.marks, self.occupancy, self._hero_cell))
        self.obstacles = Obstacles(self.costs, scene.startup)

    @property
    @expose
    def enemies(self) -> list[Enemy]:
        """Its enemies, oldest first."""
        return [enemy for enemy in self.population if not enemy.removed]

    @expose
    def add_layer(self, alias: str = "") -> MapLayer:
        """Add an empty layer on top. Another layer may have the same alias."""
        self.check_present()
        self.world.limits.checked_name(alias, "a layer's alias")
        return self.scene.startup.make(
            ("layer", self.id, alias),
            lambda: self._new_layer(alias),
            lookalikes=lambda: [n for n in self.stack if n.alias == alias and n.file_layer is None],
        )

    def _new_layer(self, alias: str) -> MapLayer:
        limits = self.world.limits
        limits.check("layers", len(self.stack) + 1, f"the map '{self.id}' has too many layers")
        self.world.check_room(self.width * self.height)
        layer = MapLayer(self, alias, np.zeros((self.height, self.width), np.int32))
        self.stack.append(layer)
        self.scene.layers.add(layer)
        self.hooks.on_update_layer(self, self.layers)
        return layer

    @expose
    def get_layer(self, alias: str) -> MapLayer | None:
        """Return the newest layer with this alias, or none."""
        return next((layer for layer in reversed(self.stack) if layer.alias == alias), None)

    @expose
    def remove_layer(self, layer: MapLayer) -> None:
        """Remove a layer with its tiles and hooks. Calling this again does nothing."""
        if not isinstance(layer, MapLayer):
            raise ModError(f"{layer!r:.60} is not a layer. Pass what get_layer(alias) returns.")
        if layer.map is not self:
            raise ModError(
                f"this layer is on the map '{layer.map.id}'. Ask layer.map to remove it."
            )
        if not layer.removed:
            layer.dispose()
            self.hooks.on_update_layer(self, self.layers)

    @expose
    def set_background(self, block: int | str) -> None:
        """Set the block that is drawn under all layers. It is never an obstacle."""
        if (number := self.blocks.checked(block)) != self.background_block:
            self.background_block = number
            self.hooks.on_change_background(self, number)

    @expose
    def resize(self, width: int, height: int) -> None:
        """Resize every layer. What no longer fits is dropped, but the hero is moved inside."""
        width, height = self.world.limits.checked_size(width, height)
        self.world.check_room(sum(width * height - layer.cells.size for layer in self.stack))
        self.size = width, height
        self.marks.shift(0, 0)
        if (hero := self.scene.hero).map is self:
            hero.set_pos(min(hero.x, width - 1), min(hero.y, height - 1))
        for enemy in list(self.population):
            if not self.contains(enemy.x, enemy.y):
                enemy.remove()
        for layer in self.layers:
            layer.drop_tiles_outside(*self.size)
            layer.resize(*self.size)

    @expose
    def spawn_enemy(self, kind: str | EnemyKind, x: int, y: int) -> Enemy:
        """Put a new enemy on a cell."""
        self.check_present()
        scene = self.scene
        name = scene.enemy_kinds.require(kind).name if isinstance(kind, str) else kind.name
        cell = self.checked_cell(x, y)

        def create() -> Enemy:
            count = sum(len(map.population) for map in scene.maps_by_id.values())
            scene.limits.check("enemies", count + 1, "there are too many enemies")
            enemy = Enemy(self, name, *cell, self.world.next_serial())
            scene.enemies.add(enemy)
            return enemy

        def slain() -> Enemy:
            enemy = Enemy(self, name, *cell, serial=0)
            enemy.own_figures["hp"] = 0
            enemy.leave_map()
            return enemy

        return scene.startup.make(
            ("enemy", name, self.id, *cell),
            create,
            stand_in=slain,
            lookalikes=lambda: likeliest([e for e in self.enemies if e.name == name], name, cell),
        )

    @expose
    def occupants(self, x: int, y: int) -> list[Body]:
        """Return whoever stands on a cell: the hero, enemies and dynamic tiles."""
        return self.occupancy.at(*self.checked_cell(x, y))

    @expose
    def enemy_at(self, x: int, y: int) -> Enemy | None:
        """Return the oldest enemy on a cell, or none. An absent mod's enemy does not count."""
        enemies = [body for body in self.occupants(x, y) if isinstance(body, Enemy) and body.solid]
        return min(enemies, key=lambda enemy: enemy.serial, default=None)

    @expose
    def is_blocked(self, x: int, y: int, mover: Mover | None = None) -> bool:
        """Return whether `mover` cannot step on a cell now. Someone in mid-step blocks it."""
        return self.costs.cost(*self.checked_cell(x, y), mover, planning=False) is None

    @expose
    def find_path(
        self,
        start: tuple[int, int],
        goal: tuple[int, int],
        diagonal: bool = False,
        mover: Mover | None = None,
        window: tuple[int, int] | None = None,
    ) -> Path | None:
        """Return the cheapest path, or none if there is no path or the goal is taken.

        `window` is the width and height of a rectangle around the start that the path stays in.
        """
        self.check_present()
        start = self.checked_cell(*pair(start, "the start"))
        goal = self.checked_cell(*pair(goal, "the goal"))
        return PathSearch(self.costs, start, goal, diagonal, mover, set()).run(
            checked_window(window)
        )

    def all_blocks_at(self, x: int, y: int) -> list[tuple[MapLayer, int]]:
        """Return `blocks_at`, preceded by the blocks of the cell's dynamic tiles, newest first."""
        tiles: list[Any] = [body for body in self.occupancy.at(x, y) if body in self.scene.tiles]
        tiles.sort(key=lambda tile: -tile.serial)
        return [(tile.layer, tile.block) for tile in tiles] + self.blocks_at(x, y)

    @property
    def exists(self) -> bool:
        return not self.removed

    def set_in_play(self, in_play: bool) -> None:
        """Do nothing: a map stays when its mod is unloaded."""

    def withdraw(self) -> None:
        hero = self.scene.hero
        if hero.map is self and hero.go_back(self.scene.maps_by_id, lambda _: True):
            assert hero.map is not None
            hero.hooks.on_set_floor(hero, hero.map)
            hero.announce_position()
        if hero.map is not self:
            self.dispose()

    def dispose(self) -> None:
        """Remove the map from the world, and dispose of everything on it."""
        if self.scene.hero.map is self:
            raise ModError(
                f"the hero is on the map '{self.id}', so it cannot be removed. "
                "Take the hero elsewhere first, with hero.change_floor."
            )
        if self.removed:
            return
        self.world.check_changeable()
        self.removed = True
        del self.scene.maps_by_id[self.id]
        self.scene.maps.discard(self)
        self.scene.triggers.forget(self)
        for enemy in list(self.population):
            enemy.remove()
        for layer in reversed(self.layers):
            layer.dispose()
        self.costs.sources.all.clear()
        self.costs.index.clear()
        super().dispose()
        self.origin, self.tiled_objects, self.tiled_properties = None, (), {}

    def _hero_cell(self) -> Cell | None:
        hero = self.scene.hero
        return (hero.x, hero.y) if hero.map is self else None
