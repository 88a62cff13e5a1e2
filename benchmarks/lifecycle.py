"""Memory growth over reloads, and the speed of reloads and start-up in a large folder."""

import gc
import mmap
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Final

from benchmarks.harness import Row, hosted, race
from modhost import Exposed, Hookable, LiveCollection, SyncHost, hookspec

RELOADS: Final = 10_000
WARM_UP: Final = 200
COUNTED: Final = ("module", "Task", "HookController", "Callback", "QueueBuffers", "LuaVM")

HEAVY: Final = {
    "lua": """
local ballast = string.rep("x", 1 << 20)
local function use() return #ballast end
function on_tick() end
function awake(mod)
  mod.game.bell:add_hook { on_ring = use }
  mod:each(mod.game.bells, use)
  mod:every(1, use)
  mod:after(100, use)
  mod:spawn(function() mod:wait(100) end)
  mod:defer(use)
  mod:command("use", use)
  mod:export("use", use)
  mod.events:on("used", use)
  mod.events:on("used", use, { custom = true })
  mod.client_events:on("key", use, true)
  mod.initialized:on(use)
  mod.events:new_signal():on(use)
  local queue = mod.events:queue("uses")
  mod:system(function() queue.writer:send { n = #queue.reader } end)
  mod.services:register("user", { use = function(ctx) use() end })
  mod:script("using", { mod.services:get("user"):use(), mod.actions.wait(100) })
  mod:play("using")
  mod.storage.runs = (mod.storage.runs or 0) + 1
end
""",
    "py": """
from modhost import Event, EventReader, EventWriter, Service, Subsystem
from modhost import actions, listener, scheduled
class Used(Event):
    n: int
class Parts(Subsystem):
    @listener()
    def now(self, event: Used): pass
    @scheduled(Used)
    def later(self, reader): pass
def relay(old: EventReader[Used], new: EventWriter[Used]): new.send(Used(n=len(old)))
ballast = b"x" * (1 << 20)
def use(): return len(ballast)
def on_tick(mod): pass
def awake(mod):
    mod.game.bell.add_hook(on_ring=use)
    mod.each(mod.game.bells, lambda bell: use())
    mod.every(1, use)
    mod.after(100, use)
    mod.spawn(lambda: mod.wait(100))
    mod.defer(use)
    mod.command("use", use)
    mod.export("use", use)
    mod.events.on(Used, lambda event: use())
    mod.client_events.on("key", lambda event: use(), capture=True)
    mod.initialized.on(use)
    mod.system(relay)
    mod.add(Parts())
    mod.events.emit(Used(n=1))
    mod.services.register("user", Service().on("use", lambda ctx: use()))
    mod.script("using", [mod.services.get("user").trigger("use"), actions.wait(100)])
    mod.play("using")
    mod.storage["runs"] = mod.storage.get("runs", 0) + 1
""",
}
LIGHT: Final = {
    "lua": "function awake(mod) mod.game.bell:add_hook { on_ring = function() end } end",
    "py": "def awake(mod): mod.game.bell.add_hook(on_ring=lambda: None)",
}
NAMES: Final = {"lua": "Lua", "py": "Python"}


class BellHooks:
    @hookspec
    def on_ring(self, bell: "Bell") -> None:
        """The bell rang."""


class Bell(Hookable[BellHooks]):
    pass


class Game:
    bell: Exposed[Bell]
    bells: Exposed[LiveCollection[Bell]]

    def __init__(self) -> None:
        self.bell, self.bells = Bell(), LiveCollection()
        self.bells.add(self.bell)


def rows() -> Iterator[Row]:
    for suffix, name in NAMES.items():
        # In a new process, where no memory that an earlier benchmark freed can hide growth.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield from pool.submit(_leaks, suffix, name).result()
        few, many = _reload_among(suffix, 2, 200)
        yield Row(f"reloading a {name} mod among 200", many, "among 2", few, at_most=2)
        few, many = _start_up(suffix, 200), _start_up(suffix, 2000)
        yield Row(f"start-up with 2,000 {name} mods", many, "with 200", few, at_most=12)
    yield Row("from a save to the new code running", _save_to_running(), "limit", 0.2, at_most=1)


def _leaks(suffix: str, name: str) -> list[Row]:
    """Measure peak memory with the collector running normally, as it does in a game."""
    with hosted(Game(), {f"heavy.{suffix}": HEAVY[suffix]}) as host:
        warm = _peak_memory(host, WARM_UP)
        before = _census()
        growth = max(_peak_memory(host, RELOADS) - warm, 0)
        after = _census()
        assert host.mods["heavy"].storage == {"runs": 1 + WARM_UP + RELOADS}
    work = f"{RELOADS:,} reloads of a 1 MB {name} mod"
    return [
        Row(f"{work}: growth", growth / 1024, "limit", 10 * 1024, at_most=1, unit="kB"),
        Row(f"{work}: live parts", after, "before", before, at_most=1, unit="objects"),
    ]


def _peak_memory(host: SyncHost[Any], reloads: int) -> int:
    peak = 0
    for _ in range(reloads):
        host.reload("heavy")
        host.tick()
        peak = max(peak, _resident_bytes())
    return peak


def _resident_bytes() -> int:
    """Return the process's memory use, on Linux. Python's counters would miss the Lua heaps."""
    return int(Path("/proc/self/statm").read_text("ascii").split()[1]) * mmap.PAGESIZE


def _census() -> int:
    gc.collect()
    counts = Counter(type(each).__name__ for each in gc.get_objects())
    return len(sys.modules) + sum(counts[name] for name in COUNTED)


def _folder(suffix: str, count: int) -> dict[str, str]:
    return {f"mod{number}.{suffix}": LIGHT[suffix] for number in range(count)}


def _reload_among(suffix: str, few: int, many: int) -> tuple[float, float]:
    with (
        hosted(Game(), _folder(suffix, few)) as small,
        hosted(Game(), _folder(suffix, many)) as big,
    ):
        best = race({"few": lambda: small.reload("mod1"), "many": lambda: big.reload("mod1")})
    return best["few"], best["many"]


def _start_up(suffix: str, count: int) -> float:
    """Return the CPU time, as the best of three runs."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in _folder(suffix, count).items():
            Path(folder, name).write_text(text, "utf-8")
        for _ in range(3):
            gc.collect()
            began = time.process_time()
            with SyncHost(Game(), folder) as host:
                times.append(time.process_time() - began)
                assert sum(mod.state == "loaded" for mod in host.mods.values()) == count
    return min(times)


def _save_to_running() -> float:
    """Return the median of nine saves, in a game that ticks 60 times a second."""
    times = []
    with hosted(Game(), {"saved.lua": "mod.storage.edit = 0"}, watch=True) as host:
        for edit in range(1, 10):
            began = time.perf_counter()
            (host.folder / "saved.lua").write_text(f"mod.storage.edit = {edit}", "utf-8")
            while host.mods["saved"].storage["edit"] != edit:
                time.sleep(1 / 60)
                host.tick()
            times.append(time.perf_counter() - began)
    return sorted(times)[len(times) // 2]
