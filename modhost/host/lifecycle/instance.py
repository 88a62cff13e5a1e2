"""One run of one mod: from its entry file's first line to the release of all that it held."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, Final

import anyio

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import Fault, describe
from modhost.core.foreign import ForeignFunction
from modhost.core.limits import Limits
from modhost.core.owner import Owner, acting_as
from modhost.core.program import ModState, Program
from modhost.core.scheduling.task import Task, end_tasks
from modhost.core.values.plain import copy_storage
from modhost.hooks.binding import Binder, Binding, as_plugin
from modhost.hooks.hookable import objects_with_hook
from modhost.host.entry_points import EntrySpecs, refuse_loose_hooks
from modhost.host.mod import Mod
from modhost.host.records import RunningMod
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import Language, ModSource
from modhost.loader.discovery.id_from_filename import parse_stem
from modhost.loader.manifests.versions import Version
from modhost.lua.program import LuaProgram
from modhost.python.program import PythonProgram

_PROGRAMS: Final[dict[Language, type[Program]]] = {"lua": LuaProgram, "python": PythonProgram}
_BINDER: Final = Binder(EntrySpecs(), objects_with_hook)


def syntax_fault(source: ModSource, working: ModSource | None, limits: Limits) -> Fault | None:
    """Compiles the entry file and whatever differs from the working version. It runs nothing."""
    if source is working:
        return None
    code = source.code
    before = working.code.sources if working and working.path == source.path else code.sources
    for name, text in code.sources.items():
        try:
            if name == code.entry or text != before.get(name):
                _PROGRAMS[source.language].check(code, name, limits)
        except (ModError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            where, length = code.files.show(name), limits.log_line_length
            return describe(error, mod=source.id, where=where, hook="", length=length)
    return None


class ModInstance:
    """`on_stop` is told if the mod passes a budget after it has started."""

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
        self.program: Final = _PROGRAMS[source.language](code, self.owner, mod_state, self.stopped)
        self._host = host
        self._mod_state = mod_state
        self._on_stop = on_stop
        self._entry_points: dict[str, Callback] = {}
        self._is_awake = False
        self.stop_fault: Fault | None = None
        self._told: set[str] = set()

    async def start(self) -> Fault | None:
        """Runs the entry file and `awake`. A fault leaves nothing, and the mod_state as it was."""
        mod_state = self._mod_state
        storage, services = self._copy_storage(), dict(mod_state.services)
        random = mod_state.random.getstate()
        for problem in self.source.setting_problems:
            self.owner.report(problem)
        fault = self._import() or await self._migrate() or await self._call("awake")
        if fault is not None:
            await self.end()
            mod_state.storage, mod_state.services = storage, services
            mod_state.random.setstate(random)
            return fault
        self._is_awake = True
        self._note_version()
        self._host.on_started.fire(self.source.id)
        self._host.hooks.fire("on_mod_loaded", self.source.id)
        self._host.hooks.add(self.owner, list(self._entry_points.values()))
        return None

    async def end(self) -> None:
        """Cancels the mod's tasks, calls its `destroy`, and releases the rest, newest first."""
        await self._end_tasks()
        if self._is_awake and self.stop_fault is None and (fault := await self._call("destroy")):
            self._host.fault_log.record(fault)
        await self._end_tasks()
        self.owner.close()
        await self._end_tasks()
        # A copy, so that storage holds none of the mod's objects, and they hold none of it.
        self._mod_state.storage = self.plain_storage()
        self.program.close()
        self._entry_points.clear()
        if self._is_awake:
            self._is_awake = False
            self._host.hooks.fire("on_mod_unloaded", self.source.id)

    def flush(self) -> None:
        for problem in self.program.flush():
            self.report_once(problem)

    def report_once(self, problem: ModError) -> None:
        """For what the host finds again each time that it looks."""
        if problem.message not in self._told:
            self._told.add(problem.message)
            self.owner.report(problem)

    def plain_storage(self) -> dict[Any, Any]:
        """A copy of what can be stored. Each key that cannot is one fault."""
        self.flush()
        return self._copy_storage()

    def _copy_storage(self) -> dict[Any, Any]:
        return copy_storage(self._mod_state.storage, self._host.limits, self.report_once)

    def _import(self) -> Fault | None:
        host, owner = self._host, self.owner
        try:
            with acting_as(owner):
                host.exports.open(owner)
                plugin = as_plugin(self.program.run(self.mod))
                bound = _BINDER.bind(plugin, "a mod")
                if not bound and len(owner.registrations) == 1:  # Only its exports' own entry.
                    refuse_loose_hooks(plugin)
                for binding, function in bound:
                    self._add_entry_point(binding, function)
        except BaseException as error:
            fault = self._caught(error)
            return self.stop_fault or fault
        return self.stop_fault

    async def _migrate(self) -> Fault | None:
        stored = self._mod_state.version
        if stored is None or self._made_the_data:
            return None
        is_older = Version.parse(stored) < self.source.manifest.version
        return await self._call("migrate", stored) if is_older else None

    @property
    def _made_the_data(self) -> bool:
        """Whether this very code started the data afresh, before its manifest had been copied."""
        return self._mod_state.created_by == self.source.code.sources[self.source.code.entry]

    def _note_version(self) -> None:
        mod_state, source = self._mod_state, self.source
        is_fresh = mod_state.version is None or self._made_the_data
        is_unstated = source.version in ("0", parse_stem(source.path.name).version)
        entry = source.code.sources[source.code.entry]
        mod_state.created_by = entry if is_fresh and is_unstated else None
        # Never lowered, or going back to the newer version would migrate the data twice.
        if is_fresh or Version.parse(mod_state.version or "0") < source.manifest.version:
            mod_state.version = source.version

    def _add_entry_point(self, binding: Binding, function: Callable[..., Any]) -> None:
        def with_mod(fn: Callable[..., Any]) -> Callable[..., Any]:
            return functools.partial(binding.adapt(fn) if binding.adapt else fn, self.mod)

        name = binding.spec.name
        # They may wait only for real I/O, and Lua has none.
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
            return self._caught(error, where=callback.where, hook=name)
        if inspect.isawaitable(result):
            return await self._finish(callback, Task(result, callback, self._host.clock))
        return None if reported_already else self.stop_fault

    def _caught(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Whatever a mod raises is its fault, even `SystemExit`. Only Ctrl-C is the player's."""
        if isinstance(error, KeyboardInterrupt):
            raise error
        return self.owner.fault(error, where=where, hook=hook)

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
        seconds = self._host.limits.cancel_seconds
        for where in await end_tasks(self._host.clock.tasks_of(self.owner), seconds):
            problem = (
                f"a task went on after it was cancelled, and was given up after {seconds:g} s "
                "(Limits.cancel_seconds). Let the cancellation through: catch Exception, not "
                "BaseException, or raise it again."
            )
            self.owner.report(ModError(problem), where=where)

    def stopped(self, error: Exception) -> None:
        """It has passed a budget."""
        self.stop_fault, self.owner.stopped = self.owner.fault(error), True
        if self._is_awake:
            self._on_stop(self, self.stop_fault)
