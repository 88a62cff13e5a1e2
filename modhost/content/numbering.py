"""Numbers that stand for a registry's names, and that a save carries from host to host."""

from collections.abc import Iterable
from typing import Any, Final, TypeAlias

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.core.text import printable, shorten

Numbers: TypeAlias = tuple[tuple[int, str], ...]
"""A numbering as a snapshot holds it: each number with its name."""


class Numbering:
    """A number for each name, kept for a whole playthrough. 0 stands for the empty name.

    Make it a registry's `numbering`. A save then holds it, and a restore takes the save's numbers
    while no mod is running. An undo and a new game leave it alone.
    """

    def __init__(self, noun: str, limits: Any, largest: int) -> None:
        self.names: dict[int, str] = {0: ""}
        """The name of each number. After a restore, several numbers may have one name."""
        self.numbers: dict[str, int] = {"": 0}
        """The number of each name."""
        self.first_free = 1
        """The lowest number that has no name."""
        self.on_renumber: Final = CallbackList("on_renumber")
        """Fired when a restore has changed numbers, with a dict from each old one to the new."""
        self.renumberings = 0
        """How often that has happened."""
        self._noun, self._limits, self._largest = noun, limits, largest
        self._pinned: dict[int, str] = {0: ""}
        self._dump: Numbers | None = None

    def number_for(self, name: str) -> int:
        """Return a name's number, which is the lowest free one if it has none yet."""
        if name not in self.numbers:
            self.assign(name, self.first_free)
        return self.numbers[name]

    def assign(self, name: str, number: int) -> None:
        """Give a free number to a name."""
        self._check_count(len(self.names) + 1)
        self._add(name, number)

    def pin(self, name: str) -> None:
        """Keep a name's number whatever a save says, because the game's code may hold it."""
        self._pinned[self.number_for(name)] = name

    def check_room(self, names: Iterable[str]) -> None:
        """Raise `ModError` unless `number_for` can number all of these names."""
        self._check_count(len(self.names) + len(set(names) - self.numbers.keys()))

    def dump(self) -> Numbers:
        """Internal: return the numbers for a snapshot."""
        if self._dump is None:
            self._dump = tuple(self.names.items())[1:]
        return self._dump

    def check(self, saved: Numbers) -> None:
        """Internal: raise `ModError` if `load` would refuse a save's numbers."""
        self._check_count(len(saved) + 1)
        seen = set()
        for number, name in saved:
            if not 0 < number <= self._largest:
                problem = f"a number is not from 1 to {self._largest:,}"
            elif number in seen:
                problem = f"{number} is given twice"
            elif not name:
                problem = f"{number} has no name"
            else:
                seen.add(number)
                continue
            raise ModError(
                f"its {self._noun} numbers are damaged: {problem}. Restore another save."
            )
        taken = dict(saved) | self._pinned
        others = {*self.numbers, *(name for _, name in saved)} - {*taken.values()}
        self._check_count(len(taken) + len(others))

    def load(self, saved: Numbers) -> None:
        """Internal: take a save's numbers. Any other name keeps its own, if that is still free."""
        if saved is self._dump:
            return
        self.check(saved)
        old = self.names
        self.names, self.numbers, self.first_free = {}, {}, 1
        for number, name in (*self._pinned.items(), *saved):
            if number not in self.names:
                self._add(name, number)
        for number, name in old.items():
            if number not in self.names and name not in self.numbers:
                self._add(name, number)
        for name in (*(name for _, name in saved), *old.values()):
            self.number_for(name)
        if moved := [name for number, name in saved if self.names[number] != name]:
            logger.warning(
                "the game now has other %ss under %d of this save's numbers, such as that of "
                "'%s'. Where a mod has stored those numbers, they mean the game's.",
                *(self._noun, len(moved), printable(shorten(moved[0], 100))),
            )
        changed = {n: self.numbers[name] for n, name in old.items() if self.numbers[name] != n}
        if changed:
            self.renumberings += 1
            self.on_renumber.fire(changed)

    def _add(self, name: str, number: int) -> None:
        self.names[number], self._dump = name, None
        self.numbers.setdefault(name, number)
        while self.first_free in self.names:
            self.first_free += 1

    def _check_count(self, with_empty: int) -> None:
        self._limits.check("names", with_empty - 1, f"there are too many {self._noun}s")
