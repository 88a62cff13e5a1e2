"""Directions, and the steps that a move is made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, TypeAlias

from modhost import ModError, did_you_mean, expose
from modhost.world.checks import as_int

Direction: TypeAlias = Literal[
    "up", "down", "left", "right", "up_left", "up_right", "down_left", "down_right"
]
# Editors offer the literals. `str` admits other spellings, and leaves a wrong one to our message.
StepLike: TypeAlias = (
    Direction
    | Literal["forward", "backward"]
    | str
    | tuple[Literal["face"], Direction | str]
    | tuple[Literal["teleport"], int, int]
    | Mapping[str, Any]
)
Steps: TypeAlias = StepLike | Iterable[StepLike]
StepKind: TypeAlias = Literal["walk", "face", "teleport"]

DIRECTIONS: Final[Mapping[Direction, tuple[int, int]]] = {
    "up": (0, -1),
    "down": (0, 1),
    "left": (-1, 0),
    "right": (1, 0),
    "up_left": (-1, -1),
    "up_right": (1, -1),
    "down_left": (-1, 1),
    "down_right": (1, 1),
}
LONGEST_STEP: Final = 60
"""In seconds. A step in progress outlasts the mod that slowed it, so it must end."""

_BY_OFFSET: Final = {offset: name for name, offset in DIRECTIONS.items()}
_SPELLINGS: Final[Mapping[str, Direction]] = {
    **{"_".join(reversed(name.split("_"))): name for name in DIRECTIONS},
    **{name: name for name in DIRECTIONS},
}


@expose
@dataclass(frozen=True, init=False)
class Step:
    """One step, from (`from_x`, `from_y`) to (`x`, `y`)."""

    kind: StepKind
    """The kind of step. Only a walk takes time."""
    direction: Direction
    """The direction that it goes or turns in. Forward and backward are resolved to one."""
    from_x: int
    """The column that it starts on."""
    from_y: int
    """The row that it starts on."""
    x: int
    """The column that it ends on."""
    y: int
    """The row that it ends on."""

    def __init__(
        self, kind: StepKind, direction: Direction, from_x: int, from_y: int, x: int, y: int
    ) -> None:
        # The generated one takes twice as long, as it sets each field through `object`.
        fields = self.__dict__
        fields["kind"], fields["direction"] = kind, direction
        fields["from_x"], fields["from_y"] = from_x, from_y
        fields["x"], fields["y"] = x, y


@dataclass(frozen=True, slots=True)
class StepRequest:
    """A requested step, whose starting cell is not known yet."""

    verb: Literal["walk", "forward", "backward", "face", "teleport"]
    direction: Direction | None = None
    cell: tuple[int, int] = (0, 0)

    def step_from(self, x: int, y: int, facing: str) -> Step:
        direction = self.direction or _SPELLINGS[facing]
        if self.verb == "walk":
            dx, dy = DIRECTIONS[direction]
            return Step("walk", direction, x, y, x + dx, y + dy)
        if self.verb == "teleport":
            return Step("teleport", direction, x, y, *self.cell)
        if self.verb == "face":
            return Step("face", direction, x, y, x, y)
        dx, dy = DIRECTIONS[direction]
        if self.verb == "backward":
            dx, dy = -dx, -dy
        return Step("walk", _BY_OFFSET[dx, dy], x, y, x + dx, y + dy)


_WALKS: Final = {word: StepRequest("walk", direction) for word, direction in _SPELLINGS.items()}


def walk_between(one: tuple[int, int], other: tuple[int, int]) -> StepRequest:
    return _WALKS[_BY_OFFSET[other[0] - one[0], other[1] - one[1]]]


def checked_direction(name: object) -> Direction:
    if direction := _SPELLINGS.get(_spelling(str(name))):
        return direction
    hint = did_you_mean(str(name), DIRECTIONS) or f" Use one of {', '.join(DIRECTIONS)}."
    raise ModError(f"{name!r} is not a valid direction.{hint}")


def parse_step(step: Any) -> StepRequest:
    if type(step) is str and step in _WALKS:
        return _WALKS[step]
    words = _spelling(step) if isinstance(step, str) else step
    match words:
        case "forward" | "backward":
            return StepRequest(words)
        case str() if words in _WALKS:
            return _WALKS[words]
        case str() if words.startswith("face_"):
            return StepRequest("face", checked_direction(words.removeprefix("face_")))
        case ["face", direction] | {"face": direction}:
            return StepRequest("face", checked_direction(direction))
        case ["teleport", x, y] | {"teleport": [x, y]}:
            return StepRequest("teleport", cell=(as_int(x, "x"), as_int(y, "y")))
    hint = did_you_mean(step, [*DIRECTIONS, "forward", "backward"]) if isinstance(step, str) else ""
    raise ModError(
        f"{step!r} is not a valid step.{hint} A step is one of {', '.join(DIRECTIONS)}, forward, "
        "backward, ('face', direction) or ('teleport', x, y)."
    )


def as_list(steps: Any) -> Sequence[Any]:
    """Return the steps of a move as a list. A single step may be passed without one."""
    match steps:
        case str() | ["face" | "teleport", *_]:
            return [steps]
        case Mapping():
            return [steps] if steps else []
        case Iterable():
            return list(steps)
    return [steps]


def _spelling(name: str) -> str:
    return name.lower().replace("-", "_").replace(" ", "_")
