"""A collection that tells of its future members too."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.expose import expose
from modhost.core.owner import Registration

T = TypeVar("T")


class LiveCollection(Generic[T]):
    """Objects by identity, in the order they joined. `mod.each` takes one."""

    def __init__(self) -> None:
        self._members: dict[int, T] = {}
        self._watchers = CallbackList("each")

    @expose
    def __iter__(self) -> Iterator[T]:
        return iter(list(self._members.values()))

    @expose
    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, member: object) -> bool:
        return id(member) in self._members

    def add(self, member: T) -> None:
        """Adds a member and tells the watchers, so add it only when it is whole."""
        if member not in self:
            self._members[id(member)] = member
            for watcher in self._watchers:
                if member in self:
                    watcher(member)

    def discard(self, member: T) -> None:
        self._members.pop(id(member), None)

    def each(self, fn: Callable[[T], object]) -> Registration:
        """Calls `fn` for every member, present and future.

        An error on a present member reaches the caller. One on a later member is a fault.
        """
        watcher = self._watchers.add(fn)
        try:
            for member in self:
                if member in self:
                    watcher.invoke(member)
        except BaseException:
            watcher.cancel()
            raise
        return watcher
