"""Plain data: what storage holds, and what a snapshot can copy."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import Limits

_SCALARS: Final = (type(None), bool, float, str)
_LONGEST_INTEGER: Final = 10_000  # In bits. Python refuses to read much longer ones.


class _NotPlainError(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path = ""


def copy_plain(value: Any, what: str, limits: Limits, *, tuples: bool = False) -> Any:
    """A deep copy of none, booleans, numbers, strings, lists, and mappings by string or integer.

    With `tuples`, a tuple becomes a list. Storage refuses one, as it would not come back as it was.
    """
    try:
        return _Copier(limits, tuples).copy(value, 0)
    except _NotPlainError as error:
        raise ModError(
            f"{what}{error.path[:200]} {error.problem}, which cannot be stored. Keep only none, "
            "booleans, numbers, strings, lists, and mappings with string or integer keys."
        ) from None


def copy_storage(
    storage: dict[Any, Any], limits: Limits, on_error: Callable[[ModError], None]
) -> dict[Any, Any]:
    """A copy of every key that is plain. `on_error` hears of each of the others."""
    copy: dict[Any, Any] = {}
    for key, value in list(storage.items()):
        try:
            copy.update(copy_plain({key: value}, "mod.storage", limits))
        except ModError as error:
            on_error(error)
    return copy


def refill(target: Any, contents: Any, refilled: set[int] | None = None) -> Any:
    """Makes a dict or list equal to `contents`, keeping the identity of what is in both."""
    refilled = set() if refilled is None else refilled
    kind: Any = type(contents)
    if kind not in (dict, list) or not isinstance(target, kind) or id(target) in refilled:
        return contents
    refilled.add(id(target))
    old = dict(target if kind is dict else enumerate(target))
    target.clear()
    if kind is dict:
        target.update({key: refill(old.get(key), new, refilled) for key, new in contents.items()})
    else:
        target.extend(refill(old.get(at), new, refilled) for at, new in enumerate(contents))
    return target


class _Copier:
    def __init__(self, limits: Limits, tuples: bool) -> None:
        self._containers = (dict, list, tuple) if tuples else (dict, list)
        self._depth = limits.value_depth
        self._room = limits.value_bytes  # Shared parts are copied each time, so count them.

    def copy(self, value: Any, depth: int) -> Any:
        if type(value) in _SCALARS:
            return value
        if not isinstance(value, self._containers):
            return _scalar(value)
        if depth > self._depth:
            raise _NotPlainError("contains itself or nests deeper than Limits.value_depth")
        self._room -= 4 * len(value)
        if self._room < 0:
            raise _NotPlainError("is larger than Limits.value_bytes")
        key: Any = None
        try:
            copy = {}
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                if isinstance(key, bool) or not isinstance(key, str | int):
                    raise _NotPlainError(f"has a key of type {type(key).__name__}")
                copy[_scalar(key)] = self.copy(item, depth + 1)
        except _NotPlainError as error:
            error.path = f"[{key!r}]{error.path}"
            raise
        return copy if isinstance(value, dict) else list(copy.values())


def _scalar(value: Any) -> Any:
    """An instance of a subclass, such as an enum's member, as the plain type."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        if value.bit_length() > _LONGEST_INTEGER:
            raise _NotPlainError("is an integer of thousands of digits")
        return int(value)
    if isinstance(value, float):
        return float(value)
    raise _NotPlainError(f"is of type {type(value).__name__}")
