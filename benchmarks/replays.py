"""What recording costs a game, how fast a replay is, and how many replays a bisect takes."""

import asyncio
import contextlib
import itertools
import random
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Final

from benchmarks.harness import Row, hosted, race
from modhost import STEP, Exposed, GameContext, Replay, SyncHost, bisect
from modhost.tower import Tower

ROOT: Final = Path(__file__).parents[1]
BUSY: Final = "function on_tick(mod, dt) mod.storage.age = (mod.storage.age or 0) + dt end"
MODS: Final = 200
NINE: Final = [
    "achievements",
    "brambles",
    "cat",
    "forge",
    "lockpick",
    "loot",
    "moonlight",
    "quests",
    "veterans",
]
"""The samples that have no panel."""
HALF: Final = "mod.game.shares = mod.game.shares - 1"


class Pot:
    """A game whose command fails, in its own code, once mods have taken both shares."""

    shares: Exposed[int] = 2

    def attach(self, context: GameContext) -> None:
        context.commands.add("split", lambda: 100 // self.shares)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder, "run.jsonl")
        yield from busy_ticks(tape)
        yield from tower_win(tape, "replaying a win of the tower", None)
        yield from tower_win(tape, "with nine of the samples", ROOT / "mods", NINE, faster=120)
        yield from tower_win(tape, "with all the samples", ROOT / "mods", faster=70)
        yield idle_hour(tape)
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


def tower_win(
    tape: Path, work: str, mods: Path | None, only: list[str] | None = None, faster: int = 100
) -> Iterator[Row]:
    route = (ROOT / "tests/tower/win.txt").read_text("utf-8").splitlines()

    def play(record: Path | None = None) -> float:
        with SyncHost(Tower(), mods, only=only, record=record) as host:
            for line in route:
                host.command(line)
        return float(host.clock.now)

    async def replay() -> None:
        async with Replay(tape, Tower(), mods, only=only) as played:
            assert await played.play() is None

    game_time = play(tape)
    best = race({"replay": lambda: asyncio.run(replay()), "play": play}, rounds=2)
    yield Row(work, best["replay"], "game time", game_time, faster=faster)
    yield Row(work, best["replay"], "playing, unchecked", best["play"])


def idle_hour(tape: Path) -> Row:
    jitter = random.Random(0).uniform
    with SyncHost(Pot(), None, record=tape) as host:
        while host.clock.now < 3600:
            host.tick(STEP * jitter(0.9, 1.1))
    work = "an idle hour's recording, as dt varies"
    return Row(work, tape.stat().st_size / 1000, "limit", 3000, at_most=1, unit="kB")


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
