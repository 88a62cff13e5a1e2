"""Storing the mods themselves in a recording."""

import base64
import hashlib
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from modhost.core.fs.files import Files
from modhost.host.recording import entries
from modhost.host.recording.writer import RecordingWriter
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource


class ModArchive:
    """Writes each version of a mod, and each file's content, to a recording once."""

    def __init__(self, writer: RecordingWriter) -> None:
        self._writer = writer
        self._numbers: WeakKeyDictionary[Candidate, int] = WeakKeyDictionary()
        self._next_number = itertools.count(1)
        self._files: set[tuple[int, str]] = set()
        self._blobs: set[str] = set()

    def number(self, candidate: Candidate) -> int:
        """Return the number of this copy of a mod in the recording."""
        if candidate not in self._numbers:
            self._numbers[candidate] = next(self._next_number)
            self._writer.write(_copy(candidate, self._numbers[candidate]))
        return self._numbers[candidate]

    def observe(self, source: ModSource) -> Files:
        """Record a copy's code, and return its files, wrapped to record each one that is read."""
        self.keep_code(source)
        return _ObservedFiles(source, self)

    def keep_code(self, source: ModSource) -> None:
        self.keep(source, source.code.sources, are_source=True)

    def keep(self, source: ModSource, files: Mapping[str, bytes], *, are_source: bool) -> None:
        number = self.number(source)
        new = {
            name: self.blob(data)
            for name, data in files.items()
            if (number, name) not in self._files
        }
        if new:
            self._files.update((number, name) for name in new)
            self._writer.write(entries.CopyFiles(number=number, are_source=are_source, sha256=new))

    def blob(self, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()[:32]
        if sha256 not in self._blobs:
            self._blobs.add(sha256)
            try:
                blob = entries.Blob(sha256=sha256, text=data.decode())
            except UnicodeDecodeError:
                blob = entries.Blob(sha256=sha256, base64=base64.b64encode(data).decode())
            self._writer.write(blob)
        return sha256


@dataclass(frozen=True)
class _ObservedFiles(Files):
    """A mod's files, which are recorded as they are read."""

    source: ModSource
    archive: ModArchive

    def read(self, name: str) -> bytes:
        data = self.source.code.files.read(name)
        self.archive.keep(self.source, {name: data}, are_source=False)
        return data

    def digest(self, name: str) -> bytes:
        return self.source.code.files.digest(name)

    def on_disk(self, name: str) -> Path:
        return self.source.code.files.on_disk(name)

    def show(self, name: str) -> str:
        return self.source.code.files.show(name)


def _copy(candidate: Candidate, number: int) -> entries.Copy:
    common: dict[str, Any] = {"number": number, "id": candidate.id, "path": str(candidate.path)}
    if isinstance(candidate, InvalidMod):
        return entries.Copy(
            **common, problem=candidate.message, has_no_entry=candidate.has_no_entry
        )
    code = candidate.code
    return entries.Copy(
        **common,
        root=code.files.show(""),
        language=candidate.language.name,
        entry=code.entry,
        package=code.package,
        manifest=candidate.manifest.to_data(),
        settings=candidate.settings,
        needs_trust=candidate.trust_hash is not None,
    )
