"""Who is running: the only ambient state.

Dispatch sets a plain attribute, which is all that it can afford for each hook. A task sets a
context variable as well, which the raw tasks that it starts inherit. The attribute wins.
"""

from __future__ import annotations

import sys
import threading
from contextvars import ContextVar
from types import FrameType
from typing import TYPE_CHECKING, Any, Final, Protocol

from modhost.core.limits import CALLBACK_DEPTH

if TYPE_CHECKING:
    from modhost.core.ownership.calls import Call
    from modhost.core.ownership.owner import Owner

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


class CallerListener(Protocol):
    """Something that is told of each change of caller, before it happens, and by which frame."""

    def entered(self, caller: Caller | None, frame: FrameType) -> None: ...

    def returned(self, caller: Caller | None, frame: FrameType) -> None: ...


class Running:
    """The code that is running on one thread, and how deeply its dispatches nest."""

    if TYPE_CHECKING:
        outer_caller: Caller | None
        """Another name for `caller`, by which a dispatch that ends puts the earlier one back."""
    else:
        __slots__ = (
            "call",
            "caller",
            "depth",
            "dispatches",
            "guard_depth",
            "listeners",
            "suspects",
            "task",
        )

    def __init__(self) -> None:
        self.caller: Caller | None = None
        self.task: Caller | None = None
        self.call: Call | None = None
        """The innermost call that is registering something."""
        self.depth = 0
        self.dispatches = 0
        """Counts outermost dispatches, so that a budget can tell when the next one starts."""
        self.guard_depth = WATCH_DEPTH
        """Dispatch consults `recursion_guard.admit` from this depth on. It is 0 after a runaway."""
        self.suspects: dict[tuple[str, str, str], None] = {}
        """Owner, name and place of each callback that triggered another that deep."""
        self.listeners: tuple[CallerListener, ...] = ()

    def add_listener(self, listener: CallerListener) -> None:
        """Add a listener, from any thread. While there is none, a change of caller is free."""
        with _listeners_lock:
            self.listeners += (listener,)
            self.__class__ = _Observed

    def remove_listener(self, listener: CallerListener) -> None:
        with _listeners_lock:
            self.listeners = tuple(each for each in self.listeners if each is not listener)
            self.__class__ = _Observed if self.listeners else Running

    @property
    def cause(self) -> Cause | None:
        """The running callback, or the one that started the game's running task."""
        cause = None if self.caller is None else self.caller.cause
        return cause or (None if self.task is None else self.task.cause)


_listeners_lock: Final = threading.RLock()
_SLOT: Final[Any] = vars(Running)["caller"]
Running.outer_caller = _SLOT


def _enter(running: Running, caller: Caller | None) -> None:
    for listener in running.listeners:
        listener.entered(caller, sys._getframe(1))
    _SLOT.__set__(running, caller)


def _return_to(running: Running, caller: Caller | None) -> None:
    try:
        for listener in running.listeners:
            listener.returned(caller, sys._getframe(1))
    finally:  # Even after Ctrl-C, or at the limit of recursion.
        _SLOT.__set__(running, caller)


class _Observed(Running):
    """A `Running` that has listeners."""

    __slots__ = ()
    caller = property(_SLOT.__get__, _enter)
    outer_caller = property(_SLOT.__get__, _return_to)


class _ThisThread(threading.local):
    """Each thread's `Running`."""

    def __init__(self) -> None:
        self.running = Running()


this_thread: Final = _ThisThread()
task_owner: Final[ContextVar[Owner | None]] = ContextVar("modhost_owner", default=None)
