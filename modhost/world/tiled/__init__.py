"""Tiled maps: `document` and `cells` read the files, `meaning` and `merge` make a map of them."""

from modhost.world.tiled.art import Art
from modhost.world.tiled.images import Decoration, TileImage
from modhost.world.tiled.loading import load_map

__all__ = ["Art", "Decoration", "TileImage", "load_map"]
