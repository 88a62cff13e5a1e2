"""Async batches to real mods."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator

from benchmarks.harness import Row, hosted
from modhost import Hookable, hookspec

PLAIN = "def awake(mod): mod.game.add_hook(on_open=lambda door, x, y: None)"
LUA = "mod.game:add_hook { on_open = function(door, x, y) end }"
SLEEPER = """
import anyio

def awake(mod):
    async def on_open():
        await anyio.sleep(0.05)
    mod.game.add_hook(on_open=on_open)
"""


class DoorHooks:
    @hookspec
    async def on_open(self, door: "Door", x: int, y: int) -> None: ...


class Door(Hookable[DoorHooks]):
    async def open(self) -> None:
        await self.hooks.on_open(self, 1, 2)


def rows() -> Iterator[Row]:
    for words, files in {
        "plain Python hooks": _mods("py", PLAIN, 10),
        "Lua hooks that never wait": _mods("lua", LUA, 10),
        "such hooks, five of each": _mods("py", PLAIN, 5) | _mods("lua", LUA, 5),
    }.items():
        with hosted(Door(), files) as host:
            ours, gather = host.run(_beside_gather, host.game)
        yield Row(f"a batch of ten {words}", ours, "asyncio.gather", gather, faster=3)

    ten, one = _sleeping(10), _sleeping(1)
    yield Row("a batch of ten hooks that each wait 50 ms", ten, "one", one, at_most=1.2)


def _mods(suffix: str, text: str, count: int) -> dict[str, str]:
    return {f"{suffix}{number}.{suffix}": text for number in range(count)}


async def _beside_gather(door: Door) -> tuple[float, float]:
    async def listener(door: Door, x: int, y: int) -> None: ...

    async def gather() -> None:
        await asyncio.gather(*[listener(door, 1, 2) for _ in range(10)])

    async def race() -> tuple[float, float]:
        rounds = [(await _each(door.open, 100), await _each(gather, 100)) for _ in range(40)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        return ours, theirs

    return await asyncio.create_task(race())  # A plain task, so the peer has no clock overhead.


def _sleeping(count: int) -> float:
    with hosted(Door(), _mods("py", SLEEPER, count)) as host:
        return min(host.run(_each, host.game.open, 1) for _ in range(5))


async def _each(work: Callable[[], Awaitable[None]], count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        await work()
    return (time.perf_counter() - began) / count
