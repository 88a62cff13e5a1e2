"""What a mod folder holds and what would load, found out without running any of it."""

import asyncio
import os
from pathlib import Path
from typing import Any, NamedTuple, cast

from modhost.core.faults.fault import Fault
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner
from modhost.host.entry_points import EntrySpecs
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.lifecycle.reconciler import InstanceFactory
from modhost.host.lifecycle.rights import PythonRule
from modhost.host.operations import Trust
from modhost.host.records import ModRecord
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.install import delete_unfinished_installs


class Survey(NamedTuple):
    """The result of `survey`."""

    mods: list[ModRecord]
    """The mods in load order. The state "loaded" means that nothing prevents loading."""
    faults: list[Fault]
    """The faults found without running any mod."""


class _DryRun:
    """A stand-in for `ModInstance` that runs no code."""

    stop_fault = None
    has_stale_words = False

    def __init__(self, host: HostState, source: ModSource, *_: Any) -> None:
        self.source = source
        self.owner = Owner(source.id, on_fault=host.fault_log.record)

    async def start(self) -> None:
        for problem in self.source.setting_problems:
            self.owner.report(problem)

    def all_started(self) -> None:
        pass

    async def end(self) -> None:
        pass


def survey(
    mods: str | os.PathLike[str],
    *,
    api_version: str = "0",
    python: PythonRule = True,
    entry_points: bool = False,
    limits: Limits | None = None,
    trust: str | None = None,
) -> Survey:
    """Read and compile every mod without running it. With `trust`, trust that mod's zip first.

    `api_version` is the game's.
    """
    lifecycle = dry_lifecycle(
        Path(mods),
        Version.parse(api_version),
        python=python,
        entry_points=entry_points,
        limits=limits,
    )
    if trust is not None:
        asyncio.run(Trust(trust).run(lifecycle, None))
    asyncio.run(lifecycle.start())
    return Survey(list(lifecycle.mods.values()), lifecycle.host.fault_log.faults)


def dry_lifecycle(
    folder: Path,
    game_version: Version,
    *,
    python: PythonRule = True,
    entry_points: bool = False,
    limits: Limits | None = None,
) -> Lifecycle:
    """Return a `Lifecycle` that reads and orders the mods as a game would, and runs none."""
    delete_unfinished_installs(folder)
    host = HostState(None, 0, limits or Limits(), EntrySpecs())
    repository = FolderRepository(
        folder, host.limits, game_version=game_version, entry_points=entry_points
    )
    dry = Lifecycle(host, repository, python=python, new_instance=cast(InstanceFactory, _DryRun))
    dry.rights.preparing = "never"
    return dry
