"""Everything of one host that its mods share."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.callbacks import CallbackList
from modhost.core.clock import Clock
from modhost.core.files import Files, Resource
from modhost.core.future import Future
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.events.bus import Side
from modhost.events.signals import Signal
from modhost.host.commands import Commands
from modhost.host.exports import Exports
from modhost.host.journal import Journal
from modhost.host.records import ModRecords
from modhost.host.snapshot import Snapshots
from modhost.host.specs import Plugins
from modhost.loader.source import ModSource
from modhost.services.history import History
from modhost.services.registry import Services
from modhost.services.scripts import Scripts


class Stage:
    request_unload: Callable[[str], object]

    def __init__(self, game: Any, seed: int, limits: Limits) -> None:
        self.game: Final = game
        self.limits: Final = limits
        self.clock: Final = Clock()
        self.mods: Final = ModRecords(seed)
        self.memory: Final = self.mods.fresh_memory("")
        """The game's own random state and services."""
        self.journal: Final = Journal(limits)
        self.commands: Final = Commands(self.clock)
        self.exports: Final = Exports(self.clock)
        self.plugins: Final = Plugins()
        self.hooks: Final = {
            name: CallbackList(name) for name, spec in self.plugins.specs.items() if not spec.waits
        }
        """The host-wide hooks. Each callback knows its mod, so they are fired without one."""
        self.systems_are_due = False
        self._tick_end: Future[None] | None = None
        self.files_for: Callable[[ModSource], Files] = lambda source: source.code.files
        """Gives a run its files. A recorder puts itself in between."""
        self.rules: Final = Side(limits)
        self.view: Final = Side(limits)
        self.sides: Final = (self.rules, self.view)
        self.scheduled: Final = CallbackList("a scheduled listener")
        self.systems: Final = CallbackList("a system")
        self.preloaded: Final = Signal("preloaded", sealed=True)
        self.initialized: Final = Signal("initialized", sealed=True)
        self.services: Final = Services(self._service_data)
        self.snapshots: Final = Snapshots(self)
        self.scripts: Final = Scripts(self.clock, self.services, History(self.snapshots, limits))

    def mod_file(self, id: str, path: str) -> Resource | None:
        run = self.mods[id].run if id in self.mods else None
        return None if run is None else (run.owner.files or run.source.code.files).find(path)

    async def between_ticks(self) -> None:
        """What comes from outside begins between ticks, where a replay can begin it too."""
        if self._tick_end is not None:
            await self._tick_end

    async def tick(self, dt: float) -> None:
        """Buffers swap; then timers and tasks, scheduled listeners, systems and `on_tick` run."""

        def finish() -> None:
            if self.scheduled:
                self.scheduled.fire()
            if self.systems:
                self.systems.fire()
            self.systems_are_due = False
            self.hooks["on_tick"].fire(dt)

        try:
            await self.clock.tick(dt, before=self._begin_tick, after=finish)
        finally:
            ended, self._tick_end = self._tick_end, None
            if ended is not None:
                ended.finish(None)

    def _begin_tick(self) -> None:
        self.systems_are_due, self._tick_end = True, Future()
        for side in self.sides:
            side.queues.swap()

    def _service_data(self, owner: Owner) -> dict[str, Any]:
        return (self.mods.record(owner.id).memory if owner.is_mod else self.memory).services
