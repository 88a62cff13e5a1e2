"""The host for a game with a plain `while` loop."""

from __future__ import annotations

import asyncio
import functools
import os
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Concatenate, Final, Generic, ParamSpec, Self, TypeVar

from modhost.core.backend import current_backend
from modhost.core.errors import ModError
from modhost.core.owner import current_owner
from modhost.core.task import Task
from modhost.host.host import Host

GameT = TypeVar("GameT")
P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Host[Any], P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[SyncHost[Any], P], T]:
    def call(self: SyncHost[Any], /, *args: P.args, **keywords: P.kwargs) -> T:
        return self._wait(method(self.host, *args, **keywords))

    return functools.update_wrapper(call, method, assigned=("__name__", "__doc__"))


class SyncHost(Generic[GameT]):
    """`Host` without `await`. It steps a private event loop, so hooks run on the game's thread."""

    def __init__(
        self, game: GameT, mods: str | os.PathLike[str] | None = "mods", **options: Any
    ) -> None:
        self.host: Final = Host(game, mods, **options)
        self.game: Final = game
        self.mods: Final = self.host.mods
        self.faults: Final = self.host.faults
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop: asyncio.AbstractEventLoop | None = None

    def __enter__(self) -> Self:
        if current_backend() is not None:
            raise ModError("an event loop is running already. Use 'async with Host(...)' in it.")
        self._loop = self._runner.get_loop()
        try:
            self._wait(self.host.__aenter__())
        except BaseException:
            self._close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._wait(self.host.__aexit__(*exception))
        finally:
            self._close()

    def __getattr__(self, name: str) -> Any:
        if name == "host":
            raise AttributeError(name)
        return getattr(self.host, name)

    tick = _blocking(Host.tick)
    command = _blocking(Host.command)
    load = _blocking(Host.load)
    unload = _blocking(Host.unload)
    reload = _blocking(Host.reload)
    rescan = _blocking(Host.rescan)
    install = _blocking(Host.install)
    enable = _blocking(Host.enable)
    disable = _blocking(Host.disable)
    trust = _blocking(Host.trust)
    save = _blocking(Host.save)
    restore = _blocking(Host.restore)

    def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Runs `fn(*args)`, ticks until it is done, and gives its result."""
        return self._wait(self.host.run(fn, *args))

    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Starts `fn(*args)` and does not wait. Its error comes out of a later `tick`."""
        return self.host.start(fn, *args)

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop is None:
            work.close()
            raise ModError("the host is not running. Enter it first, with 'with'.")
        if self._loop.is_running() or current_owner().is_mod:
            # A hook is calling, and cannot block: it happens once that hook is done.
            owner = current_owner()
            Task(work, owner, self.host.clock)
            return None  # type: ignore[return-value]
        task = self._loop.create_task(self._then_settle(work))
        try:
            return self._loop.run_until_complete(task)
        finally:
            task.cancel()

    async def _then_settle(self, work: Coroutine[Any, Any, T]) -> T:
        """Never hands the thread back to the game in the middle of a turn."""
        try:
            return await work
        finally:
            if not self.host.clock.idle:
                await self.host.clock.settle()

    def _close(self) -> None:
        self._loop = None
        self._runner.close()
