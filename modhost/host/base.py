"""What `Host` and `SyncHost` have in common: their arguments, attributes, start and end."""

import os
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar, overload

import anyio
import pluggy

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault, logger
from modhost.core.limits import Limits
from modhost.core.scheduling.task import Task
from modhost.host.console.commands import HostCommands
from modhost.host.console.inspection import add_inspect_command
from modhost.host.console.list_commands import ListCommands
from modhost.host.console.profile import ProfileCommand
from modhost.host.console.store_commands import StoreCommands
from modhost.host.console.ui_commands import UiCommands
from modhost.host.console.watch import WatchCommands
from modhost.host.context import GameContext
from modhost.host.entry_points import EntrySpecs
from modhost.host.game import (
    SupportsAttach,
    SupportsDeserialize,
    SupportsSerialize,
    as_addresses,
    find_member,
    game_version,
)
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.lifecycle.rights import PythonRule
from modhost.host.operations import NewGame, Save, Start
from modhost.host.records import ModRecord
from modhost.host.requests.presets import Presets
from modhost.host.requests.runner import Runner
from modhost.host.requests.store import Store
from modhost.host.requests.watch_task import WatchTask
from modhost.host.state import HostState
from modhost.loader.repositories.base import ModRepository
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.install import delete_unfinished_installs

if TYPE_CHECKING:
    from modhost.debug.debugger import Debugger

GameT = TypeVar("GameT")
T = TypeVar("T")


