"""Deciding which version of each mod runs, and starting and stopping mods to match."""

import heapq
import logging
from collections.abc import Callable
from typing import Final
from weakref import WeakKeyDictionary

from modhost.core.faults.fault import Fault, logger
from modhost.core.scheduling.task import Task
from modhost.exports.replacements import is_out_of_order
from modhost.host.lifecycle.dependencies import Dependencies
from modhost.host.lifecycle.job_queue import JobQueue
from modhost.host.lifecycle.syntax import syntax_fault
from modhost.host.persistence.mod_state import ModState
from modhost.host.records import BUILDING, ModRecord, RunningMod, State
from modhost.host.saves.renames import move_renamed_data
from modhost.host.saves.unfinished import finish_before_restart
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.scripts.positions import ScriptPosition

InstanceFactory = Callable[
    [HostState, ModSource, ModState, int, Callable[[RunningMod, Fault], None]], RunningMod
]

_RETRY_SECONDS: Final = 0.5


class Reconciler:
    """Brings each mod that is marked as due into the state that it should have, in load order."""

    def __init__(
        self, host: HostState, graph: Dependencies, jobs: JobQueue, new_instance: InstanceFactory
    ) -> None:
        self._host = host
        self._mods = host.mods
        self._graph = graph
        self._jobs = jobs
        self._new_instance = new_instance
        self._due: list[tuple[int, str]] = []
        self._started: list[ModRecord] = []
        self._interrupted: list[tuple[str, ScriptPosition]] = []
        """Where the scripts of the mods that are starting were when those stopped."""
        self._sandboxed: WeakKeyDictionary[Candidate, bool] = WeakKeyDictionary()
        """Where each copy was to run, when it was last looked at."""
        self._words: object = None
        self._retry: Task[None] | None = None

    def mark(self, *records: ModRecord) -> None:
        for record in records:
            heapq.heappush(self._due, (record.rank, record.id))

    def reorder(self, changed: list[ModRecord]) -> None:
        self.mark(*(self._mods[id] for id in self._graph.update(changed)))
        self._due = sorted((self._mods[id].rank, id) for _, id in self._due)

    async def stop_all(self) -> None:
        """Stop every mod, the last loaded first. The next `reconcile` starts them again."""
        for record in reversed(list(self._mods.values())):
            await self._stop(record)

    def forget_failures(self, *, all_of_them: bool = False) -> None:
        """Let failed mods try again, since they may work with another save's data."""
        for record in self._mods.values():
            if all_of_them or record.last_working is None or record.last_working in record.rejected:
                record.rejected.clear()
        self.mark(*self._mods.values())

    async def reconcile(self, *, restart: ModRecord | None = None) -> None:
        """Start and stop mods until none is due. `restart` is started even if it is running."""
        await self._reconcile_due(restart)
        self._host.translations.invalidate()
        await self._restart_for_new_words()
        for record in list(self._mods.values()):  # So that mods wrap a function in load order.
            if record.instance is not None and is_out_of_order(record.instance.owner):
                self.mark(record)
                await self._reconcile_due(record)
        for window in self._host.ui.windows:  # So that a restart does not blank one for a moment.
            window.refresh(self._host.clock.now, if_due=window.tree is not None)

    async def _restart_for_new_words(self) -> None:
        """Restart the mods that hold outdated translations, once no conversation is going."""
        translations = self._host.translations
        if not translations.is_used or self._words == (words := translations.version):
            return
        scripts = self._host.scripts
        is_playing = any(run.line or not run.done for run in scripts.running.values())
        if is_playing or scripts.conversations.is_going:
            if self._retry is None or self._retry.done:
                self._retry = self._host.clock.start(self._retry_soon())
            return
        self._words = words
        for record in list(self._mods.values()):
            if record.instance is not None and record.instance.has_stale_words:
                self.mark(record)
                await self._reconcile_due(record)

    async def _retry_soon(self) -> None:
        await self._host.clock.wait(_RETRY_SECONDS)
        self._retry = None
        self._jobs.queue(self.reconcile)

    async def _reconcile_due(self, restart: ModRecord | None) -> None:
        due = [self._mods[id] for _, id in self._due]
        for record in due:
            if not record.copies:  # First, since a new mod may be this one under a new name.
                await self._stop(record)
        move_renamed_data(self._host.snapshots, due)
        deleted = []
        while self._due:
            _, id = entry = heapq.heappop(self._due)
            if not self._due or self._due[0] != entry:
                record = self._mods[id]
                self._set(record, *await self._run_best(record, restart=record is restart))
                if record.instance is None:
                    record.sandboxed = self._is_sandboxed(record.source)
                if record is restart:
                    restart = None
                if not record.copies:
                    deleted.append(record)
        self.reorder(deleted)
        self._host.assets.announce()
        self._finish_restarts()

    def _finish_restarts(self) -> None:
        """Do what needs every mod to have started."""
        started, self._started = self._started, []
        for record in started:
            if record.instance is not None:
                record.instance.all_started()
        interrupted, self._interrupted = self._interrupted, []
        scripts, resumed = self._host.scripts, []
        for id, position in interrupted:
            if scripts.can_go_on(position) or self._mods[id].instance is None:
                resumed.append(position)
            else:
                scripts.abandon(position)
                problem = f"the script {position.script} has ended, since its place is gone."
                self._host.fault_log.notify(id, problem)
        scripts.resume(resumed)

    async def begin_game(self) -> None:
        """Finish the start-up of each running mod, in load order. One that fails is unloaded."""
        for record in list(self._mods.values()):
            if (instance := record.instance) and (fault := await instance.begin_game()):
                for each in self._graph.dependants(record):
                    await self._end(each)
                await instance.undo_start()
                record.instance, record.state, record.last_working = None, "failed", None
                self._reject(record, instance.source, fault)
                self.mark(record, *self._graph.related(record.id))
        await self.reconcile()

    async def _run_best(self, record: ModRecord, *, restart: bool) -> tuple[State, str]:
        """Run the best version that starts, and return the mod's new state and problem."""
        if record.unloaded_by_user or record.disabled or not record.copies:
            await self._stop(record)
            record.last_working = None
            return "unloaded", "it is disabled." if record.disabled else ""
        state: State = "failed"
        problems: list[str] = []
        for source in record.candidates():
            is_running = record.instance is not None and record.instance.source is source
            is_sandboxed = self._is_sandboxed(source)
            if self._sandboxed.setdefault(source, is_sandboxed) != is_sandboxed:  # As by `trust`.
                self._sandboxed[source], is_running = is_sandboxed, False
                record.rejected.pop(source, None)
            if is_running and not (restart and source in record.copies):
                return "loaded", problems[0] if problems else ""
            if obstacle := self._obstacle(record, source):
                if not problems:
                    state = "waiting"
                problems.append(obstacle)
                continue
            if (fault := record.rejected.get(source) or await self._try(record, source)) is None:
                return "loaded", problems[0] if problems else ""
            problems.append(f"{fault.where}: {fault.message}")
        await self._stop(record)
        return state, problems[0]

    def _is_sandboxed(self, source: Candidate | None) -> bool:
        return isinstance(source, ModSource) and self._graph.rights.is_sandboxed(source)

    async def _try(self, record: ModRecord, source: Candidate) -> Fault | None:
        """Compile a copy and then start it, so that a syntax error changes nothing."""
        fault: Fault | None
        if isinstance(source, InvalidMod):
            fault = Fault(record.id, source.where, source.message)
        else:
            fault = syntax_fault(source, record.last_working, self._host.limits)
            fault = (
                fault or self._content_fault(record, source) or await self._start(record, source)
            )
        if fault is not None:
            self._reject(record, source, fault)
        return fault

    def _content_fault(self, record: ModRecord, source: ModSource) -> Fault | None:
        """Keep a running version's content while an edited content file cannot be read."""
        if record.instance is None or record.instance.source is source:
            return None
        error = self._host.content_parser.syntax_error(self._host.files_for(source))
        return Fault(record.id, error.where or "", error.message) if error else None

    async def _start(self, record: ModRecord, source: ModSource) -> Fault | None:
        if record.instance is not None:
            restarting = {each.id for each in (record, *self._graph.dependants(record))}
            await finish_before_restart(self._host, restarting)
        await self._stop(record)
        self._host.scripts.expect(positions := self._host.scripts.take_absent(record.id))
        self._interrupted += [(record.id, each) for each in positions]
        record.sandboxed = self._sandboxed[source]
        instance = self._new_instance(
            self._host, source, record.mod_state, record.rank, self._over_budget
        )
        record.instance, record.state = instance, "loaded"
        if fault := await instance.start():
            record.instance, record.state = None, "failed"
            return fault
        record.last_working = source
        self._started.append(record)
        # Restart the mods that ran without it as an optional dependency. Its own dependencies
        # are left alone, or two mods could restart each other forever.
        dependencies = self._graph.dependencies(record)
        for each in self._graph.dependants(record):
            if each not in dependencies:
                await self._end(each)
        for each in self._graph.related(record.id):
            if each.rank > record.rank and each not in dependencies:
                each.rejected.clear()
            self.mark(each)
        return None

    async def _stop(self, record: ModRecord) -> None:
        if record.instance is not None:
            for each in (*self._graph.dependants(record), record):
                await self._end(each)

    async def _end(self, record: ModRecord) -> None:
        if record.instance is not None:
            for name in self._host.scripts.keep_positions(record.instance.owner):
                problem = f"the script {name} has ended, since a handler was half done."
                self._host.fault_log.notify(record.id, problem)
            await record.instance.end()
            record.instance, record.state = None, "unloaded"
            self.mark(record, *self._graph.related(record.id))

    def _set(self, record: ModRecord, state: State, problem: str) -> None:
        if state == "loaded" and record.instance is not None and record.instance.stop_fault:
            return
        if (record.state, record.problem) != (state, problem):
            self.mark(*(each for each in self._graph.related(record.id) if each.instance is None))
        record.state, record.problem = state, problem

    def _obstacle(self, record: ModRecord, source: Candidate) -> str | None:
        """Return what keeps a copy waiting, and tell the user if the reason is new."""
        if isinstance(source, InvalidMod) or source in record.rejected:
            return None
        obstacle = self._graph.obstacle(record, source)
        if obstacle and obstacle != record.problem:
            if self._graph.is_manifest_error(record, source):
                self._host.fault_log.record(Fault(record.id, str(source.path), obstacle))
            else:
                level = logging.INFO if self._awaits_build(record, obstacle) else logging.WARNING
                logger.log(level, "%s is waiting: %s", record.id, obstacle)
        return obstacle

    def _awaits_build(self, record: ModRecord, obstacle: str) -> bool:
        """Return whether it, or a mod that it needs, waits for a sandbox. That ends by itself."""
        needed = self._graph.needed_by(record.id) if self._graph.rights.pending else ()
        return obstacle == BUILDING or any(each.awaits_build for each in needed)

    def _reject(self, record: ModRecord, source: Candidate, fault: Fault) -> None:
        self._host.fault_log.record(fault)
        record.rejected[source] = fault

    def _over_budget(self, instance: RunningMod, fault: Fault) -> None:
        record = self._mods[instance.source.id]
        record.state, record.problem = "failed", f"{fault.where}: {fault.message}"
        self._reject(record, instance.source, fault)

        async def unload() -> None:
            if record.instance is instance:
                await self._stop(record)
                record.last_working = None
                await self.reconcile()

        self._jobs.queue(unload)
