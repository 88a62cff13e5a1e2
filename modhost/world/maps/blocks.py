"""Blocks: numbers on a layer that stand for names."""

from dataclasses import dataclass
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from modhost import ModError, Numbering, Resource, current_owner, expose, repeatable
from modhost.world.checks import as_bool, as_int
from modhost.world.content import Definition, Item, WorldRegistry, takes_table
from modhost.world.limits import WorldLimits

Cells: TypeAlias = NDArray[np.int32]

EMPTY: Final = 0
_LARGEST_BLOCK: Final = 2**31 - 1

# Blocks with no definition. Their names describe them fully, so a save needs nothing else.
ITEM_PREFIX: Final = "item/"
SOLID_TILE_PREFIX: Final = "solid/"
TILE_PREFIX: Final = "tile/"
_NUMBER_PREFIX: Final = "#"


@expose
@dataclass(frozen=True, kw_only=True)
class BlockInfo(Definition):
    """What a block number stands for."""

    __noun__ = "block"

    solid: bool = False
    """Whether it stops movers."""
    item: str | None = None
    """The item that lies here, if this is an item's block."""


class Blocks(WorldRegistry[BlockInfo]):
    """`world.blocks`, the registry of blocks. A name keeps its number for a whole playthrough."""

    __noun__ = "block registry"
    numbering: Numbering

    def __init__(self, limits: WorldLimits, items: WorldRegistry[Item]) -> None:
        super().__init__("block", BlockInfo, limits=limits)
        self._items = items
        self._own_fields.remove("item")  # Only `of_item` makes an item's block.
        self.numbering = Numbering(self.noun, limits, _LARGEST_BLOCK)

    @expose
    @repeatable
    @takes_table
    def define(  # type: ignore[override]
        self,
        name: str,
        *,
        based_on: str | None = None,
        solid: bool | None = None,
        sprite: str | Resource | None = None,
        **properties: Any,
    ) -> int:
        """Define a block and return its number."""
        number = self.number_for(full_name := self.name_to_define(name))
        solid = None if solid is None else bool(solid)
        self._define(name, properties, based_on=based_on, solid=solid, sprite=sprite)
        if not current_owner().is_mod:
            self.numbering.pin(full_name)
        return number

    @expose
    def get(self, name: str) -> int | None:  # type: ignore[override]
        """Return the number of the block with this name, or none if it is not defined."""
        name = self.full_name(name)
        return self.number_for(name) if self.find(name) else None

    @expose
    def of_item(self, item: str) -> int:
        """Return the block for this item lying on the floor. The hero picks it up on entering."""
        return self.number_for(ITEM_PREFIX + self._items.require(item).name)

    @expose
    def name_of(self, block: int) -> str:
        """Return the block's full name, even while its mod is absent. The empty block's is ""."""
        return self.numbering.names.get(block, f"{_NUMBER_PREFIX}{block}")

    @expose
    def info(self, block: int | str) -> BlockInfo | None:
        """Return the block's definition, or none for an empty cell or an absent mod's block."""
        name = self.full_name(block) if isinstance(block, str) else self.name_of(block)
        if name.startswith((TILE_PREFIX, SOLID_TILE_PREFIX)):
            return BlockInfo(name=name, solid=name.startswith(SOLID_TILE_PREFIX), properties={})
        if name.startswith(ITEM_PREFIX) and (item := self._items.find(name[len(ITEM_PREFIX) :])):
            return BlockInfo(
                name=name, item=item.name, sprite=item.sprite, properties=item.properties
            )
        return self.find(name)

    @expose
    def is_solid(self, block: int | str) -> bool:
        """Return whether the block stops movers. An absent mod's block does not."""
        names = self.numbering.names
        name = self.full_name(block) if isinstance(block, str) else names.get(block, "")
        return info.solid if (info := self.find(name)) else name.startswith(SOLID_TILE_PREFIX)

    @expose
    def is_placeholder(self, block: int) -> bool:
        """Return whether it stands for a block or item that is not defined now, and so is inert."""
        return block != EMPTY and self.info(block) is None

    def current_name(self, full_name: str) -> str:
        if full_name.startswith(ITEM_PREFIX):
            return ITEM_PREFIX + self._items.current_name(full_name.removeprefix(ITEM_PREFIX))
        return super().current_name(full_name)

    def checked(self, block: int | str) -> int:
        """Return the number of a block that is given by number or by name."""
        if isinstance(block, str):
            return self.number_for(self.require(block).name)
        number = as_int(block, "a block", least=0)
        if number > _LARGEST_BLOCK:
            raise ModError(f"{number} is not a valid block. Use a number from world.blocks.")
        if (name := self.numbering.names.get(number)) is None:
            # Reserved, so that no later definition changes what already stands on the map.
            self.numbering.assign(self.name_of(number), number)
            return number
        return self.number_for(self.current_name(name)) if self._has_old_numbers else number

    def checked_rows(self, rows: Any) -> Cells:
        """Return rows of blocks as an array."""
        try:
            cells = np.asarray(rows, dtype=object if _has_names(rows) else None)
        except ValueError:
            cells = np.empty(0)
        if cells.ndim != 2 or not cells.size:
            raise ModError("an area is a list of rows of blocks, all of one length and not empty.")
        if cells.dtype.kind not in "iu":
            return np.array([[*map(self.checked, row)] for row in cells.tolist()], np.int32)
        if self._has_old_numbers:
            numbers, places = np.unique(cells, return_inverse=True)
            current = np.array([*map(self.checked, numbers.tolist())], np.int32)
            return current[places].reshape(cells.shape)
        first_free = self.numbering.first_free
        for number in np.unique(cells[(cells < 0) | (cells >= first_free)]).tolist():
            self.checked(number)
        return cells.astype(np.int32, copy=False)

    def number_for(self, full_name: str) -> int:
        """Return the number for this name, whether or not it is defined."""
        return self.numbering.number_for(full_name)

    @property
    def _has_old_numbers(self) -> bool:
        """Whether a stored number may stand for a block that has another now."""
        has_spares = len(self.numbering.names) > len(self.numbering.numbers)
        return has_spares or self.has_aliases or self._items.has_aliases

    def _field(self, key: str, value: Any) -> Any:
        return as_bool(value, key) if key == "solid" else super()._field(key, value)


def _has_names(rows: Any) -> bool:
    """Return whether any block is a name, beside which numpy would turn numbers into strings."""
    lists = [row for row in rows if isinstance(row, list | tuple)] if isinstance(rows, list) else []
    return any(str in map(type, row) for row in lists)
