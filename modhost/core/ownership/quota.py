"""Counting what is used in one tick, or any other period."""

from collections.abc import Callable, Hashable


class Quota:
    """Totals by key, such as a mod's id, which start again whenever `period()` changes.

    `Quota(lambda: clock.ticks)` counts for each tick. With `clock.passes`, what runs between two
    ticks is counted too.
    """

    __slots__ = ("_counted", "_period", "_totals")

    def __init__(self, period: Callable[[], object]) -> None:
        self._period = period
        self._counted: object = None
        self._totals: dict[Hashable, float] = {}

    def spend(self, amount: float = 1, key: Hashable = None) -> float:
        """Add `amount`, and return the key's total in this period."""
        if (period := self._period()) != self._counted:
            self._counted = period
            self._totals.clear()
        total = self._totals[key] = self._totals.get(key, 0) + amount
        return total

    def used(self, key: Hashable = None) -> float:
        """Return the key's total in this period."""
        return self.spend(0, key)

    def reset(self, key: Hashable = None) -> None:
        """Set the key's total back to 0."""
        self._totals.pop(key, None)
