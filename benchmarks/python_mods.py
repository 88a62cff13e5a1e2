"""What the checks that can stop a Python mod cost its code."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Row, hosted, race

SOURCE = """
def add_up():
    total = 0
    for number in range(10_000):
        total += number
    return total

def awake(mod):
    mod.game["add_up"] = add_up
"""


def rows() -> Iterator[Row]:
    inside: dict[str, Any] = {}
    outside: dict[str, Any] = {}
    exec(SOURCE, outside)
    with hosted(inside, {"sums.py": SOURCE}):
        best = race({"inside": inside["add_up"], "outside": outside["add_up"]})
    work, peer = "a summing loop in a Python mod", "the same outside"
    yield Row(work, best["inside"], peer, best["outside"], at_most=1.2)
