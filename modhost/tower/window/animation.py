"""Animating steps, doors and pickups by comparing each frame with the last, with no hooks."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray
from pygame import Rect, Vector2

from modhost.world import Body, Enemy, GameMap, MapLayer, World

_INSTANT_STEP: Final = 0.15
"""Seconds over which a step that takes no game time is shown."""
_TELEPORT_DISTANCE: Final = 2.5
_DURATIONS: Final = {"open": 0.25, "close": 0.25, "rise": 0.35, "fall": 0.3, "number": 0.9}
_FADE_IN_SECONDS: Final = 0.25
_CHANGES_ANIMATED: Final = 16


@dataclass
class Tween:
    """A short animation on one cell."""

    kind: Literal["open", "close", "rise", "fall", "number"]
    x: float
    y: float
    what: int | Enemy
    """A block, an enemy, or a change in hp."""
    progress: float = 0


class Animator:
    """The drawn position of each body, and the animations in progress."""

    def __init__(self, world: World) -> None:
        self.tweens: list[Tween] = []
        self.fade_in = 1.0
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
            self.fade_in = 1.0 if floor is self._scene[0] else 0.0
            self._scene, self._hp = scene, hero.hp
            self.tweens, self._places, self._blocks = [], {}, {}
        self.fade_in = min(1.0, self.fade_in + dt / _FADE_IN_SECONDS)
        for each in self.tweens:
            each.progress += dt / _DURATIONS[each.kind]
        self.tweens = [each for each in self.tweens if each.progress < 1]

        for body, place in self._places.items():
            if isinstance(body, Enemy) and not body.alive:
                self.tweens.append(Tween("fall", place.x, place.y, body))
        self._places = {body: self._interpolate(body, dt) for body in bodies}
        if hero.hp != self._hp:
            self.tweens.append(Tween("number", hero.x, hero.y, hero.hp - self._hp))
            self._hp = hero.hp
        for layer, (area, before) in self._blocks.items():
            self._compare(layer, area, before)
        self._blocks = {layer: (in_view, _part(layer, in_view).copy()) for layer in floor.layers}

    def _interpolate(self, body: Body, dt: float) -> Vector2:
        place, step = self.place_of(body), body.mover.step
        goal = Vector2((step.x, step.y) if step and step.kind == "walk" else (body.x, body.y))
        if (distance := place.distance_to(goal)) > _TELEPORT_DISTANCE:
            return goal
        return place.move_towards(
            goal, max(1.0, distance) * dt / (body.mover.step_time or _INSTANT_STEP)
        )

    def _compare(self, layer: MapLayer, area: Rect, before: NDArray[np.int32]) -> None:
        if layer.removed or (now := _part(layer, area)).shape != before.shape:
            return
        for row, column in np.argwhere(now != before)[:_CHANGES_ANIMATED].tolist():
            x, y = area.x + column, area.y + row
            old, new = (self._world.blocks.info(c.item(row, column)) for c in (before, now))
            if new and "key" in new.properties:
                self.tweens.append(Tween("close", x, y, now.item(row, column)))
            elif old and not new and (old.solid or old.item):
                block = before.item(row, column)
                self.tweens.append(Tween("open" if old.solid else "rise", x, y, block))


def _part(layer: MapLayer, area: Rect) -> NDArray[np.int32]:
    return layer.cells[area.top : area.bottom, area.left : area.right]
