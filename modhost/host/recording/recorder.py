"""Recording a run as it happens."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

import anyio

from modhost.content.translations.languages import ENGLISH
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault
from modhost.core.state.dump import Dump, to_json
from modhost.core.state.plain import Entries, entries_to_json
from modhost.host.game import game_name
from modhost.host.lifecycle.rights import Rights
from modhost.host.operations import Operation, Rescan
from modhost.host.persistence.mod_state import value_to_data
from modhost.host.recording import entries, state_parts
from modhost.host.recording.entries import RECORDED_TICK_SECONDS, RECORDED_TICKS
from modhost.host.recording.mod_archive import ModArchive
from modhost.host.recording.writer import RecordingWriter
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.repositories.base import ModRepository

_FAULTS_RECORDED: Final = 10_000
_TICKS_BETWEEN_CHECKS: Final = 300
_NO_CHOICES: Final[dict[str, Any]] = {"language": ENGLISH, "order": [], "bindings": {}}


@dataclass(frozen=True)
class _Folder:
    """What the mod folder holds, with each copy by its number."""

    copies: dict[str, list[int]] = field(default_factory=dict)
    disabled: list[str] = field(default_factory=list)
    trusted: list[int] = field(default_factory=list)
    sandboxed: list[int] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=lambda: _NO_CHOICES)
    """The player's language, order and keys."""

    def copies_since(self, before: _Folder) -> dict[str, list[int]]:
        return {
            id: self.copies.get(id, [])
            for id in {**before.copies, **self.copies}
            if self.copies.get(id) != before.copies.get(id)
        }


