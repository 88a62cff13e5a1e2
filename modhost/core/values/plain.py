"""Plain data: what storage holds, and what a snapshot can copy."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import INTEGER_BITS, Limits
from modhost.core.values.converters import converter_for

_SCALARS: Final = (type(None), bool, float, str)


def copy_plain(value: Any, what: str, limits: Limits, *, tuples: bool = False) -> Any:
    """Copy plain data: none, booleans, numbers, strings, lists and mappings by string or integer.

    With `tuples`, a tuple becomes a list. Storage refuses one, as it would not come back as it was.
    """
    return _Copier(what, limits, tuples).copy(value)


def copy_storage(
    storage: dict[Any, Any], limits: Limits, on_error: Callable[[ModError], None]
) -> dict[Any, Any]:
    """Copy every key whose value is plain data, and call `on_error` for each of the others."""
    copy: dict[Any, Any] = {}
    for key, value in list(storage.items()):
        try:
            copy.update(copy_plain({key: value}, "mod.storage", limits))
        except ModError as error:
            on_error(error)
    return copy


def update_in_place(target: Any, contents: Any, seen: set[int] | None = None) -> Any:
    """Make a dict or list equal to `contents`, keeping the identity of containers in both."""
    seen = set() if seen is None else seen
    kind: Any = type(contents)
    if target is contents:
        return target
    if kind not in (dict, list) or not isinstance(target, kind) or id(target) in seen:
        return contents
    seen.add(id(target))
    old = dict(target if kind is dict else enumerate(target))
    target.clear()
    if kind is dict:
        target.update(
            {key: update_in_place(old.get(key), new, seen) for key, new in contents.items()}
        )
    else:
        target.extend(update_in_place(old.get(at), new, seen) for at, new in enumerate(contents))
    return target


class _Copier:
    """One call of `copy_plain`, which knows where in the value it is."""

    def __init__(self, what: str, limits: Limits, tuples: bool) -> None:
        self._what = what
        self._limits = limits
        self._containers = (dict, list, tuple) if tuples else (dict, list)
        self._keys: list[str | int] = []
        self._size = 0

    def copy(self, value: Any) -> Any:
        if not isinstance(value, self._containers):
            return value if type(value) in _SCALARS else self._scalar(value)
        if len(self._keys) > self._limits.value_depth:
            problem = f"{self._path()} contains itself or nests too deeply"
            raise self._limits.exceeded("value_depth", problem)
        # Shared parts count each time. Not `size_of`, which would refuse data that old saves hold.
        self._size += 4 * len(value)
        if self._size > self._limits.value_bytes:
            raise self._limits.exceeded("value_bytes", f"{self._path()} is too large")
        copy = {}
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, bool) or not isinstance(key, (str, int)):
                raise self._not_plain(f"has a key of type {type(key).__name__}")
            self._keys.append(key if type(key) is str else self._scalar(key))
            copied = item if type(item) in _SCALARS else self.copy(item)
            copy[self._keys.pop()] = copied
        return copy if isinstance(value, dict) else list(copy.values())

    def _scalar(self, value: Any) -> Any:
        """Convert a value such as an enum's member to the plain scalar that stands for it."""
        converter = converter_for(type(value))
        if isinstance(value, int | float | str) and converter is not None:
            value = converter.to_plain(value)
        if type(value) is int and value.bit_length() > INTEGER_BITS.value:
            raise INTEGER_BITS.exceeded(f"{self._path()} has an integer of too many bits")
        if type(value) is int or type(value) in _SCALARS:
            return value
        raise self._not_plain(f"is of type {type(value).__name__}")

    def _path(self) -> str:
        return self._what + "".join(f"[{key!r}]" for key in self._keys)[:200]

    def _not_plain(self, problem: str) -> ModError:
        return ModError(
            f"{self._path()} {problem}, which cannot be stored. Keep only none, "
            "booleans, numbers, strings, lists, and mappings with string or integer keys."
        )
