"""What recording costs a game, how fast a replay is, and how many replays a bisect takes."""

import asyncio
import contextlib
import itertools
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Final

from benchmarks.harness import Row, hosted, race
from modhost import STEP, Exposed, GameContext, Replay, SyncHost, bisect
from modhost.tower import Tower

ROOT: Final = Path(__file__).parents[1]
BUSY: Final = "function on_tick(mod, dt) mod.storage.age = (mod.storage.age or 0) + dt end"
MODS: Final = 200
HALF: Final = "mod.game.shares = mod.game.shares - 1"


class Pot:
    """Its command fails when mods have taken both shares, and no line of theirs is to blame."""

    shares: Exposed[int] = 2

    def attach(self, context: GameContext) -> None:
        context.commands.add("split", lambda: 100 // self.shares)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder, "run.jsonl")
        yield from busy_ticks(tape)
        yield tower_win(tape)
        yield bisecting(tape, "one guilty mod", {137: f"{HALF} {HALF}"}, 12)
        yield bisecting(tape, "a guilty pair", {171: HALF, 198: HALF}, 30)


def busy_ticks(tape: Path) -> Iterator[Row]:
    files = {f"mod{number}.lua": BUSY for number in range(50)}
    lengths = itertools.cycle([STEP * 0.9, STEP * 1.1, STEP])
    with hosted(Tower(), files, record=tape) as recorded, hosted(Tower(), files) as plain:
        fixed = race({"ours": recorded.tick, "plain": plain.tick})
        varying = race(
            {
                "ours": lambda: recorded.tick(next(lengths)),
                "plain": lambda: plain.tick(next(lengths)),
            }
        )
    for work, best in [
        ("a recorded tick with 50 Lua mods", fixed),
        ("the same, as dt varies", varying),
    ]:
        yield Row(work, best["ours"], "not recorded", best["plain"], at_most=1.1)


def tower_win(tape: Path) -> Row:
    with SyncHost(Tower(), ROOT / "mods", record=tape) as host:
        for line in (ROOT / "tests/tower/win.txt").read_text("utf-8").splitlines():
            host.command(line)

    async def seconds() -> float:
        began = time.process_time()
        async with Replay(tape, Tower(), ROOT / "mods") as replay:
            assert await replay.play() is None
        return time.process_time() - began

    best = min(asyncio.run(seconds()) for _ in range(3))
    return Row(
        "replaying a win with the sample mods", best, "game time", host.clock.now, faster=100
    )


def bisecting(tape: Path, what: str, guilty: Mapping[int, str], limit: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(MODS):
            Path(folder, f"mod{number:03}.lua").write_text(guilty.get(number, ""), "utf-8")
        with contextlib.suppress(ZeroDivisionError), SyncHost(Pot(), folder, record=tape) as host:
            host.command("split")
        verdict = asyncio.run(bisect(tape, Pot, folder))
    assert verdict.guilty == [f"mod{number:03}" for number in guilty]
    return Row(
        f"bisect: {what} among {MODS}", verdict.replays, "limit", limit, at_most=1, unit="replays"
    )
