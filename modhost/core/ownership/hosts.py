"""Which of a process's hosts is the current one, for what they share: classes, modules, the log."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Final

from modhost.core.ownership.running import task_owner, this_thread

lock: Final = threading.RLock()
"""Guards what hosts on different threads share."""
open_hosts: Final[list[HostScope]] = []
on_count_change: Final[list[Callable[[], None]]] = []
"""Called when a second host opens, and when only one is left."""
entered: Final[ContextVar[tuple[HostScope, ...]]] = ContextVar("modhost_hosts", default=())
"""The hosts that this task or thread has entered or is calling, the most recent last."""


class HostScope:
    """One host's identity. A context may outlive the host, so this holds it only while open."""

    __slots__ = ("__weakref__", "host")

    def __init__(self) -> None:
        self.host: Any = None

    def open(self, host: object) -> None:
        with lock:
            self.host = host
            open_hosts.append(self)
            self._announce(if_count_is=2)

    def close(self) -> None:
        with lock:
            if self.host is not None:
                self.host = None
                open_hosts.remove(self)
                self._announce(if_count_is=1)

    def enter(self) -> None:
        """Make it the current host of this task or thread, until it closes or another enters."""
        others = (each for each in entered.get() if each.host is not None and each is not self)
        entered.set((*others, self))

    def begin_call(self) -> tuple[HostScope, ...] | None:
        """Make it the current host for one call. Return what to set `entered` to after that."""
        if (hosts := entered.get()) and hosts[-1] is self:
            return None
        entered.set((self,))
        return hosts

    def _announce(self, if_count_is: int) -> None:
        if len(open_hosts) == if_count_is:
            for listener in on_count_change:
                listener()


def current_host() -> HostScope | None:
    """Return the host whose mod or call is running, else the last entered, else the only one."""
    caller = this_thread.running.caller
    owner = task_owner.get() if caller is None else caller.owner
    if owner is not None and owner.host is not None:
        return owner.host
    for each in reversed(entered.get()):
        if each.host is not None:
            return each
    return next(iter(only), None) if len(only := open_hosts[:2]) == 1 else None


def _add_host(record: logging.LogRecord) -> bool:
    if not hasattr(record, "host"):
        record.host = (scope := current_host()) and scope.host
    return True


logging.getLogger("modhost").addFilter(_add_host)
