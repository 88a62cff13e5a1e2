"""The console's `profile`."""

from typing import Final

from modhost.core.errors import ModError
from modhost.core.profile import Profile
from modhost.host.stage import Stage
from modhost.lua.program import LuaProgram

_HOOKS_SHOWN: Final = 8


class Profiling:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._profile: Profile | None = None
        self._first_tick = 0
        stage.commands.add("profile", self.command).is_play = False

    def command(self, switch: str = "") -> str:
        """time, calls and Lua memory by mod and hook; on, off"""
        if switch not in ("", "on", "off"):
            raise ModError("usage: profile [on|off]")
        if self._profile is None and switch == "off":
            return "profiling is off"
        if self._profile is None or switch == "on":
            self.stop()
            self._profile, self._first_tick = Profile(self._stage.clock), self._stage.clock.ticks
            return "profiling. Play a while, then type profile for the figures, or profile off."
        report = self._report(self._profile)
        if switch == "off":
            self.stop()
        return report

    def stop(self) -> None:
        if self._profile is not None:
            self._profile.stop()
            self._profile = None

    def _report(self, profile: Profile) -> str:
        by_mod: dict[str, list[tuple[str, float, int]]] = {
            id: [] for id, record in self._stage.mods.items() if record.run
        }
        for key, seconds in sorted(profile.seconds.items(), key=lambda item: -item[1]):
            by_mod.setdefault(key[0], []).append((f"  {key[1]}", seconds, profile.calls[key]))
        ticks = self._stage.clock.ticks - self._first_tick
        lines = [f"{f'over {ticks} ticks':32}{'ms':>10}{'calls':>10}{'Lua kB':>10}"]
        for id, hooks in sorted(by_mod.items(), key=lambda item: -sum(row[1] for row in item[1])):
            total = _row(id, sum(row[1] for row in hooks), sum(row[2] for row in hooks))
            lines += [total + self._memory(id), *(_row(*row) for row in hooks[:_HOOKS_SHOWN])]
        return "\n".join(lines)

    def _memory(self, id: str) -> str:
        run = self._stage.mods[id].run
        if run is None or not isinstance(run.program, LuaProgram):
            return ""
        return f"{run.program.runtime.heap.used // 1024:>10,}"


def _row(name: str, seconds: float, calls: int) -> str:
    return f"{name[:31]:32}{seconds * 1000:>10,.2f}{calls:>10,}"
