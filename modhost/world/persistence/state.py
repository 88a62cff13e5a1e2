"""The shape of a world's state as data. A snapshot and a Tiled file both become this."""

from __future__ import annotations

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from modhost.world.entities.attributes import STARTING_ATTRIBUTES
from modhost.world.limits import LONGEST_STEP
from modhost.world.maps.baseline import TiledBaseline
from modhost.world.maps.map_object import MapObject
from modhost.world.maps.packed_grid import PackedGrid
from modhost.world.movement.steps import DIRECTIONS
from modhost.world.obstacle_state import ObstacleState
from modhost.world.schema import Number, Positive, State


def _direction(name: str) -> str:
    _require(name in DIRECTIONS, f"{name!r} is no direction")
    return name


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


Ratio: TypeAlias = Annotated[str, Field(pattern=r"^-?[0-9]{1,60}(/[1-9][0-9]{0,59})?$")]


class BodyState(State):
    x: Number
    y: Number
    facing: Annotated[str, AfterValidator(_direction)] = "down"
    step_time: Annotated[float, Field(ge=0, le=LONGEST_STEP, allow_inf_nan=False)] = 0.0


class TileState(BodyState):
    serial: int
    block: str


class EnemyState(BodyState):
    serial: int
    kind: str
    figures: dict[Literal["hp", "atk", "defence", "gold"], Number] = Field(default_factory=dict)


class HeroState(BodyState):
    map: str | None
    attributes: dict[str, Number | Ratio]
    fallen: bool = False
    inventory: dict[str, Positive]

    @model_validator(mode="after")
    def _has_all_attributes(self) -> Self:
        _require(self.attributes.keys() == STARTING_ATTRIBUTES.keys(), "its attributes are wrong")
        return self


class LayerState(State):
    alias: str
    palette: list[str]
    cells: PackedGrid
    """Each cell is an index into `palette`, which has the names of blocks."""
    tiles: list[TileState] = Field(default_factory=list)
    file_layer: Annotated[int, Field(ge=0)] | None = None
    """Its place among the layers of the map's origin."""

    @model_validator(mode="after")
    def _has_its_blocks(self) -> Self:
        _require(self.cells.highest() < len(self.palette), "a cell is not in its palette")
        return self

    @property
    def size(self) -> tuple[int, int]:
        return self.cells.width, self.cells.height


class MapState(State):
    id: str
    width: Positive
    height: Positive
    background: str = ""
    origin: TiledBaseline | None = None
    properties: dict[str, object] = Field(default_factory=dict)
    objects: list[MapObject] = Field(default_factory=list)
    layers: list[LayerState]
    enemies: list[EnemyState]
    obstacles: ObstacleState = Field(default_factory=ObstacleState)

    @model_validator(mode="after")
    def _holds_its_bodies(self) -> Self:
        _require(all(map(self.holds, self.bodies)), "a tile or an enemy is off the map")
        return self

    @model_validator(mode="after")
    def _has_its_file_layers(self) -> Self:
        known = {None, *range(len(self.origin.layers) if self.origin else 0)}
        _require(all(each.file_layer in known for each in self.layers), "a layer is unknown")
        return self

    @property
    def bodies(self) -> list[TileState | EnemyState]:
        return [*self.enemies, *(tile for layer in self.layers for tile in layer.tiles)]

    def holds(self, body: BodyState) -> bool:
        return 0 <= body.x < self.width and 0 <= body.y < self.height


class WorldState(State):
    last_serial: int
    hero: HeroState
    maps: list[MapState]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        maps = {map.id: map for map in self.maps}
        _require(len(maps) == len(self.maps), "two maps have one id")
        serials = [body.serial for map in self.maps for body in map.bodies]
        _require(len(set(serials)) == len(serials), "two tiles or enemies have one serial")
        _require(max(serials, default=0) <= self.last_serial, "last_serial is too low")
        if (id := self.hero.map) is not None:
            _require(id in maps and maps[id].holds(self.hero), "the hero is on no map's cell")
        return self
