"""Hurting and healing, for the hero and enemies alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from modhost import expose
from modhost.world.events import EntityDead, EntityHealed, EntityHurt
from modhost.world.limits import LARGEST_NUMBER, whole
from modhost.world.movement.body import Body

if TYPE_CHECKING:
    from modhost.world.entities.enemy import Enemy
    from modhost.world.entities.hero import Hero


class Living(Body):
    """A body with hp. Assigning to `hp` sends no event."""

    hp: int

    @expose
    def hurt(self, amount: int, cause: str = "") -> int:
        """Takes hp away, down to 0, as the listeners allow. Gives how much was lost."""
        self.world.combat.check_changeable()
        amount, entity = whole(amount, "damage", least=0), cast("Hero | Enemy", self)
        if not amount or self.removed or self.hp <= 0:
            return 0
        event = self.world.emit(EntityHurt(entity=entity, amount=amount, cause=cause))
        lost = 0 if event.prevented or self.removed else min(event.amount, max(0, self.hp))
        if not lost:
            return 0
        self.hp -= lost
        if self.hp <= 0:
            is_spared = self.world.emit(EntityDead(entity=entity, cause=event.cause)).prevented
            if is_spared and self.hp <= 0:
                self.hp, lost = 1, lost - 1
            elif self.hp <= 0:
                self.die()
        return lost

    @expose
    def heal(self, amount: int) -> int:
        """Adds hp, as the listeners allow. Gives how much was gained."""
        self.world.combat.check_changeable()
        amount, entity = whole(amount, "healing", least=0), cast("Hero | Enemy", self)
        if not amount or self.removed:
            return 0
        event = self.world.emit(EntityHealed(entity=entity, amount=amount))
        gained = 0 if event.prevented else min(event.amount, LARGEST_NUMBER - self.hp)
        self.hp += gained
        return gained

    def die(self) -> None:
        """It has no hp left, and no listener spared it."""
