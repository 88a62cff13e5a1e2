"""The registries of items and of enemy kinds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modhost import Callback, expose, optional_argument
from modhost.world.combat.specials import Specials
from modhost.world.content.definition import Definition
from modhost.world.content.registry import Registry
from modhost.world.entities.attributes import checked_modifiers
from modhost.world.limits import WorldLimits, whole

if TYPE_CHECKING:
    from modhost.world.entities.hero import Hero


@dataclass(frozen=True, kw_only=True)
class Item(Definition):
    """Something that the hero can pick up."""

    modifiers: Mapping[str, Mapping[str, float]]
    on_pickup: Callback | None = None
    on_use: Callback | None = None


class Items(Registry[Item]):
    """`world.items`."""

    __noun__ = "item registry"
    holds = "item"
    tables = ("modifiers",)
    functions = ("on_pickup", "on_use")

    def __init__(self, limits: WorldLimits) -> None:
        super().__init__(limits, Item)

    @expose
    def define(
        self,
        name: str,
        *,
        sprite: str | None = None,
        modifiers: Mapping[str, Any] | None = None,
        on_pickup: Callable[[Hero], object] | Callable[[], object] | None = None,
        on_use: Callable[[Hero], object] | Callable[[], object] | None = None,
        **properties: Any,
    ) -> Item:
        """Defines an item. With `on_pickup(hero)` it is used up on the spot instead of carried.

        `on_use(hero)` is what `inventory.use` does with it. Both may wait. `modifiers`, such as
        `{"atk": 5, "defence": {"percent": 10}}`, hold for each one that is carried.
        """
        own = {"sprite": sprite, "modifiers": modifiers, "on_pickup": on_pickup, "on_use": on_use}
        return self._define(name, own | properties)

    @expose
    def get(self, name: str) -> Item | None:
        """The item with this name, or none."""
        return self.find(self.full_name(name))

    def _field(self, key: str, value: Any) -> Any:
        if key in self.functions:
            return Callback(value, key, waits=True, adapt=optional_argument) if value else None
        return checked_modifiers(value) if key == "modifiers" else super()._field(key, value)


@expose
@dataclass(frozen=True, kw_only=True)
class EnemyKind(Definition):
    """The figures that all enemies of one kind start from."""

    hp: int
    """Hit points."""
    atk: int
    """Attack."""
    defence: int
    """Defence."""
    gold: int
    """What beating one brings."""
    specials: Mapping[str, Mapping[str, Any]]
    """The settings of each special, by its full name."""


class EnemyKinds(Registry[EnemyKind]):
    """`world.enemy_kinds`."""

    __noun__ = "enemy kind registry"
    holds = "enemy kind"
    tables = ("specials",)

    def __init__(self, limits: WorldLimits, specials: Specials) -> None:
        super().__init__(limits, EnemyKind)
        self._specials = specials

    @expose
    def define(
        self,
        name: str,
        *,
        hp: int,
        atk: int,
        defence: int,
        gold: int = 0,
        sprite: str | None = None,
        specials: Mapping[str, Any] | Sequence[str] | None = None,
        **properties: Any,
    ) -> EnemyKind:
        """Defines a kind of enemy. Those of it that stand on a map take the new figures."""
        figures = {"hp": hp, "atk": atk, "defence": defence, "gold": gold}
        return self._define(name, figures | {"sprite": sprite, "specials": specials} | properties)

    @expose
    def get(self, name: str) -> EnemyKind | None:
        """The enemy kind with this name, or none."""
        return self.find(self.full_name(name))

    def _field(self, key: str, value: Any) -> Any:
        match key:
            case "hp":
                return whole(value, key, least=1)
            case "atk" | "defence" | "gold":
                return whole(value, key)
            case "specials":
                return self._specials.checked_choice(value)
        return super()._field(key, value)
