"""Damage and healing, for the hero and enemies alike."""

from typing import Any, cast

from modhost import expose
from modhost.world.checks import LARGEST_NUMBER, as_int
from modhost.world.events import EntityDead, EntityHealed, EntityHurt
from modhost.world.movement.body import Body


class Living(Body):
    """A body with hp. Assigning to `hp` sends no event."""

    hp: int

    @expose
    def hurt(self, amount: int, cause: str = "") -> int:
        """Reduce hp, at most to 0, as the listeners allow. Return the amount lost."""
        self.world.check_changeable()
        amount, entity = as_int(amount, "damage", least=0), cast(Any, self)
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
        """Add hp, as the listeners allow. Return the amount gained."""
        self.world.check_changeable()
        amount, entity = as_int(amount, "healing", least=0), cast(Any, self)
        if not amount or self.removed:
            return 0
        event = self.world.emit(EntityHealed(entity=entity, amount=amount))
        gained = 0 if event.prevented else min(event.amount, LARGEST_NUMBER - self.hp)
        self.hp += gained
        return gained

    def die(self) -> None:
        """React to having no hp left, when no listener prevented that."""
