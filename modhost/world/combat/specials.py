"""The registry of specials: what makes one kind of enemy fight unlike another."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature
from types import FunctionType, MethodType
from typing import Any, Final

from modhost import Callback, ModError, did_you_mean, expose
from modhost.world.checks import Fields, flag, number, table
from modhost.world.combat.fight import Blows
from modhost.world.content.definition import Definition
from modhost.world.content.registry import Registry
from modhost.world.limits import WorldLimits, whole

AFTER_THE_CLASSICS: Final = 1000


@dataclass(frozen=True, kw_only=True)
class Special(Definition):
    """A rule that changes the blows of a fight."""

    order: float
    """Lower takes effect first."""
    settings: Mapping[str, Any]
    """What an enemy kind may set, with the defaults."""
    calculate: Callback


class Specials(Registry[Special]):
    """`world.specials`."""

    __noun__ = "special registry"
    holds = "special"
    functions = ("calculate",)

    def __init__(self, limits: WorldLimits) -> None:
        super().__init__(limits, Special)

    @expose
    def define(
        self,
        name: str,
        calculate: Callable[[Blows, Any], object] | Callable[[Blows], object],
        *,
        order: float = AFTER_THE_CLASSICS,
        settings: Mapping[str, Any] | None = None,
        sprite: str | None = None,
        **properties: Any,
    ) -> Special:
        """Defines a special. `calculate(blows, settings)` changes `blows` and nothing else.

        The classic nine have the orders 100 to 900. A kind's settings must be of the types of
        the defaults in `settings`, if there are any.
        """
        own = {"calculate": calculate, "order": order, "settings": settings, "sprite": sprite}
        return self._define(name, own | properties)

    @expose
    def get(self, name: str) -> Special | None:
        """The special with this name, or none."""
        return self.find(self.full_name(name))

    def checked_choice(self, chosen: Any) -> Fields:
        """An enemy kind's specials by full name. Another mod's may be absent."""
        if isinstance(chosen, list | tuple):
            chosen = dict.fromkeys(map(str, chosen), True)
        checked: Fields = {}
        for spelt, given in table(chosen, "specials").items():
            name = self.full_name(spelt)
            special = self.find(name) if ":" in name else self.require(spelt)
            settings = table({} if isinstance(given, bool) else given, f"the settings of '{name}'")
            fitted = _fitted(name, settings, special.settings if special else {})
            checked[name] = False if given is False else fitted
        return checked

    def in_effect(self, chosen: Mapping[str, Mapping[str, Any]]) -> list[tuple[Special, Fields]]:
        """Those that are defined, in their order of effect, each with its whole settings."""
        found = sorted(filter(None, map(self.find, chosen)), key=lambda s: (s.order, s.name))
        return [(each, {**each.settings, **chosen[each.name]}) for each in found]

    def _field(self, key: str, value: Any) -> Any:
        match key:
            case "calculate":
                adapt = _without_settings if _takes_one(value) else None
                return Callback(value, "a special's calculate", returns=False, adapt=adapt)
            case "order":
                return number(value, key)
            case "settings":
                return table(value, key)
        return super()._field(key, value)

    def _merged(self, name: str, below: Fields, changes: Fields, *, by_key: bool) -> Fields:
        if below and "settings" in changes:
            # Its function counts on every setting, so a patch can only give other defaults.
            defaults = below["settings"]
            changes = changes | {
                "settings": defaults | _fitted(name, changes["settings"], defaults)
            }
        return super()._merged(name, below, changes, by_key=by_key)


def _takes_one(function: object) -> bool:
    if not isinstance(function, FunctionType | MethodType):
        return False
    kinds = [each.kind for each in signature(function).parameters.values()]
    return len(kinds) == 1 and kinds[0] is not Parameter.VAR_POSITIONAL


def _without_settings(calculate: Callable[..., Any]) -> Callable[..., Any]:
    return lambda blows, _: calculate(blows)


def _fitted(special: str, settings: Fields, defaults: Mapping[str, Any]) -> Fields:
    """Checked here, so that a wrong setting is the fault of who gave it, not of the special."""
    if not defaults:
        return settings
    checks: dict[type, Callable[[Any, str], Any]] = {bool: flag, int: whole, float: number}
    fitted = {}
    for key, value in settings.items():
        if key not in defaults:
            hint = did_you_mean(key, defaults) or f" It has {', '.join(defaults)}."
            raise ModError(f"the special '{special}' has no setting '{key}'.{hint}")
        check = checks.get(type(defaults[key]))
        fitted[key] = check(value, f"'{key}' of '{special}'") if check else value
    return fitted
