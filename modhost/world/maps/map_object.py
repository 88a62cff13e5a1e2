"""The objects on a Tiled map's object layers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from modhost import expose


@expose
@dataclass(frozen=True, kw_only=True)
class MapObject:
    """An object of a Tiled map. Its place and size are those of the cells that it lies on."""

    __noun__ = "map object"

    id: int
    """Tiled's number for it."""
    name: str
    """Its name in Tiled, which may be empty."""
    class_: str
    """Its class in Tiled, formerly called its type."""
    x: int
    """The column, from 0 at the left."""
    y: int
    """The row, from 0 at the top."""
    width: int
    """The width in cells."""
    height: int
    """The height in cells."""
    properties: Mapping[str, Any]
    """Its custom properties, with its template's."""
    points: tuple[tuple[int, int], ...] = ()
    """The cell under each point of a polygon or polyline, in order."""
    closed: bool = False
    """Whether it is a polygon, whose last point joins its first."""
