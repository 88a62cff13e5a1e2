"""What enemies and dynamic tiles have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, TypeVar

from modhost import LiveCollection, current_owner
from modhost.world.movement.body import Body

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


class PlacedBody(Body):
    """A body that belongs to one map. Out of play it counts as removed, but is still saved."""

    def __init__(
        self, map: GameMap, x: int, y: int, serial: int, collection: LiveCollection[Any]
    ) -> None:
        super().__init__(map.world)
        self.home: Final = map
        self.serial: Final = serial
        """Identifies it in a snapshot."""
        self._collection: Final = collection
        self.put(map, x, y)
        map.scene.bodies[serial] = self

    @property
    def exists(self) -> bool:
        return self.home.scene.bodies.get(self.serial) is self

    def set_in_play(self, in_play: bool) -> None:
        if in_play and self.removed:
            self.enter_play()
            self._collection.add(self)
        elif not in_play and not self.removed:
            self.mover.reset()
            super().leave_map()
            self._collection.suspend(self)

    def enter_play(self) -> None:
        """Put it back on its cell if it is out of play, without calling any watcher."""
        if self.removed:
            self.removed = False
            self.home.occupancy.add((self.x, self.y), self)

    def leave_map(self) -> None:
        super().leave_map()
        self.home.scene.forget_body(self)
        self._collection.discard(self)
        self.world.departed[self.serial] = self

    def reinstate(self) -> None:
        """Undo its disposal, so that an undo brings back the very object that mods hold."""
        self.mover.reinstate()
        self.home.scene.bodies[self.serial] = self
        self.enter_play()


B = TypeVar("B", bound=PlacedBody)


def likeliest(bodies: list[B], name: str, cell: tuple[int, int]) -> list[B]:
    """Return the bodies called `name` that the running mod may have put on `cell`, best first."""
    on_cell = [body for body in bodies if (body.x, body.y) == cell]
    return on_cell + (bodies if name.startswith(f"{current_owner().id}:") else [])
