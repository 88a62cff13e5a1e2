"""Runs a Python mod in the host's own process, with full rights."""

import gc
import re
import tokenize
import weakref
from collections.abc import Callable
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.exposure.introspection import clear_typing_caches
from modhost.core.ownership.owner import Owner
from modhost.core.state.randomness import Xoshiro256
from modhost.core.state.referents import Referents
from modhost.core.state.values import ModValues
from modhost.python import leftovers
from modhost.python.budget import PythonBudget
from modhost.python.package import Package
from modhost.python.program import PythonProgram
from modhost.python.top_level import callbacks_of

_EVENT_LOOPS: Final = re.compile(rb"\b(asyncio|anyio|trio|__enter__|(Async)?ExitStack)\b")
"""What a mod needs to leave a cancel scope open."""


class PythonRuntime(PythonProgram):
    """The `Runtime` of a Python mod. It uses its values directly."""

    has_own_heap = False

    def __init__(
        self,
        code: Code,
        owner: Owner,
        values: ModValues,
        random: Xoshiro256,
        supervisor: Supervisor,
        on_stop: Callable[[Exception], None],
    ) -> None:
        if any(map(_uses_event_loop, code.sources.values())):
            owner.uses_event_loop = True
        super().__init__(owner.id, code, owner.files or code.files, values)
        self._budget = PythonBudget(owner, supervisor, on_stop, self._package.namespaces)
        self._package.on_namespace = self._budget.repeat_flags
        self._owner = owner
        self._held: Callable[[], Package | None] = lambda: None

    def note_started(self) -> None:
        self.note_top_level(callbacks_of(self._owner))

    def live_storage(self, new_referents: Callable[[], Referents]) -> dict[Any, Any]:
        return self._values.storage

    def close(self) -> None:
        super().close()
        self._budget.close()
        clear_typing_caches()

    def free(self) -> None:
        if not leftovers.free(self._package):
            self._held = weakref.ref(self._package)
        del self._package, self._top

    def leftovers(self, game: object) -> list[tuple[str, str]]:
        if self._held():
            gc.collect()  # Only garbage may be holding it.
        return list(leftovers.held_by(game, package)) if (package := self._held()) else []


def _uses_event_loop(source: bytes) -> bool:
    """Return whether a file has one of `_EVENT_LOOPS` outside its comments."""
    if not _EVENT_LOOPS.search(source):
        return False
    tokens = tokenize.tokenize(iter(source.splitlines(keepends=True)).__next__)
    words = (each.string for each in tokens if each.type != tokenize.COMMENT)
    try:
        return any(_EVENT_LOOPS.search(each.encode()) for each in words)
    except (tokenize.TokenError, SyntaxError, ValueError):
        return True  # That only makes its hooks slower.
