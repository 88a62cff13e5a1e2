"""A map file with all that it refers to: groups flattened, chunks joined, templates applied."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import Final

import numpy as np
from numpy.typing import NDArray

from modhost import ModError, Resource
from modhost.world.limits import WorldLimits, whole
from modhost.world.map_object import MapObject
from modhost.world.origin import GID_BITS
from modhost.world.tiled import cells, document
from modhost.world.tiled.document import Raw, flag, integer, properties_of
from modhost.world.tiled.pictures import Decoration, Images, TileImage, transparent_color
from modhost.world.tiled.tileset import Tileset

DAMAGE: Final = ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError
"""A file whose parts have the wrong shape fails, where that part is used, with one of these."""

_TOP_LEVEL: Final[Raw] = {"visible": True, "opacity": 1.0, "offsetx": 0.0, "offsety": 0.0}


class MapFile:
    def __init__(self, file: Resource, limits: WorldLimits) -> None:
        self.source, self._limits = file, limits
        self._external: dict[str, Tileset] = {}
        self._templates: dict[str, tuple[Raw, Raw, Tileset | None]] = {}
        self._properties_length = 0
        self.images: Final = Images()

        raw = document.read(file, "map")
        self.orientation = limits.checked_name(raw.get("orientation", "orthogonal"), "orientation")
        self.tile_size: Final = (
            whole(float(raw["tilewidth"]), "the tile width", least=1),
            whole(float(raw["tileheight"]), "the tile height", least=1),
        )
        self.properties: Final = self._counted(properties_of(raw))

        layers = list(_flattened(raw, _TOP_LEVEL))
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
            self.objects.extend(
                self._object(each, layer, above) for each in layer.get("objects", ())
            )
            if layer.get("image") and layer["visible"]:
                self.decorations.append(self._image_layer(layer, above))

    def locate(self, gid: int) -> tuple[str, int]:
        """The name of a tile's tileset, and its id there."""
        for first, name in self._ranges:
            if first <= gid:
                return name, gid - first
        raise ModError(f"tile {gid} is in none of the map's tilesets. Add its tileset again.")

    def cells_of(self, layer: Raw) -> NDArray[np.uint32]:
        """A layer's gids with their flips, at the map's size."""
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
            return Tileset(raw, beside, self.images, self.tile_size)
        if raw["source"].startswith(":/"):  # Built into Tiled, for its automapping rules.
            return Tileset({"name": raw["source"]}, beside, self.images, self.tile_size)
        file = document.referred(beside, raw["source"])
        if file.name not in self._external:
            raw = document.read(file, "tileset")
            self._external[file.name] = Tileset(raw, file, self.images, self.tile_size)
        return self._external[file.name]

    def _template(self, path: str) -> tuple[Raw, Raw, Tileset | None]:
        """Its object, with a tile's id in place of the gid; its properties; and its tileset."""
        file = document.referred(self.source, path)
        if file.name not in self._templates:
            raw = document.read(file, "template")
            base, tileset = raw["object"], None
            if gid := integer(base, "gid") & GID_BITS:
                tileset = self._tileset(raw["tileset"], file)
                base["tile"] = gid - integer(raw["tileset"], "firstgid", 1)
            self._templates[file.name] = _inherited(base), properties_of(base), tileset
        return self._templates[file.name]

    def _image_layer(self, layer: Raw, above: int) -> Decoration:
        file = self.images.find(layer["image"], self.source)
        image = TileImage(file=file, transparent_color=transparent_color(layer)) if file else None
        x, y = self._place(layer, layer)
        return Decoration(image=image, x=x, y=y, size=None, opacity=layer["opacity"], above=above)

    def _place(self, raw: Raw, layer: Raw) -> tuple[float, float]:
        width, height = self._cell_size
        x = float(raw.get("x", 0)) + layer["offsetx"] - self.left * width
        return x, float(raw.get("y", 0)) + layer["offsety"] - self.top * height

    @property
    def _cell_size(self) -> tuple[int, int]:
        """On an isometric map, objects are measured along both axes in tile heights."""
        width, height = self.tile_size
        return height if self.orientation == "isometric" else width, height

    def _object(self, own: Raw, layer: Raw, above: int) -> MapObject:
        path = own.get("template")
        base, inherited, tileset = self._template(path) if path else ({}, {}, None)
        raw, tile_id = base | own, integer(base, "tile")
        if gid := integer(own, "gid"):
            name, tile_id = self.locate(gid & GID_BITS)
            tileset = self.tilesets[name]
        class_ = own.get("class") or own.get("type") or base.get("class") or base.get("type")
        left, top = pivot = self._place(raw, layer)
        width, height = float(raw.get("width", 0)), float(raw.get("height", 0))
        cell_width, cell_height = self._cell_size
        if tileset is not None:
            tile = tileset.tile(tile_id)
            class_, inherited = class_ or tile.class_, tile.properties | inherited
            width, height = width or tileset.size[0], height or tileset.size[1]
            across, down = _anchor(tileset.alignment)
            if self.orientation == "isometric":
                width, height, across, down = cell_width, cell_height, 1, 1
            left, top = left - width * across, top - height * down
            if layer["visible"] and flag(raw.get("visible", True)):
                image = tileset.image(tile_id)
                decoration = Decoration(
                    image=image and image.flipped(gid or integer(base, "gid")),
                    x=left,
                    y=top,
                    size=(width, height),
                    rotation=float(raw.get("rotation", 0)),
                    pivot=pivot,
                    opacity=layer["opacity"],
                    above=above,
                )
                self.decorations.append(decoration)
        # By its first cell's middle, so that an object dragged a little off the grid stays put.
        return MapObject(
            id=whole(integer(own, "id"), "an object's id"),
            name=self._limits.checked_name(raw.get("name", ""), "an object's name"),
            class_=self._limits.checked_name(class_ or "", "an object's class"),
            x=whole((left + min(width, cell_width) / 2) // cell_width, "x"),
            y=whole((top + min(height, cell_height) / 2) // cell_height, "y"),
            width=whole(max(1, round(width / cell_width)), "a width"),
            height=whole(max(1, round(height / cell_height)), "a height"),
            properties=self._counted(inherited | properties_of(own)),
        )

    def _counted(self, properties: Raw) -> Raw:
        """A copy. They are counted together, as one template may be repeated in every object."""
        text = json.dumps(properties, ensure_ascii=False, allow_nan=False)
        self._properties_length += len(text.encode())
        self._limits.check("map_properties", self._properties_length, "properties are too long")
        copy: Raw = json.loads(text)
        return copy


def _flattened(parent: Raw, look: Raw) -> Iterator[Raw]:
    for layer in parent.get("layers", ()):
        own = {
            "visible": look["visible"] and flag(layer.get("visible", True)),
            "opacity": look["opacity"] * float(layer.get("opacity", 1)),
            **{key: look[key] + float(layer.get(key, 0)) for key in ("offsetx", "offsety")},
        }
        yield from _flattened(layer, own) if layer["type"] == "group" else [layer | own]


def _inherited(template: Raw) -> Raw:
    """Only what is used, and parsed once, as every object may copy it."""
    numbers = ("gid", "tile", "x", "y", "width", "height", "rotation")
    return {
        **{key: float(template[key]) for key in numbers if template.get(key)},
        **{key: template[key] for key in ("name", "class", "type") if key in template},
        "visible": flag(template.get("visible", True)),
    }


def _has_data(layer: Raw) -> bool:
    """An infinite map's empty layer has none."""
    data = layer.get("data")
    return bool(data.strip() if isinstance(data, str) else data)


def _box(raw: Raw) -> tuple[int, int, int, int]:
    x, y = whole(integer(raw, "x"), "x"), whole(integer(raw, "y"), "y")
    return x, y, whole(float(raw["width"]), "a width"), whole(float(raw["height"]), "a height")


def _bounds(raw: Raw, layers: list[Raw]) -> tuple[int, int, int, int]:
    boxes = [_box(chunk) for layer in layers for chunk in layer.get("chunks", ())] or [_box(raw)]
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(x + w for x, _, w, _ in boxes), max(y + h for _, y, _, h in boxes)
    return left, top, right - left, bottom - top


def _anchor(alignment: str) -> tuple[float, float]:
    """How far across and down a tile object lies the point that places it."""
    if alignment == "unspecified":
        return 0, 1
    across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    return across, 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
