"""Starting and ending one instance of a mod."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Final

import anyio

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import Fault
from modhost.core.foreign import ForeignFunction
from modhost.core.owner import Owner, acting_as
from modhost.core.program import ModState
from modhost.core.scheduling.task import Task, end_tasks
from modhost.core.values.plain import copy_storage
from modhost.hooks.binding import Binder, Binding, as_plugin
from modhost.hooks.hookable import objects_with_hook
from modhost.host.entry_points import EntrySpecs, refuse_loose_hooks
from modhost.host.lifecycle.migration import needs_migration, update_version
from modhost.host.lifecycle.programs import PROGRAMS
from modhost.host.mod import Mod
from modhost.host.records import RunningMod
from modhost.host.state import HostState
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
            files=host.files_for(source),
            entry=code.files.show(code.entry),
            rank=rank,
        )
        host.clock.adopt(self.owner)
        self.mod: Final[Mod[Any]] = Mod(host, source, self.owner, mod_state)
        self.program: Final = PROGRAMS[source.language](code, self.owner, mod_state, self.stop)
        self._host = host
        self._mod_state = mod_state
        self._on_stop = on_stop
        self._entry_points: dict[str, Callback] = {}
        self._is_awake = False
        self.stop_fault: Fault | None = None
        self._reported: set[str] = set()

    async def start(self) -> Fault | None:
        """Run the entry file and `awake`. On a fault, undo everything and return the fault."""
        mod_state = self._mod_state
        storage, services = self._copy_storage(), dict(mod_state.services)
        random = mod_state.random.getstate()
        for problem in self.source.setting_problems:
            self.owner.report(problem)
        self._host.on_starting.fire(self.owner)
        self.owner.is_starting = True
        fault = self._import() or await self._migrate() or await self._call("awake")
        self.owner.is_starting = False
        if fault is not None:
            await self.end()
            mod_state.storage, mod_state.services = storage, services
            mod_state.random.setstate(random)
            return fault
        self._is_awake = True
        update_version(mod_state, self.source)
        self._host.on_started.fire(self.owner)
        self._announce("on_mod_loaded")
        self._host.hooks.add(self.owner, list(self._entry_points.values()))
        return None

    async def end(self) -> None:
        """Cancel the mod's tasks, call its `destroy`, and release the rest, newest first."""
        await self._end_tasks()
        if self._is_awake and self.stop_fault is None and (fault := await self._call("destroy")):
            self._host.fault_log.record(fault)
        await self._end_tasks()
        self.owner.close()
        await self._end_tasks()
        # A copy, so that storage and the mod's objects no longer refer to each other.
        self._mod_state.storage = self.plain_storage()
        self.program.close()
        if self._is_awake:
            self._is_awake = False
            self._announce("on_mod_unloaded")

    def _announce(self, hook: str) -> None:
        try:
            self._host.hooks.fire(hook, self.source.id)
        except Exception as error:  # From a plugin of the game's. The reload must still finish.
            self._host.clock.crash(error)

    def flush(self) -> None:
        for problem in self.program.flush():
            self._report_once(problem)

    def _report_once(self, problem: ModError) -> None:
        """Report a problem that the host would otherwise report on every snapshot."""
        if problem.message not in self._reported:
            self._reported.add(problem.message)
            self.owner.report(problem)

    def plain_storage(self) -> dict[Any, Any]:
        """Return a copy of what can be stored. Each key that cannot is one fault."""
        self.flush()
        return self._copy_storage()

    def _copy_storage(self) -> dict[Any, Any]:
        return copy_storage(self._mod_state.storage, self._host.limits, self._report_once)

    def _import(self) -> Fault | None:
        host, owner = self._host, self.owner
        try:
            with acting_as(owner):
                host.exports.open(owner)
                plugin = as_plugin(self.program.run(self.mod))
                bound = _BINDER.bind(plugin, "a mod")
                if not bound and len(owner.registrations) == 1:  # The one from `exports.open`.
                    refuse_loose_hooks(plugin)
                for binding, function in bound:
                    self._add_entry_point(binding, function)
        except BaseException as error:
            fault = self.owner.fault(error)
            return self.stop_fault or fault
        return self.stop_fault

    async def _migrate(self) -> Fault | None:
        if needs_migration(self._mod_state, self.source):
            return await self._call("migrate", self._mod_state.version)
        return None

    def _add_entry_point(self, binding: Binding, function: Callable[..., Any]) -> None:
        def with_mod(fn: Callable[..., Any]) -> Callable[..., Any]:
            return functools.partial(binding.adapt(fn) if binding.adapt else fn, self.mod)

        name = binding.spec.name
        # An entry point may wait only for real I/O, and Lua has none.
        waits = binding.spec.waits and not isinstance(function, ForeignFunction)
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
            return self.owner.fault(error, where=callback.where, hook=name)
        if inspect.isawaitable(result):
            return await self._finish(callback, Task(result, callback, self._host.clock))
        return None if reported_already else self.stop_fault

    async def _finish(self, callback: Callback, task: Task[Any]) -> Fault | None:
        limits, name = self._host.limits, callback.name
        task.game_time_error = ModError(
            f"{name} cannot wait for game time, which may stand still while mods load. "
            "Move the waiting into a function, and start it with mod.spawn."
        )
        with anyio.move_on_after(limits.lifecycle_seconds):
            await task.wait_done()
        error = task.error
        if not task.done:
            error = limits.exceeded("lifecycle_seconds", f"{name} took too long")
        if error is None:
            return None
        return self.owner.fault(error, where=task.where or callback.where, hook=name)

    async def _end_tasks(self) -> None:
        limits = self._host.limits
        for where in await end_tasks(self._host.clock.tasks_of(self.owner), limits.cancel_seconds):
            problem = "a task kept running after it was cancelled, and was given up"
            cure = "Let the cancellation through: catch Exception, not BaseException, or re-raise."
            self.owner.report(limits.exceeded("cancel_seconds", problem, cure), where=where)

    def stop(self, error: Exception) -> None:
        """Mark it as having exceeded a budget."""
        self.stop_fault, self.owner.stopped = self.owner.fault(error), True
        if self._is_awake:
            self._on_stop(self, self.stop_fault)
