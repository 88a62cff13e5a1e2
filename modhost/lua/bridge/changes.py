"""An export's results and changes as one flat list, which is how changes.lua has them."""

from typing import Any, NamedTuple

from modhost.bridge.changes import apply
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import REMOVED, Changed, Results, TableChange
from modhost.core.values.converters import as_key, key_order


class Reply(NamedTuple):
    """What a Lua caller is sent, and the containers of its call."""

    values: list[Any]
    tables: list[Any]


def to_lua(tables: list[Any], result: Any, changes: list[TableChange]) -> Any:
    """Return an export's outcome for the Lua mod whose arguments had these containers."""
    if not changes and (result is None or type(result) in (bool, int, float, str)):
        return result
    values = [len(result), *result] if type(result) is Results else [1, result]
    numbers = {id(each): number for number, each in enumerate(tables, 1)}
    for change in changes:
        if (number := numbers.get(id(change.container))) is None:
            apply([change])  # It is the copy of a view, which may be among the results.
            continue
        for key, item in change.items.items():
            values += number, key, None if item is REMOVED else item
    return Reply(values, tables)


def from_lua(values: list[Any], tables: list[Any]) -> Changed:
    """Return the outcome of a Lua export whose arguments had these containers."""
    count, *rest = values
    triples = zip(*[iter(rest[count:])] * 3, strict=True)
    by_table: dict[int, dict[Any, Any]] = {}
    # Lua finds them in an order that differs from one process to the next.
    for number, key, item in sorted(triples, key=lambda each: (each[0], key_order(each[1]))):
        if isinstance(key, dict):
            raise ModError("it has used a table as a key in its caller's table. Use a string.")
        by_table.setdefault(number, {})[as_key(key)] = REMOVED if item is None else item
    result = Results(rest[:count]) if count > 1 else rest[0] if count else None
    return Changed(result, [TableChange(tables[n - 1], items) for n, items in by_table.items()])
