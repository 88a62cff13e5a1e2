"""Reading a recording, which may come from an untrusted source."""

import base64
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Final

from pydantic import TypeAdapter, ValidationError

from modhost.bridge.languages import languages
from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.fs.files import Files, MissingFileError, read_limited
from modhost.core.limits import MEGABYTE, FixedLimit, Limits
from modhost.core.state.plain import Entries
from modhost.core.values import codec
from modhost.host.game import game_name
from modhost.host.recording import entries
from modhost.host.saves.file_format import check_heading, first_problem
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.manifests.manifest import Manifest
from modhost.loader.manifests.versions import Version

EXPANSION: Final = FixedLimit(
    50, "times a recording's size that its mods take, beyond 32 MB", "Get another recording."
)
_FREE_BYTES: Final = 32 * MEGABYTE
_BLOCK_BYTES: Final = 4096


@dataclass(frozen=True)
class _RecordedFiles(Files):
    """The files that a mod read, under the exact names that it asked for."""

    root: str
    contents: dict[str, bytes] = field(compare=False)

    def read(self, name: str) -> bytes:
        if name not in self.contents:
            raise MissingFileError.at(self.show(name))
        return self.contents[name]

    def digest(self, name: str) -> bytes:
        return super().digest(name) if name in self.contents else b""

    def show(self, name: str) -> str:
        return str(PurePath(self.root, name))


