"""Smooth steps and doors. It compares each frame with the last, and so needs no hook."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray
from pygame import Rect, Vector2

from modhost.world import Body, Enemy, GameMap, MapLayer, World

_INSTANT_STEP: Final = 0.15
"""Seconds over which a step that takes no game time is shown."""
_LONGEST_GLIDE: Final = 2.5
_FLOURISH_SECONDS: Final = {"open": 0.25, "close": 0.25, "rise": 0.35, "fall": 0.3, "number": 0.9}
_ARRIVAL_SECONDS: Final = 0.25
_MOST_CHANGES: Final = 16


@dataclass
class Flourish:
    kind: Literal["open", "close", "rise", "fall", "number"]
    x: float
    y: float
    what: int | Enemy
    """A block, an enemy, or a change in hp."""
    progress: float = 0


class Motion:
    def __init__(self, world: World) -> None:
        self.flourishes: list[Flourish] = []
        self.arrival = 1.0
        """From 0 to 1, as a new floor fades in."""
        self._world = world
        self._scene: tuple[GameMap | None, int] = world.hero.map, world.restores
        self._hp = world.hero.hp
        self._places: dict[Body, Vector2] = {}
        self._blocks: dict[MapLayer, tuple[Rect, NDArray[np.int32]]] = {}

    def place_of(self, body: Body) -> Vector2:
        return self._places.get(body, Vector2(body.x, body.y))

    def advance(self, floor: GameMap, bodies: list[Body], in_view: Rect, dt: float) -> None:
        hero = self._world.hero
        if (scene := (floor, self._world.restores)) != self._scene:
            self.arrival = 1.0 if floor is self._scene[0] else 0.0
            self._scene, self._hp = scene, hero.hp
            self.flourishes, self._places, self._blocks = [], {}, {}
        self.arrival = min(1.0, self.arrival + dt / _ARRIVAL_SECONDS)
        for each in self.flourishes:
            each.progress += dt / _FLOURISH_SECONDS[each.kind]
        self.flourishes = [each for each in self.flourishes if each.progress < 1]

        for body, place in self._places.items():
            if isinstance(body, Enemy) and not body.alive:
                self.flourishes.append(Flourish("fall", place.x, place.y, body))
        self._places = {body: self._glide(body, dt) for body in bodies}
        if hero.hp != self._hp:
            self.flourishes.append(Flourish("number", hero.x, hero.y, hero.hp - self._hp))
            self._hp = hero.hp
        for layer, (area, before) in self._blocks.items():
            self._compare(layer, area, before)
        self._blocks = {layer: (in_view, _part(layer, in_view).copy()) for layer in floor.layers}

    def _glide(self, body: Body, dt: float) -> Vector2:
        place, step = self.place_of(body), body.mover.step
        goal = Vector2((step.x, step.y) if step and step.kind == "walk" else (body.x, body.y))
        if (distance := place.distance_to(goal)) > _LONGEST_GLIDE:
            return goal
        return place.move_towards(
            goal, max(1.0, distance) * dt / (body.mover.step_time or _INSTANT_STEP)
        )

    def _compare(self, layer: MapLayer, area: Rect, before: NDArray[np.int32]) -> None:
        if layer.removed or (now := _part(layer, area)).shape != before.shape:
            return
        for row, column in np.argwhere(now != before)[:_MOST_CHANGES].tolist():
            x, y = area.x + column, area.y + row
            old, new = (self._world.blocks.info(c.item(row, column)) for c in (before, now))
            if new and "key" in new.properties:
                self.flourishes.append(Flourish("close", x, y, now.item(row, column)))
            elif old and not new and (old.solid or old.item):
                block = before.item(row, column)
                self.flourishes.append(Flourish("open" if old.solid else "rise", x, y, block))


def _part(layer: MapLayer, area: Rect) -> NDArray[np.int32]:
    return layer.cells[area.top : area.bottom, area.left : area.right]
