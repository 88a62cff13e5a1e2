"""The state as a format 1 recording compares it."""

import contextlib
from typing import Any, Final

_SCALARS: Final = (type(None), bool, int, float, str)
_MAX_DEPTH: Final = 64
_MAX_ITEMS: Final = 4_000_000


def as_format_1(storage: dict[Any, Any]) -> dict[Any, Any]:
    """Return storage as a tree, without the keys that format 1 could not store."""
    kept = {}
    for key, value in storage.items():
        with contextlib.suppress(ValueError):
            kept.update(_tree({key: value}, 0, [0]))
    return kept


def is_world_record(part: str) -> bool:
    """Return whether a part is in the world's record of what mods added, which format 1 lacks."""
    return part.startswith("game.mods")


def _tree(value: Any, depth: int, count: list[int]) -> Any:
    if type(value) in _SCALARS:
        return value
    if not isinstance(value, dict | list) or depth > _MAX_DEPTH or count[0] > _MAX_ITEMS:
        raise ValueError
    count[0] += len(value)
    if isinstance(value, list):
        return [_tree(item, depth + 1, count) for item in value]
    if not all(type(key) in (str, int) for key in value):
        raise ValueError
    return {key: _tree(item, depth + 1, count) for key, item in value.items()}
