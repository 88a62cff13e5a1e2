"""The registry of enemy kinds."""

from collections.abc import Mapping, Sequence
from typing import Any

from modhost import expose, repeatable
from modhost.world.checks import as_int
from modhost.world.combat.specials import Specials
from modhost.world.content import EnemyKind, WorldRegistry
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
    def define(  # type: ignore[override]
        self,
        name: str,
        *,
        hp: int,
        atk: int,
        defence: int,
        gold: int = 0,
        sprite: str | None = None,
        specials: Mapping[str, Any] | Sequence[str] | None = None,
        **properties: Any,
    ) -> EnemyKind:
        """Define a kind of enemy. Existing enemies of that kind take the new figures."""
        figures = {"hp": hp, "atk": atk, "defence": defence, "gold": gold}
        return self.add_definition(
            name, figures | {"sprite": sprite, "specials": specials} | properties
        )

    def _field(self, key: str, value: Any) -> Any:
        match key:
            case "hp":
                return as_int(value, key, least=1)
            case "atk" | "defence" | "gold":
                return as_int(value, key)
            case "specials":
                return self._specials.checked_choice(value)
        return super()._field(key, value)
