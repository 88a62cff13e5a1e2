"""A collection that notifies watchers of new members."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from modhost.core.dispatch.callbacks import WATCHER_NAME, CallbackList
from modhost.core.exposure.expose import expose
from modhost.core.ownership.owner import Registration
from modhost.core.ownership.restorable import repeatable

T = TypeVar("T")


class LiveCollection(Generic[T]):
    """A set of objects, by identity and in a stable order, that `mod.each` can watch."""

    def __init__(self, order: Callable[[], Iterable[object]] | None = None) -> None:
        """`order` returns at least the members, in order. By default that is the order added."""
        self._order = order
        self._members: dict[int, T] = {}
        self._watchers = CallbackList(WATCHER_NAME)
        self._suspended: dict[int, tuple[T, set[int]]] = {}
        """Each suspended member, with the serials of the watchers that have seen it."""

    @expose
    def __iter__(self) -> Iterator[T]:
        members = self._members
        ids = members if self._order is None else map(id, self._order())
        return iter([members[each] for each in ids if each in members])

    @expose
    def __len__(self) -> int:
        return len(self._members)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the watchers out of copies and pickles, and the identities that keys hold."""
        suspended = [member for member, _ in self._suspended.values()]
        members = {"_members": list(self._members.values()), "_suspended": suspended}
        return {**vars(self), **members, "_watchers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _watchers=CallbackList(WATCHER_NAME))
        self._members = {id(member): member for member in state["_members"]}
        self._suspended = {id(member): (member, set()) for member in state["_suspended"]}

    def __contains__(self, member: object) -> bool:
        return id(member) in self._members

    def add(self, member: T) -> None:
        """Add a member and call the watchers, so add it only once it is fully built."""
        if member not in self:
            self._members[id(member)] = member
            _, seen_by = self._suspended.pop(id(member), (member, ()))
            for watcher in self._watchers:
                if member in self and watcher.serial not in seen_by:
                    watcher(member)

    def discard(self, member: T) -> None:
        """Remove a member, if it is present."""
        self._members.pop(id(member), None)
        self._suspended.pop(id(member), None)

    def suspend(self, member: T) -> None:
        """Remove a member for now. When it is added again, only newer watchers are called."""
        if member in self:
            del self._members[id(member)]
            self._suspended[id(member)] = member, {watcher.serial for watcher in self._watchers}

    @repeatable
    def each(self, fn: Callable[[T], object]) -> Registration:
        """Call `fn` for every member, present and future.

        An error on a present member is raised to the caller. One on a later member is a fault.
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
