"""A function that one mod has put into another's table, which leaves with the first mod."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final
from weakref import WeakSet

from modhost.core.ownership.owner import GAME, Owner, Registration, acting_as
from modhost.core.ownership.restorable import repeatable
from modhost.exports.shared_tables import SharedTable, SharedView, value_of

_stacked: Final[WeakSet[Replacement]] = WeakSet()
"""Those from start-up that another from start-up has been put on top of."""


def is_out_of_order(owner: Owner) -> bool:
    """Return whether a mod has replaced a function before a mod that loads earlier did."""
    return any(
        each.owner is owner and each._above and each._above.owner.rank < owner.rank
        for each in _stacked
    )


def _is_from_startup(replacement: Replacement) -> bool:
    return replacement.call is not None and replacement.call.scope.root.kind == "start-up"


class EditedTable:
    """A shared table, which it does not keep alive. `find` returns None once that is gone."""

    __noun__ = "table of another mod"

    def __init__(
        self, find: Callable[[], SharedView | None], stand_in: Callable[[Any], Any]
    ) -> None:
        self.find: Final = find
        self._stand_in: Final = stand_in

    @repeatable
    def put(self, key: Any, value: Any, inserts: bool) -> Replacement | None:
        """Put a function or a table with methods under a key, or insert it at an index."""
        table = self.find()
        return Replacement(self, table, key, self._stand_in(value), inserts) if table else None


class Replacement(Registration):
    """One value in the table. Those under one key form a chain, from which any one can leave.

    The value holds it and the table holds the value, so it is freed with the table.
    """

    __noun__ = "function in another mod's table"

    def __init__(
        self, place: EditedTable, table: SharedView, key: Any, shared: Any, inserts: bool
    ) -> None:
        super().__init__()
        self._place, self._key, self._shared = place, key, shared
        with acting_as(GAME):  # The mod would be given its own functions without their stand-ins.
            self._replaced = None if inserts else table.run("rawget", key)
            self.hidden: Any = None if inserts else table.run("index", key)
            """What a read of the key would give without it, which may be inherited."""
        self._above: Replacement | None = None
        self._below = self._replacement_of(self.hidden, table)
        if self.call is not None:
            self.call.function = shared.origin
        # A new key is like a variable, whose loss is not named either.
        self.mark_transient(self.hidden is None)
        self.hold()
        try:
            table.run("insert" if inserts else "newindex", key, value_of(shared))
        except BaseException:
            self.cancel()
            raise
        shared.replacement = self
        if (below := self._below) is not None:
            below._above = self
            if _is_from_startup(self) and _is_from_startup(below):
                _stacked.add(below)
            if below.call and self.call and below.call.scope.root is self.call.scope.root:
                below.cancel()  # Or a mod that assigns in every tick would pile them up.

    def release(self) -> None:
        above, below, table = self._above, self._below, self._place.find()
        if below is not None:
            below._above = above
        if above is not None:
            above._below, above._replaced, above.hidden = below, self._replaced, self.hidden
        elif table is not None:
            table.run("take_back", self._key, value_of(self._shared), self._replaced, self.hidden)
        self._above = self._below = None
        _stacked.discard(self)
        self._shared.release()

    def _replacement_of(self, value: Any, table: SharedView) -> Replacement | None:
        found = getattr(
            value.__view__ if isinstance(value, SharedTable) else value, "replacement", None
        )
        if not (isinstance(found, Replacement) and found.active and found._key == self._key):
            return None
        other = found._place.find()
        return found if other and other.identity == table.identity else None
