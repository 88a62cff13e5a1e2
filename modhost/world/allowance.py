"""Counts what each mod does while the game's loop cannot get a turn."""

from collections import Counter

from modhost import Clock, current_owner


class Allowance:
    """A Lua budget does not count the time that the world works for the mod, so this does."""

    def __init__(self) -> None:
        self._turn = 0
        self._spent: Counter[str] = Counter()

    def spend(self, clock: Clock | None) -> int:
        """Counts one for the running mod and gives its total this turn. The game's is 0."""
        owner = current_owner()
        if clock is None or not owner.is_mod:
            return 0
        if clock.turns != self._turn:
            self._turn = clock.turns
            self._spent.clear()
        self._spent[owner.id] += 1
        return self._spent[owner.id]
