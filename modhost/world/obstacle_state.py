"""The shape of a map's obstacles as data."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from modhost.world.grid import MOST_EXTRA
from modhost.world.limits import LARGEST_NUMBER, WorldLimits

_Count: TypeAlias = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
_Length: TypeAlias = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]


class _State(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _MarkState(_State):
    x: _Count
    y: _Count


class StallState(_MarkState):
    open: bool


class EffectState(_MarkState):
    blocking: bool
    cost: Annotated[float, Field(ge=0, le=MOST_EXTRA)]


class ZoneState(_MarkState):
    width: _Length
    height: _Length
    soft: bool


class ObstacleState(_State):
    enabled: bool = True
    view_range: _Count | None = None
    stalls: list[StallState] = []
    effects: list[EffectState] = []
    zones: list[ZoneState] = []

    def check(self, limits: WorldLimits) -> None:
        marks = len(self.stalls) + len(self.effects) + len(self.zones)
        limits.check("marks", marks, "a map has too many stalls and effects")
        limits.check("zones", len(self.zones), "a map has too many zones")
