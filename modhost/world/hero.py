"""The hero: place, attributes and inventory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

from modhost import Exposed, Hookable, expose
from modhost.world.blocks import EMPTY
from modhost.world.body import Body
from modhost.world.executor import TriggerEvent
from modhost.world.inventory import Inventory
from modhost.world.limits import LARGEST_NUMBER, whole
from modhost.world.specs import HeroHooks
from modhost.world.steps import Step

if TYPE_CHECKING:
    from modhost.world.map import GameMap
    from modhost.world.world import World

STARTING_ATTRIBUTES: Final = {"hp": 1000, "atk": 10, "defence": 10, "shield": 0, "gold": 0}


@expose
@dataclass(frozen=True, slots=True)
class FloorChange:
    """The hero's way from the map `source` to the cell (`x`, `y`) of the map `target`."""

    source: GameMap | None
    target: GameMap
    x: int
    y: int


def _attribute(name: str) -> Any:
    def get(hero: Hero) -> int:
        return hero.base[name]

    def set(hero: Hero, value: int) -> None:
        if (value := whole(value, name)) != hero.base[name]:
            hero.base[name] = value
            hero.hooks.on_update_attribute(hero, name, value)

    return expose(property(get, set, doc=f"The hero's {name}."))


class Hero(Body, Hookable[HeroHooks]):
    """Until it is put on a map, it walks on an empty plane."""

    __noun__ = "hero"

    inventory: Final[Exposed[Inventory]]

    hp: int = _attribute("hp")
    atk: int = _attribute("atk")
    defence: int = _attribute("defence")
    shield: int = _attribute("shield")
    gold: int = _attribute("gold")

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.base = dict(STARTING_ATTRIBUTES)
        self.inventory = Inventory(world.items, world.limits)

    @property
    def solid(self) -> bool:
        return True

    @property
    @expose
    def alive(self) -> bool:
        """Whether it has any hp left. What death means is up to the game."""
        return self.hp > 0

    @expose
    def hurt(self, amount: int, cause: str = "") -> int:
        """Takes hp away, down to 0, and gives how much was lost."""
        lost = min(whole(amount, "damage", least=0), max(0, self.hp))
        self.hp -= lost
        return lost

    @expose
    def heal(self, amount: int) -> int:
        """Adds hp, and gives how much was gained."""
        gained = min(whole(amount, "healing", least=0), LARGEST_NUMBER - self.hp)
        self.hp += gained
        return gained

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

    async def bumped(self, step: Step) -> None:
        if (map := self.map) is None:
            return
        enemy = map.enemy_at(step.x, step.y)
        await self.world.executor.run(TriggerEvent("touch", map, step.x, step.y, enemy=enemy))
        if enemy is not None and enemy.alive and enemy.solid and self.map is map:
            await self.world.combat.fight(enemy)

    async def arrived(self, step: Step) -> None:
        if (map := self.map) is None:
            return
        executor, here = self.world.executor, self.place
        await executor.run(TriggerEvent("leave", map, step.from_x, step.from_y))
        if self.place == here:
            await executor.run(TriggerEvent("enter", map, step.x, step.y))
        if self.place == here:
            await self._pick_up(map, step.x, step.y)

    async def _pick_up(self, map: GameMap, x: int, y: int) -> None:
        for layer, block in map.blocks_at(x, y):
            info = self.world.blocks.info(block)
            item = self.world.items.find(info.item) if info and info.item else None
            if item is None or (layer, block) not in map.blocks_at(x, y):
                continue
            layer.set_block(EMPTY, x, y)
            if item.on_pickup is None:
                self.inventory.add(item)
            else:
                await item.on_pickup.run(self)

    async def _travel(self, target: GameMap, x: int, y: int) -> None:
        executor, info = self.world.executor, FloorChange(self.map, target, x, y)
        restores = self.world.restores
        if self.map is not None:
            await executor.run(TriggerEvent("before_change_floor", self.map, self.x, self.y))
        await self.hooks.on_before_change_floor(self, info)
        if target.removed or not target.contains(x, y) or restores != self.world.restores:
            return
        self.set_floor(target, x, y)
        await self.hooks.on_after_change_floor(self, info)
        await executor.run(TriggerEvent("after_change_floor", target, x, y))
