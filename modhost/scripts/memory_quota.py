"""Limiting the memory of a mod's actions, scripts and service data, which the host holds."""

import weakref
from collections.abc import Callable
from typing import Final

from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.values.data import size_of

_OVERHEAD: Final = 300


class _Account:
    """The bytes that one mod is charged for."""

    used = 0

    def refund(self, size: int) -> None:
        self.used -= size


_accounts: Final[weakref.WeakKeyDictionary[Owner, _Account]] = weakref.WeakKeyDictionary()


def charge(
    holder: object, data: object = None, owner: Owner | None = None, *, size: int = 0
) -> Callable[[], object]:
    """Charge a mod for `data` plus `size` bytes, until `holder` dies or the result is called."""
    owner = owner or current_owner()
    if not owner.is_mod:
        return lambda: None
    account, limits = _accounts.setdefault(owner, _Account()), owner.limits
    size += _OVERHEAD + size_of(data, limits.memory_bytes)
    limits.check("memory_bytes", account.used + size, "its scripts and services hold too much")
    account.used += size
    return weakref.finalize(holder, account.refund, size)
