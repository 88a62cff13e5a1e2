"""Recognizing, comparing and updating the containers that a mod may change in place."""

import itertools
from typing import Any

from modhost.core.errors import ModError
from modhost.core.exposure.expose import has_members
from modhost.core.text import shorten
from modhost.core.values.converters import converter_for, key_order
from modhost.core.values.schemas import NOT_A_NUMBER


def is_container(value: Any) -> bool:
    """Return whether a mod sees a value as a table of its items."""
    converter = converter_for(type(value))
    if converter is None or has_members(type(value)):
        return False
    return value.ndim > 0 if converter.view == "array" else converter.kind in ("list", "mapping")


def view_kind(value: object) -> str | None:
    """Return the kind of live view through which a value is changed, if it has one."""
    converter = converter_for(type(value))
    return converter.view if converter and is_container(value) else None


def are_equal(first: Any, second: Any) -> bool:
    """Like `==`, for values that may be or hold arrays."""
    if view_kind(first) == "array":
        return bool(first.shape == getattr(second, "shape", None) and (first == second).all())
    try:
        return bool(first == second)
    except ValueError:  # There are arrays inside.
        return False


def merged(old: Any, new: Any) -> Any:
    """Return a value equal to `new` that reuses `old`'s containers, so their views stay live."""
    if old is new or not isinstance(old, type(new)):
        return new
    if isinstance(new, dict):
        fields = {key: merged(old.get(key), item) for key, item in new.items()}
        old.clear()
        for key, item in fields.items():  # A Counter's `update` would add.
            old[key] = item
    elif isinstance(new, set):
        old.clear()
        old.update(new)
    elif isinstance(new, list | tuple):
        items = list(map(merged, _distinct(old), new))
        if isinstance(old, tuple):
            return old if are_equal(list(old), items) else new
        old[:] = items
    else:
        return new
    return old


def replace_inside(container: Any, old: object, new: object, depth: int) -> None:
    """Replace `old` with `new` in the lists and dicts down to `depth`."""
    if depth and isinstance(container, list | dict):
        for key in list(container) if isinstance(container, dict) else range(len(container)):
            if container[key] is old:
                container[key] = new
            else:
                replace_inside(container[key], old, new, depth - 1)


def as_cells(values: Any, like: Any, title: str) -> Any:
    """Return values as an array of the shape and type of `like`, unless that would change one."""
    import numpy

    given, kind = numpy.asarray(values, dtype=object), like.dtype.kind
    types: set[type] = {bool} if kind == "b" else {str} if kind == "U" else {int, float}
    try:
        if given.shape == like.shape and types.issuperset(map(type, given.flat)):
            if kind in "iu":  # numpy 1 would wrap an integer around, with a warning.
                held = numpy.iinfo(like.dtype)
                if given.min(initial=0) < held.min or given.max(initial=0) > held.max:
                    raise OverflowError
            with numpy.errstate(all="ignore", over="raise"):
                cells = given.astype(float if kind == "f" else like.dtype).astype(like.dtype)
            if kind == "f" and (numpy.isnan(cells) & ~numpy.isnan(like)).any():
                raise ModError(f"{title} {NOT_A_NUMBER}")
            if kind == "f" or cells.tolist() == given.tolist():
                return cells
    except (ValueError, TypeError, ArithmeticError):
        pass
    shape = " by ".join(map(str, like.shape[1:])) or "one"
    shown = shorten(repr(values[0] if len(values) == 1 else values), 60)
    raise ModError(f"{title} holds {like.dtype} values, {shape} at each index, so not {shown}.")


def keys_after(keys: list[Any], previous: Any) -> list[Any]:
    """Return the sorted keys that follow `previous`, which need not be among them."""
    if previous in keys:
        return keys[keys.index(previous) + 1 :]
    return [key for key in keys if key_order(key) >= key_order(previous)]


def _distinct(items: Any) -> Any:
    """Yield each item once, with None for a repeat and after the last."""
    seen: set[int] = set()
    for item in items:
        yield None if id(item) in seen else item
        seen.add(id(item))
    yield from itertools.repeat(None)
