"""Starting and ending one instance of a mod."""

import contextlib
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Final
from weakref import WeakSet

from modhost.content.mod_files import OverriddenFiles
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.functions import is_positional
from modhost.core.faults.fault import Fault, still_held
from modhost.core.ownership.calls import Call, next_serial
from modhost.core.ownership.names import renames_for
from modhost.core.ownership.owner import Owner, acting_as
from modhost.core.scheduling.task import Task, end_tasks, wait_for_tasks
from modhost.core.state.dump import Dump
from modhost.core.state.values import ModValues
from modhost.hooks.binding import Binder, Binding, as_plugin
from modhost.hooks.hook_set import objects_with_hook
from modhost.host.entry_points import EntrySpecs, refuse_loose_hooks
from modhost.host.lifecycle.migration import needs_migration, update_version
from modhost.host.mod import Mod
from modhost.host.once import Once
from modhost.host.persistence.mod_state import ModState, SavedMod
from modhost.host.persistence.places import Places
from modhost.host.persistence.running_state import RunningState
from modhost.host.records import RunningMod
from modhost.host.saves.snapshot import dump_game
from modhost.host.startup.content_files import ContentFiles
from modhost.host.startup.words import ModWords
from modhost.host.state import HostState
from modhost.host.timers import Timers
from modhost.loader.discovery.candidates import ModSource

_BINDER: Final = Binder(EntrySpecs(), objects_with_hook)


