"""The hero's attributes: total = floor((base + flats) * (100 + percents) / 100)."""

import math
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any, Final

from modhost import ModError, Registration, did_you_mean
from modhost.world.checks import LARGEST_NUMBER, Fields, as_dict, as_int, as_number, clamped

STARTING_ATTRIBUTES: Final = {"hp": 1000, "atk": 10, "defence": 10, "shield": 0, "gold": 0}

_PERCENT_STEPS: Final = 10_000
_FINEST_BASE: Final = 10**12
_LEAST_HP_FACTOR: Final = Fraction(1, 100)


def checked_modifiers(modifiers: Any) -> Fields:
    """Expand `{"atk": 5}` to `{"atk": {"flat": 5, "percent": 0}}`. A patch's False is kept."""
    checked: Fields = {}
    for name, given in as_dict(modifiers, "modifiers").items():
        if name not in STARTING_ATTRIBUTES:
            hint = did_you_mean(name, STARTING_ATTRIBUTES)
            hint = hint or f" It has {', '.join(STARTING_ATTRIBUTES)}."
            raise ModError(f"the hero has no attribute '{name}'.{hint}")
        parts = {"flat": given} if isinstance(given, int | float) else as_dict(given, f"'{name}'")
        flat, percent = parts.pop("flat", 0), parts.pop("percent", 0)
        if parts:
            raise ModError(f"a modifier has 'flat' and 'percent', not '{min(parts)}'.")
        checked[name] = given is not False and {
            "flat": as_int(flat, "flat"),
            "percent": as_number(percent, "percent"),
        }
    return checked


class Attributes:
    """The attributes, in exact arithmetic, so that removing a modifier leaves no rounding error.

    A base may be a fraction: under +50%, no whole number has a total of 100.
    """

    def __init__(self, announce: Callable[[str, int], object]) -> None:
        self.totals: Final = dict(STARTING_ATTRIBUTES)
        self.fallen = False
        """Whether hp was brought to 0 or less. Modifiers neither kill nor revive."""
        self._announce = announce
        self._bases = {name: Fraction(value) for name, value in STARTING_ATTRIBUTES.items()}
        self._flats = dict.fromkeys(STARTING_ATTRIBUTES, 0)
        self._factors = dict.fromkeys(STARTING_ATTRIBUTES, Fraction(1))
        self._sources: dict[Hashable, tuple[Mapping[str, Any], int]] = {}

    def assign(self, name: str, total: int) -> None:
        if total == self.totals[name]:
            return
        factor, flat = self._factor(name), self._flats[name]
        was_fallen = name == "hp" and self.fallen
        if name == "hp":
            self.fallen = total <= 0
        if name == "hp" and self.fallen:
            base = Fraction(total)
        elif not factor:
            base = self._bases[name] + total  # This takes effect once the -100% is gone.
        else:
            # Moving the base keeps what rounding hid, so a hurt and an equal heal cancel out.
            base = self._bases[name] + (total - self._modified(name)) / factor
            if was_fallen or base.denominator > _FINEST_BASE:
                base = total / factor - flat
        self._bases[name] = base
        self._announce_all(self._update())

    def modify(self, source: Hashable, modifiers: Mapping[str, Any], times: int = 1) -> None:
        """Replace the modifiers of `source`."""
        self._replace(source, modifiers, times)
        self._announce_all(self._update())

    def bases(self) -> dict[str, int | str]:
        """Return the bases as JSON data. A fraction is a string such as "200/3"."""
        return {
            name: int(base) if base.denominator == 1 and abs(base) <= LARGEST_NUMBER else str(base)
            for name, base in self._bases.items()
        }

    def restore(self, bases: Mapping[str, int | str], *, fallen: bool) -> None:
        """Set all bases without firing a hook."""
        self._bases = {name: Fraction(bases[name]) for name in STARTING_ATTRIBUTES}
        self.fallen = fallen
        self._update()

    def restore_items(self, carried: Mapping[str, tuple[Mapping[str, Any], int]]) -> None:
        """Set the modifiers of all items, whose sources are their names, without firing a hook."""
        for item in {source for source in self._sources if isinstance(source, str)} | {*carried}:
            self._replace(item, *carried.get(item, ({}, 0)))
        self._update()

    def _replace(self, source: Hashable, modifiers: Mapping[str, Any], times: int) -> None:
        old, old_times = self._sources.pop(source, ({}, 0))
        self._add(old, -old_times)
        self._add(modifiers, times)
        if modifiers and times:
            self._sources[source] = modifiers, times

    def _add(self, modifiers: Mapping[str, Any], times: int) -> None:
        for name, modifier in modifiers.items():
            steps = round(modifier["percent"] * _PERCENT_STEPS)
            self._flats[name] += times * modifier["flat"]
            self._factors[name] += Fraction(times * steps, 100 * _PERCENT_STEPS)

    def _factor(self, name: str) -> Fraction:
        return max(self._factors[name], _LEAST_HP_FACTOR if name == "hp" else Fraction(0))

    def _modified(self, name: str) -> int:
        return math.floor((self._bases[name] + self._flats[name]) * self._factor(name))

    def _update(self) -> list[str]:
        totals = {name: clamped(self._modified(name)) for name in self.totals}
        # The base is left as it is, so that a reload restores exactly what the unload removed.
        fallen_hp = min(0, clamped(math.floor(self._bases["hp"])))
        totals["hp"] = fallen_hp if self.fallen else max(1, totals["hp"])
        changed = [name for name, total in totals.items() if total != self.totals[name]]
        self.totals.update(totals)
        return changed

    def _announce_all(self, names: list[str]) -> None:
        for name in names:
            self._announce(name, self.totals[name])


class Modifier(Registration):
    """A change to an attribute, which is removed with its mod or by `cancel()`."""

    __noun__ = "modifier"

    def __init__(self, attributes: Attributes, modifiers: Fields) -> None:
        super().__init__()
        self._attributes = attributes
        self.hold()
        attributes.modify(self, modifiers)

    def release(self) -> None:
        self._attributes.modify(self, {})
