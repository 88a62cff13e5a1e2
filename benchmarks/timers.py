"""What pending timers cost a start-up, a save, an undo point and a recorded step."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from benchmarks.harness import Row, hosted, race
from modhost import SyncHost
from modhost.tower import Tower

_WAVES: Final = {
    "lua": """
mod:command("go", function(count)
  local wave = {}
  for i = 1, tonumber(count) do wave[i] = { hp = i } end
  for i = 1, #wave do mod:after(1e6 + i, function() wave[i].hp = 0 end) end
end)
mod:command("touch", function() mod.storage.n = (mod.storage.n or 0) + 1 end)
""",
    "py": """
def awake(mod):
    def go(count):
        wave = [{"hp": i} for i in range(int(count))]
        for i in range(len(wave)):
            mod.after(1e6 + i, lambda i=i: wave[i].clear())
    mod.command("go", go)
    mod.command("touch", lambda: mod.storage.update(n=mod.storage.get("n", 0) + 1))
""",
}
_NAMES: Final = {"lua": "Lua", "py": "Python"}
_TALK: Final = """
local lines = {}
for n = 1, 40 do lines[n] = mod.actions.say("line " .. n) end
mod:script("t", lines)
"""
_AT_START: Final = 20_000


def rows() -> Iterator[Row]:
    for suffix, name in _NAMES.items():
        few, many = (_saving(suffix, count) for count in (500, 5000))
        yield Row(f"saving 5,000 {name} timers that share a table", many, "500", few, at_most=12)
    for suffix, name in _NAMES.items():
        none, many = (_playing(suffix, count) for count in (0, 5000))
        for work in many:
            yield Row(f"{work} beside 5,000 {name} timers", many[work], "none", none[work])
    loop = f"for i = 1, {_AT_START} do mod:after(i, function() end) end"
    each = min(_start_up(loop) - _start_up("") for _ in range(3)) / _AT_START
    yield Row("setting a timer in a Lua start-up", each, "limit", 37e-6, at_most=1)
    endless = _start_up("while true do mod:after(1, function() end) end")
    yield Row("stopping a start-up that sets timers without end", endless, "limit", 8, at_most=1)


def _saving(suffix: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder, hosted(object(), _wave(suffix)) as host:
        host.command(f"go {count}")
        file = Path(folder, "save.json")
        return race({"": lambda: (host.command("touch"), host.save(file))}, rounds=5)[""]


def _playing(suffix: str, count: int) -> dict[str, float]:
    files = _wave(suffix) | {"talk.lua": _TALK}
    with (
        tempfile.TemporaryDirectory() as folder,
        hosted(Tower(), files, record=Path(folder, "tape")) as host,
    ):
        host.command(f"go {count}")
        steps = race({"a recorded step": lambda: [*map(host.command, ("up", "down"))]}, rounds=5)
        lines = race({"40 undo points": lambda: _read_to_end(host)}, rounds=5)
        return {work: seconds / 2 for work, seconds in steps.items()} | lines


def _read_to_end(host: SyncHost[Tower]) -> None:
    host.run(host.scripts.play("talk:t").fast_forward)


def _wave(suffix: str) -> dict[str, str]:
    return {f"wave.{suffix}": _WAVES[suffix]}


def _start_up(code: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.lua").write_text(code, "utf-8")
        began = time.perf_counter()
        with SyncHost(object(), folder):
            return time.perf_counter() - began
