"""The hero: place, attributes and inventory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

from modhost import Exposed, Hookable, Registration, expose
from modhost.world.entities.attributes import Attributes, Modifier, checked_modifiers
from modhost.world.entities.inventory import Inventory
from modhost.world.entities.living import Living
from modhost.world.events import (
    AfterChangeFloor,
    BeforeChangeFloor,
    BlockTouched,
    Enter,
    FloorEntered,
    ItemPickedUp,
    Leave,
    Touch,
)
from modhost.world.hooks import HeroHooks
from modhost.world.limits import whole
from modhost.world.maps.blocks import EMPTY
from modhost.world.movement.steps import Step
from modhost.world.triggers.executor import blocks_on

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap
    from modhost.world.world import World


@expose
@dataclass(frozen=True, slots=True)
class FloorChange:
    """The hero's way from the map `source` to the cell (`x`, `y`) of the map `target`."""

    source: GameMap | None
    """The map that the hero leaves, or none on first arriving."""
    target: GameMap
    """The map that the hero goes to."""
    x: int
    """The column of arrival."""
    y: int
    """The row of arrival."""


def _attribute(name: str) -> Any:
    def get(hero: Hero) -> int:
        return hero.attributes.totals[name]

    def set(hero: Hero, value: int) -> None:
        hero.world.combat.check_changeable()
        hero.attributes.assign(name, whole(value, name))

    return expose(property(get, set, doc=f"The hero's {name}, with its modifiers."))


class Hero(Living, Hookable[HeroHooks]):
    """Until it is put on a map, it walks on an empty plane."""

    __noun__ = "hero"

    inventory: Final[Exposed[Inventory]]
    """What the hero carries."""

    hp: int = _attribute("hp")
    atk: int = _attribute("atk")
    defence: int = _attribute("defence")
    shield: int = _attribute("shield")
    gold: int = _attribute("gold")

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.attributes: Final = Attributes(self._announce_attribute)
        self.inventory = Inventory(world, self.attributes)

    @property
    def solid(self) -> bool:
        return True

    @property
    @expose
    def alive(self) -> bool:
        """Whether it has any hp left. What death means is up to the game."""
        return self.hp > 0

    @expose
    def add_modifier(self, name: str, *, flat: int = 0, percent: float = 0) -> Registration:
        """Adds to an attribute until the mod goes. Flats add up first, and then percents."""
        self.world.combat.check_changeable()
        modifiers = checked_modifiers({name: {"flat": flat, "percent": percent}})
        return Modifier(self.attributes, modifiers)

    @expose
    def set_floor(self, map: GameMap | str, x: int, y: int) -> None:
        """Puts the hero on a map at once, with no floor-change hooks or triggers."""
        target, before = self.world.require_map(map), self.place
        self.put(target, *target.checked_cell(x, y))
        if target is not before[0]:
            self.hooks.on_set_floor(self, target)
        if self.place != before:
            self.announce_position()

    @expose
    async def change_floor(self, map: GameMap | str, x: int, y: int) -> None:
        """Takes the hero to a cell of a map, between the floor-change hooks and triggers."""
        target = self.world.require_map(map)
        await self.world.start(self._travel(target, *target.checked_cell(x, y)))

    def announce_position(self) -> None:
        self.hooks.on_set_pos(self, self.x, self.y)

    def _announce_attribute(self, name: str, value: int) -> None:
        self.hooks.on_update_attribute(self, name, value)

    async def bumped(self, step: Step) -> None:
        if self.map is not None:
            with self.world.executor.cues.action():
                await self._touch(self.map, step.x, step.y)

    async def arrived(self, step: Step) -> None:
        if (map := self.map) is None:
            return
        executor, moment = self.world.executor, self._moment
        with executor.cues.action():
            await executor.run(Leave(map=map, x=step.from_x, y=step.from_y))
            entered = self._moment == moment and await executor.run(
                Enter(map=map, x=step.x, y=step.y)
            )
            if entered and self._moment == moment:
                await self._pick_up(map, step.x, step.y)

    @property
    def _moment(self) -> object:
        """Changes when the hero is put elsewhere, or the world goes back to an earlier state."""
        return self.place, self.world.restores

    async def _touch(self, map: GameMap, x: int, y: int) -> None:
        world, restores = self.world, self.world.restores
        solid = [each for each in blocks_on(map, x, y) if world.blocks.is_solid(each[1])]
        if solid:
            layer, block = solid[0]
            if world.emit(BlockTouched(block=block, layer=layer, map=map, x=x, y=y)).prevented:
                return
        enemy = map.enemy_at(x, y)
        goes_on = await world.executor.run(Touch(map=map, x=x, y=y, enemy=enemy))
        is_here = self.map is map and restores == world.restores
        if goes_on and is_here and enemy is not None and enemy.alive and enemy.solid:
            await world.combat.fight(enemy)

    async def _pick_up(self, map: GameMap, x: int, y: int) -> None:
        world, restores = self.world, self.world.restores
        for layer, block in map.blocks_at(x, y):
            info = world.blocks.info(block)
            item = world.items.find(info.item) if info and info.item else None
            if (
                item is None
                or restores != world.restores
                or (layer, block) not in map.blocks_at(x, y)
            ):
                continue
            event = world.emit(ItemPickedUp(item=item, map=map, x=x, y=y))
            if event.prevented or (layer, block) not in map.blocks_at(x, y):
                continue
            layer.set_block(EMPTY, x, y)
            if event.item.on_pickup is None:
                self.inventory.add(event.item)
            else:
                await event.item.on_pickup.run(self)

    async def _travel(self, target: GameMap, x: int, y: int) -> None:
        world, source, restores = self.world, self.map, self.world.restores
        executor, info = world.executor, FloorChange(source, target, x, y)

        def can_land() -> bool:
            return not target.removed and target.contains(x, y) and restores == world.restores

        with executor.cues.action():
            if source and not await executor.run(BeforeChangeFloor(map=source, x=self.x, y=self.y)):
                return
            await self.hooks.on_before_change_floor(self, info)
            if not can_land():
                return
            event = world.emit(FloorEntered(map=target, source=source, x=x, y=y))
            x, y = event.x, event.y
            if event.prevented or not can_land():
                return
            self.set_floor(target, x, y)
            await self.hooks.on_after_change_floor(self, FloorChange(source, target, x, y))
            if restores == world.restores:
                await executor.run(AfterChangeFloor(map=target, x=x, y=y))
