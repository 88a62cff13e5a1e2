"""The world's hook families."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from modhost import hookspec

if TYPE_CHECKING:
    from modhost.world.combat.combat import Combat
    from modhost.world.combat.fight import Fight
    from modhost.world.entities.enemy import Enemy
    from modhost.world.entities.hero import FloorChange, Hero
    from modhost.world.entities.tile import DynamicTile
    from modhost.world.events import TriggerEvent
    from modhost.world.movement.body import Body
    from modhost.world.movement.mover import Mover
    from modhost.world.movement.steps import Step
    from modhost.world.scene.game_map import GameMap
    from modhost.world.scene.layer import MapLayer
    from modhost.world.triggers.executor import Executor


class MapHooks:
    """The hooks of a map."""

    @hookspec
    def on_change_background(self, map: GameMap, block: int) -> None:
        """The map's background block changed."""

    @hookspec
    def on_update_layer(self, map: GameMap, layers: list[MapLayer]) -> None:
        """A layer was added or removed. `layers` are those that the map has now."""

    @hookspec
    def on_resize_layer(self, map: GameMap, layer: MapLayer, width: int, height: int) -> None:
        """One of the map's layers changed its size."""


class LayerHooks:
    """The hooks of a layer."""

    @hookspec
    def on_resize(self, layer: MapLayer, width: int, height: int) -> None:
        """The layer changed its size."""

    @hookspec
    def on_update_area(self, layer: MapLayer, x: int, y: int, width: int, height: int) -> None:
        """A rectangle of blocks was set at once."""

    @hookspec
    def on_update_block(self, layer: MapLayer, block: int, x: int, y: int) -> None:
        """One cell changed, and now has `block`."""

    @hookspec
    def on_create_dynamic(self, layer: MapLayer, tile: DynamicTile) -> None:
        """The layer has a new dynamic tile."""

    @hookspec
    def on_update_dynamic_position(self, layer: MapLayer, tile: DynamicTile) -> None:
        """A dynamic tile moved to another cell."""

    @hookspec
    async def on_open_door(self, layer: MapLayer, x: int, y: int) -> None:
        """A door opens. Its block is cleared when every hook is done."""

    @hookspec
    async def on_close_door(self, layer: MapLayer, block: int, x: int, y: int) -> None:
        """A door closes. `block` is set when every hook is done."""

    @hookspec
    async def on_delete_dynamic(self, layer: MapLayer, tile: DynamicTile) -> None:
        """A dynamic tile is being deleted. It can be used until every hook is done."""


class MoverHooks:
    """The hooks of a mover. `tile` is whoever moves: a dynamic tile, an enemy or the hero."""

    @hookspec(firstresult=True)
    def on_check_step(self, mover: Mover, tile: Body, step: Step) -> bool | None:
        """Return false to block the step. True only overrules other hooks: a wall still blocks."""

    @hookspec
    async def on_move_start(self, mover: Mover, tile: Body) -> None:
        """A move begins."""

    @hookspec
    async def on_step_start(self, mover: Mover, tile: Body, step: Step) -> None:
        """A step begins. `tile` is still on the cell that it leaves."""

    @hookspec
    async def on_step_end(self, mover: Mover, tile: Body, step: Step) -> None:
        """A step is over."""

    @hookspec
    async def on_move_end(self, mover: Mover, tile: Body) -> None:
        """A move is over: finished, blocked or stopped."""


class HeroHooks:
    """The hooks of the hero."""

    @hookspec
    def on_set_pos(self, hero: Hero, x: int, y: int) -> None:
        """The hero moved to another cell."""

    @hookspec
    def on_set_floor(self, hero: Hero, map: GameMap) -> None:
        """The hero moved to another map."""

    @hookspec
    def on_update_attribute(self, hero: Hero, name: str, value: int) -> None:
        """`hp`, `atk`, `defence`, `shield` or `gold` changed."""

    @hookspec
    async def on_before_change_floor(self, hero: Hero, info: FloorChange) -> None:
        """The hero is about to leave for `info.target`."""

    @hookspec
    async def on_after_change_floor(self, hero: Hero, info: FloorChange) -> None:
        """The hero has arrived on `info.target`."""


class CombatHooks:
    """The hooks of a fight. `source` is `world.combat` or the enemy, whichever has the hook."""

    @hookspec
    async def on_before_combat(self, source: Combat | Enemy, fight: Fight) -> None:
        """A fight has been calculated, and no damage has been dealt yet."""

    @hookspec
    async def on_after_combat(self, source: Combat | Enemy, fight: Fight) -> None:
        """A fight is over. The enemy can be used until every hook is done."""


class ExecutorHooks:
    """The hooks of `world.executor`."""

    @hookspec
    def on_before_execute(self, executor: Executor, events: list[TriggerEvent]) -> None:
        """A trigger's bindings are about to run. There is one event for each binding."""

    @hookspec
    def on_after_execute(
        self, executor: Executor, events: list[TriggerEvent], results: list[Any]
    ) -> None:
        """A trigger's bindings have run. `results` holds what each returned."""
