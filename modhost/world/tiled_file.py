"""Reads a Tiled file with pytiled-parser.

The library's `parse_map` opens whatever a map refers to, anywhere on the disk. So the files are
read here, as resources, and only their layers, tilesets and properties are handed to it.
"""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pytiled_parser import Layer, LayerGroup, Properties, Tileset
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import properties as json_properties
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import layer as tmx_layer
from pytiled_parser.parsers.tmx import properties as tmx_properties
from pytiled_parser.parsers.tmx import tileset as tmx_tileset

from modhost import ModError, Resource
from modhost.world.limits import WorldLimits

_ENCODING: Final = "utf-8"
_BYTES_PER_CELL: Final = 4
_ZLIB_OR_GZIP: Final = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class TiledFile:
    width: int
    height: int
    tile_size: tuple[int, int]
    properties: Properties
    tilesets: list[Tileset]
    layers: list[Layer]
    """In file order, with groups flattened."""


def read(file: Resource, limits: WorldLimits) -> TiledFile:
    raw = _document(file)
    is_xml = isinstance(raw, Element)
    if (raw.tag if is_xml else raw.get("type", "map")) != "map":
        raise ModError("this is not a map. Give the .tmx or .tmj file that Tiled saved.")
    if raw.get("infinite") in ("1", True):
        raise ModError("infinite maps cannot be loaded. Untick Infinite in Map Properties.")
    width, height = limits.checked_size(int(raw.get("width")), int(raw.get("height")))
    _check_layers(raw, width * height, limits)
    if is_xml:
        found = raw.find("properties")
        properties = {} if found is None else tmx_properties.parse(found)
        tilesets = raw.findall("tileset")
        tags = ("layer", "objectgroup", "group")
        layers = [tmx_layer.parse(each, _ENCODING) for each in raw if each.tag in tags]
    else:
        properties = json_properties.parse(raw.get("properties", []))
        tilesets = raw["tilesets"]
        layers = [json_layer.parse(each, _ENCODING) for each in raw["layers"]]
    limits.check("layers", len(tilesets), "the map has too many tilesets")
    return TiledFile(
        width,
        height,
        (int(raw.get("tilewidth")), int(raw.get("tileheight"))),
        properties,
        [_tileset(each, file) for each in tilesets],
        list(_flattened(layers)),
    )


def _document(file: Resource) -> Any:
    text = file.read_text().lstrip()
    try:
        return ElementTree.fromstring(text) if text.startswith("<") else json.loads(text)
    except (ElementTree.ParseError, json.JSONDecodeError) as error:
        line = error.position[0] if isinstance(error, ElementTree.ParseError) else error.lineno
        raise ModError(
            f"this is not a whole Tiled file ({error}). Save it from Tiled again.",
            where=f"{file}:{line}",
        ) from None


def _tileset(raw: Any, file: Resource) -> Tileset:
    first_gid = int(raw.get("firstgid"))
    if source := raw.get("source"):
        raw = _document(file.sibling(source))
    if isinstance(raw, Element):
        return tmx_tileset.parse(raw, first_gid, _ENCODING)
    return json_tileset.parse(raw, first_gid, _ENCODING)


def _flattened(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if isinstance(layer, LayerGroup):
            yield from _flattened(layer.layers or [])
        else:
            yield layer


def _check_layers(raw: Any, cells: int, limits: WorldLimits) -> None:
    """Refuses what the library would expand without bound, or look for on the disk."""
    if isinstance(raw, Element):
        objects = list(raw.iter("object"))
        grids = [(data.get("compression"), data.text or "") for data in raw.iter("data")]
    else:
        layers = list(_json_layers(raw))
        objects = [each for layer in layers for each in layer.get("objects", ())]
        grids = [(layer.get("compression"), layer["data"]) for layer in layers if "data" in layer]
    if any(each.get("template") for each in objects):
        raise ModError("object templates cannot be loaded. Detach the objects in Tiled.")
    limits.check("objects", len(objects), "the map has too many objects")
    limits.check("layers", len(grids), "the map has too many layers")
    limits.check("total_cells", len(grids) * cells, "the map's layers have too many cells")
    for compression, text in grids:
        if compression in ("zlib", "gzip"):
            stream = zlib.decompressobj(_ZLIB_OR_GZIP)
            stream.decompress(base64.b64decode(text), cells * _BYTES_PER_CELL + 1)
            if not stream.eof or stream.unused_data:
                raise ModError("a layer's data does not fit the map. Save it from Tiled again.")
        elif compression:
            raise ModError(
                f"layers compressed with {compression} cannot be loaded. "
                "Choose CSV or zlib as Tile Layer Format in Map Properties."
            )


def _json_layers(raw: Any) -> Iterator[Any]:
    for layer in raw.get("layers", ()):
        yield layer
        yield from _json_layers(layer)
