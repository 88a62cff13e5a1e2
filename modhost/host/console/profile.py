"""The console's `profile`."""

from typing import Final

from modhost.core.errors import ModError
from modhost.core.text import format_messages
from modhost.host.console.profiler import Profiler
from modhost.host.state import HostState

_HOOKS_SHOWN: Final = 8


class ProfileCommand:
    """The `profile` command, which starts and stops a `Profiler` and formats its figures."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._profiler: Profiler | None = None
        self._first_tick = 0
        host.commands.add("profile", self.command).is_gameplay = False

    def command(self, switch: str = "") -> str:
        """time, calls and Lua memory by mod and hook; on, off"""
        if switch not in ("", "on", "off"):
            raise ModError("usage: profile [on|off]")
        if self._profiler is None and switch == "off":
            return "profiling is off"
        if self._profiler is None or switch == "on":
            self.stop()
            self._profiler, self._first_tick = Profiler(self._host.clock), self._host.clock.ticks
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
        ticks = self._host.clock.ticks - self._first_tick
        lines = [f"{f'over {ticks} ticks':32}{'ms':>10}{'calls':>10}{'Lua kB':>10}"]
        for id, hooks in sorted(by_mod.items(), key=lambda item: -sum(row[1] for row in item[1])):
            total = _row(id, sum(row[1] for row in hooks), sum(row[2] for row in hooks))
            lines += [total + self._memory(id), *(_row(*row) for row in hooks[:_HOOKS_SHOWN])]
        return format_messages(*lines)

    def _memory(self, id: str) -> str:
        instance = self._host.mods[id].instance
        used = instance.runtime.memory_used() if instance else None
        return "" if used is None else f"{used // 1024:>10,}"


def _row(name: str, seconds: float, calls: int) -> str:
    return f"{name[:31]:32}{seconds * 1000:>10,.2f}{calls:>10,}"
