"""Applying the edits of a Tiled file to a map that is in play.

Cells are compared by block, so flipping a tile or renumbering a tileset closes no opened door.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from modhost.world.maps.baseline import FileLayer, TiledBaseline
from modhost.world.maps.packed_grid import PackedGrid
from modhost.world.persistence.state import BodyState, EnemyState, LayerState, MapState
from modhost.world.tiled.cells import paste

B = TypeVar("B", bound=BodyState)

_LAYER_KEYS: tuple[Callable[[FileLayer], object], ...] = (
    lambda layer: (layer.id, layer.name),
    lambda layer: layer.name,
    lambda layer: layer.id or object(),
)


def blank(id: str, origin: TiledBaseline) -> MapState:
    """Return the map of an empty file. A first load is treated as an edit of that."""
    return MapState(
        id=id,
        width=origin.width,
        height=origin.height,
        origin=origin.model_copy(update={"layers": [], "spawns": []}),
        layers=[],
        enemies=[],
    )


class MapMerge:
    """A three-way merge of a map's state, its file's baseline and the file's new version."""

    def __init__(self, now: MapState, new: TiledBaseline, last_serial: int) -> None:
        assert now.origin is not None
        self._now, self._old, self._new = now, now.origin, new
        self._palette = {"": 0}
        self.last_serial = last_serial
        self.shift = self._old.left - new.left, self._old.top - new.top
        """How far everything moves, when an infinite map grows up or to the left."""
        self._is_resized = (self._old.width, self._old.height) != (new.width, new.height)
        self.size = (new.width, new.height) if self._is_resized else (now.width, now.height)

    def result(self) -> MapState:
        enemies, origin = self._enemies()
        changes = {"width": self.size[0], "height": self.size[1], "origin": origin}
        return self._now.model_copy(update=changes | {"layers": self._layers(), "enemies": enemies})

    def _enemies(self) -> tuple[list[EnemyState], TiledBaseline]:
        earlier = defaultdict(list)
        for spawn in self._old.spawns:
            key = spawn.x + self.shift[0], spawn.y + self.shift[1], spawn.kind
            earlier[key].append(spawn.serial)
        spawns, added = [], []
        for spawn in self._new.spawns:
            if serials := earlier[spawn.x, spawn.y, spawn.kind]:
                spawns.append(spawn.model_copy(update={"serial": serials.pop(0)}))
            else:
                self.last_serial += 1
                spawns.append(spawn.model_copy(update={"serial": self.last_serial}))
                added.append(EnemyState(**spawns[-1].model_dump()))
        erased = {serial for serials in earlier.values() for serial in serials}
        kept = self._moved([each for each in self._now.enemies if each.serial not in erased])
        return self._inside(kept + added), self._new.model_copy(update={"spawns": spawns})

    def _layers(self) -> list[LayerState]:
        """Return the file's layers in order. One that the game added stays above its neighbour."""
        successors = _successors(self._old.layers, self._new.layers)
        live: dict[int, LayerState] = {}
        above: dict[int, list[LayerState]] = defaultdict(list)
        below = -1
        for layer in self._now.layers:
            if layer.file_layer is None:
                above[below].append(self._carried(layer, self._cells(layer)))
            elif layer.file_layer in successors:
                below = successors[layer.file_layer]
                live[below] = layer
        layers = above[-1]
        for index, new in enumerate(self._new.layers):
            if index in live:
                layers.append(self._edited(live[index], index))
            elif index not in successors.values():  # Otherwise the game removed it.
                cells = self._placed(self._file_cells(self._new, index), self.size, (0, 0))
                layers.append(LayerState(alias=new.name, file_layer=index, **self._packed(cells)))
            layers += above[index]
        return layers

    def _edited(self, layer: LayerState, index: int) -> LayerState:
        assert layer.file_layer is not None
        cells = self._cells(layer)
        size = cells.shape[1], cells.shape[0]
        old = self._placed(self._file_cells(self._old, layer.file_layer), size, self.shift)
        new = self._placed(self._file_cells(self._new, index), size, (0, 0))
        edited = self._carried(layer, np.where(old == new, cells, new))
        edited.alias, edited.file_layer = self._new.layers[index].name, index
        return edited

    def _carried(self, layer: LayerState, cells: NDArray[np.uint32]) -> LayerState:
        tiles = self._inside(self._moved(layer.tiles))
        return layer.model_copy(update={"tiles": tiles, **self._packed(cells)})

    def _cells(self, layer: LayerState) -> NDArray[np.uint32]:
        size = self.size if self._is_resized else layer.size
        return self._placed(self._numbered(layer.palette, layer.cells), size, self.shift)

    def _file_cells(self, origin: TiledBaseline, index: int) -> NDArray[np.uint32]:
        return self._numbered([tile.block for tile in origin.tiles], origin.layers[index].cells)

    def _numbered(self, names: list[str], grid: PackedGrid) -> NDArray[np.uint32]:
        """Return the grid as indices into one palette that all versions share."""
        numbers = [self._palette.setdefault(name, len(self._palette)) for name in names]
        return np.array(numbers, np.uint32)[grid.to_array()]

    def _packed(self, cells: NDArray[np.uint32]) -> dict[str, Any]:
        return {"palette": list(self._palette), "cells": PackedGrid.of(cells)}

    @staticmethod
    def _placed(
        cells: NDArray[np.uint32], size: tuple[int, int], at: tuple[int, int]
    ) -> NDArray[np.uint32]:
        placed = np.zeros(size[::-1], np.uint32)
        paste(placed, cells, *at)
        return placed

    def _moved(self, bodies: list[B]) -> list[B]:
        dx, dy = self.shift
        return [each.model_copy(update={"x": each.x + dx, "y": each.y + dy}) for each in bodies]

    def _inside(self, bodies: list[B]) -> list[B]:
        width, height = self.size
        return [each for each in bodies if 0 <= each.x < width and 0 <= each.y < height]


def _successors(old: list[FileLayer], new: list[FileLayer]) -> dict[int, int]:
    """Return the new index of each old layer: by id and name, else by name, else by id."""
    found: dict[int, int] = {}
    for key in _LAYER_KEYS:
        free = defaultdict(list)
        for index, layer in enumerate(new):
            if index not in found.values():
                free[key(layer)].append(index)
        for index, layer in enumerate(old):
            if index not in found and (matches := free[key(layer)]):
                found[index] = matches.pop(0)
    return found
