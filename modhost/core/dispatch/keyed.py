"""Callbacks kept by key: commands, exports, actions, listeners, triggers and patches."""

import functools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Generic, TypeVar, cast

from modhost.core.dispatch.callbacks import Callback, CallbackList, load_order

K = TypeVar("K", bound=Hashable)
C = TypeVar("C", bound=Callback)


class KeyedCallbacks(Generic[K, C]):
    """A `CallbackList` for each key. A key is removed with its last callback."""

    def __init__(self, order: Callable[[Callback], Any] = load_order) -> None:
        self._order = order
        self._lists: dict[K, CallbackList] = {}

    def __iter__(self) -> Iterator[K]:
        return iter(self._lists)

    def __len__(self) -> int:
        return len(self._lists)

    def __contains__(self, key: object) -> bool:
        return key in self._lists

    def add(self, key: K, callback: C) -> C:
        """Add a callback to its owner's scope and to the key's list, and return it."""
        callback.hold()
        if (callbacks := self._lists.get(key)) is None:
            callbacks = self._lists[key] = CallbackList(callback.name, self._order)
            callbacks.on_empty = functools.partial(self._lists.pop, key)
        callbacks.insert(callback)
        return callback

    def get(self, key: K) -> CallbackList | None:
        """Return the key's list, or None if it has no callbacks."""
        return self._lists.get(key)

    def all(self, key: K) -> list[C]:
        """Return the key's callbacks in order."""
        return cast("list[C]", [*self._lists.get(key, ())])

    def first(self, key: K) -> C | None:
        """Return the key's first callback, or None."""
        return cast("C | None", next(iter(self._lists.get(key, ())), None))