class ModInstance:
    """One loaded instance of a mod. Calls `on_stop` if it exceeds a budget."""

    def __init__(
        self,
        host: HostState,
        source: ModSource,
        mod_state: ModState,
        rank: int,
        on_stop: Callable[[RunningMod, Fault], None],
    ) -> None:
        code = source.code
        self.source: Final = source
        self.owner: Final = Owner(
            source.id,
            on_fault=host.fault_log.record,
            limits=host.limits,
            files=OverriddenFiles(host.files_for(source), source.id, host.assets),
            entry=code.files.show(code.entry),
            rank=rank,
        )
        host.clock.adopt(self.owner)
        renames_for[self.owner] = host.mods.renames
        values, timers = ModValues(), Timers(host.clock, self.owner, mod_state.game_objects)
        self._once = Once(host, self.owner, mod_state, self._prepare_rollback)
        self._words = ModWords(host.translations, host.registries, self.owner)
        self.mod: Final[Mod[Any]] = Mod(
            host, source, self.owner, mod_state, values, timers, self._once, self._words
        )
        language, is_sandboxed = source.language, host.mods[source.id].sandboxed
        self.runtime: Final = (
            language.make_sandbox() if is_sandboxed else language
        ).runtime_class()(code, self.owner, values, mod_state.random, host.supervisor, self.stop)
        host.debug(source.id, code, self.runtime)
        places, log = Places(source), host.fault_log
        self.state: Final = RunningState(
            self.mod, self.owner, mod_state, self.runtime, values, timers, places, log
        )
        self._host = host
        self._mod_state = mod_state
        self._on_stop = on_stop
        self._entry_points: dict[str, Callback] = {}
        self._is_awake = False
        self.stop_fault: Fault | None = None
        self._game_before: Dump | None = None
        self._libraries_before: dict[str, SavedMod] = {}
        self._game_began: tuple[int, WeakSet[Task[Any]]] | None = None
        """The serial after which its registrations are the game's, and its tasks until then."""

    @property
    def has_stale_words(self) -> bool:
        return self._words.are_stale

    async def start(self) -> Fault | None:
        """Run the entry file and `awake`. On a fault, undo everything and return the fault."""
        host, owner = self._host, self.owner
        self._state_before = self._mod_state.dump()
        for problem in self.source.setting_problems:
            owner.report(problem)
        host.translations.invalidate()
        host.on_starting.fire(owner)
        self._mark_starting()
        host.hooks.open(owner)
        host.assets.add_mod(owner)
        content = ContentFiles(owner, host.registries, host.content_parser)
        content.apply(is_last=False)
        fault = self._import() or await self._migrate() or await self._call("awake")
        if fault is None:
            content.apply(is_last=True)
        if fault := fault or await self._finish_starting():
            await self.undo_start()
            return fault
        self._is_awake = True
        update_version(self._mod_state, self.source)
        host.on_started.fire(owner)
        self._announce("on_mod_loaded")
        host.hooks.add(owner, list(self._entry_points.values()))
        self._mark_started()
        return None

    def all_started(self) -> None:
        """Do what needs the mods that start with it to have started too."""
        self.state.name_losses()

    async def begin_game(self) -> Fault | None:
        """Run what was put off while no game was going. On a fault, call `undo_start`."""
        if self._game_began is not None or self.stop_fault is not None:
            return None
        self._mark_starting()
        self._is_awake = False  # So that a stop is this start's fault.
        fault = await self._finish_starting()
        self._is_awake = True
        if fault is None:
            self._host.on_started.fire(self.owner)
            self._mark_started()
        return fault

    async def undo_start(self) -> None:
        try:
            self._roll_back_game()
        finally:
            self._leave_startup()
            await self.end()
            self._mod_state.load(self._state_before)
            self._host.snapshots.load_mods(self._libraries_before)
            self.owner.calls.startup.take_back()

    async def end_game(self) -> None:
        """Cancel what the mod has registered and begun since the game began."""
        if self._game_began is not None:
            serial, tasks = self._game_began
            begun = (each for each in self._host.clock.tasks_of(self.owner) if each not in tasks)
            await end_tasks(begun, self._host.limits.cancel_seconds)
            self.owner.release([each for each in self.owner.registrations if each.born > serial])

    async def _finish_starting(self) -> Fault | None:
        fault = None
        if self._host.in_game:
            self._game_began = next_serial(), WeakSet(self._host.clock.tasks_of(self.owner))
            fault = self._run_put_off() or await self._call("on_game_start")
        self._leave_startup()
        return fault or self._resume()

    def _run_put_off(self) -> Fault | None:
        try:
            self._once.run_put_off()
        except BaseException as error:
            return self.stop_fault or self.owner.faults.describe(error, hook="mod.once")
        return self.stop_fault

    def _mark_starting(self) -> None:
        calls, self._began = self.owner.calls, next_serial()
        calls.scope, calls.startup.is_running, calls.started = calls.startup, True, -1

    def _leave_startup(self) -> None:
        calls = self.owner.calls
        calls.scope, calls.startup.is_running = calls.play, False

    def _mark_started(self) -> None:
        self._game_before, self._libraries_before = None, {}
        startup, by_library = self.owner.calls.startup, dict[Owner, list[Call]]()
        for call in list(startup.members.values()):
            is_new = call.is_early and call.serial > self._began and call.scope.root is startup
            if is_new and call.is_live and call.owner is not self.owner:
                by_library.setdefault(call.owner, []).append(call)
        for library, made in by_library.items():
            if (instance := self._host.mods[library.id].instance) and instance.owner is library:
                instance.state.replace_for(startup, made)
        self.owner.calls.started = next_serial()
        self._host.supervisor.mod_started(self.source.id)

    async def end(self) -> None:
        """Cancel the mod's tasks, call its `destroy`, and release the rest, newest first."""
        self.owner.is_stopping = True
        tasks = self._host.clock.tasks_of(self.owner)
        pending = self.state.before_end(tasks) if self._is_awake else None
        keeps = {c.scope.root.keep for c in self.owner.calls.all_live() if c.is_early}
        self._host.clock.when_idle(lambda: self._name_emptied(filter(None, keeps)))
        await self._end_tasks()
        can_run = self._is_awake and (self.stop_fault is None or not self.runtime.has_own_heap)
        if can_run and (fault := await self._call("destroy")):
            self._host.fault_log.record(fault)
        await self._end_tasks()
        pending = pending and self.state.after_destroy(pending)
        self.owner.close()
        await self._end_tasks()
        try:
            self._host.persistent.detach(self.source.id)
            if pending:  # Last, since what was released may have written to storage.
                self._mod_state.values, self._mod_state.calls = self.state.dump_at_end(pending)
        finally:
            self.state.close()
            self._once.clear()
            self.runtime.close()
            self._host.clock.when_idle(self._free)
        if self._is_awake:
            self._is_awake = False
            self._announce("on_mod_unloaded")

    def _name_emptied(self, keeps: Iterable[Call]) -> None:
        """Name the keeps of other mods that go on without what this one had registered for them."""
        id = self.source.id
        cause = f"{id} has stopped since. List it under 'depends' in mod.toml."
        for keep in sorted((each for each in keeps if each.is_live), key=lambda each: each.order):
            text = f"{id}'s part of this keep is lost: {cause}"
            self._host.fault_log.lose(keep.owner.id, keep.where, text)

    def _free(self) -> None:
        self.runtime.free()
        if not self._host.is_closing:
            # After the other mods that ended with it, so that one collection serves them all.
            self._host.clock.when_idle(self._name_leftovers)

    def _name_leftovers(self) -> None:
        for where, what in dict.fromkeys(self.runtime.leftovers(self._host.game)):
            self._host.fault_log.notify(
                self.source.id, f"{where}: " * bool(where) + still_held(what)
            )

    def _prepare_rollback(self) -> None:
        """Note the game's state and its libraries' before a start's first `once` or `migrate`."""
        if self.owner.is_starting and self._game_before is None:
            snapshots = self._host.snapshots
            with contextlib.suppress(Exception):  # A game that cannot be saved can still be played.
                self._game_before = dump_game(snapshots.serialize_game())
            libraries = self._host.exports.exporters() | self._host.services.owners()
            self._libraries_before = snapshots.dump_mods(libraries - {self.owner.id})

    def _roll_back_game(self) -> None:
        snapshots, before = self._host.snapshots, self._game_before
        if before is not None and before != dump_game(snapshots.serialize_game()):
            snapshots.load_game(before)

    def _resume(self) -> Fault | None:
        self.runtime.note_started()
        self.state.resume(is_restart=True)
        return self.stop_fault

    def _announce(self, hook: str) -> None:
        try:
            self._host.hooks.fire(hook, self.source.id)
        except Exception as error:  # From a plugin of the game's. The reload must still finish.
            self._host.clock.crash(error)

    def _import(self) -> Fault | None:
        host, owner = self._host, self.owner
        try:
            with acting_as(owner):
                registered = len(owner.registrations)
                host.exports.open(owner)
                self.runtime.prepare(self.mod)
                self.state.load()
                host.persistent.attach(self.source, self.runtime)
                plugin = as_plugin(self.runtime.run())
                bound = _BINDER.bind(plugin, "a mod")
                if not bound and len(owner.registrations) == registered + 1:  # That of `open`.
                    refuse_loose_hooks(plugin)
                for binding, function in bound:
                    self._add_entry_point(binding, function)
        except BaseException as error:
            fault = self.owner.faults.describe(error)
            return self.stop_fault or fault
        return self.stop_fault

    async def _migrate(self) -> Fault | None:
        if "migrate" not in self._entry_points or not needs_migration(self._mod_state, self.source):
            return None
        self._prepare_rollback()
        self.state.load()  # Without what the top level has changed.
        fault = await self._call("migrate", self._mod_state.version)
        self.runtime.finish_load(put_back=True)
        return fault

    def _add_entry_point(self, binding: Binding, function: Callable[..., Any]) -> None:
        def with_mod(fn: Callable[..., Any]) -> Callable[..., Any]:
            return functools.partial(binding.adapt(fn) if binding.adapt else fn, self.mod)

        name = binding.spec.name
        # An entry point may wait only for real I/O, and Lua has none.
        waits = binding.spec.waits and not is_positional(function)
        callback = Callback(
            function, name, waits=waits, returns=False, priority=binding.priority, adapt=with_mod
        )
        callback.hold()
        self._entry_points[name] = callback

    async def _call(self, name: str, *args: Any) -> Fault | None:
        if (callback := self._entry_points.get(name)) is None:
            return None
        reported_already = self._is_awake  # By `on_stop`.
        try:
            result = callback.invoke(*args)
        except BaseException as error:
            return self.owner.faults.describe(error, where=callback.where, hook=name)
        if inspect.isawaitable(result) and (fault := await self._finish(callback, result)):
            return fault
        return None if reported_already else self.stop_fault

    async def _finish(self, callback: Callback, rest: Awaitable[Any]) -> Fault | None:
        task = Task(rest, callback, self._host.clock)
        limits, name = self._host.limits, callback.name
        task.game_time_error = ModError(
            f"{name} cannot wait for game time, which may stand still while mods load. "
            "Move the waiting into a function, and start it with mod.spawn."
        )
        await wait_for_tasks([task], limits.lifecycle_seconds)
        error = task.error
        if not task.done:
            error = limits.exceeded("lifecycle_seconds", f"{name} took too long")
        if error is None:
            return None
        return self.owner.faults.describe(error, where=task.where or callback.where, hook=name)

    async def _end_tasks(self) -> None:
        limits = self._host.limits
        for where in await end_tasks(self._host.clock.tasks_of(self.owner), limits.cancel_seconds):
            problem = "a task kept running after it was cancelled, and was given up"
            cure = "Let the cancellation through: catch Exception, not BaseException, or re-raise."
            self.owner.report(limits.exceeded("cancel_seconds", problem, cure), where=where)

    def stop(self, error: Exception) -> None:
        """Mark it as having exceeded a budget."""
        if self.stop_fault is not None:
            return
        self.stop_fault, self.owner.stopped = self.owner.faults.describe(error), True
        self._host.on_stop.fire(self.stop_fault)
        if self._is_awake:
            self._on_stop(self, self.stop_fault)
