"""The registries of items and of enemy kinds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from modhost import Callback, expose
from modhost.world.limits import whole
from modhost.world.registry import Definition, Registry


@dataclass(frozen=True, kw_only=True)
class Item(Definition):
    """Something that the hero can pick up."""

    on_pickup: Callback | None = None
    on_use: Callback | None = None


class Items(Registry[Item]):
    """`world.items`."""

    __noun__ = "item registry"
    holds = "item"

    @expose
    def define(
        self,
        name: str,
        *,
        sprite: str | None = None,
        on_pickup: Callable[..., Any] | None = None,
        on_use: Callable[..., Any] | None = None,
        **properties: Any,
    ) -> Item:
        """Defines an item. With `on_pickup(hero)` it is used up on the spot instead of carried.

        `on_use(hero)` is what `inventory.use` does with it. Both may wait.
        """
        name = self._own_name(name)
        sprite, properties = self._plain(name, (sprite, properties))
        pickup = None if on_pickup is None else Callback(on_pickup, "on_pickup", waits=True)
        use = None if on_use is None else Callback(on_use, "on_use", waits=True)
        return self._add(
            Item(name=name, sprite=sprite, on_pickup=pickup, on_use=use, properties=properties)
        )

    @expose
    def get(self, name: str) -> Item | None:
        """The item with this name, or none."""
        return self.find(self.full_name(name))


@expose
@dataclass(frozen=True, kw_only=True)
class EnemyKind(Definition):
    """The figures that all enemies of one kind start from."""

    hp: int
    atk: int
    defence: int
    gold: int
    specials: Mapping[str, Mapping[str, Any]]


class EnemyKinds(Registry[EnemyKind]):
    """`world.enemy_kinds`."""

    __noun__ = "enemy kind registry"
    holds = "enemy kind"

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
        specials: Mapping[str, Mapping[str, Any]] | None = None,
        **properties: Any,
    ) -> EnemyKind:
        """Defines a kind of enemy. Those of it that stand on a map take the new figures."""
        name = self._own_name(name)
        sprite, settings, properties = self._plain(name, (sprite, specials or {}, properties))
        kind = EnemyKind(
            name=name,
            hp=whole(hp, "hp", least=1),
            atk=whole(atk, "atk"),
            defence=whole(defence, "defence"),
            gold=whole(gold, "gold"),
            sprite=sprite,
            specials=settings,
            properties=properties,
        )
        return self._add(kind)

    @expose
    def get(self, name: str) -> EnemyKind | None:
        """The enemy kind with this name, or none."""
        return self.find(self.full_name(name))
