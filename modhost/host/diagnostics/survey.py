"""What a mod folder holds and what would load, found out without running any of it."""

import asyncio
import os
from pathlib import Path
from typing import Any, NamedTuple, cast

from modhost.core.faults import Fault
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.host.entry_points import EntrySpecs
from modhost.host.lifecycle.manager import InstanceFactory, Lifecycle
from modhost.host.operations import Trust
from modhost.host.records import ModRecord
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.repositories.folder import FolderRepository


class Survey(NamedTuple):
    mods: list[ModRecord]
    """In load order. The state "loaded" means that nothing stands in its way."""
    faults: list[Fault]


class _DryRun:
    stop_fault = None

    def __init__(self, host: HostState, source: ModSource, *_: Any) -> None:
        self.source = source
        self.owner = Owner(source.id, on_fault=host.fault_log.record)

    async def start(self) -> None:
        for problem in self.source.setting_problems:
            self.owner.report(problem)

    async def end(self) -> None:
        pass

    def flush(self) -> None:
        pass


def survey(
    mods: str | os.PathLike[str],
    *,
    python: bool = True,
    entry_points: bool = False,
    limits: Limits | None = None,
    trust: str | None = None,
) -> Survey:
    """Reads and compiles every mod. With `trust`, that mod's zip is trusted first."""
    host = HostState(None, 0, limits or Limits(), EntrySpecs())
    repository = FolderRepository(Path(mods), host.limits, entry_points=entry_points)
    lifecycle = Lifecycle(
        host, repository, python=python, new_instance=cast(InstanceFactory, _DryRun)
    )
    if trust is not None:
        asyncio.run(Trust(trust).run(lifecycle, None))
    asyncio.run(lifecycle.start())
    return Survey(list(lifecycle.mods.values()), host.fault_log.faults)
