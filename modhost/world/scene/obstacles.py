"""`map.obstacles`: the one answer to whether a cell can be entered, and at what cost."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final, TypeVar

import numpy as np
from numpy.typing import NDArray

from modhost import GAME, ByReference, acting_as, expose
from modhost.world.limits import whole
from modhost.world.maps.geometry import MOST_EXTRA, Cell, Rect, checked_extra
from modhost.world.movement.mover import Mover
from modhost.world.navigation.marks import Effect, Mark, Stall, Zone
from modhost.world.navigation.occupancy import OccupancyIndex
from modhost.world.navigation.sources import Source, Sources

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap

M = TypeVar("M", bound=Mark)

_KINDS: Final[dict[str, type[Mark]]] = {"stalls": Stall, "effects": Effect, "zones": Zone}
_FEW_WALLS: Final = 8
"""Below this, a comparison for each kind of wall is faster than a table."""


class Obstacles:
    """Solid blocks, who and what stands on the map, and the sources that mods add."""

    __noun__ = "obstacles"

    def __init__(self, map: GameMap) -> None:
        self._map: Final = map
        self.dynamic: Final = OccupancyIndex(map)
        self.sources: Final = Sources()

    @expose
    def cost(self, x: int, y: int, mover: Mover | None = None) -> float | None:
        """The steps that entering a cell costs `mover`: 1 if it is free, none if it is blocked."""
        return self.ask(*self._map.checked_cell(x, y), mover, planning=True)

    @property
    @expose
    def enabled(self) -> bool:
        """Whether the dynamic layer counts. Blocks and sources always do."""
        return self.dynamic.enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self.dynamic.enabled = bool(enabled)

    @property
    @expose
    def view_range(self) -> int | None:
        """If set, the dynamic layer holds only what is within so many cells of the hero."""
        return self.dynamic.view_range

    @view_range.setter
    def view_range(self, cells: int | None) -> None:
        self.dynamic.view_range = None if cells is None else whole(cells, "view_range", least=0)

    @property
    @expose
    def dirty(self) -> bool:
        """Whether the dynamic layer has changes that wait for a rebuild."""
        return self.dynamic.dirty

    @property
    @expose
    def rebuilds(self) -> int:
        """How often the dynamic layer has been rebuilt."""
        return self.dynamic.rebuilds

    @property
    @expose
    def stalls(self) -> list[Stall]:
        """The map's stalls, oldest first."""
        return self._all(Stall)

    @property
    @expose
    def effects(self) -> list[Effect]:
        """The map's effects, oldest first."""
        return self._all(Effect)

    @property
    @expose
    def zones(self) -> list[Zone]:
        """The map's zones, oldest first."""
        return self._all(Zone)

    @expose
    def add_source(
        self, source: ByReference, *, area: tuple[int, int, int, int] | None = None
    ) -> Source:
        """Adds a function of `(x, y, mover)`, or an object with such a method named `cost`.

        It gives false to block the cell, a number of extra steps, or nothing. With `area`, which
        is `(x, y, width, height)`, it is asked about no other cells.
        """
        self._map.check_present()
        count = len(self.sources.all) + 1
        self._map.world.limits.check("sources", count, "this map has too many obstacle sources")
        added = Source(source, None if area is None else Rect.checked(*area))
        added.hold()
        self.sources.all.insert(added)
        return added

    @expose
    def add_stall(self, x: int, y: int, *, open: bool = True) -> Stall:
        """Sets up a stall. One or two block their cell, and three or more turn it soft."""
        return self._add(Stall, x, y, open=bool(open))

    @expose
    def add_effect(self, x: int, y: int, *, blocking: bool = False, cost: float = 0) -> Effect:
        """Puts an effect on a cell. It may block it, or add `cost` steps."""
        return self._add(Effect, x, y, blocking=bool(blocking), cost=checked_extra(cost, "a cost"))

    @expose
    def add_zone(self, x: int, y: int, width: int, height: int, *, soft: bool = True) -> Zone:
        """Adds a rectangle in which every dynamic obstacle is soft."""
        self._map.world.limits.check("zones", len(self.zones) + 1, "this map has too many zones")
        height, width = Rect.checked(x, y, width, height).shape
        return self._add(Zone, x, y, width=width, height=height, soft=bool(soft))

    def ask(self, x: int, y: int, mover: Mover | None, *, planning: bool) -> float | None:
        """A plan may lead through someone in mid-step. A step may not."""
        spot = self.dynamic.at(x, y)
        for _, block in self._map.blocks_at(x, y):
            if self._map.world.blocks.is_solid(block):
                return None
        standing = spot.extra(mover, planning=planning) if spot else 0.0
        if standing is None or (ruled := self.sources.extra(x, y, mover)) is None:
            return None
        return 1 + min(standing + ruled, MOST_EXTRA)

    def survey(
        self, area: Rect, mover: Mover | None
    ) -> tuple[NDArray[np.bool_], dict[Cell, float]]:
        """`cost` for a rectangle, but for the sources: the free cells, and the extra steps."""
        free, extras = ~self._solid(area), {}
        for cell, spot in self.dynamic.within(area):
            if (extra := spot.extra(mover, planning=True)) is None:
                free[area.place_of(*cell)] = False
            elif extra:
                extras[cell] = min(extra, MOST_EXTRA)
        return free, extras

    def serialize(self) -> dict[str, Any]:
        own = {
            name: [dict(mark.settings) for mark in self._all(kind) if not mark.owner.is_mod]
            for name, kind in _KINDS.items()
        }
        return {"enabled": self.enabled, "view_range": self.view_range, **own}

    def deserialize(self, data: Mapping[str, Any]) -> None:
        """Takes checked data. The game's marks keep their identity, by their order."""
        self.enabled, self.view_range = data["enabled"], data["view_range"]
        for name, kind in _KINDS.items():
            marks, saved = [each for each in self._all(kind) if not each.owner.is_mod], data[name]
            for mark, settings in zip(marks, saved, strict=False):
                mark.change(**settings)
            for mark in marks[len(saved) :]:
                mark.remove()
            with acting_as(GAME):
                for settings in saved[len(marks) :]:
                    kind(self.dynamic, **settings)

    def drop_outside(self) -> None:
        for mark in list(self.dynamic.marks):
            if not self._map.contains(mark.x, mark.y):
                mark.remove()

    def clear(self) -> None:
        self.sources.all.clear()
        self.dynamic.clear()

    def _all(self, kind: type[M]) -> list[M]:
        return [mark for mark in self.dynamic.marks if isinstance(mark, kind)]

    def _add(self, kind: type[M], x: int, y: int, **settings: Any) -> M:
        x, y = self._map.checked_cell(x, y)
        count = len(self.dynamic.marks) + 1
        self._map.world.limits.check("marks", count, "this map has too many stalls and effects")
        return kind(self.dynamic, x=x, y=y, **settings)

    def _solid(self, area: Rect) -> NDArray[np.bool_]:
        """The static layer is read from the map's layers, so it has no copy to keep fresh."""
        solid, is_solid = np.zeros(area.shape, np.bool_), self._map.world.blocks.is_solid
        for layer in self._map.stack:
            cells = layer.cells[area.top : area.bottom, area.left : area.right]
            if (flat := cells.ravel()).size:
                # Blocks come in runs, so few cells are left to sort.
                present = {*np.unique(flat[:-1][flat[:-1] != flat[1:]]).tolist(), flat.item(-1)}
                walls = [block for block in present if block and is_solid(block)]
                covered = solid[: cells.shape[0], : cells.shape[1]]
                if len(walls) < _FEW_WALLS:
                    for wall in walls:
                        covered |= cells == wall
                else:
                    covered |= np.isin(cells, walls)
        return solid
