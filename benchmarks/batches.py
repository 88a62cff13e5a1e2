"""Async batches to real mods, beside the same hooks called without the host."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Final, TypeAlias

import anyio
from lupa import lua54
from pyee.asyncio import AsyncIOEventEmitter

from benchmarks.harness import Row, hosted
from modhost import Hookable, Host, hookspec

Work: TypeAlias = Callable[[], Awaitable[None]]

AWAKE: Final = "\ndef awake(mod): mod.game.add_hook(on_open=on_open)"
PLAIN: Final = "def on_open(door, x, y): pass" + AWAKE
ASYNC: Final = "async " + PLAIN
BRANCHING: Final = "async def on_open(door, x, y):\n if x < 0: await door.mod.wait(1)" + AWAKE
WAITING: Final = "async def on_open(door, x, y): await wait(0)"
LUA_FUNCTION: Final = "function(door, x, y) end"
LUA: Final = f"mod.game:add_hook {{ on_open = {LUA_FUNCTION} }}"
SLEEPER: Final = "import anyio\nasync def on_open(): await anyio.sleep(0.05)" + AWAKE


class DoorHooks:
    @hookspec
    async def on_open(self, door: "Door", x: int, y: int) -> None: ...


class Door(Hookable[DoorHooks]):
    async def open(self) -> None:
        await self.hooks.on_open(self, 1, 2)


def rows() -> Iterator[Row]:
    yield async_hooks("a batch of ten async def hooks with no await", ASYNC, faster=5)
    yield async_hooks(
        "ten async def hooks, each with an await that is not reached", BRANCHING, faster=1
    )
    yield from waiting_hooks()
    yield from inline_hooks("plain Python hooks", python=10, lua=0)
    yield from inline_hooks("Lua hooks that never wait", python=0, lua=10)
    yield from inline_hooks("such hooks, five of each", python=5, lua=5)
    ten, one = _sleeping(10), _sleeping(1)
    yield Row("a batch of ten hooks that each wait 50 ms", ten, "one", one, at_most=1.2)


def async_hooks(work: str, source: str, *, faster: float) -> Row:
    door, hooks = Door(), [_python_hook(source) for _ in range(10)]

    async def gather() -> None:
        await asyncio.gather(*[hook(door, 1, 2) for hook in hooks])

    best = _race_batch(door, _mods("py", source, 10), {"gather": gather}, runs=20)
    return Row(work, best["ours"], "asyncio.gather", best["gather"], faster=faster)


def waiting_hooks() -> Iterator[Row]:
    """Our side includes the tick that the hooks wait for, as the peer does its turn of the loop."""
    door, hooks = Door(), [_python_hook(WAITING, wait=asyncio.sleep) for _ in range(10)]

    async def gather() -> None:
        await asyncio.gather(*[hook(door, 1, 2) for hook in hooks])

    async def scoped(turn: asyncio.Future[None], paused: asyncio.Event) -> None:
        with anyio.CancelScope():
            paused.set()
            await turn
        paused.set()

    async def in_turn() -> None:
        """Start and wake bare tasks one at a time, which is all that a fixed order takes."""
        turns, paused, tasks = [asyncio.Future[None]() for _ in hooks], asyncio.Event(), []
        for turn in turns:
            tasks.append(asyncio.create_task(scoped(turn, paused)))
            await paused.wait()
            paused.clear()
        for turn in turns:
            turn.set_result(None)
            await paused.wait()
            paused.clear()

    async def race() -> list[float]:
        async def ours() -> None:
            batch = door.hooks.on_open(door, 1, 2)
            await host.tick()
            assert batch.done

        async with Host(door, folder) as host:
            rounds = [[await _each(w, 10) for w in (ours, gather, in_turn)] for _ in range(40)]
        return list(map(min, zip(*rounds, strict=True)))

    source = WAITING + AWAKE + "; globals()['wait'] = mod.wait"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in _mods("py", source, 10).items():
            Path(folder, name).write_text(text, "utf-8")
        ours, theirs, floor = asyncio.run(race())
    peer = "gather of ten sleep(0)"
    yield Row("ten that each wait one tick", ours, peer, theirs, at_most=2)
    yield Row("their floor: ten bare tasks, woken in turn", floor, peer, theirs)


def inline_hooks(words: str, *, python: int, lua: int) -> Iterator[Row]:
    """These hooks need no task, so their peers make none either."""
    door, emitter = Door(), AsyncIOEventEmitter()
    hooks = [_python_hook(PLAIN) for _ in range(python)]
    hooks += [lua54.LuaRuntime().eval(LUA_FUNCTION) for _ in range(lua)]
    for hook in hooks:
        emitter.on("open", hook)
    assert len(emitter.listeners("open")) == len(hooks)

    async def emit() -> None:
        emitter.emit("open", door, 1, 2)

    async def loop() -> None:
        for hook in hooks:
            hook(door, 1, 2)

    files = _mods("py", PLAIN, python) | _mods("lua", LUA, lua)
    best = _race_batch(door, files, {"pyee": emit, "loop": loop}, runs=100)
    work = f"a batch of ten {words}"
    yield Row(work, best["ours"], "pyee's asyncio emitter", best["pyee"], faster=3)
    yield Row(work, best["ours"], "a bare loop", best["loop"])


def _python_hook(source: str, **module: Any) -> Any:
    exec(source, module)
    return module["on_open"]


def _mods(suffix: str, text: str, count: int) -> dict[str, str]:
    return {f"{suffix}{number}.{suffix}": text for number in range(count)}


def _race_batch(
    door: Door, files: Mapping[str, str], peers: Mapping[str, Work], *, runs: int
) -> dict[str, float]:
    """Return the seconds for one run of the batch and of each peer: the best of 40 rounds."""
    works = {"ours": door.open, **peers}

    async def race() -> dict[str, float]:
        rounds = [
            {name: await _each(work, runs) for name, work in works.items()} for _ in range(40)
        ]
        return {name: min(each[name] for each in rounds) for name in works}

    async def in_plain_task() -> dict[str, float]:
        return await asyncio.create_task(race())  # So the peers have no clock overhead.

    with hosted(door, files) as host:
        assert host.command("hooks").count("on_open") == len(files)
        return host.run(in_plain_task)


def _sleeping(count: int) -> float:
    with hosted(Door(), _mods("py", SLEEPER, count)) as host:
        return min(host.run(_each, host.game.open, 1) for _ in range(5))


async def _each(work: Work, count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        await work()
    return (time.perf_counter() - began) / count
