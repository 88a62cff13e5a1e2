"""Everything that is done to a host from outside, apart from ticks and commands."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from modhost.core.owner import current_owner
from modhost.host.library import Library
from modhost.host.lifecycle import Lifecycle
from modhost.host.saves import Saves
from modhost.host.stage import Stage
from modhost.host.turns import Job

if TYPE_CHECKING:
    from modhost.host.replays.recorder import Recorder

Operation: TypeAlias = Literal[
    "start",
    "load",
    "unload",
    "reload",
    "rescan",
    "install",
    "enable",
    "disable",
    "trust",
    "save",
    "restore",
]


class Operations:
    """They take turns, and pass the recorder, so a replay can do each again by its name."""

    def __init__(self, stage: Stage, lifecycle: Lifecycle) -> None:
        self.lifecycle: Final = lifecycle
        self.saves: Final = Saves(stage, lifecycle)
        self.recorder: Recorder | None = None
        self._stage = stage
        library = Library(lifecycle)
        self._jobs: dict[Operation, Callable[..., Awaitable[Any]]] = {
            "start": self._start,
            "load": lifecycle.load,
            "unload": lifecycle.unload,
            "reload": lifecycle.reload,
            "rescan": lambda patient=False: lifecycle.rescan(patient=patient),
            "install": library.install,
            "enable": lambda id: library.switch(id, True),
            "disable": lambda id: library.switch(id, False),
            "trust": library.trust,
            "save": self.saves.save,
            "restore": self.saves.restore,
        }

    async def do(self, operation: Operation, *args: Any) -> Any:
        job: Job = functools.partial(self._jobs[operation], *args)
        # What a mod asks for, it asks for again in a replay.
        if not current_owner().is_mod:
            await self._stage.between_ticks()
            if (recorder := self.recorder) is not None:
                job = functools.partial(recorder.operation, operation, args, job)
        return await self.lifecycle.turns.take(job)

    async def _start(self) -> None:
        await self.lifecycle.start()
        self.saves.mark_safe()
