"""Everything that one host's game and mods share, and the order of a tick."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, TypeVar

from modhost.bridge.runtime import Code, Runtime
from modhost.content.assets import Assets
from modhost.content.catalog import Catalog
from modhost.content.mod_files import FilesById, with_mod_files
from modhost.content.registry import Registry
from modhost.content.stored_functions import with_field_functions
from modhost.content.translations.translations import Sources, Translations
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.core.fs.files import Files, Resource
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.ownership.resources import resource
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future
from modhost.core.scheduling.intervals import Interval
from modhost.core.scheduling.task import Task
from modhost.core.state.dump import Dump
from modhost.core.state.value_codec import ValueCodec
from modhost.events.bus import EventBus, Events
from modhost.events.signals import Signal
from modhost.exports.api import Exports
from modhost.hooks.interception import intercept, python_function, replacing
from modhost.hooks.specs import SpecManager
from modhost.host.command_table import Commands
from modhost.host.context import GameContext
from modhost.host.fault_log import FaultLog
from modhost.host.game import game_objects
from modhost.host.held_actions import HeldActions
from modhost.host.host_hooks import HostHooks
from modhost.host.inputs import Input, Inputs
from modhost.host.persistence.ledger import StartupEntry, StartupLedger
from modhost.host.persistent.store import PersistentStore
from modhost.host.records import ModRecords
from modhost.host.saves.manager import SnapshotManager
from modhost.host.startup.content_files import ContentParser
from modhost.loader.discovery.candidates import ModSource
from modhost.scripts.conversations import ConversationError
from modhost.scripts.history import History
from modhost.scripts.registry import Scripts
from modhost.services.registry import Services
from modhost.ui.sound import Sounds
from modhost.ui.ui import Ui

if TYPE_CHECKING:
    from modhost.debug.debugger import Debugger

T = TypeVar("T")


class HostState(GameContext):
    """The parts of one host: those of `GameContext`, and those that only the host uses."""

    request_unload: Callable[[str], object]
    request_new_game: Callable[[int | None], Awaitable[Any]]
    request_save: Callable[[Path | None], Awaitable[list[str]]]

    def __init__(self, game: Any, seed: int, limits: Limits, entry_specs: SpecManager) -> None:
        self.game: Final = game
        self.limits = limits
        self.clock = Clock()
        self.registries: Final = Catalog()
        objects = with_field_functions(game_objects(game), self.registries)
        self.mods: Final = ModRecords(seed, with_mod_files(objects, self._owner_of))
        self.random = self.mods.game_state.random
        self.fault_log: Final = FaultLog(limits, self.clock.host)
        self.supervisor: Final = Supervisor(self.clock, limits, self.fault_log.notify)
        self.persistent: Final = PersistentStore(self.mods, self.clock, limits, self.fault_log)
        self.on_stop: Final = CallbackList("on_stop")
        """Fired with the fault of each mod that exceeds a budget, before that is recorded."""
        self.ui = Ui(self.clock, self._find_image)
        self.commands = Commands(self.clock, self.ui.mark_stale, self.fault_log.log)
        self.exports: Final = Exports()
        self.hooks: Final = HostHooks(entry_specs)
        self.events = Events(EventBus(limits), for_mods=False)
        self.client_events = Events(EventBus(limits), for_mods=False)
        self.scheduled: Final = CallbackList("a scheduled listener")
        self.systems: Final = CallbackList("a system")
        self.updates: Final = CallbackList("the game's on_tick")
        self.inputs: Final = Inputs()
        self.on_release: Final = ExitStack()
        """What ends last of all, when the host is left."""
        self.debugger: Debugger | None = None
        self.on_debugged: Final = CallbackList("on_debugged")
        """Fired with the id of a mod in which a debugger is about to run code."""
        self.content_parser: Final = ContentParser(self.registries)
        self.assets = Assets()
        self.assets.on_change.add(lambda _: self.ui.redraw())
        self.sound = Sounds()
        self.translations = Translations(self._translators, self.fault_log.record)
        self.in_game = True
        self.on_reset = CallbackList("on_reset")
        self.on_setup = CallbackList("on_setup")
        self.preloaded: Final = Signal("preloaded", game_only=True)
        self.initialized: Final = Signal("initialized", game_only=True)
        self.on_starting = CallbackList("on_starting")
        self.on_started = CallbackList("on_started")
        self.services = Services(self._service_data, self._value_codec)
        self.snapshots: Final = SnapshotManager(game, self, self.mods, self.registries)
        self.scripts = Scripts(
            self.clock,
            self.services.handler_for,
            History(self.snapshots, limits),
            self.snapshots.fingerprint,
        )
        self.scripts.conversations.on_wait.add(self.commands.let_player_answer)
        self.held_actions: Final = HeldActions(self.clock, self.scripts, limits)
        self.files_for: Callable[[ModSource], Files] = lambda source: source.code.files
        """Returns the files for a mod's instance. A recorder replaces it, to see what is read."""
        self.default_indexes: Sequence[str] = ()
        """The game's own indexes, which serve unless the player names any."""
        self.is_trial = False
        """Whether a tool is running the game, which then must not replace the player's saves."""
        self.quit_requested = self.is_closing = False
        self._put_off_saves: dict[Path, Task[list[str]]] = {}
        self._is_ticking = False
        self._tick_end: Future[None] | None = None
        """Made only when something waits for it."""

    def debug(self, id: str, code: Code, runtime: Runtime) -> None:
        """Show the debugger, if there is one, a mod that is about to run."""
        if self.debugger is not None:
            self.debugger.controller.add(id, code, runtime, self.on_debugged.fire)

    def add_registry(self, registry: Registry[Any]) -> None:
        registry.serve(self.clock.host)
        self.registries.add(registry)

    def input(self, name: str, read: Callable[[], T]) -> Input[T]:
        return self.inputs.add(name, read)

    def intercept(self, function: Callable[..., Any], replacement: Callable[..., Any]) -> None:
        found = python_function(function, getattr(function, "__name__", "this"), "intercepted")
        self.on_release.callback(intercept(found, replacing(replacement, self.clock.host)))

    def on_tick(self, update: Callable[[float], object]) -> Registration:
        return self.updates.add(update)

    def every(self, seconds: float, fn: Callable[[], object]) -> Registration:
        return Interval(self.clock, seconds, fn)

    def new_game(self, seed: int | None = None) -> Task[None]:
        async def request() -> None:
            if not self.inputs.are_replayed:  # The recording has it as an operation.
                await self.request_new_game(seed)

        return self.clock.start(request())

    def save(self, path: str | os.PathLike[str]) -> Task[list[str]]:
        async def request() -> list[str]:
            while not self.inputs.are_replayed:
                try:
                    return await self.request_save(None if self.is_trial else Path(path))
                except ConversationError:
                    await put_off()
            return []

        async def put_off() -> None:
            self._put_off_saves[Path(path)] = task
            try:
                if not await self.scripts.conversations.ended():
                    raise ModError("that game ended during a conversation.")
            finally:
                self._put_off_saves.pop(Path(path), None)

        def report() -> None:
            for line in [f"not saved: {task.error}"] if task.error else task.result() or ():
                logger.warning("%s", line)

        if (waiting := self._put_off_saves.get(Path(path))) is not None:
            return waiting
        task = self.clock.start(request())
        task.then(report)
        return task

    def startup_ledger(self, owner: Owner, entries: list[StartupEntry]) -> StartupLedger:
        instance = self.mods[owner.id].instance
        assert instance is not None
        return StartupLedger(owner, instance.source, entries)

    def is_mod_available(self, id: str) -> bool:
        record = self.mods.known.get(id)
        if record is None or record.disabled or record.unloaded_by_user:
            return False
        return any(copy not in record.rejected for copy in record.copies)

    def mod_file(self, id: str, path: str) -> Resource | None:
        owner = self._owner_of(id)
        return owner.files.find(path) if owner and owner.files else None

    def files_by_id(self, id: str) -> Files:
        return FilesById(id, self._owner_of)

    async def between_ticks(self) -> None:
        """Wait for the current tick to end. Input begins there, so that a replay can repeat it."""
        if self._is_ticking:
            self._tick_end = self._tick_end or Future()
            await self._tick_end

    async def tick(self, dt: float) -> None:
        """Swap the queues; run timers and tasks, the game, listeners, systems and `on_tick`."""

        def finish() -> None:
            if self.updates:
                self.updates.fire(dt)
            if self.scheduled:
                self.scheduled.fire()
            if self.systems:
                self.systems.fire()
            self.events.bus.queues.is_unread = False
            self.hooks.fire("on_tick", dt)
            self.held_actions.tick(dt)
            self.clock.when_idle(self.supervisor.end_tick)

        if self.clock.unparked:
            await self.clock.settle()
        if self.inputs.by_name:
            self.inputs.read()
        try:
            await self.clock.tick(dt, before=self._begin_tick, after=finish)
        finally:
            self._is_ticking = False
            ended, self._tick_end = self._tick_end, None
            if ended is not None:
                ended.finish(None)
        if self.clock.unparked:
            await self.clock.settle()

    def _begin_tick(self) -> None:
        self._is_ticking = True
        self.supervisor.begin_tick()
        self.events.bus.queues.swap()
        self.events.bus.queues.is_unread = True
        self.client_events.bus.queues.swap()

    def _owner_of(self, id: str) -> Owner | None:
        instance = self.mods[id].instance if id in self.mods else None
        return instance.owner if instance else None

    def _find_image(self, path: str | Resource, registry: str) -> Resource | None:
        if not registry or isinstance(path, Resource):
            return resource(path)
        (found := self.registries.require(registry)).require(path)
        return found.file(path, "sprite")

    def _translators(self) -> Sources:
        """Return the mods that run or are about to, so that load order changes no text."""
        sources = (
            each.instance.source if each.instance else each.expected for each in self.mods.values()
        )
        return {each: (each.id, partial(self.files_for, each)) for each in sources if each}

    def _service_data(self, owner: Owner) -> dict[str, Dump]:
        mods = self.mods
        return (mods.record(owner.id).mod_state if owner.is_mod else mods.game_state).services

    def _value_codec(self, owner: Owner, function: Callable[..., Any]) -> ValueCodec:
        instance = self.mods.record(owner.id).instance if owner.is_mod else None
        if instance is None:
            return ValueCodec(function, self.mods.game_objects, {})
        return instance.runtime.value_codec(function, self.mods.game_objects)