class Recorder:
    """Records each command and operation, its tick, and the state after it."""

    def __init__(
        self, path: Path, host: HostState, repository: ModRepository, rights: Rights
    ) -> None:
        self._host = host
        self._repository, self._rights = repository, rights
        self._writer = RecordingWriter(path, host.limits)
        self._archive = ModArchive(self._writer)
        self._dt: float | None = None
        self._state_reader = state_parts.StateReader(host)
        self._parts: state_parts.Parts = {}
        self._folder = _Folder()
        self._cut_short: list[int] | None = None
        self._stops: list[Fault] = []
        """Those since the last correction."""
        self._commands = itertools.count(1)
        self._command_began, self._next_check = -1, _TICKS_BETWEEN_CHECKS
        self._faults = itertools.count(1)
        heading = entries.Heading(
            game=game_name(host.game), seed=host.mods.seed, python=rights.python
        )
        heading.release = entries.this_release()
        heading.api_version = host.snapshots.api_version
        if not host.in_game:
            heading.in_game = False
        self._writer.write(heading)
        host.inputs.on_change = self._input_changed
        host.persistent.on_read = self._persistent_read
        host.fault_log.on_fault.add(self._faulted)
        host.on_stop.add(self._stopped)
        host.on_debugged.add(functools.cache(lambda id: self._write(entries.Debugged, mod=id)))
        host.files_for = self._archive.observe

    def before_tick(self, dt: float) -> None:
        """Record the length of the tick that is about to begin, if it has changed."""
        if self._stops:
            self._write_correction()
        ticks = self._host.clock.ticks
        # A replay runs a command that has begun up to its first wait, before the next entry.
        is_settled = self._host.clock.idle and self._command_began != ticks
        if self._host.updates and ticks >= self._next_check and is_settled:
            self._next_check = ticks + _TICKS_BETWEEN_CHECKS
            self._write_checked(entries.Check)
        if ticks >= RECORDED_TICKS.value:
            self._writer.give_up(RECORDED_TICKS.exceeded())
        elif dt > RECORDED_TICK_SECONDS.value:
            self._writer.give_up(RECORDED_TICK_SECONDS.exceeded())
        elif dt != self._dt:
            self._dt = dt
            self._writer.write_pace(ticks, float(dt))

    async def command(self, line: str, run: Callable[[], Awaitable[str]]) -> str:
        self._write_correction()
        number, self._command_began = next(self._commands), self._host.clock.ticks
        self._write(entries.CommandStarted, number=number, line=line)
        try:
            reply = await run()
        except anyio.get_cancelled_exc_class():
            self._ended(number, is_cancelled=True)
            raise
        self._ended(number, is_cancelled=False)
        return reply

    async def operation(self, operation: Operation, job: Callable[[], Awaitable[Any]]) -> Any:
        self._write_correction()
        mods, operation.is_recorded = self._host.mods, True
        instances = {id: record.instance for id, record in mods.items()}
        cut_short: list[int] = []
        self._cut_short = cut_short
        try:
            return await job()
        finally:
            started = [id for id in mods if mods[id].instance not in (None, instances.get(id))]
            before, self._folder = self._folder, self._read_folder()
            if not isinstance(operation, Rescan) or started or self._folder != before:
                self._write_checked(
                    entries.OperationDone,
                    operation=operation.name,
                    **self._details(operation),
                    copies=self._folder.copies_since(before),
                    disabled=self._folder.disabled,
                    trusted=self._folder.trusted,
                    sandboxed=self._folder.sandboxed,
                    started=started,
                    **{k: v for k, v in self._folder.choices.items() if v != before.choices[k]},
                )
            self._cut_short = None
            for number in cut_short:
                self._write(entries.CommandCancelled, number=number)

    def close(self) -> None:
        try:
            self._write_correction()
            self._write_checked(entries.End)
        finally:
            self._writer.close()

    def _details(self, operation: Operation) -> dict[str, str]:
        details = operation.to_entry()
        if (save := details.pop("save", None)) is not None:
            details["save_blob"] = self._archive.blob(save.encode(errors="replace"))
        return details

    def _ended(self, number: int, *, is_cancelled: bool) -> None:
        if self._cut_short is not None:
            # An operation ended it, and a replay must reach that operation first.
            self._cut_short.append(number)
        elif is_cancelled:
            self._write(entries.CommandCancelled, number=number)
        else:
            self._write_checked(entries.CommandFinished, number=number)

    def _read_folder(self) -> _Folder:
        mods, number = self._repository, self._archive.number
        choices = {"language": mods.language, "order": [*mods.order], "bindings": {**mods.keys}}
        folder = _Folder(choices=choices)
        for record in self._host.mods.values():
            if record.copies:
                folder.copies[record.id] = [number(copy) for copy in record.copies]
                if record.disabled:
                    folder.disabled.append(record.id)
            for source in (each for each in record.candidates() if isinstance(each, ModSource)):
                if source in record.rejected:  # It did not compile, and must fail the same way.
                    self._archive.keep_code(source)
                if self._is_trusted(source):
                    folder.trusted.append(number(source))
                if self._rights.is_ready(source):
                    folder.sandboxed.append(number(source))
        return folder

    def _is_trusted(self, source: ModSource) -> bool:
        try:
            return source.trust_hash is not None and self._repository.is_trusted(source)
        except ModError:
            return False

    def _faulted(self, fault: Fault) -> None:
        if (
            not any(fault is each for each in self._stops)
            and next(self._faults) <= _FAULTS_RECORDED
        ):
            self._write_fault(fault)

    def _input_changed(self, name: str, value: Dump) -> None:
        # As JSON already, so that the writer does not tag its "$" keys again.
        self._write(entries.InputChanged, name=name, value=to_json(value_to_data(value)).decode())

    def _persistent_read(self, id: str, data: Entries) -> None:
        self._writer.write(entries.PersistentRead(mod=id, data=entries_to_json(data).decode()))

    def _stopped(self, fault: Fault) -> None:
        self._stops.append(fault)
        instance = self._host.mods[fault.mod].instance
        is_starting = instance is not None and not instance.owner.calls.has_started
        is_in_operation = self._cut_short is not None
        self._write_fault(fault, is_stop=True, precedes_its_step=is_starting or is_in_operation)

    def _write_fault(self, fault: Fault, **flags: bool) -> None:
        details = {"mod": fault.mod, "where": fault.where, "message": fault.message}
        self._write(entries.Faulted, **details, **flags)

    def _write_correction(self) -> None:
        if self._stops and self._writer.is_open:
            self._stops.clear()
            try:
                save = self._host.snapshots.snapshot().to_json()
            except ModError as error:
                self._writer.give_up(error)
            else:
                self._write(entries.Correction, save_blob=self._archive.blob(save.encode()))

    def _write_checked(self, kind: type[entries.Checked], **fields: Any) -> None:
        """Write an entry with the current state."""
        if not self._writer.is_open:
            return
        try:
            before, self._parts = self._parts, self._state_reader.parts(fields.get("number"))
        except ModError as error:
            self._writer.give_up(error)
            return
        self._write(
            kind,
            time=round(float(self._host.clock.now), 4),
            hash=state_parts.hash_of(self._parts),
            changes=state_parts.changes_between(before, self._parts),
            **fields,
        )

    def _write(self, kind: type[entries.Timed], **fields: Any) -> None:
        if self._writer.is_open:
            self._writer.write(kind(tick=self._host.clock.ticks, **fields))
