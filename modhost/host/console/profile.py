"""The console's `profile`: the time that mods' functions take. It costs nothing while off."""

from collections import Counter
from pathlib import PurePath
from time import perf_counter
from types import FrameType
from typing import Final, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.ownership.running import Caller, this_thread
from modhost.core.scheduling.clock import Clock, clock_of
from modhost.core.scheduling.task import Task
from modhost.core.text import format_messages, shorten
from modhost.host.state import HostState

Key: TypeAlias = tuple[str, str]
"""A mod's id, and the name and the line of one of its functions."""

_RESUMERS: Final = (Clock.__module__, Task.__module__)
_NAME_WIDTH: Final = 48


class Profiler:
    """Times the hooks of the mods on one clock. A hook's time excludes the hooks it triggers."""

    def __init__(self, clock: Clock) -> None:
        self.seconds: Final[dict[Key, float]] = {}
        self.calls: Final[Counter[Key]] = Counter()
        self.first_tick: Final = clock.ticks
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
            return caller.owner.id, f"{caller.name} {PurePath(caller.where).name}"
        return None


class ProfileCommand:
    """The `profile` command, which starts and stops a `Profiler` and formats its figures."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._profiler: Profiler | None = None
        host.on_release.callback(self.stop)
        host.commands.add("profile", self.command).is_gameplay = False

    def command(self, switch: str = "") -> str:
        """time, calls and Lua memory by mod and function; on, off"""
        if switch not in ("", "on", "off"):
            raise ModError("usage: profile [on|off]")
        if self._profiler is None and switch == "off":
            return "profiling is off"
        if self._profiler is None or switch == "on":
            self.stop()
            self._profiler = Profiler(self._host.clock)
            return "profiling. Play a while, then type profile for the figures, or profile off."
        report = self._report(self._profiler)
        if switch == "off":
            self.stop()
        return report

    def stop(self) -> None:
        if self._profiler is not None:
            self._profiler.stop()
            self._profiler = None

    def _report(self, profiler: Profiler) -> str:
        by_mod: dict[str, list[tuple[str, float, int]]] = {
            id: [] for id, record in self._host.mods.items() if record.instance
        }
        for key, seconds in sorted(profiler.seconds.items(), key=lambda item: -item[1]):
            by_mod.setdefault(key[0], []).append((f"  {key[1]}", seconds, profiler.calls[key]))
        ticks = self._host.clock.ticks - profiler.first_tick
        lines = [f"{f'over {ticks} ticks':{_NAME_WIDTH}}{'ms':>10}{'calls':>10}{'Lua kB':>10}"]
        for id, hooks in sorted(by_mod.items(), key=lambda item: -sum(row[1] for row in item[1])):
            total = _row(id, sum(row[1] for row in hooks), sum(row[2] for row in hooks))
            lines += [total + self._memory(id), *(_row(*row) for row in hooks)]
        return format_messages(*lines)

    def _memory(self, id: str) -> str:
        instance = self._host.mods[id].instance
        used = instance.runtime.memory_used() if instance else None
        return "" if used is None else f"{used // 1024:>10,}"


def _row(name: str, seconds: float, calls: int) -> str:
    return f"{shorten(name, _NAME_WIDTH - 1):{_NAME_WIDTH}}{seconds * 1000:>10,.2f}{calls:>10,}"
