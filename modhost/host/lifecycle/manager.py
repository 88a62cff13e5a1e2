"""Handling requests to scan, load and unload. Each public coroutine is a job for `JobQueue`."""

from typing import Final

from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault, logger
from modhost.core.text import did_you_mean
from modhost.host.lifecycle.dependencies import Dependencies
from modhost.host.lifecycle.games import Games
from modhost.host.lifecycle.instance import ModInstance
from modhost.host.lifecycle.job_queue import JobQueue
from modhost.host.lifecycle.reconciler import InstanceFactory, Reconciler
from modhost.host.lifecycle.rights import PythonRule, Rights
from modhost.host.records import ModRecord
from modhost.host.state import HostState
from modhost.loader.discovery.former_ids import declared_renames
from modhost.loader.repositories.base import ModRepository


class Lifecycle:
    """Keeps the mods' records up to date, and has the `Reconciler` act on what changed."""

    def __init__(
        self,
        host: HostState,
        repository: ModRepository,
        *,
        python: PythonRule,
        new_instance: InstanceFactory = ModInstance,
    ) -> None:
        self.mods: Final = host.mods
        self.jobs: Final = JobQueue(host.clock)
        self.repository: Final = repository
        self.host: Final = host
        self.rights: Final = Rights(repository, python)
        self.dependencies: Final = Dependencies(self.mods, repository, self.rights)
        self.reconciler: Final = Reconciler(host, self.dependencies, self.jobs, new_instance)
        self.games: Final = Games(host, self.reconciler)
        self._problems: list[Fault] = []
        host.request_unload = self._request_unload

    async def start(self) -> None:
        self.scan()
        self.host.preloaded.emit()
        await self.reconciler.reconcile()
        self.host.initialized.emit()

    async def rescan(self, *, debounce: bool = False) -> None:
        before = {id: each.instance and each.instance.source for id, each in self.mods.items()}
        self.scan(debounce=debounce)
        self.reconciler.mark(*(m for m in self.mods.values() if m.source and m.source.trust_hash))
        await self.reconciler.reconcile()
        for id in {**before, **self.mods}:
            instance, old = self.mods[id].instance, before.get(id)
            if (instance and instance.source) is not old:
                verb = "unloaded" if instance is None else "reloaded" if old else "loaded"
                logger.info("%s %s", id, verb)

    async def use_sandbox(self) -> None:
        """Start the mods that have waited for a sandbox to be built."""
        self.rights.take_finished()
        self.reconciler.mark(*self.mods.values())  # One may run on in an older copy meanwhile.
        await self.reconciler.reconcile()

    async def load(self, id: str) -> None:
        if id not in self.mods or self.mods[id].state != "loaded":
            await self.reload(id)

    async def reload(self, id: str) -> None:
        self.scan(id)
        record = self.find(id)
        if self.dependencies.has_missing(record):
            self.scan()  # What an edit newly needs may have come with it.
        if record.disabled or not record.copies:
            await self.reconciler.reconcile()
            cause = "disabled: enable it" if record.disabled else "no longer in the mod folder"
            raise ModError(f"it is {cause}.", mod=id)
        record.unloaded_by_user = False
        record.rejected.clear()
        self.reconciler.mark(record)
        await self.reconciler.reconcile(restart=record)
        if record.instance is None or record.instance.source not in record.copies:
            fault = next(iter(record.rejected.values()), None)
            raise fault.to_error() if fault else ModError(record.problem, mod=id)

    async def unload(self, id: str) -> None:
        self.find(id).unloaded_by_user = True
        await self.retry(id)

    async def retry(self, id: str) -> None:
        """Reconcile a mod after a change that the repository does not see."""
        self.reconciler.mark(self.find(id))
        await self.reconciler.reconcile()

    def find(self, id: str) -> ModRecord:
        if id not in self.mods.known:
            raise ModError(f"there is no mod '{id}'.{did_you_mean(id, self.mods)}")
        return self.mods[id]

    def scan(self, id: str | None = None, *, debounce: bool = False) -> None:
        """Read the repository, and mark the mods that changed as due."""
        repository, report = self.repository, self.host.fault_log.record
        changed = list(map(self.mods.record, sorted(repository.scan(id, debounce=debounce))))
        problems = [Fault("", each.where or "", each.message) for each in repository.problems]
        for fault in (each for each in problems if each not in self._problems):
            report(fault)
        self._problems = problems
        self.host.ui.moved_keys = repository.keys
        for record in self.mods.known.values():
            record.held = record.id in repository.held
        self.host.translations.language = repository.language
        self.host.sound.volume = repository.volume / 100
        for record in changed:
            paths_before = {each.path for each in record.copies}
            record.copies = repository.copies(record.id)
            record.disabled = repository.is_disabled(record.id)
            record.rejected = {c: f for c, f in record.rejected.items() if c in record.copies}
            has_new_paths = paths_before != {each.path for each in record.copies}
            if has_new_paths and (problem := repository.duplicates(record.id)):
                report(Fault(record.id, "", problem))
        self.reconciler.reorder(changed)
        if changed:
            self.mods.renames.clear()
            self.mods.renames.update(declared_renames({k: v.copies for k, v in self.mods.items()}))
        for record in changed:
            self.reconciler.mark(record, *self.dependencies.related(record.id))

    def _request_unload(self, id: str) -> None:
        """Queue an unload of this instance only, so that `destroy` cannot unload the next."""
        record = self.mods[id]
        instance = record.instance

        async def unload() -> None:
            if record.instance is instance:
                await self.unload(id)

        self.jobs.queue(unload)
