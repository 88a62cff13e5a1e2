"""The registry of items."""

from collections.abc import Callable, Mapping
from typing import Any

from modhost import Callback, Resource, expose, optional_argument, repeatable
from modhost.world.content import Item, WorldRegistry, takes_table
from modhost.world.entities.attributes import checked_modifiers
from modhost.world.entities.hero import Hero
from modhost.world.limits import WorldLimits


class Items(WorldRegistry[Item]):
    """`world.items`, the registry of items."""

    __noun__ = "item registry"
    keyed_fields = ("modifiers",)
    functions = ("on_pickup", "on_use")

    def __init__(self, limits: WorldLimits) -> None:
        super().__init__("item", Item, limits=limits)

    @expose
    @repeatable
    @takes_table
    def define(  # type: ignore[override]
        self,
        name: str,
        *,
        based_on: str | None = None,
        sprite: str | Resource | None = None,
        modifiers: Mapping[str, Any] | None = None,
        on_pickup: Callable[[Hero], object] | Callable[[], object] | None = None,
        on_use: Callable[[Hero], object] | Callable[[], object] | None = None,
        **properties: Any,
    ) -> Item | None:
        """Define an item. With `on_pickup(hero)` it is used up at once instead of carried.

        `inventory.use` calls `on_use(hero)`. Both may wait. `modifiers`, such as
        `{"atk": 5, "defence": {"percent": 10}}`, apply for each one that is carried.
        """
        own = {"sprite": sprite, "modifiers": modifiers, "on_pickup": on_pickup, "on_use": on_use}
        return self._define(name, properties, based_on=based_on, **own)

    def _field(self, key: str, value: Any) -> Any:
        if key in self.functions:
            return Callback(value, key, waits=True, adapt=optional_argument) if value else None
        return checked_modifiers(value) if key == "modifiers" else super()._field(key, value)
