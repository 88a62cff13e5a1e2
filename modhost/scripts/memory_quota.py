"""Bounds what the host keeps for a mod: its actions, its scripts and its services' data."""

import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from modhost.core.owner import Owner, current_owner

_OVERHEAD: Final = 300


@dataclass
class _Account:
    used: int = 0

    def refund(self, size: int) -> None:
        self.used -= size


_accounts: Final[weakref.WeakKeyDictionary[Owner, _Account]] = weakref.WeakKeyDictionary()


def charge(holder: object, size: int, owner: Owner | None = None) -> Callable[[], object]:
    """Counts `size` bytes against a mod until `holder` is gone, or the result is called."""
    owner = owner or current_owner()
    if not owner.is_mod:
        return lambda: None
    account, size = _accounts.setdefault(owner, _Account()), size + _OVERHEAD
    if account.used + size > owner.limits.memory_bytes:
        raise owner.limits.exceeded("memory_bytes", "its scripts and services hold too much")
    account.used += size
    return weakref.finalize(holder, account.refund, size)


def footprint(*values: object) -> int:
    """The bytes that plain data takes now. Shared parts count once, other objects as shells."""
    size, seen, left = 0, set(), list(values)
    while left:
        value = left.pop()
        if id(value) not in seen:
            seen.add(id(value))
            size += sys.getsizeof(value)
            if isinstance(value, dict):
                left += [*value, *value.values()]
            elif isinstance(value, list | tuple):
                left += value
    return size
