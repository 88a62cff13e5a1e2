"""Reading a map, tileset or template of any Tiled version into the current JSON structure.

Files are opened as resources, so a mod's map cannot refer to a file outside the mod.
"""

import json
import re
from typing import Any, Final, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from modhost import FixedLimit, ModError, Resource

Raw: TypeAlias = dict[str, Any]

PROPERTY_DEPTH: Final = FixedLimit(32, "levels of nesting in a Tiled property", "Flatten it.")
SHAPES: Final = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
"""The keys that make an object something other than a rectangle."""

_LAYER_TYPES: Final = ("layer", "objectgroup", "imagelayer", "group")
_LISTS: Final = {"object": "objects", "tile": "tiles", "tileset": "tilesets"}


def read(file: Resource, kind: str) -> Raw:
    """Parse a file. `kind` is "map", "tileset" or "template". Numbers in XML stay strings."""
    text = file.read_text()
    if not text.strip():
        raise ModError("this file is empty. Save it from Tiled again.", where=str(file))
    found: object
    try:
        if text.lstrip().startswith("<"):
            root = _parse_xml(text, file)
            found, raw = root.tag, _converted(root)
        else:
            raw = json.loads(text)
            found = raw.get("type", kind) if isinstance(raw, dict) else None
    except (ElementTree.ParseError, json.JSONDecodeError) as error:
        line = error.position[0] if isinstance(error, ElementTree.ParseError) else error.lineno
        raise ModError(
            f"this is not a complete Tiled file ({error}). Save it from Tiled again.",
            where=f"{file}:{line}",
        ) from None
    if found != kind:
        message = f"this is not a {kind}. Use the {kind} file that Tiled saved."
        raise ModError(message, where=str(file))
    return raw


def referred(file: Resource, path: str) -> Resource:
    """Return a file that `file` refers to. Editors on Windows may have written backslashes."""
    return file.sibling(path.replace("\\", "/"))


def _parse_xml(text: str, file: Resource) -> Element:
    # A DOCTYPE alone is harmless, and Tiled wrote one for years.
    if "<!ENTITY" in text:
        message = "XML entities are not allowed in a Tiled file. Save it from Tiled again."
        raise ModError(message, where=str(file))
    root = ElementTree.fromstring(text.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _converted(element: Element) -> Raw:
    raw: Raw = dict(element.attrib)
    for child in element:
        if child.tag in _LAYER_TYPES:
            layer = _converted(child) | {"type": "tilelayer" if child.tag == "layer" else child.tag}
            raw.setdefault("layers", []).append(layer)
        elif element.tag == "template":
            raw[child.tag] = _converted(child)
        elif child.tag in _LISTS:
            raw.setdefault(_LISTS[child.tag], []).append(_converted(child))
        elif child.tag == "properties":
            raw.setdefault("properties", []).extend(map(_property, child.findall("property")))
        elif child.tag == "data":
            chunks = [each.attrib | {"data": _data(each, child)} for each in child.findall("chunk")]
            raw |= child.attrib | ({"chunks": chunks} if chunks else {"data": _data(child, child)})
        elif child.tag == "image":
            raw["image"], raw["transparentcolor"] = child.get("source"), child.get("trans")
            raw["imagewidth"], raw["imageheight"] = child.get("width"), child.get("height")
        elif child.tag == "tileoffset":
            raw["tileoffset"] = child.attrib
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.split(",") for pair in child.get("points", "").split())
            raw[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in SHAPES:
            raw[child.tag] = True
    return raw


def _data(holder: Element, data: Element) -> str | list[int]:
    if data.get("encoding"):
        return holder.text or ""
    return [int(tile.get("gid", 0)) for tile in holder.findall("tile")]


def _property(element: Element) -> Raw:
    value: Any = element.get("value", element.text or "")
    if element.get("type") == "list":
        value = [*map(_property, element.findall("item"))]
    elif element.get("type") == "class":
        value = [*map(_property, element.findall("properties/property"))]
    return {**element.attrib, "value": value}


def flag(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true")


def integer(raw: Raw, key: str, default: int = 0) -> int:
    return default if raw.get(key) in (None, "") else round(float(raw[key]))


def color(text: str) -> tuple[int, int, int, int]:
    """Parse `#RRGGBB` or `#AARRGGBB` into red, green, blue and alpha. The `#` is optional."""
    if not re.fullmatch("#?([0-9a-fA-F]{2}){3,4}", text):
        raise ValueError(f"{text!r} is not a valid colour")
    *alpha, red, green, blue = bytes.fromhex(text.removeprefix("#"))
    return red, green, blue, alpha[0] if alpha else 255


def properties(found: Any, types: Raw | None = None, depth: int = 0) -> Raw:
    """Return properties as plain data. Before Tiled 1.2, JSON had separate values and types."""
    if isinstance(found, dict):
        types = types or {}
        found = [{"name": k, "type": types.get(k), "value": v} for k, v in found.items()]
    return {each["name"]: _value(each, depth) for each in found or ()}


def _value(raw: Raw, depth: int) -> Any:
    PROPERTY_DEPTH.check(depth, "properties are nested too deeply")
    value = raw.get("value", "")
    match raw.get("type"):
        case "int" | "object":
            return value if isinstance(value, int) else integer(raw, "value")
        case "float":
            return float(value or 0)
        case "bool":
            return flag(value)
        case "color":
            return list(color(value)) if value else ""
        case "class":
            return properties(value, depth=depth + 1)
    if isinstance(value, dict):
        return properties(value, depth=depth + 1)
    if isinstance(value, list):
        # The members of a class, in JSON, may come without their types.
        items = (e if isinstance(e, dict) and "value" in e else {"value": e} for e in value)
        return [_value(item, depth + 1) for item in items]
    return value
