"""What Lua may use of pygame's types.

pygame has no annotations at run time and wraps or truncates a number that does not fit, so each
class here gives the signatures of the methods that are exposed. None of them is ever called.
"""

import inspect
from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

from pydantic import Field
from pygame import Color, FRect, Rect, Vector2
from pygame.sprite import AbstractGroup, Sprite

from modhost import expose_type

_FARTHEST = 2**29
"""Small enough that a position plus a size fits in a C `int`."""

Pixels: TypeAlias = Annotated[int, Field(ge=-_FARTHEST, le=_FARTHEST)]
Distance: TypeAlias = Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]
Number: TypeAlias = Annotated[float, Field(allow_inf_nan=False)]
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Channel: TypeAlias = Annotated[int, Field(ge=0, le=255)]

_EDGES = ("x", "y", "w", "h", "width", "height", "left", "top", "right", "bottom")
_POINTS = (
    *("topleft", "topright", "bottomleft", "bottomright", "center", "size"),
    *("midtop", "midleft", "midbottom", "midright"),
)


def expose_pygame_types() -> None:
    """Expose `Rect`, `FRect`, `Vector2`, `Color`, `Sprite` and every kind of group."""
    _expose(Vector2, _Vector2, {"x": Number, "y": Number})
    _expose(Color, _Color, dict.fromkeys("rgba", Channel))
    _expose_rect(Rect, Pixels)
    _expose_rect(FRect, Distance)
    _expose(Sprite, _Sprite, {"rect": None})  # It stays a Rect or an FRect, whichever it is.
    _expose(AbstractGroup, _Group, {})


def _expose(cls: type, signatures: type, fields: dict[str, Any]) -> None:
    methods = dict(inspect.getmembers(signatures, inspect.isfunction))
    construct = methods.pop("__init__", False)
    expose_type(cls, fields=fields, methods=methods, construct=construct)


def _expose_rect(cls: type, unit: Any) -> None:
    either = Rect | FRect if cls is Rect else FRect | Rect

    class Signatures:
        def __init__(self, x: unit, y: unit, w: unit, h: unit) -> None: ...
        def __eq__(self, other: either) -> bool: ...
        def __str__(self) -> str: ...

        def copy(self) -> cls:
            """Return a rectangle with the same position and size."""

        def update(self, x: unit, y: unit, w: unit, h: unit) -> None:
            """Set the position and size."""

        def move(self, x: unit, y: unit) -> cls:
            """Return a copy that is moved by this much."""

        def move_ip(self, x: unit, y: unit) -> None:
            """Move it by this much."""

        def inflate(self, x: unit, y: unit) -> cls:
            """Return a copy that is larger by this much, with the same centre."""

        def inflate_ip(self, x: unit, y: unit) -> None:
            """Make it larger by this much, with the same centre."""

        def clamp(self, other: either) -> cls:
            """Return a copy that is moved inside another rectangle."""

        def clamp_ip(self, other: either) -> None:
            """Move it inside another rectangle."""

        def clip(self, other: either) -> cls:
            """Return the part that is inside another rectangle."""

        def union(self, other: either) -> cls:
            """Return the smallest rectangle that covers both."""

        def union_ip(self, other: either) -> None:
            """Make it cover another rectangle too."""

        def normalize(self) -> None:
            """Make a negative width or height positive, covering the same area."""

        def contains(self, other: either) -> bool:
            """Return whether another rectangle is wholly inside it."""

        def colliderect(self, other: either) -> bool:
            """Return whether it overlaps another rectangle."""

        def collidepoint(self, x: Distance, y: Distance) -> bool:
            """Return whether a point is inside it. The right and bottom edges are outside."""

    numbers = dict.fromkeys((*_EDGES, "centerx", "centery"), unit)
    _expose(cls, Signatures, {**numbers, **dict.fromkeys(_POINTS, tuple[unit, unit])})


class _Vector2:
    def __init__(self, x: Number, y: Number) -> None: ...
    def __add__(self, other: Vector2) -> Vector2: ...
    def __radd__(self, other: Vector2) -> Vector2: ...
    def __sub__(self, other: Vector2) -> Vector2: ...
    def __rsub__(self, other: Vector2) -> Vector2: ...
    def __mul__(self, factor: Number) -> Vector2: ...
    def __rmul__(self, factor: Number) -> Vector2: ...
    def __truediv__(self, divisor: Number) -> Vector2: ...
    def __floordiv__(self, divisor: Number) -> Vector2: ...
    def __neg__(self) -> Vector2: ...
    def __eq__(self, other: Vector2) -> bool: ...
    def __str__(self) -> str: ...

    def copy(self) -> Vector2:
        """Return a vector with the same coordinates."""

    def update(self, x: Number, y: Number) -> None:
        """Set both coordinates."""

    def length(self) -> float:
        """Return its length."""

    def length_squared(self) -> float:
        """Return the square of its length."""

    def normalize(self) -> Vector2:
        """Return a vector of length 1 in the same direction. It must not be zero."""

    def normalize_ip(self) -> None:
        """Make its length 1. It must not be zero."""

    def scale_to_length(self, length: Number) -> None:
        """Set its length. It must not be zero."""

    def dot(self, other: Vector2) -> float:
        """Return the dot product."""

    def cross(self, other: Vector2) -> float:
        """Return the cross product."""

    def distance_to(self, other: Vector2) -> float:
        """Return the distance to a point."""

    def distance_squared_to(self, other: Vector2) -> float:
        """Return the square of the distance to a point."""

    def angle_to(self, other: Vector2) -> float:
        """Return the angle to another vector, in degrees."""

    def rotate(self, degrees: Number) -> Vector2:
        """Return a copy that is turned from the x axis towards the y axis."""

    def rotate_ip(self, degrees: Number) -> None:
        """Turn it from the x axis towards the y axis."""

    def reflect(self, normal: Vector2) -> Vector2:
        """Return a copy that has bounced off a surface with this normal."""

    def lerp(self, other: Vector2, share: Share) -> Vector2:
        """Return the point that is `share` of the way to another, from 0 to 1."""

    def move_towards(self, target: Vector2, distance: Number) -> Vector2:
        """Return a copy that is moved towards a point, and not past it."""


class _Color:
    def __init__(self, r: Channel, g: Channel, b: Channel, a: Channel = 255) -> None: ...
    def __add__(self, other: Color) -> Color: ...
    def __sub__(self, other: Color) -> Color: ...
    def __eq__(self, other: Color) -> bool: ...
    def __str__(self) -> str: ...

    def update(self, r: Channel, g: Channel, b: Channel, a: Channel = 255) -> None:
        """Set the channels, each from 0 to 255."""

    def lerp(self, other: Color, share: Share) -> Color:
        """Return the colour that is `share` of the way to another, from 0 to 1."""

    def grayscale(self) -> Color:
        """Return the grey that is as bright."""


class _Sprite:
    def alive(self) -> bool:
        """Return whether it is in any group."""

    def kill(self) -> None:
        """Remove it from all its groups."""


class _Group:
    # Not `copy`: each sprite holds its groups, so a copy would never be freed.
    def __iter__(self) -> Iterator[Sprite]: ...
    def __len__(self) -> int: ...

    def sprites(self) -> list[Sprite]:
        """Return a list of its sprites."""

    def has(self, *sprites: Sprite) -> bool:
        """Return whether it has all these sprites."""

    def add(self, *sprites: Sprite) -> None:
        """Add sprites."""

    def remove(self, *sprites: Sprite) -> None:
        """Remove sprites."""

    def empty(self) -> None:
        """Remove all its sprites."""
