"""The schema of a world's state. Both snapshots and Tiled files are converted to it."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from modhost.world.checks import MAX_EXTRA_COST
from modhost.world.entities.attributes import STARTING_ATTRIBUTES
from modhost.world.maps.baseline import MapObject, TiledBaseline
from modhost.world.maps.packed_grid import PackedGrid
from modhost.world.movement.steps import DIRECTIONS, LONGEST_STEP
from modhost.world.schema import Count, Number, Positive, StateModel


def _direction(name: str) -> str:
    _require(name in DIRECTIONS, f"{name!r} is not a valid direction")
    return name


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


Ratio: TypeAlias = Annotated[str, Field(pattern=r"^-?[0-9]{1,60}(/[1-9][0-9]{0,59})?$")]


class BodyState(StateModel):
    """The saved state of any body."""

    x: Number
    y: Number
    facing: Annotated[str, AfterValidator(_direction)] = "down"
    step_time: Annotated[float, Field(ge=0, le=LONGEST_STEP, allow_inf_nan=False)] = 0.0


class TileState(BodyState):
    """A saved dynamic tile."""

    serial: int
    block: str


class EnemyState(BodyState):
    """A saved enemy, with only the figures that were set on it."""

    serial: int
    kind: str
    figures: dict[Literal["hp", "atk", "defence", "gold"], Number] = Field(default_factory=dict)


class HeroState(BodyState):
    """The saved hero."""

    map: str | None
    attributes: dict[str, Number | Ratio]
    fallen: bool = False
    inventory: dict[str, Positive]

    @model_validator(mode="after")
    def _has_all_attributes(self) -> Self:
        _require(self.attributes.keys() == STARTING_ATTRIBUTES.keys(), "its attributes are wrong")
        return self


class _MarkState(StateModel):
    """The saved cell of any mark."""

    x: Count
    y: Count


class StallState(_MarkState):
    """A saved stall."""

    open: bool


class EffectState(_MarkState):
    """A saved effect."""

    blocking: bool
    cost: Annotated[float, Field(ge=0, le=MAX_EXTRA_COST)]


class ZoneState(_MarkState):
    """A saved zone."""

    width: Positive
    height: Positive
    soft: bool


class ObstacleState(StateModel):
    """A map's obstacle settings, and the game's own marks."""

    enabled: bool = True
    view_range: Count | None = None
    stalls: list[StallState] = Field(default_factory=list)
    effects: list[EffectState] = Field(default_factory=list)
    zones: list[ZoneState] = Field(default_factory=list)


class LayerState(StateModel):
    """A saved layer."""

    alias: str
    palette: list[str]
    cells: PackedGrid
    """Each cell is an index into `palette`, which has the names of blocks."""
    tiles: list[TileState] = Field(default_factory=list)
    file_layer: Annotated[int, Field(ge=0)] | None = None
    """Its index among the layers of the map's origin."""

    @model_validator(mode="after")
    def _has_its_blocks(self) -> Self:
        _require(self.cells.highest() < len(self.palette), "a cell is not in its palette")
        return self

    @property
    def size(self) -> tuple[int, int]:
        return self.cells.width, self.cells.height


class MapState(StateModel):
    """A saved map."""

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
        _require(all(map(self.contains, self.bodies)), "a tile or an enemy is off the map")
        return self

    @model_validator(mode="after")
    def _has_its_file_layers(self) -> Self:
        known = {None, *range(len(self.origin.layers) if self.origin else 0)}
        _require(all(each.file_layer in known for each in self.layers), "a layer is unknown")
        return self

    @property
    def bodies(self) -> list[TileState | EnemyState]:
        return [*self.enemies, *(tile for layer in self.layers for tile in layer.tiles)]

    def contains(self, body: BodyState) -> bool:
        return 0 <= body.x < self.width and 0 <= body.y < self.height


class AdditionState(StateModel):
    """A call of a mod's start-up. It has no key if what it made is gone."""

    call: Annotated[tuple[str | Number, ...], Field(min_length=2, max_length=10)]
    site: tuple[Count, Count]
    key: list[str | Number] | None = None
    """Of what it made or, for a stall or a zone, of its map."""
    stall: StallState | None = None
    zone: ZoneState | None = None


class ModsState(StateModel):
    """What mods have added to the world."""

    startup: dict[str, list[AdditionState]] = Field(default_factory=dict)
    maps: dict[str, str] = Field(default_factory=dict)
    """The mod that added each map, unless its origin says so."""
    way_back: list[tuple[str, Count, Count]] = Field(default_factory=list)


class WorldState(StateModel):
    """A saved world."""

    last_serial: int
    hero: HeroState
    maps: list[MapState]
    mods: ModsState = Field(default_factory=ModsState)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        maps = {map.id: map for map in self.maps}
        _require(len(maps) == len(self.maps), "two maps have one id")
        serials = [body.serial for map in self.maps for body in map.bodies]
        _require(len(set(serials)) == len(serials), "two tiles or enemies have one serial")
        _require(max(serials, default=0) <= self.last_serial, "last_serial is too low")
        if (id := self.hero.map) is not None:
            _require(
                id in maps and maps[id].contains(self.hero), "the hero is not on a cell of any map"
            )
        return self
