"""Going back in a replay, by playing it again twice: to find the place, and to stop there."""

from typing import Final, NamedTuple

_LOOK_BACK: Final = 1000
"""How many lines before a place are searched for the last one that is in a file."""


class Position(NamedTuple):
    """A moment of a replay, which is the same each time that it is played."""

    mod: int
    lines_run: int
    is_fault: bool


class Reason(NamedTuple):
    """Why the game stops, in the protocol's words."""

    name: str
    text: str = ""
    breakpoints: tuple[int, ...] = ()


class Rewind:
    """Where a replay is on its way to, if anywhere."""

    def __init__(self) -> None:
        self.wants_restart = False
        """Whether this playing of the replay is of no more use."""
        self._origin: Position | None = None
        self._by_line = False
        self._goal: tuple[Position | None, Reason] | None = None
        """The last stop that the search has passed. With no position, it is the first line."""

    @property
    def is_active(self) -> bool:
        return self._goal is not None

    def begin(self, origin: Position, *, by_line: bool) -> None:
        """Go to the stop before `origin` or, with `by_line`, to its mod's line before."""
        self._origin, self._by_line, self._goal = origin, by_line, (None, Reason("entry"))
        self.wants_restart = True

    def cancel(self) -> None:
        self._origin = self._goal = None

    def restart(self) -> bool:
        """Return whether to play again, now that a playing has ended."""
        if not self.wants_restart:  # It has played to its end, and never came to the place.
            self._origin, self._goal = None, self._origin and self._goal
        self.wants_restart = False
        return self.is_active

    def from_count(self, mod: int) -> int | None:
        """Return the count from which a mod must report its lines."""
        if self._goal is None:
            return None
        if (place := self._origin or self._goal[0]) is None:
            return 0
        margin = _LOOK_BACK if self._origin and self._by_line else 0
        return place.lines_run - margin if place.mod == mod else None

    def reason(self, at: Position, otherwise: Reason | None) -> Reason | None:
        """Return why to stop at a position, given why the game would if it were not rewinding."""
        if self._goal is None:
            return otherwise
        place, reason = self._goal
        if self._origin is None:
            if place is None or _has_reached(at, place):
                self._goal = None
                return reason
        elif _has_reached(at, self._origin):
            self._origin, self.wants_restart = None, True
        elif self._by_line and at.mod == self._origin.mod and not at.is_fault:
            self._goal = at, Reason("step")
        elif otherwise and not self._by_line:
            self._goal = at, otherwise
        return None


def _has_reached(at: Position, place: Position) -> bool:
    return at.mod == place.mod and at >= place
