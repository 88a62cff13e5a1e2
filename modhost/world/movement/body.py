"""Whoever stands on a cell and has a mover: the hero, a dynamic tile or an enemy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Final

from modhost import Exposed, ModError, expose
from modhost.world.limits import whole
from modhost.world.movement.mover import Mover
from modhost.world.movement.steps import Direction, Step, checked_direction

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap
    from modhost.world.world import World


class Body(ABC):
    """In mid-step it is still on the cell that it left."""

    __noun__ = "body"

    mover: Final[Exposed[Mover]]
    """Moves it, and has the step hooks."""

    def __init__(self, world: World) -> None:
        self.world: Final = world
        self.mover = Mover(self)
        self.removed = False
        self._map: GameMap | None = None
        self._x = self._y = 0
        self._facing = "down"

    @property
    @expose
    def map(self) -> GameMap | None:
        """The map that it is on. Only the hero can be on none."""
        return self._map

    @property
    @expose
    def x(self) -> int:
        """The column, from 0 at the left."""
        return self._x

    @property
    @expose
    def y(self) -> int:
        """The row, from 0 at the top."""
        return self._y

    @property
    @expose
    def facing(self) -> Direction | str:
        """The direction that `forward` takes."""
        return self._facing

    @facing.setter
    def facing(self, direction: Direction | str) -> None:
        self._facing = checked_direction(direction)

    @property
    @abstractmethod
    @expose
    def solid(self) -> bool:
        """Whether it keeps others off its cell."""

    @property
    def in_the_way(self) -> bool:
        """Whether it is solid, and not dead."""
        return self.solid and getattr(self, "hp", 1) > 0

    @property
    def place(self) -> tuple[GameMap | None, int, int]:
        return self._map, self._x, self._y

    @expose
    def set_pos(self, x: int, y: int) -> None:
        """Puts it on a cell at once, whatever is there. That is no step, and no trigger."""
        self.check_movable()
        cell = self.checked_cell(x, y)
        if cell != (self._x, self._y):
            self.put(self._map, *cell)
            self.announce_position()

    def check_movable(self) -> None:
        if self.removed:
            raise ModError(f"this {self.__noun__} is off the map for good, so it cannot move.")

    def checked_cell(self, x: int, y: int) -> tuple[int, int]:
        return self._map.checked_cell(x, y) if self._map else (whole(x, "x"), whole(y, "y"))

    def put(self, map: GameMap | None, x: int, y: int) -> None:
        """Changes its place, and tells no hook."""
        if self._map is not None:
            self._map.occupancy.discard((self._x, self._y), self)
        self._map, self._x, self._y = map, x, y
        if map is not None:
            map.occupancy.add((x, y), self)

    def leave_map(self) -> None:
        """Takes it off its map for good. It remembers where it was."""
        if not self.removed and self._map is not None:
            self.removed = True
            self._map.occupancy.discard((self._x, self._y), self)
            self.mover.stop()

    def announce_position(self) -> None:  # noqa: B027
        """Fires the hook for a change of cell, if this kind of body has one."""

    async def bumped(self, step: Step) -> None:  # noqa: B027
        """Something on the map blocked `step`."""

    async def arrived(self, step: Step) -> None:  # noqa: B027
        """`step` took it to another cell."""
