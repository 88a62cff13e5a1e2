"""Finds which mods have changed, by comparing their files with the last scan."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Final, TypeAlias

from modhost.bridge.languages import NO_CODE, suffixes
from modhost.core.errors import ModError
from modhost.core.fs.files import Folder
from modhost.core.limits import Limits
from modhost.loader.discovery import mod_reader
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.discovery.entry_points import Reader, installed_mods

_TIMESTAMP_RESOLUTION_NS: Final = 3 * 10**9
"""A file changed this recently can change again and keep its times, so its content decides."""
_DEBOUNCE_SECONDS: Final = 1.0

Stamp: TypeAlias = dict[str, tuple[Any, ...]]
"""The times, size and inode of each of a mod's files."""


@dataclasses.dataclass(frozen=True)
class PendingWrite:
    """A change that looks half written. It is accepted once it has stayed the same for a while."""

    stamp: Stamp = dataclasses.field(default_factory=dict)
    since: float = dataclasses.field(default_factory=time.monotonic)

    @property
    def is_recent(self) -> bool:
        return time.monotonic() - self.since < _DEBOUNCE_SECONDS


@dataclasses.dataclass
class _ScanResult:
    """The last scan's result for one file or folder in the mod folder."""

    found: Candidate | None = None
    stamp: Stamp = dataclasses.field(default_factory=dict)
    is_old: bool = False
    pending: PendingWrite | None = None


class Scanner:
    """Reads the mods of a folder and of installed packages, again whenever their files change."""

    def __init__(self, folder: Path | None, limits: Limits, *, entry_points: bool) -> None:
        self.problem: ModError | None = None
        """Why the folder cannot be listed."""
        self.needs_polling = False
        """Whether something may change, or become due, without a file system event."""
        self._folder = folder
        self._limits = limits
        self._entry_points = entry_points
        self._readers: dict[Path, Reader] = {}
        self._entries: dict[Path, _ScanResult] = {}

    def __iter__(self) -> Iterator[Candidate]:
        return (entry.found for entry in self._entries.values() if entry.found is not None)

    def scan(self, paths: Iterable[Path] = (), *, debounce: bool = False) -> bool:
        """Check these paths, or else everything, and return whether any mod has changed.

        With `debounce`, what looks half written or half replaced is left for a later scan.
        """
        if not (paths := list(paths)):
            self.needs_polling = False
            paths = sorted({*self._list(), *self._entries})
        known = {path for path in paths if (entry := self._entries.get(path)) and entry.found}
        changed = [path for path in paths if self._check(path, debounce=debounce)]
        if not known.issuperset(changed):
            # A new mod may be a missing one renamed, and the two must not run together.
            missing = [p for p in paths if (write := self._entries[p].pending) and not write.stamp]
            changed += [path for path in missing if self._check(path, debounce=False)]
        for path in paths:
            if self._entries[path] == _ScanResult(is_old=True):
                del self._entries[path]
        return bool(changed)

    def _list(self) -> list[Path]:
        if self._entry_points:
            self._readers = installed_mods()
        paths, self.problem = list(self._readers), None
        try:
            paths += self._folder.iterdir() if self._folder is not None else ()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            message = f"the mod folder cannot be read: {error.strerror}."
            self.problem = ModError(message, where=str(self._folder))
        return paths

    def _check(self, path: Path, *, debounce: bool) -> bool:
        """Read one path if necessary, and return whether its mod has changed."""
        entry = self._entries.setdefault(path, _ScanResult())
        stamp, read_at = _stamp(path, self._limits), time.time_ns()
        self.needs_polling |= _is_link(path)
        if stamp == entry.stamp and entry.is_old:
            entry.pending = None
            return False
        pending, settling = entry.pending, _must_settle(entry.found, stamp)
        unchanged = pending if pending and pending.stamp == settling else None
        if debounce and unchanged and unchanged.is_recent:
            self.needs_polling = True
            return False
        found = self._readers.get(path, mod_reader.read_mod)(path, self._limits)
        if isinstance(found, InvalidMod) and entry.found is not None:
            # The id in its manifest cannot be read, but it is still the same mod.
            found = dataclasses.replace(found, id=entry.found.id)
        has_changed = not _is_same(entry.found, found)
        # A folder arrives, or is replaced, one file at a time.
        is_new = not isinstance(entry.found, ModSource)
        arriving = is_new or pending is not None or stamp.keys() != entry.stamp.keys()
        if has_changed and debounce and not unchanged and _looks_partial(found, arriving):
            entry.pending, self.needs_polling = PendingWrite(settling), True
            return False
        entry.stamp, entry.pending = stamp, None
        times = (each for status in stamp.values() for each in status[:2])
        entry.is_old = all(abs(read_at - each) > _TIMESTAMP_RESOLUTION_NS for each in times)
        if has_changed:
            if isinstance(entry.found, ModSource) and isinstance(entry.found.code.files, Folder):
                entry.found.code.files.seen.is_superseded = True
            entry.found = found
        return has_changed


def _must_settle(current: Candidate | None, stamp: Stamp) -> Stamp:
    """Return the files that must stop changing. A running mod may keep writing to its others."""
    if not isinstance(current, ModSource):
        return stamp
    endings = (*suffixes(), mod_reader.MANIFEST)
    return {k: v for k, v in stamp.items() if not k or k.lower().endswith(endings)}


def _looks_partial(found: Candidate | None, files_are_arriving: bool) -> bool:
    """Return whether `found` may be the start of a copy, a download or a save by rename."""
    if not isinstance(found, ModSource):
        return True
    if found.language is not NO_CODE and not found.code.sources[found.code.entry]:
        return True
    return files_are_arriving and os.path.isdir(found.path)  # noqa: PTH112 - Path.is_dir can raise.


def _is_link(path: Path) -> bool:
    """Return whether `path` is a link or a Windows junction, which `is_symlink` misses."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True


def _stamp(path: Path, limits: Limits) -> Stamp:
    names = [""]
    with contextlib.suppress(ModError):
        names += mod_reader.list_files(path, limits)
    stamp = {}
    for name in names:
        with contextlib.suppress(OSError):
            file = path / name
            status = file.stat() if os.path.exists(file) else file.lstat()  # noqa: PTH110
            stamp[name] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return stamp


def _is_same(before: Candidate | None, after: Candidate | None) -> bool:
    if isinstance(before, InvalidMod) and isinstance(after, InvalidMod):
        return (before.where, before.message) == (after.where, after.message)
    if not (isinstance(before, ModSource) and isinstance(after, ModSource)):
        return before is after
    old, new = before.code, after.code
    if (old.entry, old.sources, before.manifest) != (new.entry, new.sources, after.manifest):
        return False
    if isinstance(old.files, Folder):
        # Only what the mod has read counts, or one that writes a file would reload forever.
        return old.files == new.files and not old.files.has_changed()
    return getattr(old.files, "sha256", None) == getattr(new.files, "sha256", None)
