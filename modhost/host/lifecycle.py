"""Brings what runs in line with the shelf. Each public coroutine is a job for `Turns`."""

import heapq
from collections.abc import Callable, Iterable
from typing import Final

from modhost.core import jsonish
from modhost.core.errors import ModError
from modhost.core.faults import Fault, logger
from modhost.core.program import Memory
from modhost.core.text import did_you_mean, printable
from modhost.host.dependencies import Dependencies
from modhost.host.records import ModRecord, State
from modhost.host.renames import find_renames, rename_mods
from modhost.host.run import ModRun, syntax_fault
from modhost.host.snapshot import encode
from modhost.host.stage import Stage
from modhost.host.turns import Turns
from modhost.loader.source import Found, ModSource, Unreadable
from modhost.loader.supply import Supply

RunFactory = Callable[[Stage, ModSource, Memory, int, Callable[[ModRun, Fault], None]], ModRun]


class Lifecycle:
    """Whatever changes marks mods as due. They are then settled one by one, in load order."""

    def __init__(
        self, stage: Stage, shelf: Supply, *, python: bool, new_run: RunFactory = ModRun
    ) -> None:
        self.mods: Final = stage.mods
        self.turns: Final = Turns(stage.clock)
        self.shelf: Final = shelf
        self._stage = stage
        self._new_run = new_run
        self._dependencies = Dependencies(self.mods, shelf, python=python)
        self._due: list[tuple[int, str]] = []
        self._settings_problem: ModError | None = None
        stage.request_unload = self._request_unload

    async def start(self) -> None:
        self.look()
        self._stage.preloaded.emit()
        await self.settle()
        self._stage.initialized.emit()

    async def rescan(self, *, patient: bool = False) -> None:
        before = {id: record.run and record.run.source for id, record in self.mods.items()}
        self.look(patient=patient)
        self._mark(each for each in self.mods.values() if each.source and each.source.unseen_python)
        await self.settle()
        for id in {**before, **self.mods}:
            run, old = self.mods[id].run, before.get(id)
            if (run and run.source) is not old:
                verb = "unloaded" if run is None else "reloaded" if old else "loaded"
                logger.info("%s %s", printable(id), verb)

    async def load(self, id: str) -> None:
        if id not in self.mods or self.mods[id].state != "loaded":
            await self.reload(id)

    async def reload(self, id: str) -> None:
        self.look(id)
        record = self.find(id)
        if self._dependencies.has_missing(record):
            self.look()  # What an edit newly needs may have come with it.
        if record.disabled or not record.copies:
            await self.settle()
            cause = "disabled: enable it" if record.disabled else "no longer in the mod folder"
            raise ModError(f"it is {cause}.", mod=id)
        record.held = False
        record.rejected.clear()
        self._mark([record])
        await self.settle(again=record)
        if record.run is None or record.run.source not in record.copies:
            fault = next(iter(record.rejected.values()), None)
            raise fault.to_error() if fault else ModError(record.problem, mod=id)

    async def unload(self, id: str) -> None:
        record = self.find(id)
        record.held = True
        self._mark([record])
        await self.settle()

    async def retry(self, id: str) -> None:
        """For when something that the shelf does not see has changed for a mod."""
        self._mark([self.find(id)])
        await self.settle()

    async def stop_all(self) -> None:
        """Stops every mod, the last loaded first. The next `settle` would start them again."""
        for record in reversed(list(self.mods.values())):
            await self._stop(record)

    def forget_failures(self) -> None:
        """A mod that failed on one game's data may well work on another's."""
        for record in self.mods.values():
            if record.working is None or record.working in record.rejected:
                record.rejected.clear()
        self._mark(self.mods.values())

    def find(self, id: str) -> ModRecord:
        if id not in self.mods.known:
            raise ModError(f"there is no mod '{id}'.{did_you_mean(id, self.mods)}")
        return self.mods[id]

    def look(self, id: str | None = None, *, patient: bool = False) -> None:
        """Reads the shelf, and marks what changed."""
        shelf = self.shelf
        changed = [self.mods.record(each) for each in sorted(shelf.scan(id, patient=patient))]
        if shelf.problem is not None and shelf.problem is not self._settings_problem:
            self._report(Fault("", shelf.problem.where or "", shelf.problem.message))
        self._settings_problem = shelf.problem
        for record in changed:
            paths_before = {each.path for each in record.copies}
            record.copies = shelf.copies(record.id)
            record.disabled = shelf.is_disabled(record.id)
            record.rejected = {c: f for c, f in record.rejected.items() if c in record.copies}
            is_news = paths_before != {each.path for each in record.copies}
            if is_news and (problem := shelf.duplicates(record.id)):
                self._report(Fault(record.id, "", problem))
        self._reorder(changed)
        for record in changed:
            self._mark([record, *self._dependencies.related(record.id)])

    async def settle(self, *, again: ModRecord | None = None) -> None:
        """Settles all that is due, and restarts `again` when its turn comes."""
        await self._retire_deleted()
        gone = []
        while self._due:
            _, id = entry = heapq.heappop(self._due)
            if not self._due or self._due[0] != entry:
                record = self.mods[id]
                state, problem = await self._settle(record, again=record is again)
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
        newcomers = {each.id: each for each in due if each.copies and each.working is None}
        known = self.mods.known if newcomers else {}
        versions = {
            id: each.memory.version
            for id, each in known.items()
            if id in newcomers or not each.copies
        }
        if renames := find_renames(versions, newcomers):
            snapshots = self._stage.snapshots
            created_by = {id: known[former].memory.created_by for former, id in renames.items()}
            snapshots.rewind(encode(rename_mods(jsonish.loads(snapshots.take()), renames)))
            for id, entry in created_by.items():
                known[id].memory.created_by = entry

    async def _settle(self, record: ModRecord, *, again: bool) -> tuple[State, str]:
        """Runs the best version that can run, and gives the mod's new state and problem.

        With `again`, it starts even a version that is running.
        """
        if record.held or record.disabled or not record.copies:
            await self._stop(record)
            record.working = None
            return "unloaded", "it is disabled." if record.disabled else ""
        state: State = "failed"
        problems: list[str] = []
        for source in record.candidates():
            is_running = record.run is not None and record.run.source is source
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

    async def _try(self, record: ModRecord, source: Found) -> Fault | None:
        """Compiles first, so that a syntax error touches nothing."""
        fault: Fault | None
        if isinstance(source, Unreadable):
            fault = Fault(record.id, source.where, source.message)
        else:
            fault = syntax_fault(source, record.working, self._stage.limits)
            fault = fault or await self._start(record, source)
        if fault is not None:
            fault = record.rejected[source] = self._report(fault)
        return fault

    async def _start(self, record: ModRecord, source: ModSource) -> Fault | None:
        if record.run is not None:
            await self._stop(record)
        run = self._new_run(self._stage, source, record.memory, record.rank, self._over_budget)
        record.run, record.state = run, "loaded"
        if fault := await run.start():
            record.run, record.state = None, "failed"
            return fault
        record.working = source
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
        if record.run is not None:
            for each in (*self._dependencies.dependants(record), record):
                await self._end(each)

    async def _end(self, record: ModRecord) -> None:
        if record.run is not None:
            await record.run.end()
            record.run, record.state = None, "unloaded"
            self._mark([record, *self._dependencies.related(record.id)])

    def _set(self, record: ModRecord, state: State, problem: str) -> None:
        if state == "loaded" and record.run is not None and record.run.is_stopped:
            return
        if (record.state, record.problem) != (state, problem):
            self._mark(each for each in self._dependencies.related(record.id) if each.run is None)
        record.state, record.problem = state, problem

    def _obstacle(self, record: ModRecord, source: Found) -> str | None:
        """What keeps a copy waiting. The user hears of each new reason once."""
        if isinstance(source, Unreadable) or source in record.rejected:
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
        self._stage.journal.record(fault)
        return fault

    def _request_unload(self, id: str) -> None:
        """Holds for the run that asks, so a request from `destroy` does not hit the next one."""
        record = self.mods[id]
        run = record.run

        async def unload() -> None:
            if record.run is run:
                await self.unload(id)

        self.turns.queue(unload)

    def _over_budget(self, run: ModRun, fault: Fault) -> None:
        record = self.mods[run.source.id]
        record.state, record.problem = "failed", f"{fault.where}: {fault.message}"
        record.rejected[run.source] = self._report(fault)

        async def unload() -> None:
            if record.run is run:
                await self._stop(record)
                record.working = None
                await self.settle()

        self.turns.queue(unload)
