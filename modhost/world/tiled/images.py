"""Descriptions of the pictures that a window draws. Images are located, but never decoded."""

from __future__ import annotations

import struct
from dataclasses import dataclass, replace
from typing import Final

from modhost import ModError, Resource
from modhost.world.maps.baseline import Tile
from modhost.world.tiled.document import Raw, color, referred

_PNG: Final = b"\x89PNG"


@dataclass(frozen=True, kw_only=True)
class TileImage:
    """A picture to draw with its bottom left corner on the cell's. Flip it diagonally first."""

    file: Resource
    mod: str = ""
    """The mod that chose the file, if it is a sprite."""
    rect: tuple[int, int, int, int] | None = None
    """Left, top, width and height in the image, or none for all of it."""
    size: tuple[float, float] | None = None
    """What it is scaled to before it is flipped, or none for its own size."""
    keeps_aspect: bool = False
    """Whether it is fitted and centred in `size`, instead of stretched."""
    offset: tuple[int, int] = (0, 0)
    """Pixels to the right and down."""
    transparent_color: tuple[int, int, int] | None = None
    fills_cell: bool = False
    """Whether it is a sprite, which is scaled to its cell."""
    flipped_horizontally: bool = False
    flipped_vertically: bool = False
    flipped_diagonally: bool = False

    def flipped(self, gid: int) -> TileImage:
        """Return a copy with the flips in a gid's high bits."""
        tile = Tile.unpack(gid)
        return replace(
            self,
            flipped_horizontally=tile.flipped_horizontally,
            flipped_vertically=tile.flipped_vertically,
            flipped_diagonally=tile.flipped_diagonally,
        )


@dataclass(frozen=True, kw_only=True)
class Decoration:
    """An image layer or a tile object, in pixels from the top left of the cell (0, 0)."""

    image: TileImage | None
    x: float
    y: float
    size: tuple[float, float] | None
    """What the picture is stretched to, or none for its own."""
    rotation: float = 0
    """Degrees clockwise, around `pivot`."""
    pivot: tuple[float, float] = (0, 0)
    opacity: float
    above: int
    """How many of the file's tile layers lie under it."""


class ImageFinder:
    """The images of one map. Each is read once, which also makes the watcher follow it."""

    def __init__(self) -> None:
        self.problems: Final[dict[str, None]] = {}
        self._widths: dict[str, int | None] = {}

    def find(self, path: str, beside: Resource) -> Resource | None:
        try:
            file = referred(beside, path)
            if file.name not in self._widths:
                self._widths[file.name] = None
                data = file.read_bytes()
                is_png = data.startswith(_PNG) and len(data) >= 20
                self._widths[file.name] = struct.unpack_from(">I", data, 16)[0] if is_png else 0
        except ModError as error:
            self.problems[error.message] = None
            return None
        return None if self._widths[file.name] is None else file

    def width(self, file: Resource | None) -> int:
        return (file and self._widths[file.name]) or 0


def transparent_color(raw: Raw) -> tuple[int, int, int] | None:
    return color(text)[:3] if (text := raw.get("transparentcolor")) else None
