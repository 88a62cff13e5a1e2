"""Runs the cases in library/ as a mod and in stock Lua.

`python -m tests.lua.library_support SECONDS [SEED]` fuzzes the pattern functions.
"""

import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from lupa import lua54

from modhost import Limits, SyncHost
from tests.support import Arcade

CASES = Path(__file__).with_name("library")
PATIENT = Limits(call_seconds=60, tick_seconds=60, call_instructions=10**10)


def stock_runner():
    lua = lua54.LuaRuntime(encoding=None)
    preload = lua.eval("function(name, text, file) package.preload[name] = load(text, file) end")
    for file in CASES.glob("*.lua"):
        preload(file.stem.encode(), file.read_bytes(), f"@{file.name}".encode())
    return lua.eval("require('kit').run")


@contextmanager
def comparing():
    """Gives a function that runs cases, and gives both transcripts as pairs of lines."""
    stock, game = stock_runner(), Arcade()
    with tempfile.TemporaryDirectory() as mods:
        shutil.copytree(CASES, Path(mods, "cases"))
        with SyncHost(game, mods, limits=PATIENT) as host:

            def compare(case, seed, count):
                question = f"{case.replace('.', ' ')} {seed} {count}"
                ours = game.paddle.ask(question)
                assert ours, host.faults
                theirs = stock(question.encode()).decode()
                return list(zip_longest(ours.split("\0"), theirs.split("\0")))

            yield compare


def fuzz(seconds, seed=1000):
    counts = {"short_patterns": 200, "budgeted_patterns": 400, "long_subjects": 10}
    calls, deadline = dict.fromkeys(counts, 0), time.monotonic() + seconds
    with comparing() as compare:
        while time.monotonic() < deadline:
            for case, count in counts.items():
                seed += 1
                for ours, stock in compare(f"texts.{case}", seed, count):
                    if ours != stock:
                        sys.exit(f"{case}, seed {seed}\nours: {ours}\nstock:{stock}")
                    calls[case] += 1
    print(f"no difference in {sum(calls.values()):,} calls: {calls}")


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
