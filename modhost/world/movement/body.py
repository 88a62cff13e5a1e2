"""The base class of the hero, dynamic tiles and enemies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Final

from modhost import Exposed, ModError, expose
from modhost.world.base import WorldBase
from modhost.world.checks import as_int
from modhost.world.movement.mover import Mover
from modhost.world.movement.steps import Direction, Step, checked_direction

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


class Body(ABC):
    """Something that stands on a cell and can move. In mid-step it is on the cell that it left."""

    __noun__ = "body"

    mover: Final[Exposed[Mover]]
    """Its mover, which has the step hooks."""

    def __init__(self, world: WorldBase) -> None:
        self.world: Final = world
        self.mover = Mover(self)
        self.removed = False
        self.place: tuple[GameMap | None, int, int] = None, 0, 0
        """Its map and its cell. Change it with `put`."""
        self._facing = "down"

    @property
    @expose
    def map(self) -> GameMap | None:
        """The map that it is on. Only the hero can be on none."""
        return self.place[0]

    @property
    @expose
    def x(self) -> int:
        """The column, from 0 at the left."""
        return self.place[1]

    @property
    @expose
    def y(self) -> int:
        """The row, from 0 at the top."""
        return self.place[2]

    @property
    @expose
    def facing(self) -> Direction | str:
        """The direction that `forward` goes in."""
        return self._facing

    @facing.setter
    def facing(self, direction: Direction | str) -> None:
        self._facing = checked_direction(direction)

    @property
    @abstractmethod
    @expose
    def solid(self) -> bool:
        """Whether it keeps others off its cell."""

    @expose
    def set_pos(self, x: int, y: int) -> None:
        """Put it on a cell at once, whatever is there. This is not a step, and runs no trigger."""
        self.check_movable()
        if (place := (self.map, *self.checked_cell(x, y))) != self.place:
            self.put(*place)
            self.announce_position()

    def turn(self, direction: Direction | None) -> str:
        """Face a direction that is known to be valid, if there is one, and return its facing."""
        self._facing = direction or self._facing
        return self._facing

    def obstructs(self, mover: object, *, planning: bool) -> bool:
        """Return whether it blocks `mover`. A plan ignores a body that is walking away."""
        if self.mover is mover or (planning and self.mover.walking):
            return False
        return self.solid and getattr(self, "hp", 1) > 0

    def check_movable(self) -> None:
        if self.removed:
            raise ModError(f"this {self.__noun__} was removed from the map, so it cannot move.")

    def checked_cell(self, x: int, y: int) -> tuple[int, int]:
        return self.map.checked_cell(x, y) if self.map else (as_int(x, "x"), as_int(y, "y"))

    def put(self, map: GameMap | None, x: int, y: int) -> None:
        """Change its place without firing a hook."""
        (old_map, old_x, old_y), self.place = self.place, (map, x, y)
        if self.removed:
            return
        if map is old_map and map is not None:
            map.occupancy.move((old_x, old_y), (x, y), self)
            return
        if old_map is not None:
            old_map.occupancy.discard((old_x, old_y), self)
        if map is not None:
            map.occupancy.add((x, y), self)

    def leave_map(self) -> None:
        """Remove it from its map permanently. It keeps its last position."""
        if not self.removed and self.map is not None:
            self.removed = True
            self.map.occupancy.discard((self.x, self.y), self)
            self.mover.stop()

    def announce_position(self) -> None:  # noqa: B027
        """Fire the hook for a change of cell, if this kind of body has one."""

    def step_ended(self) -> None:  # noqa: B027
        """React to the end of a step, before `on_step_end` fires."""

    async def bumped(self, step: Step) -> None:  # noqa: B027
        """React to something on the map blocking `step`."""

    def arrived(self, step: Step) -> Awaitable[None] | None:  # noqa: B027
        """React to `step` having reached another cell, and return what is left to do."""
