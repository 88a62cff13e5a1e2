"""Who is running: the only ambient state.

Dispatch sets a plain attribute, which is all that it can afford for each hook. A task sets a
context variable as well, which the raw tasks that it starts inherit. The attribute wins.
"""

from __future__ import annotations

import threading
from contextvars import ContextVar
from typing import TYPE_CHECKING, Final, Protocol

from modhost.core.limits import CALLBACK_DEPTH

if TYPE_CHECKING:
    from modhost.core.owner import Owner

WATCH_DEPTH: Final = CALLBACK_DEPTH.value // 2
"""From this depth on, callbacks are noted as suspects in a runaway recursion."""


class Cause(Protocol):
    """What a fault needs to know of the callback that caused it."""

    @property
    def owner(self) -> Owner: ...

    @property
    def name(self) -> str: ...

    @property
    def where(self) -> str: ...


class Caller(Protocol):
    """An owner, a callback or a task."""

    @property
    def owner(self) -> Owner: ...

    @property
    def cause(self) -> Cause | None: ...


class Running:
    """The code that is running on one thread, and how deeply its dispatches nest."""

    __slots__ = ("caller", "depth", "dispatches", "guard_depth", "suspects", "task")

    def __init__(self) -> None:
        self.caller: Caller | None = None
        self.task: Caller | None = None
        self.depth = 0
        self.dispatches = 0
        """Counts outermost dispatches, so that a budget can tell when the next one starts."""
        self.guard_depth = WATCH_DEPTH
        """Dispatch consults `recursion_guard.admit` from this depth on. It is 0 after a runaway."""
        self.suspects: dict[tuple[str, str, str], None] = {}
        """Owner, name and place of each callback that triggered another that deep."""

    @property
    def cause(self) -> Cause | None:
        """The running callback, or the one that started the game's running task."""
        cause = None if self.caller is None else self.caller.cause
        return cause or (None if self.task is None else self.task.cause)


class _ThisThread(threading.local):
    """Each thread's `Running`."""

    def __init__(self) -> None:
        self.running = Running()


this_thread: Final = _ThisThread()
task_owner: Final[ContextVar[Owner | None]] = ContextVar("modhost_owner", default=None)
