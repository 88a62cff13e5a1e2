"""Dynamic tiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from modhost import Batch, Exposed, expose
from modhost.world.entities.placed import PlacedBody

if TYPE_CHECKING:
    from modhost.world.scene.layer import MapLayer


class DynamicTile(PlacedBody):
    """A block that can move, made by `layer.create_dynamic` or `layer.to_dynamic`."""

    __noun__ = "tile"

    layer: Final[Exposed[MapLayer]]
    """The layer that it was made on."""
    block: Final[Exposed[int]]
    """The block that it looks and blocks like."""

    def __init__(self, layer: MapLayer, block: int, x: int, y: int, serial: int) -> None:
        super().__init__(layer.map, x, y, serial, layer.scene.tiles)
        self.layer = layer
        self.block = block
        self.leaving = False
        """Whether its removal has begun."""
        self.was_static = False
        """Whether `to_dynamic` made it."""
        self._disposed = False
        layer.dynamic[self] = None

    def __repr__(self) -> str:
        return f"<tile {self.layer.blocks.name_of(self.block)} at {self.x}, {self.y}>"

    @property
    def solid(self) -> bool:
        return self.layer.blocks.is_solid(self.block)

    @property
    @expose
    def disposed(self) -> bool:
        """Whether the tile has been disposed. Lua can then use none of its other members."""
        return self._disposed

    @expose
    def to_static(self) -> None:
        """Turn it back into a block where it stands, without waiting for the delete hooks."""
        if self.leaving:
            return
        self.layer.checked_cell(self.x, self.y)
        self.leaving = True
        self.leave_map()
        try:
            self.layer.set_block(self.block, self.x, self.y)
            cast(Batch, self.layer.hooks.on_delete_dynamic(self.layer, self)).then(self.dispose)
        except BaseException:
            self.dispose()
            raise

    def drop(self) -> None:
        """Remove it from the map now. If its delete hooks are running, they finish first."""
        if self.leaving:
            self.leave_map()
        else:
            self.dispose()

    def withdraw(self) -> None:
        if self.was_static:
            self.to_static()
        else:
            self.drop()

    def dispose(self) -> None:
        """Dispose of the tile and its mover, without firing the delete hooks."""
        self.leaving = True
        self.leave_map()
        try:
            self.mover.dispose()
        finally:
            self._disposed = True

    def reinstate(self) -> None:
        super().reinstate()
        self.leaving = self._disposed = False

    def leave_map(self) -> None:
        super().leave_map()
        self.layer.dynamic.pop(self, None)

    def announce_position(self) -> None:
        self.layer.hooks.on_update_dynamic_position(self.layer, self)
