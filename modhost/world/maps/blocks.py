"""Blocks: numbers on a layer that stand for names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from modhost import ModError, expose
from modhost.world.checks import flag
from modhost.world.content.definition import Definition, own_name
from modhost.world.content.registry import Registry
from modhost.world.entities.items import Items
from modhost.world.limits import WorldLimits, whole

Cells: TypeAlias = NDArray[np.int32]

EMPTY: Final = 0
_LARGEST_BLOCK: Final = 2**31 - 1

# Blocks that nobody defines. Their names say all about them, so a save needs nothing else.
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


class Blocks(Registry[BlockInfo]):
    """`world.blocks`. A name keeps its number for the world's life, through unloads too."""

    __noun__ = "block registry"
    holds = "block"

    def __init__(self, limits: WorldLimits, items: Items) -> None:
        super().__init__(limits, BlockInfo)
        self._items = items
        self._own_fields.remove("item")  # Only `of_item` makes an item's block.
        self._numbers = {"": EMPTY}
        self._names = {EMPTY: ""}
        self._first_free = 1

    @expose
    def define(
        self, name: str, *, solid: bool = False, sprite: str | None = None, **properties: Any
    ) -> int:
        """Defines a block and gives its number."""
        number = self.number_for(own_name(name, self.holds, self._limits))
        self._define(name, {"solid": bool(solid), "sprite": sprite} | properties)
        return number

    @expose
    def get(self, name: str) -> int | None:
        """The number of the block with this name, or none if it is not defined."""
        name = self.full_name(name)
        return self._numbers[name] if self.find(name) else None

    @expose
    def of_item(self, item: str) -> int:
        """The block for this item lying on the floor. The hero picks it up on entering."""
        return self.number_for(ITEM_PREFIX + self._items.require(item).name)

    @expose
    def name_of(self, block: int) -> str:
        """The block's full name, also while its mod is absent. The empty block's is ""."""
        return self._names.get(block, f"{_NUMBER_PREFIX}{block}")

    @expose
    def info(self, block: int | str) -> BlockInfo | None:
        """The block's definition. An empty cell and an absent mod's block have none."""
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
        """Whether the block stops movers. An absent mod's block does not."""
        info = self.info(block)
        return info is not None and info.solid

    @expose
    def is_placeholder(self, block: int) -> bool:
        """Whether it stands for a block or an item that is not defined now, and so is inert."""
        return block != EMPTY and self.info(block) is None

    def checked(self, block: int | str) -> int:
        """The number for a block given by number or by name."""
        if isinstance(block, str):
            return self._numbers[self.require(block).name]
        number = whole(block, "a block", least=0)
        if number > _LARGEST_BLOCK:
            raise ModError(f"{number} is no block. Use a number that world.blocks gave.")
        if number not in self._names:
            # Reserved, so that no later definition changes what already stands on the map.
            self._assign(self.name_of(number), number)
        return number

    def checked_rows(self, rows: Any) -> Cells:
        """The array for rows of blocks."""
        try:
            cells = np.asarray(rows, dtype=object if _has_names(rows) else None)
        except ValueError:
            cells = np.empty(0)
        if cells.ndim != 2 or not cells.size:
            raise ModError("an area is a list of rows of blocks, all of one length and not empty.")
        if cells.dtype.kind not in "iu":
            return np.array([[*map(self.checked, row)] for row in cells.tolist()], np.int32)
        for number in np.unique(cells[(cells < 0) | (cells >= self._first_free)]).tolist():
            self.checked(number)
        return cells.astype(np.int32, copy=False)

    def number_for(self, full_name: str) -> int:
        """The number of this name, defined or not."""
        if full_name not in self._numbers:
            self._assign(full_name, self._first_free)
        return self._numbers[full_name]

    def _field(self, key: str, value: Any) -> Any:
        return flag(value, key) if key == "solid" else super()._field(key, value)

    def _assign(self, name: str, number: int) -> None:
        self._limits.check("names", len(self._names), "there are too many blocks")
        self._names[number] = name
        self._numbers.setdefault(name, number)
        while self._first_free in self._names:
            self._first_free += 1


def _has_names(rows: Any) -> bool:
    """Left to itself, numpy would turn the numbers beside a name into strings."""
    lists = [row for row in rows if isinstance(row, list | tuple)] if isinstance(rows, list) else []
    return any(str in map(type, row) for row in lists)
