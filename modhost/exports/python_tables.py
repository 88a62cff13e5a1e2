"""What other mods do to a Python mod's dict of functions. shared_tables.lua is its Lua twin."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.exposure.foreign import ForeignObject

MAPPINGS: Final = frozenset({dict, defaultdict, OrderedDict, Counter})


class PythonTable(ForeignObject):
    """A dict with a function in it, or a dict or a list inside one. Its indexes start at 1."""

    def __init__(self, value: Any) -> None:
        self.value: Final = value

    @property
    def identity(self) -> int:
        return id(self.value)

    def operator(self) -> Callable[..., Any]:
        return _operate

    def contents(self) -> Any:
        return self.value

    def methods(self) -> dict[str, Any]:
        return {name: each for name, each in self.value.items() if callable(each)}


def _operate(table: Any, name: str, *args: Any) -> Any:
    if name not in _OPERATIONS:
        raise ModError("this table is a Python dict, which has no operators and cannot be called.")
    return _OPERATIONS[name](table, *args)


def item_of(table: Any, key: Any) -> Any:
    """Return an item itself, or None. A sequence's indexes start at 1."""
    if isinstance(table, dict):
        return table.get(key)
    return table[key - 1] if type(key) is int and 1 <= key <= len(table) else None


def _index(table: Any, key: Any) -> Any:
    value = item_of(table, key)
    if type(value) is set:  # It would cross as a copy, and a change to that would be lost.
        return frozenset(value)
    return PythonTable(value) if type(value) in MAPPINGS or type(value) is list else value


def _set(table: Any, key: Any, value: Any) -> None:
    if isinstance(table, dict):
        table.pop(key, None) if value is None else table.update({key: value})
    elif type(key) is not int or not 1 <= key <= len(table) + 1:
        raise ModError(f"this list has {len(table)} items, so it has no place {key!r}.")
    else:
        table[key - 1 : key] = [] if value is None and key >= len(table) else [value]


def _length(table: Any) -> int:
    if not isinstance(table, dict):
        return len(table)
    return next(count for count in range(len(table) + 1) if count + 1 not in table)


def _list(table: Any) -> list[Any]:
    if not isinstance(table, list):
        raise ModError("this table is a Python dict, and not a list. Assign to its keys.")
    return table


def _take_back(table: Any, key: Any, value: Any, replaced: Any, hidden: Any) -> None:
    def is_value(item: Any) -> bool:
        return type(item) is type(value) and item == value  # An array's `==` gives no bool.

    if isinstance(table, list) and hidden is None:
        table[:] = [each for each in table if not is_value(each)]
    elif is_value(item_of(table, key)):
        _set(table, key, replaced)


_OPERATIONS: Final[dict[str, Callable[..., Any]]] = {
    "index": _index,
    "rawget": _index,
    "newindex": _set,
    "len": _length,
    "keys": lambda table: list(table if isinstance(table, dict) else range(1, len(table) + 1)),
    "shape": lambda table: "list" if not isinstance(table, dict) else "table" if table else "empty",
    "tostring": lambda table: "table",
    "insert": lambda table, index, value: _list(table).insert(index - 1, value),
    "remove": lambda table, index: _list(table).__delitem__(index - 1),
    "take_back": _take_back,
}