class Recording:
    """A parsed and validated recording: its timeline, and the mods that it holds."""

    def __init__(self, path: Path, game: object, limits: Limits) -> None:
        self.path: Final = path
        self.timeline: Final[list[entries.Timed]] = []
        self.copies: Final[dict[int, entries.Copy]] = {}
        self.persistent: Final[dict[str, Entries]] = {}
        """What each mod began with, by id."""
        self.last_tick = 0
        self._blobs: dict[str, bytes] = {}
        self._saves: dict[str, str] = {}
        """The text of each blob that is a save, which many lines may share."""
        self._sources: dict[int, dict[str, bytes]] = {}
        self._data: dict[int, dict[str, bytes]] = {}
        lines = read_limited(path, str(path), limits, "save_bytes").splitlines()
        number = 1
        try:
            check_heading(first := _first(lines), "recording", entries.FORMAT, game_name(game))
            self.heading: Final = entries.Heading.model_validate(first)
            adapter: TypeAdapter[entries.Entry] = TypeAdapter(entries.Entry)
            for number, line in enumerate(lines[1:], 2):
                try:
                    data = codec.loads(line) if line.strip() else None
                except ValueError:
                    if number == len(lines):
                        break  # A crash cut it short.
                    raise
                if data is not None:
                    self._add(adapter.validate_python(data))
            if [each.operation for each in self.operations[:1]] != ["start"]:
                raise ModError("this recording ends before the game had started.")
            EXPANSION.check(
                (self._size_of_mods() - _FREE_BYTES) / sum(map(len, lines)),
                "its mods would be too many times as large as the recording",
            )
        except ModError as error:
            raise ModError(error.message, where=str(path)) from None
        except (ValueError, KeyError, RecursionError) as error:
            problem = f"this recording is damaged ({_cause(error)}). Get another copy of it."
            raise ModError(problem, where=f"{path}:{number}") from None

    @property
    def game_version(self) -> Version | None:
        """The API version of the game that recorded it, if it says."""
        return Version.parse(self.heading.api_version) if self.heading.api_version else None

    @property
    def is_cut_short(self) -> bool:
        return not isinstance(self.timeline[-1], entries.End)

    @property
    def faults(self) -> list[entries.Faulted]:
        return [each for each in self.timeline if isinstance(each, entries.Faulted)]

    @property
    def operations(self) -> list[entries.OperationDone]:
        return [each for each in self.timeline if isinstance(each, entries.OperationDone)]

    @property
    def started(self) -> set[str]:
        """The mods that ran."""
        return {id for each in self.operations for id in each.started}

    @property
    def needing_trust(self) -> list[str]:
        """The mods whose source it holds, and that can run here only with full rights."""
        ran = ((self.copies[n], languages()[self.copies[n].language]) for n in self._sources)
        return sorted(
            {
                copy.id
                for copy, language in ran
                if language.has_full_rights and not language.confines(copy.manifest.get("rights"))
            }
        )

    def files_of(self, number: int) -> dict[str, bytes]:
        """Return a copy's sources, and the other files that it read, if it ever ran."""
        return {**self._sources.get(number, {}), **self._data.get(number, {})}

    def candidate(self, number: int) -> Candidate:
        copy = self.copies[number]
        if copy.problem is not None:
            return InvalidMod(copy.id, Path(copy.path), copy.problem, copy.path, copy.has_no_entry)
        # A copy that never ran has no source here. It is kept waiting again, for the same reason.
        sources = {copy.entry: b"", **self._sources.get(number, {})}
        files = _RecordedFiles(copy.root, {**sources, **self._data.get(number, {})})
        return ModSource(
            _manifest(copy),
            Path(copy.path),
            languages()[copy.language],
            Code(copy.entry, sources, files, copy.package),
            str(number) if languages()[copy.language].has_full_rights else None,
            copy.settings,
        )

    def _size_of_mods(self) -> int:
        """Return the most that its mods take at one time, with each file and folder as on disk."""
        sizes: dict[str, int] = {}
        for number, copy in self.copies.items():
            files = self.files_of(number)
            size = sum(len(files[name]) + _BLOCK_BYTES * (1 + name.count("/")) for name in files)
            sizes[copy.id] = max(size, sizes.get(copy.id, 0))
        return sum(sizes.values())

    def _add(self, entry: entries.Entry) -> None:
        if isinstance(entry, entries.Blob):
            data = entry.text.encode() if entry.text else base64.b64decode(entry.base64 or "")
            self._blobs[entry.sha256] = data
        elif isinstance(entry, entries.Copy):
            if entry.number in self.copies:
                raise ValueError("two copies of mods have one number")
            if entry.problem is None:
                _manifest(entry)
            self.copies[entry.number] = entry
        elif isinstance(entry, entries.CopyFiles):
            copy = self.copies[entry.number]  # Raises if no earlier line defines it.
            by_copy = self._sources if entry.are_source else self._data
            files = by_copy.setdefault(copy.number, {})
            files.update({name: self._blobs[sha256] for name, sha256 in entry.sha256.items()})
        elif isinstance(entry, entries.PersistentRead):
            self.persistent[entry.mod] = entry.entries()
        else:
            if entry.tick < self.last_tick:
                raise ValueError("its time runs backwards")
            self.last_tick = entry.tick
            if isinstance(entry, entries.Paces):
                self.last_tick += sum(1 for _ in entry.lengths()) - 1
            if isinstance(entry, entries.OperationDone | entries.Correction) and entry.save_blob:
                if entry.save_blob not in self._saves:
                    self._saves[entry.save_blob] = self._blobs[entry.save_blob].decode()
                entry.save = self._saves[entry.save_blob]
            if isinstance(entry, entries.OperationDone):
                for id, numbers in entry.copies.items():
                    if any(self.copies[number].id != id for number in numbers):
                        raise ValueError("it mixes up two mods")
            self.timeline.append(entry)


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return first_problem(error)
    cause = str(error)[:200]
    return f"no earlier line defines {cause}" if isinstance(error, KeyError) else cause


def _manifest(copy: entries.Copy) -> Manifest:
    manifest = Manifest.model_validate({**copy.manifest, "id": copy.id})
    if manifest.id != copy.id:
        raise ValueError("it names a mod in two ways")
    return manifest


def _first(lines: list[bytes]) -> object:
    try:
        return codec.loads(lines[0])
    except (IndexError, ValueError, RecursionError):
        return {"modhost": "save"} if lines and b'"save"' in lines[0][:100] else None
