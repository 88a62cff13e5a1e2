"""The benchmarks' shared parts: a timer, a folder of mods and a result row."""

import math
import tempfile
import timeit
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from modhost import SyncHost

_ROUNDS: Final = 40
_ROUND_SECONDS: Final = 0.005
"""Short, so that some rounds fall between the machine's other work."""


@dataclass(frozen=True)
class Row:
    """Our figure and a peer's, where lower is better. With no target it is only reported."""

    work: str
    ours: float
    peer: str
    theirs: float
    faster: float | None = None
    """The target: at least this many times faster than the peer."""
    at_most: float | None = None
    """The target: at most this many times the peer's figure."""
    unit: str = "s"

    @property
    def holds(self) -> bool | None:
        if self.faster is not None:
            return self.ours * self.faster <= self.theirs
        if self.at_most is not None:
            return self.ours <= self.theirs * self.at_most
        return None

    def cells(self) -> list[str]:
        if self.faster is not None and self.ours > self.theirs:
            ratio, target = f"{self.ours / self.theirs:.2f}x slower", f">= {self.faster:g}x faster"
        elif self.faster is not None:
            ratio, target = f"{self.theirs / self.ours:.2f}x faster", f">= {self.faster:g}x"
        elif self.at_most is not None:
            ratio, target = f"{self.ours / self.theirs:.2f}x", f"<= {self.at_most:g}x"
        elif self.ours < self.theirs:
            ratio, target = f"{self.theirs / self.ours:.2f}x faster", ""
        else:
            ratio, target = f"{self.ours / self.theirs:.2f}x", ""
        verdict = {True: "yes", False: "NO", None: ""}[self.holds]
        ours, theirs = self._figure(self.ours), self._figure(self.theirs)
        return [self.work, ours, self.peer, theirs, ratio, target, verdict]

    def _figure(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        scales = (("s", 1.0), ("ms", 1e-3), ("us", 1e-6))
        name, scale = next((each for each in scales if value >= each[1]), ("ns", 1e-9))
        return f"{value / scale:.3g} {name}"


def race(
    runners: Mapping[str, str | Callable[[], object]], *, rounds: int = _ROUNDS, **names: object
) -> dict[str, float]:
    """Return the seconds for one run of each: the best of several interleaved rounds.

    A runner is a function, or a statement that sees `names`, which saves the cost of a call.
    The collector is off while one runs.
    """
    timers = {name: timeit.Timer(runner, globals=names) for name, runner in runners.items()}
    counts = {name: _runs_per_round(timer) for name, timer in timers.items()}
    best = dict.fromkeys(timers, math.inf)
    for _ in range(rounds):
        for name, timer in timers.items():
            best[name] = min(best[name], timer.timeit(counts[name]) / counts[name])
    return best


def _runs_per_round(timer: timeit.Timer) -> int:
    count = 1
    while timer.timeit(count) < _ROUND_SECONDS:
        count *= 2
    return count


@contextmanager
def hosted(game: object, files: Mapping[str, str], **options: Any) -> Iterator[SyncHost[Any]]:
    """Yield a host with these mod files. A fault raises, since it would invalidate the figures."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        with SyncHost(game, folder, **options) as host:
            yield host
        if host.faults:
            raise RuntimeError(f"a mod of the benchmark failed: {host.faults[0]}")
