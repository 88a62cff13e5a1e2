"""The arithmetic of one fight."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, Protocol, cast

from modhost import Callback, Exposed, Values, expose
from modhost.world.checks import Fields, as_int, clamped
from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import Hero


def _amount(value: Any, what: str) -> int:
    """Clamp a number, so that the game's own specials cannot fail on a mod's large values."""
    return as_int(clamped(value) if isinstance(value, int) else value, what)


class _Term(Protocol):
    """The type of a `_term` property, which mypy would otherwise reject beside `__slots__`."""

    def __get__(self, terms: FightValues, owner: type) -> int: ...
    def __set__(self, terms: FightValues, value: int) -> None: ...


def _term(name: str, doc: str) -> _Term:
    def get(terms: FightValues) -> int:
        return int(terms.values[name])

    def set(terms: FightValues, value: int) -> None:
        terms.values[name] = _amount(value, name)

    return cast(_Term, expose(property(get, set, doc=doc)))


class FightValues:
    """Checked numbers that can be rolled back. Slots make a misspelt name an error."""

    __slots__ = ("__weakref__", "values")

    def __init__(self, **values: Any) -> None:
        self.values: dict[str, Any] = values


class Figures(FightValues):
    """The figures of one side in a fight. Changing them affects only that fight."""

    __slots__ = ()

    hp = _term("hp", "Hit points.")
    atk = _term("atk", "Attack.")
    defence = _term("defence", "Defence.")
    shield = _term("shield", "The amount taken off the damage. Only the hero's counts.")


class Sides(FightValues):
    """The two sides of a fight, with their figures."""

    __slots__ = ("enemy", "enemy_figures", "hero", "hero_figures")

    hero: Final[Exposed[Hero]]
    """The real hero. To change this fight, use `hero_figures`."""
    enemy: Final[Exposed[Enemy]]
    """The real enemy. To change this fight, use `enemy_figures`."""
    hero_figures: Final[Exposed[Figures]]
    """The hero's figures in this fight."""
    enemy_figures: Final[Exposed[Figures]]
    """The enemy's figures in this fight."""

    def __init__(self, hero: Hero, enemy: Enemy, ours: Figures, theirs: Figures) -> None:
        super().__init__()
        self.hero, self.enemy = hero, enemy
        self.hero_figures, self.enemy_figures = ours, theirs

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that undoes every change from now on."""
        saved = [
            (each, dict(each.values)) for each in (self, self.hero_figures, self.enemy_figures)
        ]

        def undo() -> None:
            for each, values in saved:
                each.values = values

        return undo

    def apply(self, step: Callback, *more: Any) -> None:
        """Run one step of the calculation, and undo its changes if it fails."""
        undo = self.checkpoint()
        try:
            with self.hero.world.calculating():
                step.invoke(self, *more)
        except BaseException as error:
            undo()
            step.failed(error)


class Blows(Sides):
    """The input of specials: a copy of the fight's figures, and the terms of the formula."""

    __slots__ = ()
    __noun__ = "set of blows"

    opening = _term("opening", "What the hero loses before the first turn.")
    counter = _term("counter", "What the hero loses with each strike of their own.")

    def __init__(self, fight: Fight) -> None:
        ours, theirs = fight.hero_figures.values, fight.enemy_figures.values
        super().__init__(fight.hero, fight.enemy, Figures(**ours), Figures(**theirs))
        self.opening = self.counter = 0

    @property
    @expose
    def blow(self) -> int:
        """What the enemy deals in a turn. It follows the figures until it is set."""
        plain = max(0, self.enemy_figures.atk - self.hero_figures.defence)
        return int(self.values.get("blow", plain))

    @blow.setter
    def blow(self, value: int) -> None:
        self.values["blow"] = _amount(value, "blow")

    @property
    def turns(self) -> int:
        hit = self.hero_figures.atk - self.enemy_figures.defence
        return max(1, -(-self.enemy_figures.hp // hit)) if hit > 0 else 0

    @property
    def damage(self) -> int | None:
        if not (turns := self.turns):
            return None
        dealt = self.opening + (turns - 1) * self.blow + turns * self.counter
        return clamped(max(0, dealt - self.hero_figures.shield))


class Fight(Sides):
    """What a fight costs. Scripts and before-hooks may change its figures, `damage` and `gold`."""

    __slots__ = ("_blows", "_inputs", "_is_real", "_specials", "_won")

    gold = _term("gold", "The reward for winning.")

    def __init__(self, hero: Hero, enemy: Enemy, specials: list[tuple[Callback, Fields]]) -> None:
        ours = Figures(hp=hero.hp, atk=hero.atk, defence=hero.defence, shield=hero.shield)
        theirs = Figures(hp=enemy.hp, atk=enemy.atk, defence=enemy.defence, shield=0)
        super().__init__(hero, enemy, ours, theirs)
        self.gold = enemy.gold
        self._is_real = enemy.kind is not None
        self._specials = specials
        self._inputs: object = None
        self._won = False

    def blows(self) -> Blows:
        """Return the blows, applying the specials again if the figures have changed.

        Specials thus see the figures that scripts set, and scripts see the resulting damage.
        """
        inputs = (*self.hero_figures.values.values(), *self.enemy_figures.values.values())
        if inputs != self._inputs:
            self._inputs, self._blows = inputs, Blows(self)
            for calculate, settings in self._specials:
                self._blows.apply(calculate, Values(settings))
        return self._blows

    @property
    @expose
    def turns(self) -> int:
        """How many times the hero strikes. 0 if the enemy cannot be hurt."""
        return self.blows().turns if self._is_real else 0

    @property
    @expose
    def damage(self) -> int | None:
        """The hp that the hero loses, or none if the enemy cannot be hurt.

        It follows the figures until it is set.
        """
        if not self._is_real:
            return None
        damage: int | None = self.values.get("damage", self.blows().damage)
        return damage

    @damage.setter
    def damage(self, value: int | None) -> None:
        self.values["damage"] = None if value is None else max(0, _amount(value, "damage"))

    @property
    @expose
    def can_win(self) -> bool:
        """Whether the hero has more hp than the fight costs."""
        return self._won or ((damage := self.damage) is not None and self.hero.hp > damage)

    @property
    @expose
    def won(self) -> bool:
        """Whether the enemy was defeated. Always false for a preview."""
        return self._won

    def strike(self) -> None:
        """Deal the damage, unless the fight can no longer be won."""
        hero, enemy, damage = self.hero, self.enemy, self.damage
        if not (self.can_win and enemy.alive and enemy.kind):
            return
        if enemy.hp > 0:
            enemy.hurt(enemy.hp, "hero")
        else:
            enemy.remove()
        self._won = not enemy.alive
        if self._won:
            hero.gold = clamped(hero.gold + self.gold)
        self.damage = hero.hurt(damage or 0, enemy.name)
