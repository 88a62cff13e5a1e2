"""Brings what runs in line with the repository. Each public coroutine is a job for `JobQueue`."""

import heapq
from collections.abc import Callable, Iterable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.faults import Fault, logger
from modhost.core.program import ModState
from modhost.core.text import did_you_mean, printable
from modhost.core.values import codec
from modhost.host.lifecycle.dependencies import Dependencies
from modhost.host.lifecycle.instance import ModInstance, syntax_fault
from modhost.host.lifecycle.job_queue import JobQueue
from modhost.host.records import ModRecord, RunningMod, State
from modhost.host.saves.renames import find_renames, rename_mods
from modhost.host.saves.snapshot import encode
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.repositories.base import ModRepository

InstanceFactory = Callable[
    [HostState, ModSource, ModState, int, Callable[[RunningMod, Fault], None]], RunningMod
]


class Lifecycle:
    """Whatever changes marks mods as due. They are then settled one by one, in load order."""

    def __init__(
        self,
        host: HostState,
        repository: ModRepository,
        *,
        python: bool,
        new_instance: InstanceFactory = ModInstance,
    ) -> None:
        self.mods: Final = host.mods
        self.jobs: Final = JobQueue(host.clock)
        self.repository: Final = repository
        self.host: Final = host
        self._new_instance = new_instance
        self._dependencies = Dependencies(self.mods, repository, python=python)
        self._due: list[tuple[int, str]] = []
        self._settings_problem: ModError | None = None
        host.request_unload = self._request_unload

    async def start(self) -> None:
        self.scan()
        self.host.preloaded.emit()
        await self.reconcile()
        self.host.initialized.emit()

    async def rescan(self, *, debounce: bool = False) -> None:
        before = {
            id: record.instance and record.instance.source for id, record in self.mods.items()
        }
        self.scan(debounce=debounce)
        self._mark(each for each in self.mods.values() if each.source and each.source.trust_hash)
        await self.reconcile()
        for id in {**before, **self.mods}:
            instance, old = self.mods[id].instance, before.get(id)
            if (instance and instance.source) is not old:
                verb = "unloaded" if instance is None else "reloaded" if old else "loaded"
                logger.info("%s %s", printable(id), verb)

    async def load(self, id: str) -> None:
        if id not in self.mods or self.mods[id].state != "loaded":
            await self.reload(id)

    async def reload(self, id: str) -> None:
        self.scan(id)
        record = self.find(id)
        if self._dependencies.has_missing(record):
            self.scan()  # What an edit newly needs may have come with it.
        if record.disabled or not record.copies:
            await self.reconcile()
            cause = "disabled: enable it" if record.disabled else "no longer in the mod folder"
            raise ModError(f"it is {cause}.", mod=id)
        record.unloaded_by_user = False
        record.rejected.clear()
        self._mark([record])
        await self.reconcile(again=record)
        if record.instance is None or record.instance.source not in record.copies:
            fault = next(iter(record.rejected.values()), None)
            raise fault.to_error() if fault else ModError(record.problem, mod=id)

    async def unload(self, id: str) -> None:
        record = self.find(id)
        record.unloaded_by_user = True
        self._mark([record])
        await self.reconcile()

    async def retry(self, id: str) -> None:
        """For when something that the repository does not see has changed for a mod."""
        self._mark([self.find(id)])
        await self.reconcile()

    async def stop_all(self) -> None:
        """Stops every mod, the last loaded first. The next `settle` would start them again."""
        for record in reversed(list(self.mods.values())):
            await self._stop(record)

    def forget_failures(self) -> None:
        """A mod that failed on one game's data may well work on another's."""
        for record in self.mods.values():
            if record.last_working is None or record.last_working in record.rejected:
                record.rejected.clear()
        self._mark(self.mods.values())

    def find(self, id: str) -> ModRecord:
        if id not in self.mods.known:
            raise ModError(f"there is no mod '{id}'.{did_you_mean(id, self.mods)}")
        return self.mods[id]

    def scan(self, id: str | None = None, *, debounce: bool = False) -> None:
        """Reads the repository, and marks what changed."""
        repository = self.repository
        changed = [
            self.mods.record(each) for each in sorted(repository.scan(id, debounce=debounce))
        ]
        if repository.problem is not None and repository.problem is not self._settings_problem:
            self._report(Fault("", repository.problem.where or "", repository.problem.message))
        self._settings_problem = repository.problem
        for record in changed:
            paths_before = {each.path for each in record.copies}
            record.copies = repository.copies(record.id)
            record.disabled = repository.is_disabled(record.id)
            record.rejected = {c: f for c, f in record.rejected.items() if c in record.copies}
            is_news = paths_before != {each.path for each in record.copies}
            if is_news and (problem := repository.duplicates(record.id)):
                self._report(Fault(record.id, "", problem))
        self._reorder(changed)
        for record in changed:
            self._mark([record, *self._dependencies.related(record.id)])

    async def reconcile(self, *, again: ModRecord | None = None) -> None:
        """Settles all that is due, and restarts `again` when its turn comes."""
        await self._retire_deleted()
        gone = []
        while self._due:
            _, id = entry = heapq.heappop(self._due)
            if not self._due or self._due[0] != entry:
                record = self.mods[id]
                state, problem = await self._reconcile_one(record, again=record is again)
                self._set(record, state, problem)
                if record is again:
                    again = None
                if not record.copies:
                    gone.append(record)
        self._reorder(gone)

    async def _retire_deleted(self) -> None:
        """Stop deleted mods before any starts: a new one may be the same mod under a new name."""
        due = [self.mods[id] for _, id in self._due]
        for record in due:
            if not record.copies:
                await self._stop(record)
        newcomers = {each.id: each for each in due if each.copies and each.last_working is None}
        known = self.mods.known if newcomers else {}
        versions = {
            id: each.mod_state.version
            for id, each in known.items()
            if id in newcomers or not each.copies
        }
        if renames := find_renames(versions, newcomers):
            snapshots = self.host.snapshots
            created_by = {id: known[former].mod_state.created_by for former, id in renames.items()}
            snapshots.rewind(encode(rename_mods(codec.loads(snapshots.take()), renames)))
            for id, entry in created_by.items():
                known[id].mod_state.created_by = entry

    async def _reconcile_one(self, record: ModRecord, *, again: bool) -> tuple[State, str]:
        """Runs the best version that can instance, and gives the mod's new state and problem.

        With `again`, it starts even a version that is running.
        """
        if record.unloaded_by_user or record.disabled or not record.copies:
            await self._stop(record)
            record.last_working = None
            return "unloaded", "it is disabled." if record.disabled else ""
        state: State = "failed"
        problems: list[str] = []
        for source in record.candidates():
            is_running = record.instance is not None and record.instance.source is source
            if is_running and not (again and source in record.copies):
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

    async def _try(self, record: ModRecord, source: Candidate) -> Fault | None:
        """Compiles first, so that a syntax error touches nothing."""
        fault: Fault | None
        if isinstance(source, InvalidMod):
            fault = Fault(record.id, source.where, source.message)
        else:
            fault = syntax_fault(source, record.last_working, self.host.limits)
            fault = fault or await self._start(record, source)
        if fault is not None:
            fault = record.rejected[source] = self._report(fault)
        return fault

    async def _start(self, record: ModRecord, source: ModSource) -> Fault | None:
        if record.instance is not None:
            await self._stop(record)
        instance = self._new_instance(
            self.host, source, record.mod_state, record.rank, self._over_budget
        )
        record.instance, record.state = instance, "loaded"
        if fault := await instance.start():
            record.instance, record.state = None, "failed"
            return fault
        record.last_working = source
        # Those that ran without it, as an optional dependency, start again with it.
        # What it builds on itself is left alone, or the two would restart each other for ever.
        foundations = self._dependencies.foundations(record)
        for each in self._dependencies.dependants(record):
            if each not in foundations:
                await self._end(each)
        for each in self._dependencies.related(record.id):
            if each.rank > record.rank and each not in foundations:
                each.rejected.clear()
        self._mark(self._dependencies.related(record.id))
        return None

    async def _stop(self, record: ModRecord) -> None:
        if record.instance is not None:
            for each in (*self._dependencies.dependants(record), record):
                await self._end(each)

    async def _end(self, record: ModRecord) -> None:
        if record.instance is not None:
            await record.instance.end()
            record.instance, record.state = None, "unloaded"
            self._mark([record, *self._dependencies.related(record.id)])

    def _set(self, record: ModRecord, state: State, problem: str) -> None:
        if state == "loaded" and record.instance is not None and record.instance.stop_fault:
            return
        if (record.state, record.problem) != (state, problem):
            self._mark(
                each for each in self._dependencies.related(record.id) if each.instance is None
            )
        record.state, record.problem = state, problem

    def _obstacle(self, record: ModRecord, source: Candidate) -> str | None:
        """What keeps a copy waiting. The user hears of each new reason once."""
        if isinstance(source, InvalidMod) or source in record.rejected:
            return None
        obstacle = self._dependencies.obstacle(record, source)
        if obstacle and obstacle != record.problem:
            if self._dependencies.is_authors_mistake(record, source):
                self._report(Fault(record.id, str(source.path), obstacle))
            else:
                logger.warning("%s", printable(f"{record.id} is waiting: {obstacle}"))
        return obstacle

    def _reorder(self, records: list[ModRecord]) -> None:
        self._mark(self.mods[id] for id in self._dependencies.update(records))
        self._due = sorted((self.mods[id].rank, id) for _, id in self._due)

    def _mark(self, records: Iterable[ModRecord]) -> None:
        for record in records:
            heapq.heappush(self._due, (record.rank, record.id))

    def _report(self, fault: Fault) -> Fault:
        self.host.fault_log.record(fault)
        return fault

    def _request_unload(self, id: str) -> None:
        """Holds for the run that asks, so a request from `destroy` does not hit the next one."""
        record = self.mods[id]
        instance = record.instance

        async def unload() -> None:
            if record.instance is instance:
                await self.unload(id)

        self.jobs.queue(unload)

    def _over_budget(self, instance: RunningMod, fault: Fault) -> None:
        record = self.mods[instance.source.id]
        record.state, record.problem = "failed", f"{fault.where}: {fault.message}"
        record.rejected[instance.source] = self._report(fault)

        async def unload() -> None:
            if record.instance is instance:
                await self._stop(record)
                record.last_working = None
                await self.reconcile()

        self.jobs.queue(unload)
