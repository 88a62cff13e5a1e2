"""Fights between the hero and an enemy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from modhost import Exposed, Hookable, ModError, expose
from modhost.world.enemy import Enemy
from modhost.world.events import AfterFight, BeforeFight
from modhost.world.hero import Hero
from modhost.world.limits import LARGEST_NUMBER, whole
from modhost.world.specs import CombatHooks

if TYPE_CHECKING:
    from modhost.world.world import World


@expose
@dataclass(frozen=True, slots=True)
class Figures:
    """One side of a fight, as it was calculated."""

    hp: int
    atk: int
    defence: int
    shield: int = 0


class Fight:
    """What a fight costs. A before-hook may change `damage` and `gold`."""

    hero: Final[Exposed[Hero]]
    enemy: Final[Exposed[Enemy]]
    hero_figures: Final[Exposed[Figures]]
    enemy_figures: Final[Exposed[Figures]]
    turns: Final[Exposed[int]]
    """How many times the hero strikes. 0 if the enemy cannot be hurt."""
    gold: Exposed[int]
    """What winning brings."""

    def __init__(self, hero: Hero, enemy: Enemy) -> None:
        self.hero = hero
        self.enemy = enemy
        self.hero_figures = ours = Figures(hero.hp, hero.atk, hero.defence, hero.shield)
        self.enemy_figures = theirs = Figures(enemy.hp, enemy.atk, enemy.defence)
        self.gold = enemy.gold
        hit = ours.atk - theirs.defence if enemy.kind else 0
        self.turns = max(1, -(-theirs.hp // hit)) if hit > 0 else 0
        blow = max(0, theirs.atk - ours.defence)
        damage = min(max(0, (self.turns - 1) * blow - ours.shield), LARGEST_NUMBER)
        self._damage = damage if self.turns else None
        self._won = False

    @property
    @expose
    def damage(self) -> int | None:
        """The hp that the hero loses, or none if the enemy cannot be hurt."""
        return self._damage

    @damage.setter
    def damage(self, value: int | None) -> None:
        self._damage = None if value is None else max(0, whole(value, "damage"))

    @property
    @expose
    def can_win(self) -> bool:
        """Whether the hero has more hp than the fight costs."""
        return self._won or (self._damage is not None and self.hero.hp > self._damage)

    @property
    @expose
    def won(self) -> bool:
        """Whether the enemy fell. Never so for a preview."""
        return self._won

    def strike(self) -> None:
        """The blows, unless the fight can no longer be won."""
        if not (self.can_win and self.enemy.alive):
            return
        hero, enemy = self.hero, self.enemy
        if enemy.hp > 0:
            enemy.hurt(enemy.hp, "hero")
        else:
            enemy.remove()
        self._won = not enemy.alive
        if self._won:
            hero.gold = min(max(hero.gold + self.gold, -LARGEST_NUMBER), LARGEST_NUMBER)
        self._damage = hero.hurt(self._damage or 0, enemy.name)


class Combat(Hookable[CombatHooks]):
    """`world.combat`. Its hooks hear every fight, and an enemy's only its own."""

    __noun__ = "combat"

    def __init__(self, world: World) -> None:
        self._world = world

    @expose
    def preview(self, enemy: Enemy) -> Fight:
        """What a fight would cost now. It changes nothing and fires no hook."""
        return Fight(self._world.hero, enemy)

    @expose
    async def fight(self, enemy: Enemy) -> Fight:
        """Fights to the end. A fight that cannot be won is not begun: see the result's `won`."""
        if not enemy.alive:
            raise ModError(f"this '{enemy.name}' is off the map, so it cannot be fought.")
        return await self._world.start(self._fight(enemy)) or self.preview(enemy)

    async def _fight(self, enemy: Enemy) -> Fight:
        with self._world.executor.cues.action():
            return await self._decide(enemy)

    async def _decide(self, enemy: Enemy) -> Fight:
        fight = self.preview(enemy)
        if enemy.fighting or not (enemy.alive and fight.can_win):
            return fight
        executor, map, x, y = self._world.executor, enemy.home, enemy.x, enemy.y
        restores, enemy.fighting = self._world.restores, True
        try:
            goes_on = await executor.run(BeforeFight(map=map, x=x, y=y, enemy=enemy))
            fight = self.preview(enemy)
            if not (goes_on and enemy.alive and fight.can_win):
                return fight
            for batch in [s.hooks.on_before_combat(s, fight) for s in (self, enemy)]:
                await batch
            if restores == self._world.restores:
                fight.strike()
            for batch in [s.hooks.on_after_combat(s, fight) for s in (self, enemy)]:
                await batch
            if fight.won and restores == self._world.restores:
                await executor.run(AfterFight(map=map, x=x, y=y, enemy=enemy))
            return fight
        finally:
            enemy.fighting = False
            if not enemy.alive:
                enemy.dispose()
