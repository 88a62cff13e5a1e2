"""The public interface to a map's obstacles."""

import json
from collections.abc import Mapping
from typing import Any, Final, TypeVar

from modhost import (
    GAME,
    ByReference,
    ModError,
    Registration,
    StartupAdditions,
    acting_as,
    current_owner,
    expose,
    repeatable,
)
from modhost.world.checks import as_int, checked_extra
from modhost.world.maps.geometry import Rect
from modhost.world.movement.mover import Mover
from modhost.world.navigation.costs import CostMap
from modhost.world.navigation.marks import Effect, Mark, Stall, Zone
from modhost.world.navigation.sources import Source

M = TypeVar("M", bound=Mark)

_KINDS: Final[dict[str, type[Mark]]] = {"stalls": Stall, "effects": Effect, "zones": Zone}


class Obstacles:
    """`map.obstacles`: solid blocks, whatever stands on the map, and the sources that mods add."""

    __noun__ = "obstacles"

    def __init__(self, costs: CostMap, startup: StartupAdditions) -> None:
        self._startup = startup
        self._stored_number: int | None = None
        self._costs, self.map, self._index = costs, costs.map, costs.index

    @expose
    def cost(self, x: int, y: int, mover: Mover | None = None) -> float | None:
        """Return the steps that entering a cell costs `mover`: 1 if free, none if blocked."""
        return self._costs.cost(*self.map.checked_cell(x, y), mover, planning=True)

    @property
    @expose
    def enabled(self) -> bool:
        """Whether the dynamic layer counts. Blocks and sources always do."""
        return self._index.enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self._index.enabled = bool(enabled)

    @property
    @expose
    def view_range(self) -> int | None:
        """If set, the dynamic layer holds only what is within this many cells of the hero."""
        return self._index.view_range

    @view_range.setter
    def view_range(self, cells: int | None) -> None:
        self._index.view_range = None if cells is None else as_int(cells, "view_range", least=0)

    @property
    @expose
    def dirty(self) -> bool:
        """Whether the dynamic layer has changes that wait for a rebuild."""
        return self._index.dirty

    @property
    @expose
    def rebuilds(self) -> int:
        """How often the dynamic layer has been rebuilt."""
        return self._index.rebuilds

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
    @repeatable
    def add_source(
        self, source: ByReference, *, area: tuple[int, int, int, int] | None = None
    ) -> Source:
        """Add a function of `(x, y, mover)`, or an object with such a method named `cost`.

        It returns false to block the cell, a number of extra steps, or nothing. With `area`, which
        is `(x, y, width, height)`, it is asked about no other cells.
        """
        self.map.check_present()
        count = len(self._costs.sources.all) + 1
        self.map.world.limits.check("sources", count, "this map has too many obstacle sources")
        added = Source(source, None if area is None else Rect.checked(*area))
        added.hold()
        self._costs.sources.all.insert(added)
        return added

    @expose
    @repeatable
    def add_stall(self, x: int, y: int, *, open: bool = True) -> Stall:
        """Add a stall. One or two block their cell, and three or more turn it soft."""
        return self._add(Stall, x, y, open=bool(open))

    @expose
    @repeatable
    def add_effect(self, x: int, y: int, *, blocking: bool = False, cost: float = 0) -> Effect:
        """Put an effect on a cell. It may block the cell, or add `cost` steps."""
        return self._add(Effect, x, y, blocking=bool(blocking), cost=checked_extra(cost))

    @expose
    @repeatable
    def add_zone(self, x: int, y: int, width: int, height: int, *, soft: bool = True) -> Zone:
        """Add a rectangle in which every dynamic obstacle is soft."""
        height, width = Rect.checked(x, y, width, height).shape
        return self._add(Zone, x, y, width=width, height=height, soft=bool(soft))

    def add_again(self, noun: str, number: int, settings: str) -> Mark | None:
        """Make a mark that the starting mod had stored. Return None if it is no longer valid."""
        adders = {"stall": self.add_stall, "effect": self.add_effect, "zone": self.add_zone}
        add: Any = adders.get(noun)
        self._stored_number = number
        try:
            mark: Mark = add(**json.loads(settings))
        except (ModError, TypeError, ValueError, RecursionError):
            return None
        finally:
            self._stored_number = None
        return mark

    def serialize(self) -> dict[str, Any]:
        own = {
            name: [dict(mark.settings) for mark in self._of_game(kind)]
            for name, kind in _KINDS.items()
        }
        return {"enabled": self.enabled, "view_range": self.view_range, **own}

    def deserialize(self, data: Mapping[str, Any]) -> None:
        """Restore validated data. The game's marks keep their identity, matched by order."""
        self.enabled, self.view_range = data["enabled"], data["view_range"]
        for name, kind in _KINDS.items():
            marks, saved = self._of_game(kind), data[name]
            for mark, settings in zip(marks, saved, strict=False):
                mark.change(**settings)
            for mark in marks[len(saved) :]:
                mark.remove()
            with acting_as(GAME):
                for settings in saved[len(marks) :]:
                    kind(self._index.marks, **settings)

    def _all(self, kind: type[M]) -> list[M]:
        return [mark for mark in self._index.marks.all if isinstance(mark, kind) and mark.in_play]

    def _of_game(self, kind: type[M]) -> list[M]:
        return [mark for mark in self._all(kind) if mark.holder == GAME.id]

    def _add(self, kind: type[M], x: int, y: int, **settings: Any) -> M:
        x, y = self.map.checked_cell(x, y)
        marks, limits, owner = self._index.marks, self.map.world.limits, current_owner()

        def create(added_by: str = "") -> M:
            if kind is Zone:
                zones = sum(isinstance(mark, Zone) for mark in marks.all)
                limits.check("zones", zones + 1, "this map has too many zones")
            limits.check("marks", len(marks.all) + 1, "this map has too many stalls and effects")
            with acting_as(GAME if added_by else owner):
                return kind(marks, added_by, self._stored_number, x=x, y=y, **settings)

        def removed() -> M:
            mark = kind(marks, x=x, y=y, **settings)
            mark.remove()
            return mark

        starter = owner.starter
        if kind is Effect or starter is None or self._stored_number is not None:
            return create()
        call: tuple[str | int, ...] = (
            kind.__noun__,
            self.map.id,
            x,
            y,
            *map(int, settings.values()),
        )
        mark = self._startup.make(call, lambda: create(starter.id), stand_in=removed)
        if owner is starter:
            Registration().hold(pin=True)  # The game owns the mark, but the call was the mod's.
        return mark
