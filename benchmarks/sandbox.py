"""What a Python mod costs in the sandbox, beside the same mod in Lua or with full rights."""

import gc
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from benchmarks.harness import Row, hosted, race
from modhost import Exposed, Hookable, SyncHost, hookspec
from modhost.tower import Tower

_ROOT: Final = Path(__file__).parents[1]
_LUA: Final = (
    "mod.game:add_hook { on_update = function(e, dt) e.x = e.x + e.speed * e.boost * dt end }"
)
_PYTHON: Final = """
def on_update(entity, dt):
    entity.x = entity.x + entity.speed * entity.boost * dt
def awake(mod):
    mod.game.add_hook(on_update=on_update)
"""
_LOOP: Final = """
def total():
    result = 0
    for number in range(10_000):
        result += number * number % 7
    return result
def awake(mod):
    mod.command("total", total)
"""
_SANDBOXED: Final = {"python": "sandboxed"}


class RunnerHooks:
    @hookspec
    def on_update(self, entity: "Runner", dt: float) -> None: ...


class Runner(Hookable[RunnerHooks]):
    x: Exposed[float] = 0.0
    speed: Exposed[float] = 1.5
    boost: Exposed[int] = 2


def rows() -> Iterator[Row]:
    subprocess.run([sys.executable, "-m", "modhost.cli", "sandbox", "build"], check=True, stdout=2)
    yield _hook("a sandboxed hook that reads three fields and writes one", 1, at_most=5)
    yield _hook("the same, as ten mods take turns", 10)
    yield _minimap()
    yield from _loading()
    yield _computation()


def _hook(work: str, mods: int, at_most: float | None = None) -> Row:
    python = {f"mod{n}.py": _PYTHON for n in range(mods)}
    lua = {f"mod{n}.lua": _LUA for n in range(mods)}
    with hosted(a := Runner(), python, **_SANDBOXED), hosted(b := Runner(), lua):
        for each in (a, b):
            each.hooks.on_update(each, 0.5)
        assert a.x == b.x == mods * 1.5
        best = race(
            {"ours": "a.hooks.on_update(a, 0.5)", "lua": "b.hooks.on_update(b, 0.5)"}, a=a, b=b
        )
    return Row(work, best["ours"] / mods, "in Lua", best["lua"] / mods, at_most=at_most)


def _minimap() -> Row:
    """The hero moves each time, so that the map is drawn again and its new tree is checked."""

    def redraw(host: SyncHost[Tower]) -> None:
        hero, panel = host.game.hero, host.ui.find("minimap")
        hero.put(hero.map, hero.x, 21 - hero.y)
        before = panel.tree
        panel.refresh(0, if_due=False)
        assert panel.tree is not before

    folder, only = _ROOT / "mods", ["minimap"]
    with (
        SyncHost(Tower(), folder, only=only, python="sandboxed") as ours,
        SyncHost(Tower(), folder, only=only) as trusted,
    ):
        best = race({"ours": lambda: redraw(ours), "trusted": lambda: redraw(trusted)})
        assert not ours.faults
    return Row(
        "the minimap's redraw, sandboxed", best["ours"], "full rights", best["trusted"], at_most=10
    )


def _loading() -> Iterator[Row]:
    """Each mod is a copy of the source of the sample `lockpick`."""
    source = (_ROOT / "mods/lockpick/main.py").read_text("utf-8")
    with hosted(Tower(), {f"mod{n}.py": source for n in range(21)}, **_SANDBOXED) as host:
        ids, times = list(host.mods)[1:], []
        for id in ids:
            host.unload(id)
        gc.collect()
        before = _private_kilobytes()
        for id in ids:
            began = time.perf_counter()
            host.load(id)
            times.append(time.perf_counter() - began)
        each = (_private_kilobytes() - before) / len(ids)
    yield Row("loading a sandboxed mod", sorted(times)[len(ids) // 2], "limit", 0.05, at_most=1)
    if before:
        yield Row("a loaded sandboxed mod", each, "limit", 15 * 1024, at_most=1, unit="kB")


def _private_kilobytes() -> int:
    """Return the memory that is this process's alone, which only Linux says."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon:"))


def _computation() -> Row:
    with (
        hosted(Runner(), {"m.py": _LOOP}, **_SANDBOXED) as a,
        hosted(Runner(), {"m.py": _LOOP}) as b,
    ):
        assert a.command("total") == b.command("total")
        best = race({"ours": lambda: a.command("total"), "trusted": lambda: b.command("total")})
    return Row("a summing loop, sandboxed", best["ours"], "full rights", best["trusted"])
