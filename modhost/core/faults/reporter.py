"""Turning one mod's errors into faults, at its own lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Final

from modhost.core.errors import StoppedError
from modhost.core.faults.fault import Fault, calling_line, describe, ends_the_game


class FaultReporter:
    """Describes and records the errors of one instance of a mod. The game's raises them instead."""

    def __init__(
        self, id: str, on_fault: Callable[[Fault], None] | None, entry: str, length: int
    ) -> None:
        self.entry: Final = entry
        """The entry file, which is named in a fault that has no line."""
        self.calling_line: Callable[[], str] = calling_line
        """Returns the `file:line` of the mod's code that is running now."""
        self._id, self._on_fault, self._length = id, on_fault, length
        self._locate: Callable[[], str] | None = None

    @contextmanager
    def at_line(self, locate: Callable[[], str]) -> Iterator[None]:
        """Make `calling_line` return a line of one of the mod's data files."""
        outer = self.calling_line, self._locate
        self.calling_line = self._locate = locate
        try:
            yield
        finally:
            self.calling_line, self._locate = outer

    def line_for_later(self) -> Callable[[], str]:
        """Return a function that gives this `calling_line`. A data file is searched only then."""
        return self._locate or partial(str, self.calling_line())

    def is_stop(self, error: BaseException) -> bool:
        """Return whether an error only unwinds the mod's code after it was stopped."""
        if isinstance(error, BaseExceptionGroup):
            return any(map(self.is_stop, error.exceptions))
        return isinstance(error, StoppedError) and error.mod == self._id

    def describe(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Return the fault for an error, without recording it."""
        if ends_the_game(error):
            raise error
        where = where or self.entry
        return describe(error, mod=self._id, where=where, hook=hook, length=self._length)

    def report(self, error: BaseException, where: str, hook: str, *, is_stopped: bool) -> Fault:
        if self._on_fault is None:
            raise error
        fault = self.describe(error, where=where, hook=hook)
        # The stop itself was the fault, and whatever follows from it is no news.
        if not (is_stopped or self.is_stop(error)):
            self._on_fault(fault)
        return fault
