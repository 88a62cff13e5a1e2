"""What the hero carries."""

from collections.abc import Mapping
from typing import Any

from modhost import Registry, expose
from modhost.world.checks import as_int
from modhost.world.content import Item
from modhost.world.entities.attributes import Attributes
from modhost.world.events import ItemUsed
from modhost.world.movement.body import Body


class Inventory:
    """The hero's items. They are counted by full name, so they survive their mod's absence."""

    def __init__(self, holder: Body, items: Registry[Item], attributes: Attributes) -> None:
        self._holder, self._world, self._items = holder, holder.world, items
        self.counts: dict[str, int] = {}
        self._attributes = attributes
        self._items.on_change.add(self._apply)

    @expose
    def add(self, item: str | Item, count: int = 1) -> None:
        """Add some of an item, which must be defined."""
        name = self._items.require(item).name if isinstance(item, str) else item.name
        total = as_int(self.counts.get(name, 0) + as_int(count, "a count", least=0), "a count")
        kinds = len(self.counts) + (name not in self.counts)
        self._world.limits.check("names", kinds, "the hero carries too many kinds of item")
        self._set_count(name, total)

    @expose
    def remove(self, item: str | Item, count: int = 1) -> bool:
        """Remove that many if the hero has enough, and return whether it did."""
        name = self._name(item)
        left = self.counts.get(name, 0) - as_int(count, "a count", least=0)
        if left >= 0:
            self._set_count(name, left)
        return left >= 0

    @expose
    async def use(self, item: str | Item) -> bool:
        """Spend one of an item and run its `on_use`, if any. Return whether it was used."""
        found = self._items.require(item if isinstance(item, str) else item.name)
        return bool(await self._world.start(self._use(found)))

    @expose
    def count(self, item: str | Item) -> int:
        """Return how many of an item the hero has."""
        return self.counts.get(self._name(item), 0)

    @expose
    def to_dict(self) -> dict[str, int]:
        """Return all counts by full name, sorted."""
        return dict(sorted(self.counts.items()))

    def restore(self, counts: Mapping[str, int]) -> None:
        """Set all counts without firing a hook."""
        self.counts = dict(counts)
        self._attributes.restore_items({name: self._modifiers(name) for name in counts})

    def _set_count(self, name: str, count: int) -> None:
        self._world.check_changeable()
        if count:
            self.counts[name] = count
        else:
            self.counts.pop(name, None)
        self._apply(name)

    def _apply(self, name: str) -> None:
        self._attributes.modify(name, *self._modifiers(name))

    def _modifiers(self, name: str) -> tuple[Mapping[str, Any], int]:
        item = self._items.find(name)
        return item.modifiers if item else {}, self.counts.get(name, 0)

    async def _use(self, item: Item) -> bool:
        if not self.count(item):
            return False
        event = self._world.emit(ItemUsed(item=item))
        if event.prevented or not self.remove(item, int(event.consumed)):
            return False
        if item.on_use is not None:
            await item.on_use.run(self._holder)
        return True

    def _name(self, item: str | Item) -> str:
        return self._items.full_name(item) if isinstance(item, str) else item.name
