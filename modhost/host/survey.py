"""What a mod folder holds and what would load, found out without running any of it."""

import asyncio
import os
from pathlib import Path
from typing import Any, NamedTuple, cast

from modhost.core.faults import Fault
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.host.library import Library
from modhost.host.lifecycle import Lifecycle, RunFactory
from modhost.host.records import ModRecord
from modhost.host.stage import Stage
from modhost.loader.shelf import Shelf
from modhost.loader.source import ModSource


class Survey(NamedTuple):
    mods: list[ModRecord]
    """In load order. The state "loaded" means that nothing stands in its way."""
    faults: list[Fault]


class _DryRun:
    is_stopped = False

    def __init__(self, stage: Stage, source: ModSource, *_: Any) -> None:
        self.source = source
        self.owner = Owner(source.id, on_fault=stage.journal.record)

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
    stage = Stage(None, 0, limits or Limits())
    shelf = Shelf(Path(mods), stage.limits, entry_points=entry_points)
    lifecycle = Lifecycle(stage, shelf, python=python, new_run=cast(RunFactory, _DryRun))
    if trust is not None:
        asyncio.run(Library(lifecycle).trust(trust))
    asyncio.run(lifecycle.start())
    return Survey(list(lifecycle.mods.values()), stage.journal.faults)
