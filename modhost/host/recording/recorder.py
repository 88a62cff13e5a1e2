"""Writes a run down as it goes: what was done, at which tick, and the state after it."""

from __future__ import annotations

import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

import anyio

from modhost.core.errors import ModError
from modhost.core.faults import Fault
from modhost.host.game import game_name
from modhost.host.operations import Operation, Rescan
from modhost.host.recording import entries, state_parts
from modhost.host.recording.mod_archive import ModArchive
from modhost.host.recording.writer import RecordingWriter
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.repositories.base import ModRepository

_FAULTS_RECORDED: Final = 10_000


@dataclass(frozen=True)
class _Folder:
    """What the mod folder holds, with each copy by its number."""

    copies: dict[str, list[int]] = field(default_factory=dict)
    disabled: list[str] = field(default_factory=list)
    trusted: list[int] = field(default_factory=list)

    def copies_since(self, before: _Folder) -> dict[str, list[int]]:
        return {
            id: self.copies.get(id, [])
            for id in {**before.copies, **self.copies}
            if self.copies.get(id) != before.copies.get(id)
        }


class Recorder:
    def __init__(
        self, path: Path, host: HostState, repository: ModRepository, *, python: bool
    ) -> None:
        self._host = host
        self._repository = repository
        self._writer = RecordingWriter(path, host.limits)
        self._archive = ModArchive(self._writer)
        self._dt: float | None = None
        self._state_reader = state_parts.StateReader(host)
        self._parts: state_parts.Parts = {}
        self._folder = _Folder()
        self._cut_short: list[int] | None = None
        self._commands = itertools.count(1)
        self._faults = itertools.count(1)
        self._writer.write(
            entries.Heading(game=game_name(host.game), seed=host.mods.seed, python=python)
        )
        host.fault_log.on_fault.add(self._faulted)
        host.files_for = self._archive.observe

    def pace(self, dt: float) -> None:
        """A tick of this length is about to begin."""
        ticks = self._host.clock.ticks
        if ticks >= entries.MOST_TICKS:
            self._writer.give_up(f"a recording holds at most {entries.MOST_TICKS:,} ticks.")
        elif dt > entries.LONGEST_TICK:
            self._writer.give_up(f"a recorded tick lasts at most {entries.LONGEST_TICK:,} s.")
        elif dt != self._dt:
            self._dt = dt
            self._writer.write_pace(ticks, float(dt))

    async def command(self, line: str, run: Callable[[], Awaitable[str]]) -> str:
        number = next(self._commands)
        self._note(entries.CommandStarted, number=number, line=line)
        try:
            reply = await run()
        except anyio.get_cancelled_exc_class():
            self._ended(number, is_cancelled=True)
            raise
        self._ended(number, is_cancelled=False)
        return reply

    async def operation(self, operation: Operation, job: Callable[[], Awaitable[Any]]) -> Any:
        mods = self._host.mods
        runs = {id: record.instance for id, record in mods.items()}
        cut_short: list[int] = []
        self._cut_short = cut_short
        try:
            return await job()
        finally:
            started = [
                each.id for each in mods.values() if each.instance not in (None, runs.get(each.id))
            ]
            before, self._folder = self._folder, self._look_at_folder()
            if not isinstance(operation, Rescan) or started or self._folder != before:
                self._check(
                    entries.OperationDone,
                    operation=operation.name,
                    **operation.to_entry(),
                    copies=self._folder.copies_since(before),
                    disabled=self._folder.disabled,
                    trusted=self._folder.trusted,
                    started=started,
                )
            self._cut_short = None
            for number in cut_short:
                self._note(entries.CommandCancelled, number=number)

    def close(self) -> None:
        try:
            self._check(entries.End)
        finally:
            self._writer.close()

    def _ended(self, number: int, *, is_cancelled: bool) -> None:
        if self._cut_short is not None:
            # An operation ended it, and a replay has to come to that operation first.
            self._cut_short.append(number)
        elif is_cancelled:
            self._note(entries.CommandCancelled, number=number)
        else:
            self._check(entries.CommandFinished, number=number)

    def _look_at_folder(self) -> _Folder:
        folder, number = _Folder(), self._archive.number
        for record in self._host.mods.values():
            if record.copies:
                folder.copies[record.id] = [number(copy) for copy in record.copies]
                if record.disabled:
                    folder.disabled.append(record.id)
            for source in (copy for copy in record.copies if isinstance(copy, ModSource)):
                if source in record.rejected:  # It did not compile, and must fail the same way.
                    self._archive.keep_code(source)
                if self._is_trusted(source):
                    folder.trusted.append(number(source))
        return folder

    def _is_trusted(self, source: ModSource) -> bool:
        try:
            return source.trust_hash is not None and self._repository.is_trusted(source)
        except ModError:
            return False

    def _faulted(self, fault: Fault) -> None:
        record = self._host.mods.get(fault.mod)
        is_stop = bool(record and record.instance and record.instance.stop_fault is fault)
        if is_stop or next(self._faults) <= _FAULTS_RECORDED:
            self._note(
                entries.Faulted,
                mod=fault.mod,
                where=fault.where,
                message=fault.message,
                is_stop=is_stop,
            )

    def _check(self, kind: type[entries.Checked], **fields: Any) -> None:
        """Notes an entry with the state as it is now."""
        if not self._writer.is_open:
            return
        try:
            before, self._parts = self._parts, self._state_reader.parts()
        except ModError as error:
            self._writer.give_up(error)
            return
        self._note(
            kind,
            time=round(float(self._host.clock.now), 4),
            hash=state_parts.hash_of(self._parts),
            changes=state_parts.changes_between(before, self._parts),
            **fields,
        )

    def _note(self, kind: type[entries.Timed], **fields: Any) -> None:
        if self._writer.is_open:
            self._writer.write(kind(tick=self._host.clock.ticks, **fields))
