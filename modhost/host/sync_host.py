"""The host for a game with a plain `while` loop."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, cast, overload

from modhost.core.errors import ModError
from modhost.core.owner import current_owner
from modhost.core.scheduling.backends import current_backend
from modhost.core.scheduling.task import Task
from modhost.host.base import BaseHost, GameT
from modhost.host.host import Host
from modhost.host.requests.interrupts import run_to_end

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Host[Any], P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[SyncHost[Any], P], T]:
    """Return a blocking form of a method of `Host`, which uses only what `BaseHost` has."""

    def call(self: Any, /, *args: P.args, **keywords: P.kwargs) -> T:
        return cast(T, self._wait(lambda: method(self, *args, **keywords)))

    return functools.update_wrapper(call, method, assigned=("__name__", "__doc__"))


class SyncHost(BaseHost[GameT]):
    """`Host` without `await`. It steps a private event loop, so hooks run on the game's thread.

    It belongs to the thread that enters it. A call from any other raises `ModError`.
    """

    _event_loop: asyncio.Runner | None = None
    _loop: asyncio.AbstractEventLoop | None = None

    if not TYPE_CHECKING:

        def __aenter__(self, *_):
            raise ModError("a SyncHost is entered with 'with'. In async code, use Host.")

        __aexit__ = __aenter__

    def __enter__(self) -> Self:
        if current_backend() is not None:
            raise ModError("an event loop is running already. Use 'async with Host(...)' in it.")
        if self._event_loop is not None:
            raise ModError("a host is entered once. Make a new one.")
        self._event_loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._event_loop.get_loop()
        try:
            self._wait(self._open)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        if self._loop is None or self._event_loop is None:
            return
        self.clock.check_loop()
        try:
            if self._runner.is_open:
                self._wait(self._close)
        finally:
            self._loop = None
            self._event_loop.close()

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
    new_game = _blocking(Host.new_game)
    end_game = _blocking(Host.end_game)
    save = _blocking(Host.save)
    snapshot = _blocking(Host.snapshot)
    restore = _blocking(Host.restore)

    @overload
    def run(self, fn: Callable[..., Awaitable[T]], *args: Any) -> T: ...
    @overload
    def run(self, fn: Callable[..., T], *args: Any) -> T: ...
    def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Run `fn(*args)`, tick until it is done, and return its result."""
        return cast(T, self._wait(lambda: self._runner.run(fn, *args)))

    def _wait(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if self._loop is None:
            raise ModError("the host is not running. Enter it first, with 'with'.")
        self.clock.check_loop()
        if self._loop.is_running() or current_owner().is_mod:
            # A hook is calling, and cannot block: it happens once that hook is done.
            Task(work(), current_owner(), self.clock)
            return None  # type: ignore[return-value]
        return run_to_end(self._loop, lambda: self._run_and_drain(work))

    async def _run_and_drain(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Finish the clock's pass too, before the thread goes back to the game."""
        try:
            return await work()
        finally:
            if not self.clock.idle:
                await self.clock.run_pending()
