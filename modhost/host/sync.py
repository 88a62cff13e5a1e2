"""The host for a game with a plain `while` loop."""

from __future__ import annotations

import asyncio
import functools
import os
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Final,
    Generic,
    ParamSpec,
    Self,
    TypeVar,
    cast,
    overload,
)

import pluggy

from modhost.core.backend import current_backend
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.owner import current_owner
from modhost.core.task import Task
from modhost.host.host import Host
from modhost.host.interrupts import run_to_end
from modhost.loader.supply import Supply

GameT = TypeVar("GameT")
P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Host[Any], P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[SyncHost[Any], P], T]:
    def call(self: SyncHost[Any], /, *args: P.args, **keywords: P.kwargs) -> T:
        return self._wait(lambda: method(self.host, *args, **keywords))

    return functools.update_wrapper(call, method, assigned=("__name__", "__doc__"))


class SyncHost(Generic[GameT]):
    """`Host` without `await`. It steps a private event loop, so hooks run on the game's thread.

    It belongs to the thread that enters it. A call from any other raises `ModError`.
    """

    def __init__(
        self,
        game: GameT,
        mods: str | os.PathLike[str] | Supply | None = "mods",
        *,
        watch: bool = False,
        seed: int = 0,
        limits: Limits | None = None,
        python: bool = True,
        entry_points: bool = False,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        only: Collection[str] | None = None,
        record: str | os.PathLike[str] | None = None,
    ) -> None:
        self.host: Final = Host(
            game,
            mods,
            watch=watch,
            seed=seed,
            limits=limits,
            python=python,
            entry_points=entry_points,
            settings=settings,
            only=only,
            record=record,
        )
        self.game: Final = self.host.game
        self.folder: Final = self.host.folder
        self.mods: Final = self.host.mods
        self.faults: Final = self.host.faults
        self.on_fault: Final = self.host.on_fault
        self.clock: Final = self.host.clock
        self.commands: Final = self.host.commands
        self.events: Final = self.host.events
        self.client_events: Final = self.host.client_events
        self.services: Final = self.host.services
        self.scripts: Final = self.host.scripts
        self.context: Final = self.host.context
        self.preloaded: Final = self.host.preloaded
        self.initialized: Final = self.host.initialized
        self.stage: Final = self.host.stage
        self.operations: Final = self.host.operations
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._entered = self._used = False

    if not TYPE_CHECKING:

        def __aenter__(self, *_):
            raise ModError("a SyncHost is entered with 'with'. In async code, use Host.")

        __aexit__ = __aenter__

    def __enter__(self) -> Self:
        if current_backend() is not None:
            raise ModError("an event loop is running already. Use 'async with Host(...)' in it.")
        if self._used:
            raise ModError("a host is entered once. Make a new one.")
        self._loop, self._used = self._runner.get_loop(), True
        try:
            self._wait(self._enter)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        if self._loop is not None:
            self.clock.check_loop()
        try:
            if self._entered:
                self._wait(self.host.__aexit__)
        finally:
            self._loop, self._entered = None, False
            self._runner.close()

    @property
    def plugin_manager(self) -> pluggy.PluginManager:
        """Every loaded mod is a plugin in it, under its id."""
        return self.host.plugin_manager

    @property
    def has_unsaved_progress(self) -> bool:
        """Whether the state has changed since the start, or the last save or restore."""
        return self.host.has_unsaved_progress

    @property
    def quit_requested(self) -> bool:
        """Set by the console's `quit`."""
        return self.host.quit_requested

    @quit_requested.setter
    def quit_requested(self, requested: bool) -> None:
        self.host.quit_requested = requested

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

    @overload
    def run(self, fn: Callable[..., Awaitable[T]], *args: Any) -> T: ...
    @overload
    def run(self, fn: Callable[..., T], *args: Any) -> T: ...
    def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Runs `fn(*args)`, ticks until it is done, and gives its result."""
        work: Callable[..., Any] = fn
        return cast(T, self._wait(lambda: self.host.run(work, *args)))

    @overload
    def start(self, fn: Callable[..., Awaitable[T]], *args: Any) -> Task[T]: ...
    @overload
    def start(self, fn: Callable[..., T], *args: Any) -> Task[T]: ...
    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Starts `fn(*args)` and does not wait. Its error comes out of a later `tick`."""
        return self.host.start(cast(Callable[..., Awaitable[T]], fn), *args)

    async def _enter(self) -> None:
        await self.host.__aenter__()
        self._entered = True

    def _wait(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if self._loop is None:
            raise ModError("the host is not running. Enter it first, with 'with'.")
        self.clock.check_loop()
        if self._loop.is_running() or current_owner().is_mod:
            # A hook is calling, and cannot block: it happens once that hook is done.
            Task(work(), current_owner(), self.host.clock)
            return None  # type: ignore[return-value]
        return run_to_end(self._loop, lambda: self._then_settle(work))

    async def _then_settle(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Never hands the thread back to the game in the middle of a turn."""
        try:
            return await work()
        finally:
            if not self.host.clock.idle:
                await self.host.clock.settle()
