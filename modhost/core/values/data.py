"""Measuring and copying data that may refer to game objects."""

from collections.abc import Callable
from typing import Any, Final

from pydantic import BaseModel

from modhost.core.exposure.expose import Field
from modhost.core.exposure.foreign import TableReference

SCALARS: Final = frozenset({int, float, bool, type(None)})
_ITEM_BYTES: Final = 16
_OBJECT_BYTES: Final = 48


class Record:
    """Data whose fields are its `__dict__`. Unlike a game object, it is copied."""

    __slots__ = ()

    def __describe_field__(self, key: str) -> tuple[Field, Callable[[Any], object] | None]:
        """Return a field's type, and what checks the record after a change in place."""
        return Field(lambda: Any, writable=True), None

    def clone(self) -> Any:
        raise NotImplementedError


def size_of(value: object, limit: float) -> int:
    """Estimate the bytes of a deep copy. Counting stops past `limit`, so a cycle ends it too."""
    size, pending = _ITEM_BYTES, [value]
    while pending and size <= limit:
        item: Any = pending.pop()
        if type(item) in SCALARS:
            continue
        size += _OBJECT_BYTES
        if isinstance(item, (str, bytes)):
            size += len(item)
        elif isinstance(item, (list, tuple, set)):
            size += _ITEM_BYTES * len(item)
            pending += item
        elif isinstance(item, (dict, Record, BaseModel)):
            fields = item if isinstance(item, dict) else vars(item)
            size += 4 * _ITEM_BYTES * len(fields)
            pending += (*fields, *fields.values())
    return size


def deep_copy(value: Any, convert: Callable[[Any], Any] | None = None) -> Any:
    """Copy containers and records, and keep game objects.

    With `convert`, anything but a scalar, a string or a built-in container is passed to it. It
    returns data to copy instead, or the value itself to keep that.
    """
    kind = type(value)
    if kind in SCALARS or kind is str:
        return value
    if kind is dict:
        return {key: deep_copy(item, convert) for key, item in value.items()}
    if kind is list or kind is tuple:
        return kind([deep_copy(item, convert) for item in value])
    if kind is set:
        return set(map(deep_copy, value))  # A converted member might not be hashable.
    if convert is not None:
        return value if (converted := convert(value)) is value else deep_copy(converted, convert)
    if isinstance(value, Record):
        return value.clone()
    if isinstance(value, BaseModel):
        return value.model_copy(update=deep_copy(vars(value)))
    return value


def without_references(value: Any) -> Any:
    """Return data with a copy in place of each table that another mod holds, or else as it is."""
    found = []

    def copy(item: Any) -> Any:
        if not isinstance(item, TableReference):
            return item
        found.append(item)
        return item.__copy__()

    try:
        copied = deep_copy(value, copy)
    except RecursionError:  # It contains itself, so it is no plain data either way.
        return value
    return copied if found else value
