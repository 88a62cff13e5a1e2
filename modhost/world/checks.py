"""Checks on the fields of definitions, whether `define` or a patch gives them."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeAlias

from modhost import ModError
from modhost.world.limits import LARGEST_NUMBER

Fields: TypeAlias = dict[str, Any]


def table(value: Any, what: str) -> Fields:
    """`value` as a dict by name. An empty Lua table serves, whichever way it was read."""
    if value is None or value == []:
        return {}
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        raise ModError(f"{what} must be a table of values by name, not {value!r:.60}.")
    return dict(value)


def number(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ModError(f"{what} must be a number, not {value!r:.60}.")
    if not abs(value) <= LARGEST_NUMBER:
        raise ModError(f"{what} must be from {-LARGEST_NUMBER:,} to {LARGEST_NUMBER:,}.")
    return value


def flag(value: Any, what: str) -> bool:
    if not isinstance(value, bool):
        raise ModError(f"{what} must be true or false, not {value!r:.60}.")
    return value


def refuse_misspelt(name: str, known: Collection[str], what: str) -> None:
    """For where any name is allowed, so that `defense` would silently do nothing."""
    if name not in known and (close := get_close_matches(name, known, 1, 0.85)):
        raise ModError(f"'{name}' is no {what}. Did you mean '{close[0]}'?")
