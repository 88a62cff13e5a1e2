"""Everything that is done to a host from outside: operations, console lines and ticks."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from modhost.core.clock import checked_seconds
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
        self._recorder: Recorder | None = None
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

    def record(self, recorder: Recorder) -> None:
        self._recorder = recorder

    async def tick(self, dt: float) -> None:
        if self._recorder is not None:
            self._recorder.pace(checked_seconds(dt))
        await self._stage.tick(dt)

    async def command(self, line: str) -> str:
        commands = self._stage.commands
        if (recorder := await self._admit()) and commands.is_play(line):
            return await recorder.command(line, lambda: commands.run(line))
        return await commands.run(line)

    async def do(self, operation: Operation, *args: Any) -> Any:
        job: Job = functools.partial(self._jobs[operation], *args)
        if recorder := await self._admit():
            job = functools.partial(recorder.operation, operation, args, job)
        return await self.lifecycle.turns.take(job)

    async def close(self) -> None:
        """Ends the recording, and then every mod, script and task."""
        stage = self._stage
        try:
            await stage.clock.settle()
            if self._recorder is not None:
                self._recorder.close()
        finally:
            await self.lifecycle.turns.take(self.lifecycle.stop_all)
            stage.scripts.stop_all()
            await stage.clock.close(stage.limits.cancel_seconds)

    async def _admit(self) -> Recorder | None:
        """Waits for the end of a tick, and gives who records. What a mod asks, it asks again."""
        if current_owner().is_mod:
            return None
        await self._stage.between_ticks()
        return self._recorder

    async def _start(self) -> None:
        await self.lifecycle.start()
        self.saves.mark_safe()
