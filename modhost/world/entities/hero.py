"""The hero: place, attributes and inventory."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, NamedTuple, Protocol

from modhost import Exposed, Hookable, Registration, Registry, expose, restorable
from modhost.world.base import WorldBase
from modhost.world.checks import as_int
from modhost.world.content import Item
from modhost.world.entities.attributes import Attributes, Modifier, checked_modifiers
from modhost.world.entities.inventory import Inventory
from modhost.world.entities.living import Living
from modhost.world.hooks import HeroHooks
from modhost.world.movement.steps import Step

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


@expose
@dataclass(frozen=True, slots=True)
class FloorChange:
    """A change of floor, from the map `source` to the cell (`x`, `y`) of the map `target`."""

    source: GameMap | None
    """The map that the hero leaves, or none on first arriving."""
    target: GameMap
    """The map that the hero goes to."""
    x: int
    """The column of arrival."""
    y: int
    """The row of arrival."""


class Place(NamedTuple):
    """A cell of the map with this id."""

    map: str
    x: int
    y: int


class HeroRules(Protocol):
    """What the hero's actions lead to. `triggers.hero_actions` implements it."""

    def require_map(self, map: GameMap | str) -> GameMap: ...
    async def touch(self, map: GameMap, x: int, y: int) -> None: ...
    async def enter(self, map: GameMap, step: Step) -> None: ...
    async def change_floor(self, target: GameMap, x: int, y: int) -> None: ...


def _attribute(name: str) -> Any:
    def get(hero: Hero) -> int:
        return hero.attributes.totals[name]

    def set(hero: Hero, value: int) -> None:
        hero.world.check_changeable()
        hero.attributes.assign(name, as_int(value, name))

    return expose(property(get, set, doc=f"The hero's {name}, with its modifiers."))


class Hero(Living, Hookable[HeroHooks]):
    """The player's character. Until it is put on a map, it walks on an empty plane."""

    __noun__ = "hero"

    inventory: Final[Exposed[Inventory]]
    """What the hero carries."""
    rules: HeroRules

    hp: int = _attribute("hp")
    atk: int = _attribute("atk")
    defence: int = _attribute("defence")
    shield: int = _attribute("shield")
    gold: int = _attribute("gold")

    def __init__(self, world: WorldBase, items: Registry[Item]) -> None:
        super().__init__(world)
        self.attributes: Final = Attributes(self._announce_attribute)
        self.inventory = Inventory(self, items, self.attributes)
        self.way_back: list[Place] = []
        """On a mod's map, where it last stood on each map since the game's own, oldest first."""
        self.start: Place | None = None
        """Where the game first put it."""

    @property
    def solid(self) -> bool:
        return True

    @property
    @expose
    def alive(self) -> bool:
        """Whether it has any hp left. What death means is up to the game."""
        return self.hp > 0

    @expose
    @restorable
    def add_modifier(self, name: str, *, flat: int = 0, percent: float = 0) -> Registration:
        """Modify an attribute until that is cancelled. Flat bonuses apply before percentages."""
        self.world.check_changeable()
        modifiers = checked_modifiers({name: {"flat": flat, "percent": percent}})
        return Modifier(self.attributes, modifiers)

    @expose
    def set_floor(self, map: GameMap | str, x: int, y: int) -> None:
        """Put the hero on a map at once, with no floor-change hooks or triggers."""
        target, before = self.rules.require_map(map), self.place
        self.put(target, *target.checked_cell(x, y))
        if target is not before[0]:
            self._note_departure(target, *before)
            self.hooks.on_set_floor(self, target)
        if self.place != before:
            self.announce_position()

    @expose
    async def change_floor(self, map: GameMap | str, x: int, y: int) -> None:
        """Take the hero to a cell of a map, running the floor-change hooks and triggers."""
        target = self.rules.require_map(map)
        await self.world.start(self.rules.change_floor(target, *target.checked_cell(x, y)))

    def go_back(self, maps: Mapping[str, GameMap], is_usable: Callable[[GameMap], bool]) -> bool:
        """Put it where it last stood on another usable map, if any, without firing a hook."""
        places = [self.start, *self.way_back]
        while places:
            place = places.pop()
            if place and (map := maps.get(place.map)) and map is not self.map and is_usable(map):
                self.put(map, min(place.x, map.width - 1), min(place.y, map.height - 1))
                del self.way_back[max(0, len(places) - 1) if map.mod else 0 :]
                return True
        return False

    def _note_departure(self, target: GameMap, source: GameMap | None, x: int, y: int) -> None:
        self.start = self.start or Place(target.id, self.x, self.y)
        if source is None or not target.mod:
            self.way_back = []
        else:
            earlier = [each for each in self.way_back if each.map not in (source.id, target.id)]
            self.way_back = [*earlier, Place(source.id, x, y)]

    def announce_position(self) -> None:
        self.hooks.on_set_pos(self, self.x, self.y)

    def _announce_attribute(self, name: str, value: int) -> None:
        self.hooks.on_update_attribute(self, name, value)

    def step_ended(self) -> None:
        if self.map is not None:
            self.map.costs.index.refresh()

    async def bumped(self, step: Step) -> None:
        if self.map is not None:
            await self.rules.touch(self.map, step.x, step.y)

    def arrived(self, step: Step) -> Awaitable[None] | None:
        return None if self.map is None else self.rules.enter(self.map, step)