class BaseHost(Generic[GameT]):
    """Runs the mods in the folder `mods` against `game`.

    Entering it loads the folder, and leaving it unloads every mod. `python=False` runs no Python
    mod, and `python="sandboxed"` runs each in the sandbox.
    `entry_points=True` adds the mods of installed packages. For tests and tools, `settings`
    overrides the player's, by mod, and `only` names the mods to use. `record` names a file
    that `Replay` can play. With `in_game=False`, no game is going until `new_game` or `restore`.
    `index` is the address of the game's index of mods, which serves unless the player names any.
    `debug` is a port of this machine, to which an editor can attach to debug the Lua mods.
    """

    def __init__(
        self,
        game: GameT,
        mods: str | os.PathLike[str] | ModRepository | None = "mods",
        *,
        watch: bool = False,
        seed: int = 0,
        limits: Limits | None = None,
        python: PythonRule = True,
        entry_points: bool = False,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        only: Collection[str] | None = None,
        record: str | os.PathLike[str] | None = None,
        in_game: bool = True,
        index: str | os.PathLike[str] | Sequence[str] = (),
        debug: "int | Debugger | None" = None,
    ) -> None:
        if not isinstance(mods, str | os.PathLike | ModRepository | None):
            raise ModError("'mods' is the path of one folder. To pick mods in it, pass only=[ids].")
        state = HostState(game, seed, limits or Limits(), EntrySpecs())
        state.in_game, state.default_indexes = in_game, as_addresses(index)
        state.is_trial = isinstance(mods, ModRepository)
        self.game: Final = game
        """The object that mods see as `mod.game`."""
        self.folder: Final = None if mods is None or isinstance(mods, ModRepository) else Path(mods)
        """The mod folder."""
        self.context: Final[GameContext] = state
        """What the game's `attach` receives."""
        self.clock: Final = state.clock
        """Game time."""
        self.commands: Final = state.commands
        """The console's commands."""
        self.events: Final = state.events
        """The rules' events."""
        self.client_events: Final = state.client_events
        """The view's events."""
        self.services: Final = state.services
        """The services of the game and of mods."""
        self.scripts: Final = state.scripts
        """The scripts that are defined, and those that are playing."""
        self.assets: Final = state.assets
        """The mods' files that stand in for the game's."""
        self.ui: Final = state.ui
        """The panels, key bindings and status lines."""
        self.sound: Final = state.sound
        """What should be heard."""
        self.translations: Final = state.translations
        """The words of the game and of mods, in the player's language."""
        self.on_close: Final = CallbackList("on_close")
        """Functions to call when the host has been left."""
        self.mods: Final[Mapping[str, ModRecord]] = state.mods
        """Every mod that the host knows, by id, in load order."""
        self.preloaded: Final = state.preloaded
        """Emitted when the folder has been read, before any mod starts."""
        self.initialized: Final = state.initialized
        """Emitted when start-up is done."""
        self.faults: Final[list[Fault]] = state.fault_log.faults
        """The recent faults, oldest first."""
        self.on_fault: Final = state.fault_log.on_fault
        """Functions to call with each fault."""
        if not isinstance(mods, ModRepository):
            mods = FolderRepository(
                self.folder,
                state.limits,
                game_version=game_version(game),
                entry_points=entry_points,
                overrides=settings,
                only=only,
            )
        self._state: Final = state
        self._runner: Final = Runner(state, Lifecycle(state, mods, python=python))
        self.store: Final = Store(state, self._runner, self.folder, entry_points=entry_points)
        """Searches the indexes, and installs from them."""
        self.presets: Final = Presets(self._runner.lifecycle, self.folder, self._runner.do)
        """The player's saved sets of mods."""
        state.request_new_game = lambda seed: self._runner.do(NewGame(None, seed))
        state.request_save = lambda path: self._runner.do(Save(path))
        self._new_recorder = record and _recorder_factory(Path(record), self._runner.lifecycle)
        self._watch_folder = self.folder if watch else None
        self._watch_task: WatchTask | None = None
        self._debug = debug

    @property
    def plugin_manager(self) -> pluggy.PluginManager:
        """pluggy's manager for the host-wide hooks, with each loaded mod as a plugin."""
        return self._state.hooks.manager

    @property
    def in_game(self) -> bool:
        """Whether a game is going, as opposed to a title screen."""
        return self._state.in_game

    @property
    def has_unsaved_progress(self) -> bool:
        """Whether the state has changed since the start, or the last save or restore."""
        self.clock.check_thread()
        return self._runner.saves.has_unsaved_progress

    @property
    def quit_requested(self) -> bool:
        """Set by the console's `quit`."""
        return self._state.quit_requested

    @quit_requested.setter
    def quit_requested(self, requested: bool) -> None:
        self._state.quit_requested = requested

    def report(self, fault: Fault) -> None:
        """Record a mod's fault that the game has found, such as an image that cannot be read."""
        self.clock.check_loop()
        self._state.fault_log.record(fault)

    @overload
    def start(self, fn: Callable[..., Awaitable[T]], *args: Any) -> Task[T]: ...
    @overload
    def start(self, fn: Callable[..., T], *args: Any) -> Task[T]: ...
    def start(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> Task[T]:
        """Start `fn(*args)` without waiting. Its error is raised from a later `tick`."""
        return self._runner.start(fn, *args)

    async def _open(self) -> None:
        runner = self._runner
        if runner.is_open or self.clock.passes:
            raise ModError("a host is entered once. Make a new one.")
        self.clock.host.open(self)
        self.clock.host.enter()
        try:
            self._attach()
        except BaseException:
            self._release()
            raise
        try:
            if self._watch_folder is not None:
                self._watch_task = WatchTask(self.clock, runner, self._watch_folder)
                await self._watch_task.start()
            await runner.do(Start())
        except BaseException:
            await self._close()
            raise

    def _attach(self) -> None:
        state, runner = self._state, self._runner
        if self._debug is not None:
            _start_debugging(state, self._debug)
        if self.folder is not None:
            delete_unfinished_installs(self.folder)
        for protocol in (SupportsSerialize, SupportsDeserialize):
            find_member(self.game, protocol)  # Refused now, and not at the first save.
        if attach := find_member(self.game, SupportsAttach):
            attach(self.context)
        state.snapshots.note_beginning()
        HostCommands(state, runner)
        UiCommands(state, runner)
        StoreCommands(state, runner, self.store)
        ListCommands(runner.lifecycle, self.presets, runner.do).add_to(state.commands)
        ProfileCommand(state)
        add_inspect_command(state)
        WatchCommands(state)
        runner.recorder = self._new_recorder() if self._new_recorder else None
        if state.is_trial:
            runner.lifecycle.rights.preparing = "first"
        else:
            state.persistent.open(self.game, self.folder)
        runner.is_open = True
        state.supervisor.open()

    def _release(self) -> None:
        """Let go of what the host shares with the rest of the process."""
        self._state.on_release.close()
        self.assets.close()
        self.clock.host.close()

    async def _close(self) -> None:
        self.clock.check_loop()
        with anyio.CancelScope(shield=True):
            if self._watch_task is not None:
                await self._watch_task.stop()
            try:
                await self._runner.close()
            finally:
                self._state.supervisor.close()
                await self._state.persistent.close()
                try:
                    self.on_close.fire()
                finally:
                    self._release()


def state_of(host: BaseHost[Any]) -> HostState:
    """Return a host's internal state, for the tools that are built on it."""
    return host._state


def runner_of(host: BaseHost[Any]) -> Runner:
    """Return what runs a host's operations, for the tools that are built on it."""
    return host._runner


def _start_debugging(state: HostState, debug: "int | Debugger") -> None:
    from modhost.debug.debugger import Debugger

    if not isinstance(debug, Debugger):
        debug = Debugger(debug)
        state.on_release.callback(debug.close)
        if debug.port is not None:
            logger.info("An editor can attach to port %d.", debug.port)
    state.debugger, state.fault_log.echo = debug, debug.show


def _recorder_factory(path: Path, lifecycle: Lifecycle) -> Callable[[], Any]:
    from modhost.host.recording.recorder import Recorder  # A game that never records is spared it.

    return lambda: Recorder(path, lifecycle.host, lifecycle.repository, lifecycle.rights)
