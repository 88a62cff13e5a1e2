"""The registry of enemy kinds."""

from collections.abc import Mapping, Sequence
from typing import Any

from modhost import Resource, expose, repeatable
from modhost.world.checks import Fields, as_int
from modhost.world.combat.specials import Specials
from modhost.world.content import EnemyKind, WorldRegistry, takes_table
from modhost.world.limits import WorldLimits


class EnemyKinds(WorldRegistry[EnemyKind]):
    """`world.enemy_kinds`, the registry of enemy kinds."""

    __noun__ = "enemy kind registry"
    keyed_fields = ("specials",)

    def __init__(self, limits: WorldLimits, specials: Specials) -> None:
        super().__init__("enemy_kind", EnemyKind, limits=limits)
        self._specials = specials

    @expose
    @repeatable
    @takes_table
    def define(  # type: ignore[override]
        self,
        name: str,
        *,
        based_on: str | None = None,
        hp: int | None = None,
        atk: int | None = None,
        defence: int | None = None,
        gold: int | None = None,
        sprite: str | Resource | None = None,
        specials: Mapping[str, Any] | Sequence[str] | None = None,
        **properties: Any,
    ) -> EnemyKind | None:
        """Define a kind of enemy. Existing enemies of that kind take the new figures.

        It needs `hp`, `atk` and `defence`, unless it is `based_on` another kind.
        """
        figures = {"hp": hp, "atk": atk, "defence": defence, "gold": gold}
        return self._define(
            name, properties, based_on=based_on, **figures, sprite=sprite, specials=specials
        )

    def keyed_table(self, field: str, value: Any) -> Fields:
        return self._specials.by_full_name(value)

    def _field(self, key: str, value: Any) -> Any:
        match key:
            case "hp":
                return as_int(value, key, least=1)
            case "atk" | "defence" | "gold":
                return as_int(value, key)
            case "specials":
                return self._specials.checked_choice(value)
        return super()._field(key, value)
