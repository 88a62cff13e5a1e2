"""The host that a game embeds."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Generic, Self, TypeVar, overload

import anyio
import anyio.lowlevel
import pluggy

from modhost.core.errors import ModError
from modhost.core.faults import Fault
from modhost.core.future import current_task
from modhost.core.limits import Limits
from modhost.core.task import Task
from modhost.host.console import HostCommands
from modhost.host.context import GameContext
from modhost.host.lifecycle import Lifecycle
from modhost.host.operations import Operation, Operations
from modhost.host.profiling import Profiling
from modhost.host.records import ModRecord
from modhost.host.replays.recorder import Recorder
from modhost.host.stage import Stage
from modhost.host.watching import Watching
from modhost.loader.install import delete_unfinished_installs
from modhost.loader.shelf import Shelf
from modhost.loader.supply import Supply

GameT = TypeVar("GameT")
T = TypeVar("T")

STEP: Final = 1 / 60
"""The fixed time step of `run`, the console and the window."""

_IO_POLL_SECONDS: Final = 0.001


class Host(Generic[GameT]):
    """Runs the mods in the folder `mods` against `game`, on asyncio or trio.

    Entering it loads the folder, and leaving it unloads every mod. `python=False` runs no Python
    mod. `entry_points=True` adds the mods of installed packages. For tests and tools, `settings`
    goes before the player's, by mod, and `only` names the mods to see. `record` names a file
    that `Replay` can play.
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
        if not isinstance(mods, str | os.PathLike | Supply | None):
            raise ModError("'mods' is the path of one folder. To pick mods in it, pass only=[ids].")
        self.stage: Final = Stage(game, seed, limits or Limits())
        stage = self.stage
        self.game: Final = game
        self.folder: Final = None if mods is None or isinstance(mods, Supply) else Path(mods)
        self.clock: Final = stage.clock
        self.commands: Final = stage.commands
        self.context: Final = GameContext.of(stage)
        self.events: Final = self.context.events
        self.client_events: Final = self.context.client_events
        self.services: Final = stage.services
        self.scripts: Final = stage.scripts
        self.preloaded: Final = stage.preloaded
        """The folder is read, and no mod is awake."""
        self.initialized: Final = stage.initialized
        """Start-up is done."""
        self.faults: Final[list[Fault]] = stage.journal.faults
        """The recent faults, oldest first."""
        self.quit_requested = False
        """Set by the console's `quit`."""
        self.on_fault: Final = stage.journal.on_fault
        """A view adds a function here, and it is given each fault."""
        if not isinstance(mods, Supply):
            mods = Shelf(
                self.folder, stage.limits, entry_points=entry_points, overrides=settings, only=only
            )
        self.operations: Final = Operations(stage, Lifecycle(stage, mods, python=python))
        self._new_recorder = record and functools.partial(
            Recorder, Path(record), stage, mods, python=python
        )
        self.mods: Final[Mapping[str, ModRecord]] = stage.mods
        """Every mod that the host knows, by id, in load order."""
        self._watch = watch
        self._watching: Watching | None = None
        self._open = False

    if not TYPE_CHECKING:

        def __enter__(self, *_):
            raise ModError("a Host is entered with 'async with'. In plain code, use SyncHost.")

        __exit__ = __enter__

    async def __aenter__(self) -> Self:
        if self._open or self.clock.turns:
            raise ModError("a host is entered once. Make a new one.")
        if self.folder is not None:
            delete_unfinished_installs(self.folder)
        if attach := getattr(self.game, "attach", None):
            attach(self.context)
        HostCommands(self)
        self._profiling = Profiling(self.stage)
        if self._new_recorder:
            self.operations.record(self._new_recorder())
        self._open = True
        try:
            if self._watch and self.folder is not None:
                self._watching = Watching(self.clock, self.operations, self.folder)
                await self._watching.start()
            await self.operations.do("start")
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.clock.check_loop()
        with anyio.CancelScope(shield=True):
            if self._watching is not None:
                await self._watching.stop()
            self._open = False
            self._profiling.stop()
            await self.operations.close()

    @property
    def plugin_manager(self) -> pluggy.PluginManager:
        """Every loaded mod is a plugin in it, under its id."""
        return self.stage.plugins.manager

    @property
    def has_unsaved_progress(self) -> bool:
        """Whether the state has changed since the start, or the last save or restore."""
        self.clock.check_thread()
        return self.operations.saves.has_unsaved_progress

    async def tick(self, dt: float = STEP) -> None:
        """Advances game time by `dt` seconds and runs what is due."""
        self._require_open()
        await anyio.lowlevel.checkpoint()
        await self.operations.tick(dt)

    @overload
    def start(self, fn: Callable[..., Awaitable[T]], *args: Any) -> Task[T]: ...
    @overload
    def start(self, fn: Callable[..., T], *args: Any) -> Task[T]: ...
    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Starts `fn(*args)` and does not wait. Its error comes out of a later `tick`."""
        self._require_open()
        return self.clock.start(_call(fn, args))

    @overload
    async def run(self, fn: Callable[..., Awaitable[T]], *args: Any) -> T: ...
    @overload
    async def run(self, fn: Callable[..., T], *args: Any) -> T: ...
    async def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Runs `fn(*args)`, ticks until it is done, and gives its result."""
        self.clock.check_loop()
        if current_task() is not None:  # Something else is ticking.
            return await _call(fn, args)
        task: Task[Any] = self.start(fn, *args)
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
        return await self.run(self.operations.command, line)

    async def load(self, id: str) -> None:
        """Loads a mod, unless it is loaded. Raises `ModError` if that fails."""
        await self._do("load", id)

    async def unload(self, id: str) -> None:
        """Unloads a mod. It stays so until it is loaded by name."""
        await self._do("unload", id)

    async def reload(self, id: str) -> None:
        """Reads a mod again and restarts it. Raises `ModError` if that fails."""
        await self._do("reload", id)

    async def rescan(self) -> None:
        """Applies what changed in the folder. What fails is recorded as a fault."""
        await self._do("rescan")

    async def install(self, path: str | os.PathLike[str]) -> str:
        """Copies a file, folder or zip into the mod folder, overwriting nothing. Gives its id."""
        id: str = await self._do("install", Path(path))
        return id

    async def enable(self, id: str) -> None:
        """Takes a mod off the player's list of disabled mods, and loads it."""
        await self._do("enable", id)

    async def disable(self, id: str) -> None:
        """Unloads a mod, and keeps it so in later runs too."""
        await self._do("disable", id)

    async def trust(self, id: str) -> None:
        """Lets the Python in a mod's zip run, for as long as that file is unchanged."""
        await self._do("trust", id)

    async def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the game and every mod's data to one file, atomically."""
        await self._do("save", Path(path))

    async def restore(self, path: str | os.PathLike[str]) -> None:
        """Returns to a save, restarting every mod. If that raises `ModError`, nothing changed."""
        self._require_open()
        await self._do("restore", self.operations.saves.read(Path(path)), os.fspath(path))

    async def _do(self, operation: Operation, *args: Any) -> Any:
        self._require_open()
        return await self.operations.do(operation, *args)

    def _require_open(self) -> None:
        if not self._open:
            raise ModError("the host is not running. Enter it first, with 'with' or 'async with'.")
        self.clock.check_loop()


async def _call(fn: Callable[..., Awaitable[T] | T], args: tuple[Any, ...]) -> T:
    if not callable(fn):
        if inspect.iscoroutine(fn):
            fn.close()
        raise ModError("pass the function and its arguments, without calling it: run(fn, *args).")
    result = fn(*args)
    return await result if inspect.isawaitable(result) else result
