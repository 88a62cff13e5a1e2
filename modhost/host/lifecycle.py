"""Loads, unloads and reloads mods. Each public coroutine is a job for `Turns`."""

from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.faults import Fault, logger
from modhost.core.program import Memory
from modhost.core.randomness import Generator, seeded_state
from modhost.core.text import did_you_mean
from modhost.host.records import ModRecord
from modhost.host.run import ModRun, syntax_fault
from modhost.host.stage import Stage
from modhost.host.turns import Turns
from modhost.loader import discovery
from modhost.loader.source import Unreadable


class Lifecycle:
    def __init__(self, stage: Stage, folder: Path | None) -> None:
        self.mods: Final[dict[str, ModRecord]] = {}
        self.turns: Final = Turns(stage.clock)
        self._stage = stage
        self._folder = folder
        stage.request_unload = lambda id: self.turns.queue(lambda: self.unload(id))

    async def rescan(self, *, quietly: bool = False) -> None:
        for record in self._read_folder():
            if record.found is None:
                await self._stop(record)
                logger.info("%s unloaded", record.id)
            elif not record.held:
                verb = "reloaded" if record.run else "loaded"
                if await self._restart(record) is None and not quietly:
                    logger.info("%s %s", record.id, verb)

    async def load(self, id: str) -> None:
        if id not in self.mods or self.mods[id].run is None:
            await self.reload(id)

    async def reload(self, id: str) -> None:
        self._read_folder(only=id)
        record = self._record(id)
        record.held = False
        if fault := await self._restart(record):
            raise fault.to_error()

    async def unload(self, id: str) -> None:
        record = self._record(id)
        record.held = True
        await self._stop(record)

    async def unload_all(self) -> None:
        for record in reversed(self.mods.values()):
            if record.run is not None:
                await self._stop(record)

    def _record(self, id: str) -> ModRecord:
        if id not in self.mods:
            raise ModError(f"there is no mod '{id}'.{did_you_mean(id, self.mods)}")
        return self.mods[id]

    def _read_folder(self, only: str | None = None) -> list[ModRecord]:
        stage = self._stage
        scanned = discovery.scan(self._folder, stage.limits) if self._folder else []
        found = {each.id: each for each in scanned}
        changed = []
        for id in sorted(found.keys() | self.mods.keys()):
            if only not in (None, id):
                continue
            memory = Memory(Generator(seeded_state(stage.seed, id)))
            record = self.mods.setdefault(id, ModRecord(id, memory))
            new = found.get(id)
            if (new and new.digest) != (record.found and record.found.digest):
                changed.append(record)
            record.found = new
        for rank, id in enumerate(sorted(self.mods)):
            record = self.mods[id] = self.mods.pop(id)
            record.rank = rank
            if record.run is not None:
                record.run.owner.set_rank(rank)
        return changed

    async def _restart(self, record: ModRecord) -> Fault | None:
        source, working = record.found, record.run.source if record.run else None
        if source is None:
            return Fault(record.id, "", "it is no longer in the mod folder.")
        if isinstance(source, Unreadable):
            return self._failed(
                record, Fault(record.id, source.error.where or "", source.error.message)
            )
        if fault := syntax_fault(source, working, self._stage.limits):
            return self._failed(record, fault)
        await self._stop(record)
        record.run = ModRun(self._stage, source, record.memory, record.rank, self._over_budget)
        record.state = "loaded"
        if fault := await record.run.start():
            record.run = None
            return self._failed(record, fault)
        return None

    def _failed(self, record: ModRecord, fault: Fault) -> Fault:
        if record.run is None:
            record.state, record.problem = "failed", f"{fault.where}: {fault.message}"
        self._stage.journal.record(fault)
        return fault

    async def _stop(self, record: ModRecord) -> None:
        if record.run is not None:
            await record.run.end()
        record.run, record.state, record.problem = None, "unloaded", ""

    def _over_budget(self, run: ModRun, fault: Fault) -> None:
        record = self.mods[run.source.id]
        record.state, record.problem = "failed", f"{fault.where}: {fault.message}"
        self._stage.journal.record(fault)

        async def unload() -> None:
            if record.run is run:
                await self._stop(record)
                record.state, record.problem = "failed", f"{fault.where}: {fault.message}"

        self.turns.queue(unload)
