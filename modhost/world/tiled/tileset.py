"""A tileset: its tiles' properties, and where their pictures are."""

from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from modhost import FixedLimit, Resource
from modhost.world.tiled.classes import Classes
from modhost.world.tiled.document import Raw, integer, properties
from modhost.world.tiled.grids import Point
from modhost.world.tiled.images import ImageFinder, TileImage, transparent_color

Size: TypeAlias = tuple[int, int]

TILE_PIXELS: Final = FixedLimit(
    4_096, "pixels in a Tiled tile's size or offset", "Use less in Tiled."
)

_ANCHORS: Final[dict[str, Point]] = {
    "topleft": (0, 0),
    "top": (0.5, 0),
    "topright": (1, 0),
    "left": (0, 0.5),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
    "bottomleft": (0, 1),
    "bottom": (0.5, 1),
    "bottomright": (1, 1),
}


@dataclass(frozen=True, kw_only=True)
class TileData:
    """What a tileset says about one of its tiles."""

    class_: str = ""
    properties: Raw = field(default_factory=dict)
    image: str = ""
    """The path of its own image, in a collection of images."""
    rect: tuple[int, int, int, int] | None = None
    """The part of that image that it shows."""


class Tileset:
    """A sheet of tiles or a collection of images."""

    def __init__(
        self, raw: Raw, file: Resource, images: ImageFinder, cell_size: Size, classes: Classes
    ) -> None:
        self.name: Final = str(raw.get("name", ""))
        self.tiles: Final = _tiles(raw, classes)
        self._size = (
            integer(raw, "tilewidth", cell_size[0]),
            integer(raw, "tileheight", cell_size[1]),
        )
        self._anchor = _ANCHORS.get(raw.get("objectalignment", ""))
        self._render_size = cell_size if raw.get("tilerendersize") == "grid" else None
        self._keeps_aspect = raw.get("fillmode") == "preserve-aspect-fit"

        offset = raw.get("tileoffset", {})
        self._offset = integer(offset, "x"), integer(offset, "y")
        TILE_PIXELS.check(max(map(abs, self._offset)), "a tileset's drawing offset is too large")
        self._transparent = transparent_color(raw)
        self._sheet = images.find(raw["image"], file) if raw.get("image") else None
        self._pictures = {
            id: images.find(tile.image, file) for id, tile in self.tiles.items() if tile.image
        }
        self._count = integer(raw, "tilecount")
        self._margin, self._spacing = integer(raw, "margin"), integer(raw, "spacing")
        # Before Tiled 0.15 the columns follow from the image's width.
        width = integer(raw, "imagewidth") or images.width(self._sheet)
        fitting = (width - self._margin + self._spacing) // max(1, self._size[0] + self._spacing)
        self._columns = integer(raw, "columns") or fitting

    def tile(self, id: int) -> TileData:
        return self.tiles.get(id) or TileData()

    def size_of(self, id: int) -> Size:
        """Return a tile's own size in pixels."""
        return rect[2:] if (rect := self.tile(id).rect) else self._size

    def anchor(self, orientation: str) -> Point:
        """Return how far across and down a tile object its position lies, from 0 to 1."""
        return self._anchor or _ANCHORS["bottom" if orientation == "isometric" else "bottomleft"]

    def image(self, id: int, size: Point | None = None) -> TileImage | None:
        """Return a tile's picture on a cell, or on an object of `size`. None if it is missing."""
        image, size = self._source(id), size or self._render_size
        if image is None or size is None:
            return image
        width, height = self.size_of(id)
        scale_x, scale_y = size[0] / max(1, width), size[1] / max(1, height)
        if self._keeps_aspect:
            scale_x = scale_y = min(scale_x, scale_y)
        offset = round(image.offset[0] * scale_x), round(image.offset[1] * scale_y)
        return replace(image, size=size, keeps_aspect=self._keeps_aspect, offset=offset)

    def _source(self, id: int) -> TileImage | None:
        if file := self._pictures.get(id):
            return TileImage(file=file, rect=self.tiles[id].rect, offset=self._offset)
        if self._sheet is None or self._columns < 1 or 0 < self._count <= id:
            return None
        row, column = divmod(id, self._columns)
        (width, height), margin, gap = self._size, self._margin, self._spacing
        rect = margin + column * (width + gap), margin + row * (height + gap), width, height
        return TileImage(
            file=self._sheet, rect=rect, offset=self._offset, transparent_color=self._transparent
        )


def _tiles(raw: Raw, classes: Classes) -> dict[int, TileData]:
    listed = raw.get("tiles", [])
    if isinstance(listed, dict):  # Before Tiled 1.2.
        listed = [tile | {"id": id} for id, tile in listed.items()]
    tiles = {int(each["id"]): _tile(each, classes) for each in listed}
    types = raw.get("tilepropertytypes", {})
    for id, values in raw.get("tileproperties", {}).items():
        tile = tiles.get(int(id), TileData())
        tiles[int(id)] = replace(tile, properties=properties(values, types.get(id)))
    return tiles


def _tile(raw: Raw, classes: Classes) -> TileData:
    width = integer(raw, "width") or integer(raw, "imagewidth")
    height = integer(raw, "height") or integer(raw, "imageheight")
    class_ = str(raw.get("class") or raw.get("type") or "")
    return TileData(
        class_=class_,
        properties=classes.properties_of(raw, class_),
        image=str(raw.get("image") or ""),
        rect=(integer(raw, "x"), integer(raw, "y"), width, height) if width and height else None,
    )
