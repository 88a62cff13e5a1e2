"""Reading a map file together with its tilesets and templates."""

import json
import math
from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modhost import ModError, Resource
from modhost.world.checks import as_int, as_number
from modhost.world.limits import WorldLimits
from modhost.world.maps.baseline import GID_BITS, MapObject
from modhost.world.maps.geometry import Cell
from modhost.world.tiled import cells, document
from modhost.world.tiled.classes import Classes
from modhost.world.tiled.document import Raw, flag, integer
from modhost.world.tiled.grids import Point, grid_of
from modhost.world.tiled.images import Decoration, ImageFinder, TileImage, transparent_color
from modhost.world.tiled.shapes import ObjectShape, attributes
from modhost.world.tiled.tileset import TILE_PIXELS, Tileset

MALFORMED: Final = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)
"""The exceptions raised by using a part of a file that has the wrong structure."""

_TOP_LEVEL: Final[Raw] = {
    "visible": True,
    "opacity": 1.0,
    "offsetx": 0.0,
    "offsety": 0.0,
    "properties": {},
}


class _Tile(NamedTuple):
    """The tile that an object shows."""

    tileset: Tileset
    id: int
    gid: int
    """The gid with its flips."""


class _Object(NamedTuple):
    """What an object or a template sets."""

    attributes: Raw
    properties: Raw
    tile: _Tile | None


