"""An enemy on a map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from modhost import Exposed, Hookable, expose
from modhost.world.entities.items import EnemyKind
from modhost.world.entities.living import Living
from modhost.world.hooks import CombatHooks
from modhost.world.limits import whole

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


def _figure(name: str) -> Any:
    def get(enemy: Enemy) -> int:
        return enemy.own_figures.get(name, getattr(enemy.kind, name, 0))

    def set(enemy: Enemy, value: int) -> None:
        enemy.world.combat.check_changeable()
        enemy.own_figures[name] = whole(value, name)

    return expose(property(get, set, doc=f"Its kind's {name}, until it is given its own."))


class Enemy(Living, Hookable[CombatHooks]):
    """While its kind's mod is absent it is inert: it blocks nobody and cannot be fought."""

    __noun__ = "enemy"

    name: Final[Exposed[str]]
    """The full name of its kind."""

    hp: int = _figure("hp")
    atk: int = _figure("atk")
    defence: int = _figure("defence")
    gold: int = _figure("gold")

    def __init__(self, map: GameMap, name: str, x: int, y: int, serial: int) -> None:
        super().__init__(map.world)
        self.name = name
        self.home: Final = map
        self.serial: Final = serial
        """Tells it from all others in a snapshot."""
        self.own_figures: dict[str, int] = {}
        self.fighting = False
        self.put(map, x, y)
        map.population[self] = None

    def __repr__(self) -> str:
        return f"<enemy {self.name} at {self.x}, {self.y}>"

    @property
    @expose
    def kind(self) -> EnemyKind | None:
        """Its definition, or none while that is absent."""
        return self.world.enemy_kinds.find(self.name)

    @property
    @expose
    def alive(self) -> bool:
        """Whether it is still on its map."""
        return not self.removed

    @property
    def solid(self) -> bool:
        return self.kind is not None

    @expose
    def remove(self) -> None:
        """Takes it off the map with no fight. Asking again does nothing."""
        self.world.combat.check_changeable()
        self.leave_map()
        if not self.fighting:
            self.dispose()

    def die(self) -> None:
        self.remove()

    def dispose(self) -> None:
        self.leave_map()
        try:
            self.mover.dispose()
        finally:
            super().dispose()

    def leave_map(self) -> None:
        super().leave_map()
        self.home.population.pop(self, None)
        self.world.enemies.discard(self)
