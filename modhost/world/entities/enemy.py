"""An enemy on a map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, Self

from modhost import Exposed, Hookable, HookController, expose
from modhost.world.checks import as_int
from modhost.world.content import EnemyKind
from modhost.world.entities.living import Living
from modhost.world.entities.placed import PlacedBody
from modhost.world.hooks import CombatHooks

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap


def _figure(name: str) -> Any:
    def get(enemy: Enemy) -> int:
        return enemy.own_figures.get(name, getattr(enemy.kind, name, 0))

    def set(enemy: Enemy, value: int) -> None:
        enemy.world.check_changeable()
        enemy.own_figures[name] = as_int(value, name)

    return expose(property(get, set, doc=f"Its kind's {name}, until it is given its own."))


class Enemy(PlacedBody, Living, Hookable[CombatHooks]):
    """An enemy. While its kind's mod is absent, it blocks nobody and cannot be fought."""

    __noun__ = "enemy"

    name: Final[Exposed[str]]
    """The full name of its kind."""

    hp: int = _figure("hp")
    atk: int = _figure("atk")
    defence: int = _figure("defence")
    gold: int = _figure("gold")

    def __init__(self, map: GameMap, name: str, x: int, y: int, serial: int) -> None:
        super().__init__(map, x, y, serial, map.scene.enemies)
        self.name = name
        self.own_figures: dict[str, int] = {}
        self.fighting = False
        map.population[self] = None

    def __repr__(self) -> str:
        return f"<enemy {self.name} at {self.x}, {self.y}>"

    @property
    @expose
    def kind(self) -> EnemyKind | None:
        """Its definition, or none while that is absent."""
        return self.home.scene.enemy_kinds.find(self.name)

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
        """Remove it from the map without a fight. Calling this again does nothing."""
        self.world.check_changeable()
        self.leave_map()
        if not self.fighting:
            self.dispose()

    def withdraw(self) -> None:
        self.remove()

    def make_controller(self) -> HookController[Self]:
        return super().make_controller() if self.exists or self.fighting else _IgnoredHook(self)

    def die(self) -> None:
        self.remove()

    def dispose(self) -> None:
        self.leave_map()
        try:
            self.mover.dispose()
        finally:
            super().dispose()

    def reinstate(self) -> None:
        super().reinstate()
        Hookable.reinstate(self)

    def leave_map(self) -> None:
        super().leave_map()
        self.home.population.pop(self, None)


class _IgnoredHook(HookController[Any]):
    """The controller of a hook that is never attached."""

    def attach(self, *arguments: Any, **keywords: Any) -> None:
        self.active = False