class MapFile:
    """A parsed map, with its groups flattened, chunks joined and templates applied."""

    def __init__(self, file: Resource, limits: WorldLimits) -> None:
        self.source, self._limits = file, limits
        self._external: dict[str, Tileset] = {}
        self._templates: dict[str, _Object] = {}
        self._properties_length = self._point_count = 0
        self.images: Final = ImageFinder()
        self._classes = Classes(file)

        raw = document.read(file, "map")
        self.orientation = limits.checked_name(raw.get("orientation", "orthogonal"), "orientation")
        self.tile_size: Final = (
            as_int(float(raw["tilewidth"]), "the tile width", least=1),
            as_int(float(raw["tileheight"]), "the tile height", least=1),
        )
        TILE_PIXELS.check(max(self.tile_size), "its tiles are too large")
        self._grid = grid_of(raw, self.tile_size)
        self.render_order: Final = str(raw.get("renderorder", "right-down"))
        self.properties: Final = self._counted(self._classes.properties_of(raw, raw.get("class")))

        layers = list(self._flattened(raw, _TOP_LEVEL))
        self.layer_properties: Final = {
            each.get("name", ""): each["properties"] for each in layers if each["properties"]
        }
        self.layers: Final = [each for each in layers if each["type"] == "tilelayer"]
        limits.check("layers", len(self.layers), "the map has too many layers")
        self.left, self.top, self.width, self.height = _bounds(raw, self.layers)
        limits.checked_size(self.width, self.height)
        parts = [part for layer in self.layers for part in self._parts(layer)]
        stored = sum(math.prod(limits.checked_size(*_box(part)[2:])) for part in parts)
        total = max(stored, len(self.layers) * self.width * self.height)
        limits.check("total_cells", total, "the map's layers have too many cells")

        listed = raw.get("tilesets", [])
        limits.check("layers", len(listed), "the map has too many tilesets")
        self.tilesets: Final[dict[str, Tileset]] = {}
        """By name, with a number after a name that is repeated."""
        self._ranges: list[tuple[int, str]] = []
        for each in listed:
            tileset = self._tileset(each, file)
            name = limits.checked_name(tileset.name, "a tileset's name")
            while name in self.tilesets:
                name = f"{name}#{len(self.tilesets)}"
            self.tilesets[name] = tileset
            self._ranges.append((integer(each, "firstgid", 1), name))
        self._ranges.sort(reverse=True)

        count = sum(len(each.get("objects", ())) for each in layers)
        limits.check("objects", max(count, len(layers)), "the map has too many objects")
        self.objects: Final[list[MapObject]] = []
        self.decorations: Final[list[Decoration]] = []
        above = 0
        for layer in layers:
            above += layer["type"] == "tilelayer"
            self._add_objects(layer, above)
            if layer.get("image") and layer["visible"]:
                self.decorations.append(self._image_layer(layer, above))

    def locate(self, gid: int) -> tuple[str, int]:
        """Return the name of a tile's tileset, and its id there."""
        for first, name in self._ranges:
            if first <= gid:
                return name, gid - first
        raise ModError(f"tile {gid} is in none of the map's tilesets. Add its tileset again.")

    def cells_of(self, layer: Raw) -> NDArray[np.uint32]:
        """Return a layer's gids with their flips, at the map's size."""
        grid = np.zeros((self.height, self.width), np.uint32)
        form = layer.get("encoding", "csv"), layer.get("compression", "")
        for part in self._parts(layer):
            x, y, width, height = _box(part)
            gids = cells.decode(part["data"], *form, width * height)
            if gids is None:
                raise ModError(
                    f"the data of the layer {layer.get('name', '')!r} does not fit its "
                    f"{width} x {height} cells. Save it from Tiled again."
                )
            cells.paste(grid, gids.reshape(height, width), x - self.left, y - self.top)
        grid[grid & GID_BITS == 0] = 0
        return grid

    def _parts(self, layer: Raw) -> list[Raw]:
        if "chunks" in layer or not _has_data(layer):
            return list(layer.get("chunks", ()))
        return [{"width": self.width, "height": self.height} | layer]

    def _tileset(self, raw: Raw, beside: Resource) -> Tileset:
        if not raw.get("source"):
            return self._new_tileset(raw, beside)
        if raw["source"].startswith(":/"):  # Built into Tiled, for its automapping rules.
            return self._new_tileset({"name": raw["source"]}, beside)
        file = document.referred(beside, raw["source"])
        if file.name not in self._external:
            raw = document.read(file, "tileset")
            self._external[file.name] = self._new_tileset(raw, file)
        return self._external[file.name]

    def _new_tileset(self, raw: Raw, file: Resource) -> Tileset:
        return Tileset(raw, file, self.images, self.tile_size, self._classes)

    def _flattened(self, parent: Raw, group: Raw) -> Iterator[Raw]:
        """Yield every layer and group from the bottom up, with what its groups pass down."""
        for layer in parent.get("layers", ()):
            properties = self._classes.properties_of(layer, layer.get("class"))
            own = {
                "visible": group["visible"] and flag(layer.get("visible", True)),
                "opacity": group["opacity"] * _opacity(layer),
                "properties": self._counted(group["properties"] | properties),
                **{key: group[key] + float(layer.get(key, 0)) for key in ("offsetx", "offsety")},
            }
            yield layer | own
            if layer["type"] == "group":
                yield from self._flattened(layer, own)

    def _image_layer(self, layer: Raw, above: int) -> Decoration:
        file = self.images.find(layer["image"], self.source)
        image = TileImage(file=file, transparent_color=transparent_color(layer)) if file else None
        x, y = self._from_first_cell(
            float(layer.get("x", 0)) + layer["offsetx"], float(layer.get("y", 0)) + layer["offsety"]
        )
        return Decoration(image=image, x=x, y=y, size=None, opacity=layer["opacity"], above=above)

    def _from_first_cell(self, x: float, y: float) -> Point:
        """Make a pixel relative to the cell (0, 0), which an infinite map has shifted."""
        left, top = self._grid.corner((self.left, self.top))
        return as_number(x - left, "a picture's x"), as_number(y - top, "a picture's y")

    def _add_objects(self, layer: Raw, above: int) -> None:
        drawn: list[tuple[float, Decoration]] = []
        for raw in layer.get("objects", ()):
            values, properties, tile = self._resolved(raw)
            shape = self._shape(values, tile, layer)
            self.objects.append(self._object(integer(raw, "id"), values, properties, shape))
            if tile and layer["visible"] and values.get("visible", True):
                opacity = layer["opacity"] * _opacity(values)
                drawn.append((shape.position[1], self._tile_object(tile, shape, opacity, above)))
        if layer.get("draworder") != "index":
            drawn.sort(key=lambda pair: pair[0])
        self.decorations.extend(decoration for _, decoration in drawn)

    def _resolved(self, raw: Raw) -> _Object:
        """Return an object with what it inherits from its template, and then from its tile."""
        values, properties, tile = attributes(raw), self._classes.properties_of(raw), None
        if gid := integer(raw, "gid"):
            name, id = self.locate(gid & GID_BITS)
            tile = _Tile(self.tilesets[name], id, gid)
        if path := raw.get("template"):
            base = self._template(path)
            values, properties = base.attributes | values, base.properties | properties
            tile = tile or base.tile
        if tile:
            data = tile.tileset.tile(tile.id)
            values, properties = {"class": data.class_} | values, data.properties | properties
        return _Object(values, self._classes.defaults(values.get("class")) | properties, tile)

    def _template(self, path: str) -> _Object:
        file = document.referred(self.source, path)
        if file.name not in self._templates:
            raw = document.read(file, "template")
            base, tile = raw["object"], None
            if gid := integer(base, "gid"):
                id = (gid & GID_BITS) - integer(raw["tileset"], "firstgid", 1)
                tile = _Tile(self._tileset(raw["tileset"], file), id, gid)
            properties = self._classes.properties_of(base)
            self._templates[file.name] = _Object(attributes(base), properties, tile)
        return self._templates[file.name]

    def _shape(self, values: Raw, tile: _Tile | None, layer: Raw) -> ObjectShape:
        points = values.get("points", [])
        self._point_count += len(points)
        self._limits.check(
            "map_points", self._point_count, "the map's objects have too many points"
        )
        width, height = tile.tileset.size_of(tile.id) if tile else (0, 0)
        return ObjectShape(
            grid=self._grid,
            kind="tile" if tile else values.get("shape", "rectangle"),
            position=(values.get("x", 0.0), values.get("y", 0.0)),
            offset=(layer["offsetx"], layer["offsety"]),
            size=(values.get("width") or width, values.get("height") or height),
            anchor=tile.tileset.anchor(self.orientation) if tile else (0, 0),
            rotation=values.get("rotation", 0.0),
            points=points,
        )

    def _object(self, id: int, values: Raw, properties: Raw, shape: ObjectShape) -> MapObject:
        xs, ys = zip(*self._shifted(shape.extreme_cells()), strict=True)
        return MapObject(
            id=as_int(id, "an object's id"),
            name=self._limits.checked_name(values.get("name", ""), "an object's name"),
            class_=self._limits.checked_name(values.get("class", ""), "an object's class"),
            x=min(xs),
            y=min(ys),
            width=as_int(max(xs) - min(xs) + 1, "a width"),
            height=as_int(max(ys) - min(ys) + 1, "a height"),
            properties=self._counted(properties),
            points=self._shifted(shape.point_cells()),
            closed=shape.kind == "polygon",
        )

    def _shifted(self, found: list[Cell]) -> tuple[Cell, ...]:
        return tuple((as_int(x - self.left, "x"), as_int(y - self.top, "y")) for x, y in found)

    def _tile_object(
        self, tile: _Tile, shape: ObjectShape, opacity: float, above: int
    ) -> Decoration:
        image, pivot = tile.tileset.image(tile.id, shape.size), self._from_first_cell(*shape.pivot)
        return Decoration(
            image=image and image.flipped(tile.gid),
            x=pivot[0] + shape.corner[0],
            y=pivot[1] + shape.corner[1],
            size=shape.size,
            rotation=shape.rotation,
            pivot=pivot,
            opacity=opacity,
            above=above,
        )

    def _counted(self, properties: Raw) -> Raw:
        """Return a copy, counted with the rest: a template or group may repeat them many times."""
        text = json.dumps(properties, ensure_ascii=False, allow_nan=False)
        self._properties_length += len(text.encode())
        self._limits.check("map_properties", self._properties_length, "properties are too long")
        copy: Raw = json.loads(text)
        return copy


def _opacity(raw: Raw) -> float:
    return min(1.0, max(0.0, float(raw.get("opacity", 1))))


def _has_data(layer: Raw) -> bool:
    """Return whether a layer has data. An infinite map's empty layer does not."""
    data = layer.get("data")
    return bool(data.strip() if isinstance(data, str) else data)


def _box(raw: Raw) -> tuple[int, int, int, int]:
    x, y = as_int(integer(raw, "x"), "x"), as_int(integer(raw, "y"), "y")
    return x, y, as_int(float(raw["width"]), "a width"), as_int(float(raw["height"]), "a height")


def _bounds(raw: Raw, layers: list[Raw]) -> tuple[int, int, int, int]:
    boxes = [_box(chunk) for layer in layers for chunk in layer.get("chunks", ())] or [_box(raw)]
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(x + w for x, _, w, _ in boxes), max(y + h for _, y, _, h in boxes)
    return left, top, right - left, bottom - top
