"""What one mod's large storage costs a recorded game, other mods' dialogue, and a save."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any, Final

from benchmarks.harness import Row, hosted, race
from modhost import SyncHost
from modhost.tower import Tower

_RECORDS: Final = 20_000
_STEPS: Final = 600
"""Enough for the large part to be compared twice."""
_FILL: Final = {
    "lua": """mod:once("fill", function()
      mod.storage.rows = {}
      for i = 1, %d do mod.storage.rows[i] = { seen = i, name = "room " .. i } end
    end)""",
    "py": """def awake(mod):
    rows = [{"seen": i, "name": f"room {i}"} for i in range(%d)]
    mod.storage.setdefault("rows", rows)""",
}
_HOOK: Final = """
mod.game.hero.mover:add_hook {
  on_step_end = function() mod.storage.steps = (mod.storage.steps or 0) + 1 end,
}"""
_TALK: Final = """local lines = {}
for i = 1, 40 do lines[i] = mod.actions.say("line " .. i) end
mod:script("long", lines)"""


def _mean_step(files: dict[str, str], tape: Path) -> float:
    with hosted(Tower(), files, record=tape) as host:
        began = perf_counter()
        for line in itertools.islice(itertools.cycle(("up", "down")), _STEPS):
            host.command(line)
        return (perf_counter() - began) / _STEPS


def _skipping(host: SyncHost[Any]) -> Callable[[], object]:
    return lambda: host.run(host.scripts.play("talk:long").fast_forward)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        tape, file = Path(folder, "run.jsonl"), Path(folder, "save.json")
        for work, hook, target in [("idle", "", 1.5), ("hooking each step", _HOOK, 5)]:
            large, none = (
                _mean_step({"big.lua": _FILL["lua"] % count + hook}, tape)
                for count in (_RECORDS, 0)
            )
            yield Row(
                f"a recorded step, 20,000 records, {work}", large, "none", none, at_most=target
            )
        for language, name in [("lua", "Lua"), ("py", "Python")]:
            files = [
                {f"big.{language}": _FILL[language] % count, "talk.lua": _TALK}
                for count in (0, _RECORDS // 10, _RECORDS)
            ]
            with (
                hosted(Tower(), files[0]) as empty,
                hosted(Tower(), files[1]) as small,
                hosted(Tower(), files[2]) as full,
            ):
                best = race({"full": _skipping(full), "empty": _skipping(empty)}, rounds=3)
                work = f"skipping 40 lines beside 20,000 {name} records"
                yield Row(work, best["full"], "none", best["empty"], at_most=3)
                best = race({"full": _saving(full, file), "small": _saving(small, file)}, rounds=3)
                work = f"saving 20,000 {name} records after one change"
                yield Row(work, best["full"], "2,000", best["small"], at_most=12)


def _saving(host: SyncHost[Any], file: Path) -> Callable[[], object]:
    changes = itertools.count()

    def save() -> None:
        if host.mods["big"].language == "lua":
            host.command(f"lua big mod.storage.n = {next(changes)}")
        else:
            host.mods["big"].storage["n"] = next(changes)
        host.save(file)

    return save
