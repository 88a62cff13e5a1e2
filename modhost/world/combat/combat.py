"""Fights between the hero and an enemy."""

from typing import Final

from modhost import (
    ByReference,
    CallbackList,
    Hookable,
    ModError,
    Registration,
    current_owner,
    expose,
    repeatable,
)
from modhost.world.checks import as_int
from modhost.world.combat.fight import Fight
from modhost.world.combat.scripts import STAGES, CombatScript, by_priority, run_step
from modhost.world.combat.specials import Specials
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import Hero
from modhost.world.events import AfterFight, BeforeFight
from modhost.world.hooks import CombatHooks
from modhost.world.triggers.executor import Executor


class Combat(Hookable[CombatHooks]):
    """`world.combat`, which runs fights. Its hooks fire for all, and an enemy's for its own."""

    __noun__ = "combat"

    def __init__(self, hero: Hero, specials: Specials, executor: Executor) -> None:
        self._hero, self._world = hero, hero.world
        self._specials, self._executor = specials, executor
        self._stages: Final = {stage: CallbackList(stage, by_priority) for stage in STAGES}

    @expose
    @repeatable
    def add_script(self, script: ByReference, priority: int = 0) -> Registration:
        """Add an object with any of `calculate(fight)`, `before(fight)` and `after(fight)`.

        Higher priorities go first. `calculate` changes `fight` and nothing else. The other two
        may wait, and false from `before` cancels the fight.
        """
        self._world.check_changeable()
        owner = current_owner()
        own = max(sum(step.owner is owner for step in each) for each in self._stages.values())
        self._world.limits.check("combat_scripts", own + 1, "there are too many combat scripts")
        return CombatScript(script, as_int(priority, "a priority"), self._stages)

    @expose
    def preview(self, enemy: Enemy) -> Fight:
        """Return what a fight would cost now. Specials and each `calculate` run, but no hook."""
        self._check_fightable(enemy)
        specials = self._specials.in_effect(enemy.kind.specials if enemy.kind else {})
        fight = Fight(self._hero, enemy, specials)
        if enemy.kind is not None:
            for step in self._stages["calculate"]:
                fight.apply(step)
        fight.blows()
        return fight

    @expose
    async def fight(self, enemy: Enemy) -> Fight:
        """Fight to the end. A fight that cannot be won is not begun: see the result's `won`."""
        self._check_fightable(enemy)
        if not enemy.alive:
            raise ModError(f"this '{enemy.name}' is off the map, so it cannot be fought.")
        return await self._world.start(self._fight(enemy)) or self.preview(enemy)

    def _check_fightable(self, enemy: Enemy) -> None:
        if not isinstance(enemy, Enemy):
            raise ModError(f"{enemy!r:.60} is not an enemy. Pass one that spawn_enemy made.")
        if self._world.is_calculating:
            raise ModError("calculate cannot preview or fight, since that would run it again.")

    async def _fight(self, enemy: Enemy) -> Fight:
        with self._executor.deferred.during_action():
            return await self._run_triggers(enemy)

    async def _run_triggers(self, enemy: Enemy) -> Fight:
        fight = self.preview(enemy)
        if enemy.fighting or not (enemy.alive and fight.can_win):
            return fight
        executor, map, x, y = self._executor, enemy.home, enemy.x, enemy.y
        restores, enemy.fighting = self._world.restores, True
        try:
            if executor.has_handler(BeforeFight.event_name):
                allowed = await executor.run(BeforeFight(map=map, x=x, y=y, enemy=enemy))
                fight = self.preview(enemy)
                if not (allowed and enemy.alive and fight.can_win):
                    return fight
            await self._run_hooks(fight, restores)
            if fight.won and restores == self._world.restores:
                await executor.run(AfterFight(map=map, x=x, y=y, enemy=enemy))
            return fight
        finally:
            enemy.fighting = False
            if not enemy.alive:
                enemy.dispose()

    async def _run_hooks(self, fight: Fight, restores: int) -> None:
        world, sources = self._world, (self, fight.enemy)
        for step in self._stages["before"]:
            if restores != world.restores or await run_step(step, fight) is False:
                return
        if not (restores == world.restores and fight.enemy.alive and fight.can_win):
            return
        # In a list, so that both batches have begun before either is waited for.
        for batch in [each.hooks.on_before_combat(each, fight) for each in sources]:
            await batch
        if restores == world.restores:
            fight.strike()
        for step in self._stages["after"]:
            if restores == world.restores:
                await run_step(step, fight)
        for batch in [each.hooks.on_after_combat(each, fight) for each in sources]:
            await batch
