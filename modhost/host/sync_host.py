"""The host for a game with a plain `while` loop."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Awaitable, Callable, Coroutine
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Final, ParamSpec, Self, TypeVar, cast, overload

from modhost.core.errors import ModError
from modhost.core.ownership.owner import current_owner
from modhost.core.scheduling.backends import current_backend
from modhost.core.scheduling.task import Task
from modhost.host.base import BaseHost, GameT
from modhost.host.host import Host, cannot_wait
from modhost.host.requests.interrupts import run_to_end

P = ParamSpec("P")
T = TypeVar("T")

_ASYNC_FORM: Final = "__modhost_async__"


def _blocking(
    method: Callable[Concatenate[Host[Any], P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[SyncHost[Any], P], T]:
    """Return a blocking form of a method of `Host`, which uses only what `BaseHost` has."""

    has_result = method.__annotations__["return"] is not None

    def call(self: Any, /, *args: P.args, **keywords: P.kwargs) -> T:
        name = method.__name__ if has_result else None
        return cast(T, self._wait(lambda: method(self, *args, **keywords), name))

    setattr(call, _ASYNC_FORM, method)
    return functools.update_wrapper(call, method, assigned=("__name__", "__doc__"))


def _without_blocking(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Return the async form of a `SyncHost`'s method, and any other function as it is."""
    if isinstance(fn, MethodType) and (method := getattr(fn, _ASYNC_FORM, None)):
        return MethodType(method, fn.__self__)
    return fn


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
        self.clock.host.enter()  # It was opened in a task, which has a context of its own.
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
        return cast(T, self._wait(lambda: self._runner.run(_without_blocking(fn), *args), "run"))

    @overload
    def start(self, fn: Callable[..., Awaitable[T]], *args: Any) -> Task[T]: ...
    @overload
    def start(self, fn: Callable[..., T], *args: Any) -> Task[T]: ...
    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Start `fn(*args)` without waiting. `fn` may be one of this host's own methods."""
        return super().start(_without_blocking(fn), *args)

    def _wait(self, work: Callable[[], Coroutine[Any, Any, T]], name: str | None = None) -> T:
        """Run `work` to its end. `name` is the method's, if it has a result."""
        if self._loop is None:
            raise ModError("the host is not running. Enter it first, with 'with'.")
        self.clock.check_loop()
        if self._loop.is_running() or current_owner().is_mod:
            if name is not None:
                raise cannot_wait(name)
            # A hook is calling, and cannot block: it happens once that hook is done.
            Task(work(), current_owner(), self.clock)
            return None  # type: ignore[return-value]
        return run_to_end(self._loop, lambda: self._run_and_drain(work))

    async def _run_and_drain(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Finish the clock's pass too, before the thread goes back to the game."""
        self.clock.host.enter()
        try:
            return await work()
        finally:
            if not self.clock.idle:
                await self.clock.run_pending()
