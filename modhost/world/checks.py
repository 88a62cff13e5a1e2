"""Checks on the values that mods pass to the world."""

import json
import operator
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, Final, TypeAlias

from modhost import ModError

Fields: TypeAlias = dict[str, Any]

LARGEST_NUMBER: Final = 2**53
"""Lua and every JSON reader represent whole numbers up to this exactly."""
MAX_EXTRA_COST: Final = 1000.0
"""The most steps that all obstacles together add to one cell."""


def as_dict(value: Any, what: str) -> Fields:
    """Return `value` as a dict by name. An empty Lua table may arrive as a list."""
    if value is None or value == []:
        return {}
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        raise ModError(f"{what} must be a table of values by name, not {value!r:.60}.")
    return dict(value)


def as_json(data: Fields, whose: str) -> str:
    try:
        return json.dumps(data, ensure_ascii=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(
            f"{whose} takes only numbers, strings, booleans, lists and tables with string keys "
            f"as data: {error}."
        ) from None


def as_number(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ModError(f"{what} must be a number, not {value!r:.60}.")
    if not abs(value) <= LARGEST_NUMBER:
        raise ModError(f"{what} must be from {-LARGEST_NUMBER:,} to {LARGEST_NUMBER:,}.")
    return value


def as_bool(value: Any, what: str) -> bool:
    if not isinstance(value, bool):
        raise ModError(f"{what} must be true or false, not {value!r:.60}.")
    return value


def refuse_misspelt(name: str, known: Collection[str], what: str, cutoff: float = 0.85) -> None:
    """Reject a near miss where any name is allowed, or `defense` would silently do nothing."""
    if name in known:
        return
    same_letters = [each for each in sorted(known) if set(each) == set(name)]
    if close := get_close_matches(name, known, 1, cutoff) or same_letters:
        raise ModError(f"'{name}' is not a {what}. Did you mean '{close[0]}'?")


def as_int(value: Any, what: str, *, least: int = -LARGEST_NUMBER) -> int:
    """Return `value` as an `int`. 3.0 and numpy's integers are accepted."""
    if type(value) is int and least <= value <= LARGEST_NUMBER:
        return value
    try:
        exact = isinstance(value, float) and value.is_integer()
        number = int(value) if exact else operator.index(value)
    except TypeError:
        raise ModError(f"{what} must be a whole number, not {value!r}.") from None
    if not least <= number <= LARGEST_NUMBER:
        raise ModError(f"{what} must be from {least:,} to {LARGEST_NUMBER:,}, not {number:,}.")
    return number


def clamped(number: int) -> int:
    return min(max(number, -LARGEST_NUMBER), LARGEST_NUMBER)


def checked_extra(steps: Any, what: str = "a cost") -> float:
    if isinstance(steps, (int, float)) and 0 <= steps <= MAX_EXTRA_COST:
        return float(steps)
    raise ModError(f"{what} cannot be {steps!r}. Use extra steps, from 0 to {MAX_EXTRA_COST:g}.")
