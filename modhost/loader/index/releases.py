"""The versions of each mod that can be had: the installed ones, and those in the indexes."""

import copy
import functools
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Final, Self

from modhost.bridge.languages import languages
from modhost.core.errors import ModError
from modhost.core.limits import MEGABYTE, FixedLimit, Limits
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.index.fetch import Location, locate
from modhost.loader.index.format import FILE_NAME, Index, IndexEntry
from modhost.loader.manifests.game_requirement import GameRequirement, split_depends
from modhost.loader.manifests.manifest import API
from modhost.loader.manifests.requirements import Requirement, checked_id
from modhost.loader.manifests.versions import Version

INDEX_BYTES: Final = FixedLimit(64 * MEGABYTE, "bytes in an index", "Ask its keeper to split it.")
NO_INDEX: Final = (
    'no index is set. Add indexes = ["URL"] at the top of settings.toml, or pass --index.'
)

_requirement: Final = functools.lru_cache(maxsize=4096)(Requirement.parse)
_version: Final = functools.lru_cache(maxsize=4096)(Version.parse)


@dataclass(frozen=True, eq=False)
class Release:
    """One version of one mod: on this computer if it has a `path`, and else in an index."""

    id: str
    version: Version
    language: str
    depends: tuple[Requirement, ...]
    conflicts: tuple[Requirement, ...]
    former_ids: tuple[str, ...]
    game: GameRequirement
    api: int = API
    path: Path | None = None
    entry: IndexEntry | None = None
    location: Location | None = None
    rights: str | None = None

    def __str__(self) -> str:
        return f"{self.id} {self.version}"

    @classmethod
    def of(cls, source: ModSource) -> Self:
        manifest = source.manifest
        needs = tuple(manifest.depends), tuple(manifest.conflicts), tuple(manifest.former_ids)
        return cls(
            source.id,
            manifest.version,
            source.language.name,
            *needs,
            manifest.game,
            path=source.path,
            rights=manifest.rights,
        )

    def fits(self, game_version: Version) -> bool:
        return self.api <= API and self.game.allows(game_version)

    def mismatch(self, game_version: Version) -> str | None:
        """Return why it does not fit the game, with the cure, in words that follow its name."""
        if self.api > API:
            return f"requires api {self.api}, and this game has api {API}. Update the game."
        return self.game.mismatch(game_version)

    @property
    def ids(self) -> tuple[str, ...]:
        """Its id, and those that it claims to have had."""
        return self.id, *self.former_ids

    @property
    def index(self) -> str:
        """The address of its index, for a message."""
        return self.location.show("").rstrip("/") if self.location else ""

    @property
    def is_sandboxed(self) -> bool:
        """Whether it would be sandboxed once installed, which puts any Python into a zip."""
        return languages()[self.language].confines(self.rights)

    @property
    def is_zip(self) -> bool:
        return self.path is None or self.path.suffix.lower() == ".zip"

    @property
    def sha256(self) -> str | None:
        """The hash of its zip, if it is one."""
        if self.entry:
            return self.entry.sha256
        if self.path is None or not self.is_zip:
            return None
        try:
            stat = self.path.stat()
            return _cached_sha256(
                self.path, stat.st_ino, stat.st_size, stat.st_ctime_ns, stat.st_mtime_ns
            )
        except OSError as error:
            raise ModError(f"it cannot be read: {error.strerror}.", where=str(self.path)) from None


class Indexes:
    """The player's indexes, each fetched when first needed. The first to have a mod has it."""

    def __init__(self, addresses: Sequence[str], limits: Limits) -> None:
        self.are_set: Final = bool(addresses)
        self.are_several: Final = len(set(addresses)) > 1
        self._may_fetch = True
        self._addresses, self._limits = addresses, limits
        self._fetched: dict[str, tuple[Location, Index]] = {}
        self._releases: dict[tuple[Index, str], list[Release]] = {}

    def __iter__(self) -> Iterator[tuple[Location, Index]]:
        for address in self._addresses:
            if address not in self._fetched:
                if not self._may_fetch:
                    raise ModError("an index has not been read.")
                location = locate(address, self._limits)
                self._fetched[address] = location, _fetch(location)
            yield self._fetched[address]

    def offline(self) -> Self:
        """Return these indexes as they were read. Asking for any other raises `ModError`."""
        other = copy.copy(self)
        other._may_fetch = False
        return other

    def offers(self, id: str) -> Iterator[list[Release]]:
        """Yield a mod's versions in each index that has it: newest first, pre-releases last."""
        for location, index in self:
            if id in index.mods:
                if (index, id) not in self._releases:
                    self._releases[index, id] = sorted(
                        _releases(id, location, index),
                        key=lambda each: (each.version.precedence.is_final, each.version),
                        reverse=True,
                    )
                yield self._releases[index, id]

    def releases(self, id: str) -> list[Release]:
        """Return a mod's versions in the first index that has it."""
        return next(self.offers(id), [])

    def beside(self, installed: Release) -> list[Release]:
        """Return a mod's versions in the first index that lists this very zip."""
        for releases in self.offers(installed.id):
            if installed.sha256 in {each.sha256 for each in releases}:
                return releases
        return []

    def require_any(self) -> None:
        if not self.are_set:
            raise ModError(NO_INDEX)

    def matching(self, words: list[str]) -> list[str]:
        return sorted({id for _, index in self for id in index.matching(words)})


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.lru_cache(maxsize=4096)
def _cached_sha256(path: Path, *stat: int) -> str:
    """Spares the game's thread, which checks a plan again, from reading every zip."""
    return sha256_of(path)


def _fetch(location: Location) -> Index:
    data, shown = bytearray(), location.show(FILE_NAME)

    def write(chunk: bytes) -> None:
        data.extend(chunk)
        if len(data) > INDEX_BYTES.value:
            raise INDEX_BYTES.exceeded("this index is too large", where=shown)

    location.read(FILE_NAME, write, Event())
    return Index(bytes(data), shown)


def _releases(id: str, location: Location, index: Index) -> list[Release]:
    try:
        return [_release(id, location, entry) for entry in index.entries(id)]
    except ValueError as problem:
        raise index.malformed(f"{id}: {problem}") from None


def _release(id: str, location: Location, entry: IndexEntry) -> Release:
    depends, game = split_depends(map(_requirement, (*entry.manifest.depends, *entry.game_depends)))
    return Release(
        checked_id(id),
        _version(entry.manifest.version),
        entry.language,
        tuple(depends),
        tuple(map(_requirement, entry.manifest.conflicts)),
        tuple(entry.manifest.former_ids),
        game,
        entry.manifest.api,
        entry=entry,
        location=location,
        rights=entry.manifest.rights,
    )
