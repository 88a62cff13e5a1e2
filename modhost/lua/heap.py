"""Enforces the limit on one mod's Lua heap.

lupa pushes values where running out of memory would abort the process. So Lua's own ceiling
is above the limit, and the host pushes nothing until it has checked that there is room.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import MEGABYTE
from modhost.lua.budget import LuaBudget

_HEADROOM: Final = MEGABYTE // 4


class Heap:
    """The memory of one Lua interpreter."""

    def __init__(self, interpreter: Any, budget: LuaBudget) -> None:
        self._interpreter = interpreter
        self._collect = interpreter.globals().collectgarbage
        self._budget = budget
        self._limit = budget.limits.memory_bytes

    @property
    def used(self) -> int:
        return 0 if self._interpreter is None else int(self._interpreter.get_memory_used())

    def new_table(self, contents: dict[bytes, Any]) -> Any:
        return self._interpreter.table_from(contents)

    def has_room(self, size: int) -> bool:
        """Return whether `size` more bytes fit, and stop the mod if they do not."""
        interpreter = self._interpreter
        if interpreter is not None and interpreter.get_memory_used() + size > self._limit:
            with self.unlimited():
                self._collect()
            if self.used + size > self._limit:
                self._budget.out_of_memory()
                self.open_reserve()
        return self._budget.error is None

    def make_room(self, size: int) -> None:
        if not self.has_room(size):
            raise ModError("the mod was stopped")

    def enforce_limit(self) -> None:
        self._set_ceiling(self._limit + _HEADROOM)

    def open_reserve(self) -> None:
        """Allow room for a stopped mod's traceback. It is limited, as the mod may still run."""
        self._set_ceiling(self._limit + 4 * _HEADROOM)

    @contextmanager
    def unlimited(self) -> Iterator[None]:
        """Lift the limit for the host's own work, during which none of the mod's code can run."""
        self._set_ceiling(0)
        try:
            yield
        finally:
            if self._budget.error is None:
                self.enforce_limit()
            else:
                self.open_reserve()

    def close(self) -> None:
        self._interpreter = self._collect = None

    def _set_ceiling(self, size: int) -> None:
        if self._interpreter is not None:
            self._interpreter.set_max_memory(size)
