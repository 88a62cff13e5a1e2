"""Writes a run down as it goes, a line at a time, so that the file survives a crash."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import itertools
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Final
from weakref import WeakKeyDictionary

import anyio
from pydantic import BaseModel

from modhost.core import jsonish
from modhost.core.errors import ModError
from modhost.core.faults import Fault, logger
from modhost.core.files import Files
from modhost.host.operations import Operation
from modhost.host.replays import entries, state
from modhost.host.save_file import game_name, refuse_to_overwrite
from modhost.host.stage import Stage
from modhost.loader.source import Found, ModSource, Unreadable
from modhost.loader.supply import Supply

_FAULTS_RECORDED: Final = 10_000


class Recorder:
    def __init__(self, path: Path, stage: Stage, supply: Supply, *, python: bool) -> None:
        self._path = path
        self._stage = stage
        self._supply = supply
        self._file: BinaryIO | None = _open(path)
        self._dt: float | None = None
        self._parts: state.Parts = {}
        self._commands = itertools.count(1)
        self._faults = itertools.count(1)
        self._numbers: WeakKeyDictionary[Found, int] = WeakKeyDictionary()
        self._next_number = itertools.count(1)
        self._files_written: set[tuple[int, str]] = set()
        self._blobs: set[str] = set()
        self._folder: tuple[dict[str, list[int]], list[str], list[int]] = {}, [], []
        self._write(
            entries.Heading(game=game_name(stage.game), seed=stage.mods.seed, python=python)
        )
        stage.journal.on_fault.add(self._faulted)
        stage.files_for = self._observed

    def pace(self, dt: float) -> None:
        if dt != self._dt:
            self._dt = dt
            self._write(entries.Pace(tick=self._stage.clock.ticks, dt=float(dt)))

    async def command(self, line: str, run: Callable[[], Awaitable[str]]) -> str:
        clock, number = self._stage.clock, next(self._commands)
        self._write(entries.Command(tick=clock.ticks, number=number, line=line))
        try:
            reply = await run()
        except anyio.get_cancelled_exc_class():
            self._write(entries.Cancelled(tick=clock.ticks, number=number))
            raise
        self._write(entries.Finished(number=number, **self._check()))
        return reply

    async def operation(
        self, operation: Operation, args: tuple[Any, ...], job: Callable[[], Awaitable[Any]]
    ) -> Any:
        mods = self._stage.mods
        runs = {id: record.run for id, record in mods.items()}
        id = args[0] if args and isinstance(args[0], str) and operation != "restore" else ""
        try:
            result = await job()
            id = result if operation == "install" else id
            return result
        finally:
            started = [
                each for each, record in mods.items() if record.run not in (None, runs.get(each))
            ]
            before, self._folder = self._folder, self._look_at_folder()
            copies, disabled, trusted = self._folder
            if operation != "rescan" or started or self._folder != before:
                changed = {
                    each: copies.get(each, [])
                    for each in {**before[0], **copies}
                    if copies.get(each) != before[0].get(each)
                }
                save = args[0] if operation == "restore" else ""
                self._write(
                    entries.Done(
                        operation=operation,
                        id=id,
                        save=save,
                        copies=changed,
                        disabled=disabled,
                        trusted=trusted,
                        started=started,
                        **self._check(),
                    )
                )

    def close(self) -> None:
        try:
            self._write(entries.End(**self._check()))
        finally:
            self._stop()

    def note_files(
        self, source: ModSource, files: Mapping[str, bytes], *, are_source: bool
    ) -> None:
        number, new = self._number(source), {}
        for name, data in files.items():
            if (number, name) not in self._files_written:
                self._files_written.add((number, name))
                new[name] = self._blob(data)
        if new:
            self._write(entries.Files(number=number, are_source=are_source, sha256=new))

    def _observed(self, source: ModSource) -> Files:
        self.note_files(source, source.code.sources, are_source=True)
        return _ObservedFiles(source, self)

    def _look_at_folder(self) -> tuple[dict[str, list[int]], list[str], list[int]]:
        records = [record for record in self._stage.mods.values() if record.copies]
        trusted = []
        for record in records:
            for copy in record.copies:
                if isinstance(copy, ModSource) and copy in record.rejected:
                    self.note_files(copy, copy.code.sources, are_source=True)
                with contextlib.suppress(ModError):
                    if (
                        isinstance(copy, ModSource)
                        and copy.unseen_python
                        and self._supply.is_trusted(copy)
                    ):
                        trusted.append(self._number(copy))
        copies = {record.id: [self._number(copy) for copy in record.copies] for record in records}
        return copies, [record.id for record in records if record.disabled], trusted

    def _number(self, found: Found) -> int:
        if found not in self._numbers:
            self._numbers[found] = next(self._next_number)
            self._write(_copy(found, self._numbers[found]))
        return self._numbers[found]

    def _blob(self, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()[:32]
        if sha256 not in self._blobs:
            self._blobs.add(sha256)
            try:
                self._write(entries.Blob(sha256=sha256, text=data.decode()))
            except UnicodeDecodeError:
                self._write(entries.Blob(sha256=sha256, base64=base64.b64encode(data).decode()))
        return sha256

    def _faulted(self, fault: Fault) -> None:
        record = self._stage.mods.get(fault.mod)
        is_stop = bool(record and record.run and record.run.stop is fault)
        if is_stop or next(self._faults) <= _FAULTS_RECORDED:
            self._write(
                entries.Faulted(
                    tick=self._stage.clock.ticks,
                    mod=fault.mod,
                    where=fault.where,
                    message=fault.message,
                    is_stop=is_stop,
                )
            )

    def _check(self) -> dict[str, Any]:
        before = self._parts
        try:
            self._parts = state.parts_of(self._stage) if self._file else before
        except ModError as error:
            self._stop()
            logger.warning("%s is no longer recorded to: %s", self._path, error)
        return {
            "tick": self._stage.clock.ticks,
            "time": round(float(self._stage.clock.now), 4),
            "hash": state.hash_of(self._parts),
            "changes": state.changes_between(before, self._parts),
        }

    def _write(self, entry: BaseModel) -> None:
        if self._file is None:
            return
        kept = {"kind", "modhost", "format", *entry.model_fields_set}
        try:
            self._file.write(jsonish.dumps({k: v for k, v in entry if k in kept}) + b"\n")
            self._file.flush()
        except OSError as error:
            self._stop()
            logger.warning("%s is no longer recorded to: %s.", self._path, error.strerror)

    def _stop(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with contextlib.suppress(OSError):
                file.close()


@dataclass(frozen=True)
class _ObservedFiles(Files):
    source: ModSource
    recorder: Recorder

    def read(self, name: str) -> bytes:
        data = self.source.code.files.read(name)
        self.recorder.note_files(self.source, {name: data}, are_source=False)
        return data

    def on_disk(self, name: str) -> Path:
        return self.source.code.files.on_disk(name)

    def show(self, name: str) -> str:
        return self.source.code.files.show(name)


def _open(path: Path) -> BinaryIO:
    refuse_to_overwrite(path, "recording")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb")
    except OSError as error:
        raise ModError(f"it cannot be written: {error.strerror}.", where=str(path)) from None


def _copy(found: Found, number: int) -> entries.Copy:
    common: dict[str, Any] = {"number": number, "id": found.id, "path": str(found.path)}
    if isinstance(found, Unreadable):
        return entries.Copy(**common, problem=found.message, has_no_entry=found.has_no_entry)
    manifest, code = found.manifest, found.code
    needs = ("depends", "optional_depends", "conflicts")
    return entries.Copy(
        **common,
        root=code.files.show(""),
        language=found.language,
        entry=code.entry,
        package=code.package,
        manifest={
            "version": found.version,
            **{k: list(map(str, getattr(manifest, k))) for k in needs},
        },
        settings=found.settings,
        needs_trust=found.unseen_python is not None,
    )
