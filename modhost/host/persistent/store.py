"""Reading each mod's persistent data once, and noticing when it changes."""

import json
from collections import deque
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Final

import anyio

from modhost.bridge.runtime import Runtime
from modhost.core.budgets.meter import WorkFor
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault
from modhost.core.limits import Limits
from modhost.core.ownership.owner import acting_as
from modhost.core.scheduling.clock import Clock
from modhost.core.state.plain import Entries, entries_from_node, entries_to_json
from modhost.host.fault_log import FaultLog
from modhost.host.persistence.persistent_data import Changes
from modhost.host.persistent.files import PersistentFiles
from modhost.host.persistent.writer import PersistentWriter
from modhost.host.records import ModRecords
from modhost.host.saves.renames import rename_names
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.discovery.former_ids import current_ids, is_former_id

_POLL_SECONDS: Final = 1.0
_QUICK_SECONDS: Final = 0.0005
"""A table that is read in less is read after every tick, since any may be the last for long."""
_CREDIT_SECONDS: Final = 1.0
"""Pauses are waived up to this much, so that one slow read skips no tick."""


class PersistentStore:
    """Every mod's persistent data for one run. Until `open`, it knows no file."""

    def __init__(self, mods: ModRecords, clock: Clock, limits: Limits, log: FaultLog) -> None:
        self.recorded: Final[dict[str, Entries]] = {}
        """What each mod begins with in a replay."""
        self.on_read: Callable[[str, Entries], None] = lambda id, entries: None
        """Called with what a mod begins the run with, if anything was stored for it."""
        self.watched: Final[dict[str, float]] = {}
        """The running mods that use their data, and the real time at which each is next read."""
        self._mods, self._clock, self._limits, self._log = mods, clock, limits, log
        self._files: PersistentFiles | None = None
        self._writer: PersistentWriter | None = None
        self._unreadable: set[str] = set()
        self._with_data: Final[dict[str, None]] = {}
        """The mods that have had any in this run, which are few among all that start."""
        self._warnings: deque[tuple[str, str]] = deque()
        """Those for the game's thread to log, since the writer's may not."""
        self._is_polling = False

    def open(self, game: object, mods: Path | None) -> None:
        """Use the player's files from now on."""
        self._files = PersistentFiles(game, mods, self._limits, self._warn)
        self._writer = PersistentWriter(self._files, self._warn)
        self._closing, self._closed = anyio.Event(), anyio.Event()

    async def close(self) -> None:
        """Write what is left, once every mod has ended."""
        if self._writer is not None:
            self._writer.close()
            self._log_warnings()
        if self._is_polling:
            self._closing.set()
            await _is_set_soon(self._closed)  # Its event loop may have cancelled it.

    def attach(self, source: ModSource, runtime: Runtime) -> None:
        """Give a starting mod its data."""
        id, code = source.id, source.code
        data, where = self._mods[id].persistent_data, code.files.show(code.entry)
        if not data.is_read:
            data.is_read = True
            self._read(source)
            self._log_warnings()
        data.attach(
            runtime,
            self._limits,
            lambda changes: self._write_soon(id, changes),
            lambda problem: self._log.record(Fault(id, where, problem)),
        )
        if any(b"persistent" in text for text in code.sources.values()):
            self.watch(id)

    def detach(self, id: str) -> None:
        """Take and write the data of a mod that is ending."""
        self.watched.pop(id, None)
        self._collect(id)
        self._mods[id].persistent_data.detach()
        if self._writer is not None:
            self._writer.write(id)
        self._log_warnings()

    def watch(self, id: str) -> None:
        """Look for a mod's changes while it runs. With no file to write, its end is soon enough."""
        if self._writer and id not in self.watched and self._mods[id].instance:
            self.watched[id] = 0.0
            if not self._is_polling:
                self._is_polling = True
                self._clock.backend.start(self._poll)

    def collect_all(self) -> None:
        """Take the changes now, since the game may next wait for the player with no event loop."""
        for id in list(self.watched):
            self._collect(id)
        self._log_warnings()

    def collect_due(self) -> None:
        """Take the changes of each mod as often as that stays cheap."""
        for id, due in list(self.watched.items()):
            if (began := perf_counter()) >= due:
                self._collect(id)
                now = perf_counter()
                self.watched[id] = max(due, now - _CREDIT_SECONDS) + _pause_after(now - began)

    def _collect(self, id: str) -> None:
        with acting_as(WorkFor(id)):
            self._mods[id].persistent_data.collect()

    def _write_soon(self, id: str, changes: Changes) -> None:
        self._with_data[id] = None
        if self._writer and id not in self._unreadable:
            self._writer.add(id, self._mods[id].persistent_data.entries, changes)

    async def _poll(self) -> None:
        """Notice what changes outside ticks and commands, and retry what could not be written."""
        assert self._writer is not None
        while not await _is_set_soon(self._closing):
            try:
                self.collect_due()
                self._writer.write_soon()
                self._log_warnings()
            except Exception as error:  # From a handler of the game's.
                self._clock.crash(error)
        self._closed.set()

    def _read(self, source: ModSource) -> None:
        """Find what a mod begins the run with, under its id or else a former one."""
        id, former = source.id, None
        try:
            if (entries := self._stored(id)) is None and (former := self._former_id(source)):
                entries = self._stored(former)
        except ModError as error:
            self._unreadable.add(id)
            self._warn(id, f"{error} This run neither reads nor writes its persistent data.")
            return
        if entries is None:
            return
        if former:
            node = json.loads(entries_to_json(entries))
            entries = entries_from_node(rename_names(node, {former: id}))
        self._mods[id].persistent_data.entries, self._with_data[id] = entries, None
        self.on_read(id, entries)
        if former and entries:
            self._write_soon(id, {})

    def _stored(self, id: str) -> Entries | None:
        if (record := self._mods.known.get(id)) and record.persistent_data.entries:
            return record.persistent_data.entries
        return self._files.read(id) if self._files else self.recorded.get(id)

    def _former_id(self, source: ModSource) -> str | None:
        held = [id for id in self._with_data if self._mods.known[id].persistent_data.entries]
        stored = [*held, *(self._files.ids if self._files else self.recorded)]
        if not (formers := [id for id in stored if is_former_id(id, source)]):
            return None
        found = current_ids(formers, {id: each.copies for id, each in self._mods.items()})
        return next((former for former, id in found.items() if id == source.id), None)

    def _warn(self, id: str, text: str) -> None:
        self._warnings.append((id, text))

    def _log_warnings(self) -> None:
        while self._warnings:
            self._log.notify(*self._warnings.popleft())


async def _is_set_soon(event: anyio.Event) -> bool:
    with anyio.move_on_after(_POLL_SECONDS):
        await event.wait()
    return event.is_set()


def _pause_after(seconds: float) -> float:
    """Return how long to leave alone a table that took this long to read.

    Reading gets a hundredth of the time or, rather than wait over two seconds, up to a tenth.
    """
    return 0.0 if seconds < _QUICK_SECONDS else max(min(100 * seconds, 2.0), 10 * seconds)
