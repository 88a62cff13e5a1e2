"""Measuring the time that mods' hooks take, at no cost while it is off."""

from collections import Counter
from time import perf_counter
from types import FrameType
from typing import Final, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.ownership.running import Caller, this_thread
from modhost.core.scheduling.clock import Clock, clock_of
from modhost.core.scheduling.task import Task

Key: TypeAlias = tuple[str, str]
"""A mod's id, and the name of its hook."""

_RESUMERS: Final = (Clock.__module__, Task.__module__)


class Profiler:
    """Times the hooks of the mods on one clock. A hook's time excludes the hooks it triggers."""

    def __init__(self, clock: Clock) -> None:
        self.seconds: Final[dict[Key, float]] = {}
        self.calls: Final[Counter[Key]] = Counter()
        self._clock = clock
        self._since = perf_counter()
        self._running = this_thread.running
        self._running.add_listener(self)

    def stop(self) -> None:
        self._running.remove_listener(self)

    def entered(self, caller: Caller | None, frame: FrameType) -> None:
        if frame.f_globals["__name__"] not in _RESUMERS and (key := self._key(caller)):
            self.calls[key] += 1
        self.returned(caller, frame)

    def returned(self, caller: Caller | None, frame: FrameType) -> None:
        if key := self._key(self._running.caller):
            self.seconds[key] = self.seconds.get(key, 0) + perf_counter() - self._since
        self._since = perf_counter()

    def _key(self, caller: Caller | None) -> Key | None:
        if isinstance(caller, Callback) and clock_of(caller.owner) is self._clock:
            return caller.owner.id, caller.name
        return None
