"""Plain data as JSON, extended with integer keys, infinities and NaN.

A mapping with an integer key, or with the key "$", is `{"$": "mapping", "items": [[key, value]]}`.
A float that is not finite is `{"$": "inf"}`, `{"$": "-inf"}` or `{"$": "nan"}`.
"""

import json
import math
from collections.abc import Callable
from typing import Any, Final

_TAG: Final = "$"
_ONLY_TEXT: Final = frozenset({str})
_AS_THEY_ARE: Final = frozenset({type(None), bool, int, str})


def dumps(value: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    """Encode plain data. Raise `TypeError`, `ValueError` or `RecursionError` for other values."""
    return json.dumps(
        _tagged(value), separators=(",", ":"), allow_nan=False, default=default
    ).encode()


def loads(text: str | bytes) -> Any:
    """Decode what `dumps` wrote. Raise `ValueError` or `RecursionError` for other text."""
    return json.loads(text, object_hook=_untagged)


def _tagged(value: Any) -> Any:
    if isinstance(value, dict):
        if _TAG not in value and _ONLY_TEXT.issuperset(map(type, value)):
            return {
                key: item if type(item) in _AS_THEY_ARE else _tagged(item)
                for key, item in value.items()
            }
        if not all(isinstance(key, str | int) for key in value):
            raise TypeError("a mapping's keys must be strings or integers")
        return {_TAG: "mapping", "items": [[key, _tagged(item)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return value if _AS_THEY_ARE.issuperset(map(type, value)) else list(map(_tagged, value))
    if isinstance(value, float) and not math.isfinite(value):
        return {_TAG: str(value)}
    return value


def _untagged(mapping: dict[str, Any]) -> Any:
    if _TAG not in mapping:
        return mapping
    match mapping:
        case {"$": "inf" | "-inf" | "nan" as name}:
            return float(name)
        case {"$": "mapping", "items": list(items)} if all(map(_is_item, items)):
            return dict(items)
    raise ValueError(f'an object with the key "{_TAG}" is not one of the known kinds')


def _is_item(item: object) -> bool:
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str | int)
