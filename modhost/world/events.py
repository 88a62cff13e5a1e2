"""The events that the world sends. It honours changed fields and `prevent()`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, InstanceOf, model_validator

from modhost import Event
from modhost.world.content import Item
from modhost.world.schema import Count

if TYPE_CHECKING:
    from modhost.world.entities.enemy import Enemy
    from modhost.world.entities.hero import Hero
    from modhost.world.scene.game_map import GameMap
    from modhost.world.scene.layer import MapLayer

Trigger: TypeAlias = Literal[
    "touch",
    "enter",
    "leave",
    "before_fight",
    "after_fight",
    "before_door",
    "after_door",
    "before_change_floor",
    "after_change_floor",
]


class EntityHurt(Event, name="entity_hurt"):
    """The hero or an enemy is about to lose hp."""

    entity: Hero | Enemy = Field(frozen=True)
    """The hero or an enemy."""
    amount: Count
    """The hp to lose."""
    cause: str = ""
    """In a fight, `hero` or the enemy's name."""


class EntityHealed(Event, name="entity_healed"):
    """The hero or an enemy is about to gain hp."""

    entity: Hero | Enemy = Field(frozen=True)
    """The hero or an enemy."""
    amount: Count
    """The hp to gain."""


class EntityDead(Event, name="entity_dead"):
    """An entity's hp has reached 0. If this is prevented, it survives with at least 1."""

    model_config = ConfigDict(frozen=True)

    entity: Hero | Enemy
    """The hero or an enemy."""
    cause: str = ""
    """The cause of the last damage."""


class ItemPickedUp(Event, name="item_picked_up"):
    """The hero is about to take an item off the floor. If this is prevented, it stays there."""

    item: InstanceOf[Item]
    """What the hero gets."""
    map: GameMap = Field(frozen=True)
    """The map that it lies on."""
    x: int = Field(frozen=True)
    """The column, from 0 at the left."""
    y: int = Field(frozen=True)
    """The row, from 0 at the top."""


class ItemUsed(Event, name="item_used"):
    """The hero is about to use an item from the inventory."""

    item: InstanceOf[Item] = Field(frozen=True)
    """What is used."""
    consumed: bool = True
    """Whether it leaves the inventory."""


class BlockTouched(Event, name="block_touched"):
    """The hero walked into a solid block. If this is prevented, there is no `touch` trigger."""

    model_config = ConfigDict(frozen=True)

    block: int
    """The topmost solid block on the cell."""
    layer: MapLayer
    """The layer of `block`."""
    map: GameMap
    """The hero's map."""
    x: int
    """The column, from 0 at the left."""
    y: int
    """The row, from 0 at the top."""


class FloorEntered(Event, name="floor_entered"):
    """The hero is about to arrive on the cell (`x`, `y`) of `map`."""

    map: GameMap = Field(frozen=True)
    """The map that the hero goes to."""
    source: GameMap | None = Field(frozen=True)
    """The map that the hero leaves, or none on first arriving."""
    x: int
    """The column of arrival."""
    y: int
    """The row of arrival."""

    @model_validator(mode="after")
    def _is_on_the_map(self) -> Self:
        if not self.map.contains(self.x, self.y):
            width, height = self.map.size
            raise ValueError(f"({self.x}, {self.y}) is off the map, which is {width} by {height}")
        return self


class TriggerEvent(Event):
    """The event passed to a trigger's listeners, and then to the functions bound to it."""

    model_config = ConfigDict(frozen=True)

    trigger: str = ""
    """The trigger's name, such as `touch`."""
    map: GameMap
    """The map that it happens on."""
    x: int
    """The column, from 0 at the left."""
    y: int
    """The row, from 0 at the top."""
    layer: MapLayer | None = None
    """The layer of `block`."""
    block: int = 0
    """The door, or the block that the function is bound to, or else the cell's top block."""
    enemy: Enemy | None = None
    """The enemy that is touched or fought, if any."""


class Touch(TriggerEvent, name="touch"):
    """The hero walked into something solid. Preventing it cancels a fight."""


class Enter(TriggerEvent, name="enter"):
    """The hero stepped onto a cell. Preventing it leaves the items there."""


class Leave(TriggerEvent, name="leave"):
    """The hero stepped off a cell."""


class BeforeFight(TriggerEvent, name="before_fight"):
    """A fight is about to begin. Preventing it cancels the fight."""


class AfterFight(TriggerEvent, name="after_fight"):
    """The hero won a fight."""


class BeforeDoor(TriggerEvent, name="before_door"):
    """A door is about to open or close. Preventing it leaves the door as it is."""


class AfterDoor(TriggerEvent, name="after_door"):
    """A door opened or closed."""


class BeforeChangeFloor(TriggerEvent, name="before_change_floor"):
    """The hero is about to change floor. Preventing it keeps the hero on this one."""


class AfterChangeFloor(TriggerEvent, name="after_change_floor"):
    """The hero reached another floor."""


TRIGGERS: Final = tuple(kind.event_name for kind in TriggerEvent.__subclasses__())


def resolve_annotations(*classes: type) -> None:
    """Resolve the fields' forward references, whose modules import this one to send events."""
    kinds = [kind for kind in Event.__subclasses__() if kind.__module__ == __name__]
    for kind in [*kinds, *TriggerEvent.__subclasses__()]:
        kind.model_rebuild(_types_namespace={each.__name__: each for each in classes})
