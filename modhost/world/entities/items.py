"""The registry of items."""

from collections.abc import Callable, Mapping
from typing import Any

from modhost import Callback, expose, optional_argument
from modhost.world.content.definition import Item
from modhost.world.content.registry import Registry
from modhost.world.entities.attributes import checked_modifiers
from modhost.world.entities.hero import Hero


class Items(Registry[Item]):
    """`world.items`, the registry of items."""

    __noun__ = "item registry"
    definition_class = Item
    kind_name = "item"
    tables = ("modifiers",)
    functions = ("on_pickup", "on_use")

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
        """Define an item. With `on_pickup(hero)` it is used up at once instead of carried.

        `inventory.use` calls `on_use(hero)`. Both may wait. `modifiers`, such as
        `{"atk": 5, "defence": {"percent": 10}}`, apply for each one that is carried.
        """
        own = {"sprite": sprite, "modifiers": modifiers, "on_pickup": on_pickup, "on_use": on_use}
        return self._define(name, own | properties)

    @expose
    def get(self, name: str) -> Item | None:
        """Return the item with this name, or none."""
        return self.find(self.full_name(name))

    def _field(self, key: str, value: Any) -> Any:
        if key in self.functions:
            return Callback(value, key, waits=True, adapt=optional_argument) if value else None
        return checked_modifiers(value) if key == "modifiers" else super()._field(key, value)
