"""Converting the data that events carry, and limiting its size."""

from typing import Annotated, Any, Final, TypeAlias

from pydantic import AfterValidator

from modhost.core.ownership.owner import current_owner
from modhost.core.values.data import Record, deep_copy, size_of


def check_size(value: object) -> None:
    """Raise `LimitError` if a mod is running and `value` exceeds `Limits.value_bytes`."""
    if (owner := current_owner()).is_mod:
        size = size_of(value, owner.limits.value_bytes)
        owner.limits.check("value_bytes", size, "an event is too large, or contains itself")


def _field_from_lua(value: Any) -> Any:
    """Replace nested events with their fields, or a mod could link events without limit."""
    check_size(value)
    return deep_copy(value, lambda each: vars(each) if isinstance(each, Record) else each)


def _from_lua(value: Any) -> Any:
    if not isinstance(value, Record):
        return _field_from_lua(value)
    check_size(value)
    return value


FROM_LUA: Final = AfterValidator(_from_lua)
"""Annotates a parameter that takes an event or its fields. Only Lua's arguments are checked."""
FieldValue: TypeAlias = Annotated[Any, AfterValidator(_field_from_lua)]
