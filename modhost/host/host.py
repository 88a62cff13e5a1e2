"""The host that a game embeds."""

from __future__ import annotations

import inspect
import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from pathlib import Path
from typing import Any, Final, Generic, Self, TypeVar

import anyio
import anyio.lowlevel
import pluggy

from modhost.core.errors import ModError
from modhost.core.faults import Fault
from modhost.core.limits import Limits
from modhost.core.running import this_thread
from modhost.core.task import Task
from modhost.events.bus import Events
from modhost.host.console import HostCommands
from modhost.host.context import GameContext
from modhost.host.library import Library
from modhost.host.lifecycle import Lifecycle
from modhost.host.records import ModRecord
from modhost.host.stage import Stage
from modhost.host.watching import Watching
from modhost.loader.shelf import Shelf

GameT = TypeVar("GameT")
T = TypeVar("T")

STEP: Final = 1 / 60
"""The fixed time step of `run`, the console and the window."""

_IO_POLL_SECONDS: Final = 0.001


class Host(Generic[GameT]):
    """Runs the mods in the folder `mods` against `game`, on asyncio or trio.

    Entering it loads the folder, and leaving it unloads every mod. `python=False` runs no Python
    mod. `entry_points=True` adds the mods of installed packages. For tests and tools, `settings`
    goes before the player's, by mod, and `only` names the mods to see.
    """

    def __init__(
        self,
        game: GameT,
        mods: str | os.PathLike[str] | None = "mods",
        *,
        watch: bool = False,
        seed: int = 0,
        limits: Limits | None = None,
        python: bool = True,
        entry_points: bool = False,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self._stage = stage = Stage(game, seed, limits or Limits())
        self.game: Final = game
        self.folder: Final = None if mods is None else Path(mods)
        self.clock: Final = stage.clock
        self.commands: Final = stage.commands
        self.events: Final = Events(stage.rules, for_mods=False)
        self.client_events: Final = Events(stage.view, for_mods=False)
        self.services: Final = stage.services
        self.scripts: Final = stage.scripts
        self.context: Final = GameContext(
            clock=self.clock,
            commands=self.commands,
            random=stage.memory.random,
            limits=stage.limits,
            events=self.events,
            client_events=self.client_events,
            services=self.services,
            scripts=self.scripts,
        )
        self.preloaded: Final = stage.preloaded
        """The folder is read, and no mod is awake."""
        self.initialized: Final = stage.initialized
        """Start-up is done."""
        self.plugin_manager: Final[pluggy.PluginManager] = stage.plugins
        self.faults: Final[list[Fault]] = stage.journal.faults
        """The recent faults, oldest first."""
        self.quit_requested = False
        """Set by the console's `quit`."""
        shelf = Shelf(
            self.folder, stage.limits, entry_points=entry_points, overrides=settings, only=only
        )
        self._lifecycle = Lifecycle(stage, shelf, python=python)
        self._library = Library(self._lifecycle, stage.limits)
        self._turns = self._lifecycle.turns
        self.mods: Final[Mapping[str, ModRecord]] = self._lifecycle.mods
        """Every mod that the host knows, by id, in load order."""
        self._watch = watch
        self._watching: Watching | None = None
        self._open = False

    async def __aenter__(self) -> Self:
        if self._open or self.clock.turns:
            raise ModError("a host is entered once. Make a new one.")
        if attach := getattr(self.game, "attach", None):
            attach(self.context)
        HostCommands(self)
        self._open = True
        try:
            if self._watch and self.folder is not None:
                self._watching = Watching(self.clock, self._lifecycle, self.folder)
                await self._watching.start()
            await self._turns.take(self._lifecycle.start)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        with anyio.CancelScope(shield=True):
            if self._watching is not None:
                await self._watching.stop()
            self._open = False
            await self._turns.take(self._lifecycle.stop_all)
            self.scripts.stop_all()
            await self.clock.close(self._stage.limits.cancel_seconds)

    async def tick(self, dt: float = STEP) -> None:
        """Advances game time by `dt` seconds and runs what is due."""
        self._require_open()
        await anyio.lowlevel.checkpoint()
        await self._stage.tick(dt)

    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Starts `fn(*args)` and does not wait. Its error comes out of a later `tick`."""
        self._require_open()
        return self.clock.start(_call(fn, args))

    async def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Runs `fn(*args)`, ticks until it is done, and gives its result."""
        if this_thread.running.task is not None:  # Something else is ticking.
            return await _call(fn, args)
        task = self.start(fn, *args)
        task.then(lambda: None)  # Claims its error, which would otherwise come out of a tick.
        try:
            await self.clock.settle()
            while not task.done:
                if self.clock.waits_for_io:
                    await anyio.sleep(_IO_POLL_SECONDS)
                if not task.done:
                    await self.tick()
        finally:
            task.cancel()
        return task.result()  # type: ignore[return-value]

    async def command(self, line: str) -> str:
        """Runs a console line to its end, and gives its text."""
        return await self.run(self.commands.run, line)

    async def load(self, id: str) -> None:
        """Loads a mod, unless it is loaded. Raises `ModError` if that fails."""
        await self._take_turn(self._lifecycle.load, id)

    async def unload(self, id: str) -> None:
        """Unloads a mod. It stays so until it is loaded by name."""
        await self._take_turn(self._lifecycle.unload, id)

    async def reload(self, id: str) -> None:
        """Reads a mod again and restarts it. Raises `ModError` if that fails."""
        await self._take_turn(self._lifecycle.reload, id)

    async def rescan(self) -> None:
        """Applies what changed in the folder. What fails is recorded as a fault."""
        await self._take_turn(self._lifecycle.rescan)

    async def install(self, path: str | os.PathLike[str]) -> str:
        """Copies a file, folder or zip into the mod folder, overwriting nothing. Gives its id."""
        id: str = await self._take_turn(self._library.install, Path(path))
        return id

    async def enable(self, id: str) -> None:
        """Takes a mod off the player's list of disabled mods, and loads it."""
        await self._take_turn(self._library.switch, id, True)

    async def disable(self, id: str) -> None:
        """Unloads a mod, and keeps it so in later runs too."""
        await self._take_turn(self._library.switch, id, False)

    async def trust(self, id: str) -> None:
        """Lets the Python in a mod's zip run, for as long as that file is unchanged."""
        await self._take_turn(self._library.trust, id)

    async def _take_turn(self, job: Callable[..., Awaitable[Any]], *args: Any) -> Any:
        self._require_open()
        return await self._turns.take(lambda: job(*args))

    def _require_open(self) -> None:
        if not self._open:
            raise ModError("the host is not running. Enter it first, with 'with' or 'async with'.")


async def _call(fn: Callable[..., Awaitable[T] | T], args: tuple[Any, ...]) -> T:
    result = fn(*args)
    return await result if inspect.isawaitable(result) else result
