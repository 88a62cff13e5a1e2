"""What anyio does not offer: starting a task outside any group, and a cheap way to wake one.

A task group would have to outlive every `load`, be left in the task that entered it, and wait
for a mod's task that never ends. An `anyio.Event` looks for its event loop each time it is made.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import copy_context
from typing import Any, Protocol, cast

from modhost.core.ownership.running import task_owner

Main = Callable[[], Coroutine[Any, Any, None]]


class Latch(Protocol):
    """An event that one task waits for, once, from before it is set."""

    def set(self) -> None: ...

    def wait(self) -> Awaitable[None]: ...


class Backend(Protocol):
    """An event loop, of asyncio or of trio."""

    @property
    def loop(self) -> object:
        """The object that identifies the event loop."""

    def current_task(self) -> object:
        """Return the event loop's task that is running."""

    def latch(self) -> Latch: ...

    async def wait_at_most(self, latch: Latch, seconds: float) -> None:
        """Wait for a latch, which is of no more use afterwards, or until real time is up."""

    def start(self, main: Main) -> None:
        """Schedule a task, which must not raise. It never runs before this returns."""

    def interrupt(self, task: Any) -> None:
        """Wake a task whatever it waits for, if the event loop can."""


class _AsyncioLatch:
    """A `Latch` made of an asyncio future."""

    __slots__ = ("_future",)

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._future: asyncio.Future[None] = loop.create_future()

    def set(self) -> None:
        if not self._future.done():
            self._future.set_result(None)

    def wait(self) -> Awaitable[None]:
        return self._future


class _Asyncio:
    """The `Backend` for asyncio."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._tasks: set[asyncio.Task[None]] = set()

    def current_task(self) -> object:
        return asyncio.current_task(self.loop)

    def latch(self) -> Latch:
        return _AsyncioLatch(self.loop)

    async def wait_at_most(self, latch: Latch, seconds: float) -> None:
        timer = self.loop.call_later(seconds, latch.set)
        try:
            await latch.wait()
        finally:
            timer.cancel()

    def start(self, main: Main) -> None:
        # Not create_task, which runs the first step at once under an eager task factory.
        task = asyncio.Task(_as_game(main), loop=self.loop, context=copy_context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def interrupt(self, task: Any) -> None:
        task.cancel()


class _Trio:
    """The `Backend` for trio."""

    def __init__(self, trio: Any) -> None:
        self.loop = trio.lowlevel.current_trio_token()
        self.current_task = trio.lowlevel.current_task
        self.latch, self._move_on_after = trio.Event, trio.move_on_after
        self._spawn = trio.lowlevel.spawn_system_task

    async def wait_at_most(self, latch: Latch, seconds: float) -> None:
        with self._move_on_after(seconds):
            await latch.wait()

    def start(self, main: Main) -> None:
        self._spawn(_as_game, main, context=copy_context())

    def interrupt(self, task: Any) -> None:
        pass  # Only a cancel scope wakes a trio task.


async def _as_game(main: Main) -> None:
    task_owner.set(None)
    await main()


def current_loop() -> object | None:
    """Return the object that identifies the event loop running in this thread, if any."""
    # Another thread may be halfway through importing trio, as httpx does.
    trio: Any = getattr(sys.modules.get("trio"), "lowlevel", None)
    if trio and trio.in_trio_task():
        return cast(object, trio.current_trio_token())
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def is_loop_running() -> bool:
    return asyncio._get_running_loop() is not None or current_loop() is not None


def current_backend() -> Backend | None:
    """Return the event loop that is running in this thread, if any."""
    if (loop := current_loop()) is None:
        return None
    if isinstance(loop, asyncio.AbstractEventLoop):
        return _Asyncio(loop)
    return _Trio(sys.modules["trio"])
