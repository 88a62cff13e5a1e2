"""Keeps what a mod writes through views, and holds through them, within its limits.

Measuring takes as long as the data is large, so both are measured only after enough was written.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

from modhost.bridge.handles import Handles
from modhost.core.ownership.owner import current_owner
from modhost.core.values.data import size_of

_MEASURE_EVERY: Final = 1 / 16
"""The share of a limit that may be written before the next measurement."""
_REMEMBERED_FIELDS: Final = 4096
_SLOT_BYTES: Final = 16


@dataclass
class _Growth:
    """What has happened to a field's value since it was measured."""

    room: float = 0
    """How many more bytes may be added before it is measured again."""
    repeats: int = 0
    """At least as many as the times that a row stands in a further place."""


_growth: Final[dict[int, _Growth]] = {}
"""By the value's id, since a list has no weak reference. An unknown value is measured."""


def note_repeat(value: object) -> None:
    """Record that a row of a field's value has been written to another place in it."""
    if growth := _growth.get(id(value)):
        growth.repeats += 1


def check_growth(value: object, depth: int, container: object, size: int, title: str) -> None:
    """Refuse to add `size` bytes to a container at `depth` in a value, if that is too large."""
    growth = _growth.get(id(value)) or _Growth()
    # A row that stands in several places grows in each.
    growth.room -= min(size * (1 + growth.repeats) ** (depth - 1), growth.room + 1)
    if growth.room >= 0:
        return
    limits, problem = current_owner().limits, f"{title} would be too large"
    total = size_of(value, limits.value_bytes)
    limits.check("value_bytes", total + size, problem)
    rows = list(_rows([value]))
    if not (places := sum(row is container for row in rows)):  # It was removed from the field.
        total, places = size_of(container, limits.value_bytes), 1
    total += places * size
    limits.check("value_bytes", total, problem)
    if len(_growth) >= _REMEMBERED_FIELDS:
        _growth.clear()
    room = min(limits.value_bytes - total, limits.value_bytes * _MEASURE_EVERY)
    _growth[id(value)] = _Growth(room, len(rows) - len(set(map(id, rows))))


def note_written(handles: Handles, size: int) -> None:
    """Count bytes that a mod has sent. Now and then, weigh what only its views keep alive."""
    handles.unweighed += size
    if handles.unweighed <= current_owner().limits.memory_bytes * _MEASURE_EVERY:
        return
    handles.unweighed = 0
    held = {number: handle.held for number, handle in list(handles.by_number.items())}
    views = {number: each for number, each in held.items() if hasattr(type(each), "kept_alive")}
    seen: set[int] = set()
    in_fields = [view.root.current() for view in views.values() if not view.root.is_copy]
    _weight(in_fields, seen)
    for number, view in views.items():
        view.weight = _weight(view.kept_alive(), seen)
        handles.weigh(number)
    for identity in {view.root.identity for view in views.values()}:
        handles.weigh(handles.by_identity.get(identity, 0))


def note_view(handles: Handles, view: Any, limit: int) -> None:
    """Count what is written through a field's view, which a guest is about to be given."""

    def on_grow(size: int) -> None:
        handles.add_weight(identity, size)
        note_written(handles, size)

    root = view.root
    identity, root.on_grow = root.identity, on_grow
    if root.is_copy and view.identity == id(root.value):
        note_written(handles, size_of(root.value, limit))


def _rows(pending: list[Any]) -> Iterator[Any]:
    """Yield each list, dict and set, once for each place that it stands in."""
    while pending:
        if isinstance(item := pending.pop(), list | dict | set | tuple):
            pending += item.values() if isinstance(item, dict) else item
            if not isinstance(item, tuple):
                yield item


def _weight(pending: list[Any], seen: set[int]) -> int:
    """Estimate the bytes of what is not in `seen`, and add it there."""
    size = 0
    while pending:
        item = pending.pop()
        if isinstance(item, int | float) or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, list | dict | set | tuple):
            items = [*item, *item.values()] if isinstance(item, dict) else item
            size += _SLOT_BYTES * (len(items) + 4)
            pending += items
        elif isinstance(item, str | bytes):
            size += len(item)
        elif hasattr(type(item), "nbytes"):
            size += item.nbytes
    return size
