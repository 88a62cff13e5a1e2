"""Measuring the time that mods' hooks take, at no cost while it is off.

Every dispatch and every step of a task already sets who is running. While profiling, the
thread's `Running` becomes a subclass that reads the clock at each such change.
"""

import sys
from collections import Counter
from time import perf_counter
from typing import Any, Final, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.running import Caller, Running, this_thread
from modhost.core.scheduling.clock import Clock, clock_of
from modhost.core.scheduling.task import Task

Key: TypeAlias = tuple[str, str]
"""A mod's id, and the name of its hook."""

_SLOT: Final[Any] = vars(Running)["caller"]
_RESUMERS: Final = (Clock.__module__, Task.__module__)
_active: Final[dict[Running, list["Profiler"]]] = {}


class Profiler:
    """Times the hooks of the mods on one clock. A hook's time excludes the hooks it triggers."""

    def __init__(self, clock: Clock) -> None:
        self.seconds: Final[dict[Key, float]] = {}
        self.calls: Final[Counter[Key]] = Counter()
        self._clock = clock
        self._callers: list[Caller | None] = [None]
        self._since = perf_counter()
        self._running = this_thread.running
        _active.setdefault(self._running, []).append(self)
        self._running.__class__ = _Profiled

    def stop(self) -> None:
        _active[self._running].remove(self)
        if not _active[self._running]:
            del _active[self._running]
            self._running.__class__ = Running

    def switch(self, before: Caller | None, after: Caller | None, *, is_call: bool) -> None:
        if key := self._key(before):
            self.seconds[key] = self.seconds.get(key, 0) + perf_counter() - self._since
        if after in self._callers:  # A return.
            del self._callers[self._callers.index(after) + 1 :]
        else:
            self._callers.append(after)
            if is_call and (key := self._key(after)):
                self.calls[key] += 1
        self._since = perf_counter()

    def _key(self, caller: Caller | None) -> Key | None:
        if isinstance(caller, Callback) and clock_of(caller.owner) is self._clock:
            return caller.owner.id, caller.name
        return None


def _set_caller(running: Running, caller: Caller | None) -> None:
    is_call = sys._getframe(1).f_globals["__name__"] not in _RESUMERS
    for profiler in _active[running]:
        profiler.switch(running.caller, caller, is_call=is_call)
    _SLOT.__set__(running, caller)


class _Profiled(Running):
    """A `Running` that reports each change of caller to the active profilers."""

    __slots__ = ()
    caller = property(_SLOT.__get__, _set_caller)
