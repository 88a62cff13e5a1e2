"""A tileset: its tiles' properties, and where their pictures are."""

from __future__ import annotations

from typing import Final, TypeAlias

from pytiled_parser import Tile
from pytiled_parser.parsers.json import tileset as library

from modhost import Resource
from modhost.world.tiled.document import Raw, integer, properties, properties_of
from modhost.world.tiled.pictures import Images, TileImage, transparent_color

Size: TypeAlias = tuple[int, int]

_SIZES: Final = ("tilewidth", "tileheight", "tilecount", "columns", "spacing", "margin")
_TILE_SIZES: Final = ("x", "y", "width", "height")
_LONGEST_ALIGNMENT: Final = len("unspecified")


class Tileset:
    def __init__(self, raw: Raw, file: Resource, images: Images, cell_size: Size) -> None:
        raw = {"tilewidth": cell_size[0], "tileheight": cell_size[1]} | raw
        plain: Raw = {key: integer(raw, key) for key in _SIZES}
        plain |= {"name": str(raw.get("name", "")), "tiles": _tiles(raw)}
        self._set: Final = library.parse(plain, 0, "utf-8")  # type: ignore[arg-type]
        self.name: Final = self._set.name
        self.tiles: Final = self._set.tiles or {}
        self.size: Final = self._set.tile_width, self._set.tile_height
        self.alignment: Final = str(raw.get("objectalignment", "unspecified"))[:_LONGEST_ALIGNMENT]

        offset = raw.get("tileoffset", {})
        self._offset = integer(offset, "x"), integer(offset, "y")
        self._transparent = transparent_color(raw)
        self._sheet = images.find(raw["image"], file) if raw.get("image") else None
        self._pictures = {
            id: images.find(tile.image.as_posix(), file)
            for id, tile in self.tiles.items()
            if tile.image
        }
        # Before Tiled 0.15 the columns follow from the image's width.
        width = integer(raw, "imagewidth") or images.width(self._sheet)
        margin, spacing = self._set.margin, self._set.spacing
        fitting = (width - margin + spacing) // max(1, self.size[0] + spacing)
        self._columns = self._set.columns or fitting

    def tile(self, id: int) -> Tile:
        return self.tiles.get(id) or Tile(id=id)

    def image(self, id: int) -> TileImage | None:
        """None if its image is missing."""
        tile, (width, height) = self.tile(id), self.size
        if file := self._pictures.get(id):
            rect = (tile.x, tile.y, tile.width, tile.height) if tile.width and tile.height else None
            return TileImage(file=file, rect=rect, offset=self._offset)
        if self._sheet is None or self._columns < 1 or 0 < self._set.tile_count <= id:
            return None
        row, column = divmod(id, self._columns)
        margin, gap = self._set.margin, self._set.spacing
        rect = margin + column * (width + gap), margin + row * (height + gap), width, height
        return TileImage(
            file=self._sheet, rect=rect, offset=self._offset, transparent_color=self._transparent
        )


def _tiles(raw: Raw) -> list[Raw]:
    """Only what is used here: given a tile's collision shapes, the library may open a template."""
    found = raw.get("tiles", [])
    if isinstance(found, dict):  # Before Tiled 1.2.
        found = [tile | {"id": id} for id, tile in found.items()]
    tiles: dict[int, Raw] = {}
    for each in found:
        tile = tiles[int(each["id"])] = {"properties": properties_of(each)}
        tile |= {key: integer(each, key) for key in _TILE_SIZES if each.get(key)}
        tile |= {key: integer(each, key) for key in ("imagewidth", "imageheight")}
        tile |= {key: str(each[key]) for key in ("image", "type", "class") if each.get(key)}
    types = raw.get("tilepropertytypes", {})
    for id, values in raw.get("tileproperties", {}).items():
        tiles.setdefault(int(id), {})["properties"] = properties(values, types.get(id))
    return [tile | {"id": id} for id, tile in tiles.items()]
