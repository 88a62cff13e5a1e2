"""Copying and weighing the data that events carry."""

from enum import Enum
from typing import Annotated, Any, Final, TypeAlias

from pydantic import AfterValidator, BaseModel

from modhost.core.owner import current_owner

_ITEM_BYTES: Final = 64
SCALARS: Final = frozenset({int, float, bool, type(None)})


class Record:
    """Data whose fields are its `__dict__`, unlike a game object, whose identity is its meaning."""

    __slots__ = ()

    def clone(self) -> Any:
        raise NotImplementedError

    def __weight__(self) -> int:
        return weigh(self, current_owner().limits.value_bytes)


def weigh(value: object, limit: int) -> int:
    """Roughly the bytes of a copy, which shares nothing. It stops past `limit`, so cycles end."""
    size, pending = _ITEM_BYTES, [value]
    while pending and size <= limit:
        item: Any = pending.pop()
        if type(item) in SCALARS:
            continue
        if isinstance(item, (str, bytes)):
            size += len(item)
        elif isinstance(item, (list, tuple, set)):
            size += _ITEM_BYTES * len(item)
            pending += item
        elif isinstance(item, (dict, Record, BaseModel)):
            fields = item if isinstance(item, dict) else vars(item)
            size += 2 * _ITEM_BYTES * len(fields)
            pending += (*fields, *fields.values())
    return size


def check_size(value: object) -> None:
    owner = current_owner()
    limits = owner.limits
    if owner.is_mod and weigh(value, limits.value_bytes) > limits.value_bytes:
        raise limits.exceeded("value_bytes", "an event is too large, or holds itself")


def copy_value(value: Any) -> Any:
    """Copies data, and keeps game objects."""
    kind = type(value)
    if kind in SCALARS or kind is str:
        return value
    if kind is dict:
        return {key: copy_value(item) for key, item in value.items()}
    if kind is list or kind is tuple or kind is set:
        return kind(map(copy_value, value))
    if isinstance(value, Record):
        return value.clone()
    if isinstance(value, BaseModel):
        return value.model_copy(update=copy_value(vars(value)))
    return value


def as_data(value: Any) -> Any:
    """A copy without the sender's own classes."""
    if isinstance(value, Record | BaseModel):
        value = vars(value)
    if isinstance(value, dict):
        return {key: as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_data, value))
    return value.value if isinstance(value, Enum) else copy_value(value)


def _from_lua(value: Any) -> Any:
    """An event inside a field becomes its fields, or events could be linked without bound."""
    check_size(value)
    return value if isinstance(value, Record) else _flatten(value)


def _flatten(value: Any) -> Any:
    if isinstance(value, Record):
        value = vars(value)
    if type(value) is dict:
        return {key: _flatten(item) for key, item in value.items()}
    return list(map(_flatten, value)) if type(value) is list else value


def _field_from_lua(value: Any) -> Any:
    return _from_lua([value])[0]


FROM_LUA: Final = AfterValidator(_from_lua)
"""Annotates a parameter that takes an event or its fields. Only Lua's arguments are checked."""
FieldValue: TypeAlias = Annotated[Any, AfterValidator(_field_from_lua)]
