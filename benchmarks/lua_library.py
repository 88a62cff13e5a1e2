"""The sandbox's standard library and its meter, compared with stock Lua's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lupa import lua54

from benchmarks.harness import Row, hosted, race
from modhost import Hookable, Limits, hookspec

CALLS = 5000
FILES = {file.name: file.read_text() for file in Path(__file__).with_name("lua_jobs").glob("*.lua")}
MAIN = """
local jobs = require "jobs"
function awake(mod)
  mod.game:add_hook { on_job = function(name, times) jobs[name](times) end }
end
"""


class BenchHooks:
    @hookspec
    def on_job(self, name: str, times: int) -> None: ...


class Bench(Hookable[BenchHooks]):
    pass


def rows() -> Iterator[Row]:
    files = {f"jobs/{name}": text for name, text in {**FILES, "main.lua": MAIN}.items()}
    bare, metered = _stock_jobs(metered=False), _stock_jobs(metered=True)
    with hosted(Bench(), files) as host:

        def both(job: str, times: int, peer: Any, rounds: int = 40) -> tuple[float, float]:
            ours = partial(host.game.hooks.on_job, job, times)
            best = race({"ours": ours, "theirs": partial(peer[job], times)}, rounds=rounds)
            return best["ours"] / times, best["theirs"] / times

        for job in ("find", "match", "gsub", "concat", "insert"):
            ours, theirs = both(job, CALLS, metered)
            yield Row(f"Lua's {job} on short input", ours, "metered native", theirs, at_most=4)
        ours, theirs = both("compute", 10, bare)
        yield Row("plain Lua computation", ours, "a bare runtime", theirs, at_most=2.2)
        work = "200 KB of JSON, there and back, in Lua"
        ours, theirs = both("json", 1, bare, rounds=10)
        yield Row(work, ours, "a call's budget", Limits().call_seconds, at_most=1)
        yield Row(work, ours, "a bare runtime", theirs, at_most=2.5)


def _stock_jobs(*, metered: bool) -> Any:
    lua = lua54.LuaRuntime()
    for name, text in FILES.items():
        lua.globals().package.preload[name.removesuffix(".lua")] = lua.compile(text)
    if metered:
        lua.execute("debug.sethook(function() end, '', 4096)")
    return lua.eval("(require 'jobs')")
