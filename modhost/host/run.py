"""One run of one mod: from its entry file's first line to the release of all that it held."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, Final

import anyio

from modhost.core.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import Fault, describe
from modhost.core.foreign import ForeignFunction
from modhost.core.limits import Limits
from modhost.core.owner import Owner, acting_as
from modhost.core.plain import copy_storage
from modhost.core.program import Memory, Program
from modhost.core.task import Task
from modhost.hooks.binding import Binder, Binding, as_plugin
from modhost.hooks.hookable import holder_of
from modhost.host.mod import Mod
from modhost.host.specs import ModManager, as_module, refuse_loose_hooks
from modhost.host.stage import Stage
from modhost.loader.names import read_name
from modhost.loader.python import PythonProgram
from modhost.loader.source import Language, ModSource
from modhost.loader.versions import Version
from modhost.lua.program import LuaProgram

_PROGRAMS: Final[dict[Language, type[Program]]] = {"lua": LuaProgram, "python": PythonProgram}
_BINDER: Final = Binder(ModManager(), holder_of)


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


class ModRun:
    """`on_stop` is told if the mod passes a budget after it has started."""

    def __init__(
        self,
        stage: Stage,
        source: ModSource,
        memory: Memory,
        rank: int,
        on_stop: Callable[[ModRun, Fault], None],
    ) -> None:
        code = source.code
        self.source: Final = source
        self.owner: Final = Owner(
            source.id,
            on_fault=stage.journal.record,
            clock=stage.clock,
            limits=stage.limits,
            files=stage.files_for(source),
            entry=code.files.show(code.entry),
            rank=rank,
        )
        self.mod: Final[Mod[Any]] = Mod(stage, source, self.owner, memory)
        self.program: Final = _PROGRAMS[source.language](code, self.owner, memory, self.stopped)
        self._stage = stage
        self._memory = memory
        self._on_stop = on_stop
        self._entry_points: dict[str, Callback] = {}
        self._is_awake = False
        self.stop: Fault | None = None
        self._told: set[str] = set()

    async def start(self) -> Fault | None:
        """Runs the entry file and `awake`. A fault leaves nothing, and the memory as it was."""
        memory = self._memory
        storage, services = self._copy_storage(), dict(memory.services)
        random = memory.random.getstate()
        for problem in self.source.setting_problems:
            self.owner.report(problem)
        fault = self._import() or await self._migrate() or await self._call("awake")
        if fault is not None:
            await self.end()
            memory.storage, memory.services = storage, services
            memory.random.setstate(random)
            return fault
        self._is_awake = True
        self._note_version()
        self._stage.hooks["on_mod_loaded"].fire(self.source.id)
        for name, callback in self._entry_points.items():
            if name in self._stage.hooks:
                self._stage.hooks[name].insert(callback)
        return None

    async def end(self) -> None:
        """Cancels the mod's tasks, calls its `destroy`, and releases the rest, newest first."""
        await self._end_tasks()
        if self._is_awake and self.stop is None and (fault := await self._call("destroy")):
            self._stage.journal.record(fault)
        await self._end_tasks()
        self.owner.close()
        await self._end_tasks()
        # A copy, so that storage holds none of the mod's objects, and they hold none of it.
        self._memory.storage = self.plain_storage()
        self.program.close()
        self._entry_points.clear()
        if self._is_awake:
            self._is_awake = False
            self._stage.hooks["on_mod_unloaded"].fire(self.source.id)

    @property
    def is_stopped(self) -> bool:
        """Whether it has passed a budget."""
        return self.stop is not None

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
        return copy_storage(self._memory.storage, self._stage.limits, self.report_once)

    def _import(self) -> Fault | None:
        stage, owner = self._stage, self.owner
        try:
            with acting_as(owner):
                stage.exports.open(owner)
                plugin = as_plugin(self.program.run(self.mod))
                bound = _BINDER.bind(plugin, "a mod")
                if not bound and len(owner.registrations) == 1:  # Only its exports' own entry.
                    refuse_loose_hooks(plugin)
                for binding, function in bound:
                    self._add_entry_point(binding, function)
                stage.plugins.add(owner.id, as_module(plugin, owner.id, bound))
                owner.defer(lambda: stage.plugins.remove(owner.id))
        except BaseException as error:
            fault = self._caught(error)
            return self.stop or fault
        return self.stop

    async def _migrate(self) -> Fault | None:
        stored = self._memory.version
        if stored is None or self._made_the_data:
            return None
        is_older = Version.parse(stored) < self.source.manifest.version
        return await self._call("migrate", stored) if is_older else None

    @property
    def _made_the_data(self) -> bool:
        """Whether this very code started the data afresh, before its manifest had been copied."""
        return self._memory.created_by == self.source.code.sources[self.source.code.entry]

    def _note_version(self) -> None:
        memory, source = self._memory, self.source
        is_fresh = memory.version is None or self._made_the_data
        is_unstated = source.version in ("0", read_name(source.path.name).version)
        entry = source.code.sources[source.code.entry]
        memory.created_by = entry if is_fresh and is_unstated else None
        # Never lowered, or going back to the newer version would migrate the data twice.
        if is_fresh or Version.parse(memory.version or "0") < source.manifest.version:
            memory.version = source.version

    def _add_entry_point(self, binding: Binding, function: Callable[..., Any]) -> None:
        def with_mod(fn: Callable[..., Any]) -> Callable[..., Any]:
            return functools.partial(binding.adapt(fn) if binding.adapt else fn, self.mod)

        name = binding.spec.name
        # They may wait only for real I/O, and Lua has none.
        waits = binding.spec.waits and not isinstance(function, ForeignFunction)
        callback = Callback(
            function, name, waits=waits, returns=False, band=binding.band, adapt=with_mod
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
            return await self._finish(callback, Task(result, callback, self._stage.clock))
        return None if reported_already else self.stop

    def _caught(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Whatever a mod raises is its fault, even `SystemExit`. Only Ctrl-C is the player's."""
        if isinstance(error, KeyboardInterrupt):
            raise error
        return self.owner.fault(error, where=where, hook=hook)

    async def _finish(self, callback: Callback, task: Task[Any]) -> Fault | None:
        limits, name = self._stage.limits, callback.name
        task.refuses_time = ModError(
            f"{name} cannot wait for game time, which may stand still while mods load. "
            "Move the waiting into a function, and start it with mod.spawn."
        )
        with anyio.move_on_after(limits.lifecycle_seconds):
            await task.settled()
        error = task.error
        if not task.done:
            error = limits.exceeded("lifecycle_seconds", f"{name} took too long")
        if error is None:
            return None
        return self.owner.fault(error, where=task.where or callback.where, hook=name)

    async def _end_tasks(self) -> None:
        tasks, limits = list(self.owner.tasks), self._stage.limits
        if not tasks:
            return
        for task in tasks:
            task.cancel()
        with anyio.move_on_after(limits.cancel_seconds):
            for task in tasks:
                await task.settled()
        for task in tasks:
            if not task.done:
                problem = (
                    "a task went on after it was cancelled, and was given up after "
                    f"{limits.cancel_seconds:g} s (Limits.cancel_seconds). Let the cancellation "
                    "through: catch Exception, not BaseException, or raise it again."
                )
                self.owner.report(ModError(problem), where=task.where)
                task.give_up()

    def stopped(self, error: Exception) -> None:
        """It has passed a budget."""
        self.stop, self.owner.stopped = self.owner.fault(error), True
        if self._is_awake:
            self._on_stop(self, self.stop)
