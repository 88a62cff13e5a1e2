"""The shape of a map's obstacles as data."""

from typing import Annotated

from pydantic import Field

from modhost.world.limits import WorldLimits
from modhost.world.maps.geometry import MOST_EXTRA
from modhost.world.schema import Count, Positive, State


class _MarkState(State):
    x: Count
    y: Count


class StallState(_MarkState):
    open: bool


class EffectState(_MarkState):
    blocking: bool
    cost: Annotated[float, Field(ge=0, le=MOST_EXTRA)]


class ZoneState(_MarkState):
    width: Positive
    height: Positive
    soft: bool


class ObstacleState(State):
    enabled: bool = True
    view_range: Count | None = None
    stalls: list[StallState] = Field(default_factory=list)
    effects: list[EffectState] = Field(default_factory=list)
    zones: list[ZoneState] = Field(default_factory=list)

    def check(self, limits: WorldLimits) -> None:
        marks = len(self.stalls) + len(self.effects) + len(self.zones)
        limits.check("marks", marks, "a map has too many stalls and effects")
        limits.check("zones", len(self.zones), "a map has too many zones")
