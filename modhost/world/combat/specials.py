"""The registry of specials, the abilities that change how an enemy fights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final

from modhost import (
    Callback,
    ModError,
    Resource,
    did_you_mean,
    expose,
    optional_argument,
    repeatable,
)
from modhost.world.checks import Fields, as_bool, as_dict, as_int, as_number
from modhost.world.combat.fight import Blows
from modhost.world.content import Definition, WorldRegistry, takes_table
from modhost.world.limits import WorldLimits

AFTER_THE_CLASSICS: Final = 1000


@dataclass(frozen=True, kw_only=True)
class Special(Definition):
    """A rule that changes the blows of a fight."""

    order: float = AFTER_THE_CLASSICS
    """Lower takes effect first."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What an enemy kind may set, with the defaults."""
    calculate: Callback


class Specials(WorldRegistry[Special]):
    """`world.specials`, the registry of specials."""

    __noun__ = "special registry"
    functions = ("calculate",)
    keyed_fields = ("settings",)

    def __init__(self, limits: WorldLimits) -> None:
        super().__init__("special", Special, limits=limits)

    @expose
    @repeatable
    @takes_table
    def define(  # type: ignore[override]
        self,
        name: str,
        calculate: Callable[[Blows, Any], object] | Callable[[Blows], object] | None = None,
        *,
        based_on: str | None = None,
        order: float | None = None,
        settings: Mapping[str, Any] | None = None,
        sprite: str | Resource | None = None,
        **properties: Any,
    ) -> Special | None:
        """Define a special. `calculate(blows, settings)` changes `blows` and nothing else.

        The classic nine have the orders 100 to 900, and the default is 1000. A kind's settings
        must be of the types of the defaults in `settings`, if there are any.
        """
        own = {"calculate": calculate, "order": order, "settings": settings, "sprite": sprite}
        return self._define(name, properties, based_on=based_on, **own)

    def by_full_name(self, chosen: Any) -> Fields:
        """Return an enemy kind's list or table of specials as a table. A mod's may be absent."""
        if isinstance(chosen, list | tuple):
            chosen = dict.fromkeys(map(str, chosen), True)
        table = {}
        for spelt, given in as_dict(chosen, "specials").items():
            if ":" not in (name := self.full_name(spelt)):
                self.require(spelt)
            table[name] = given
        return table

    def checked_choice(self, chosen: Fields) -> Fields:
        """Return an enemy kind's specials, which are by full name, with their checked settings."""
        checked: Fields = {}
        for name, given in chosen.items():
            special = self.find(name)
            settings = as_dict(
                {} if isinstance(given, bool) else given, f"the settings of '{name}'"
            )
            fitted = _checked_settings(name, settings, special.settings if special else {})
            checked[name] = False if given is False else fitted
        return checked

    def in_effect(self, chosen: Mapping[str, Mapping[str, Any]]) -> list[tuple[Callback, Fields]]:
        """Return the function and full settings of each defined special, in order of effect."""
        found = sorted(filter(None, map(self.find, chosen)), key=lambda s: (s.order, s.name))
        return [(each.calculate, {**each.settings, **chosen[each.name]}) for each in found]

    def _field(self, key: str, value: Any) -> Any:
        match key:
            case "calculate":
                adapt = partial(optional_argument, after=1)
                return Callback(value, "a special's calculate", returns=False, adapt=adapt)
            case "order":
                return as_number(value, key)
            case "settings":
                return as_dict(value, key)
        return super()._field(key, value)

    def merge(self, name: str, below: Fields, changes: Fields) -> Fields:
        fields = super().merge(name, below, changes)
        if "settings" in changes:
            # Its function relies on every setting, so only a new function may add one.
            defaults = below.get("settings", {})
            known = {} if "calculate" in changes else defaults
            fields["settings"] = defaults | _checked_settings(name, changes["settings"], known)
        return fields


def _checked_settings(special: str, settings: Fields, defaults: Mapping[str, Any]) -> Fields:
    """Check settings here, so that a wrong one is blamed on its author and not on the special."""
    if not defaults:
        return settings
    checks: dict[type, Callable[[Any, str], Any]] = {bool: as_bool, int: as_int, float: as_number}
    fitted = {}
    for key, value in settings.items():
        if key not in defaults:
            hint = did_you_mean(key, defaults) or f" It has {', '.join(defaults)}."
            raise ModError(f"the special '{special}' has no setting '{key}'.{hint}")
        check = checks.get(type(defaults[key]))
        fitted[key] = check(value, f"'{key}' of '{special}'") if check else value
    return fitted
