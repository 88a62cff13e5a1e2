"""Finds what has changed in the mod folder, and waits for what is still being written."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Final, TypeAlias

from modhost.core.errors import ModError
from modhost.core.fs.files import Folder
from modhost.core.limits import Limits
from modhost.loader.discovery import mod_reader
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.discovery.entry_points import installed_mods

DEBOUNCE_SECONDS: Final = 1.0
"""How long something that looks half written must stay unchanged before it is believed."""

_TIMESTAMP_GRAIN_NS: Final = 3 * 10**9
"""A file changed this recently can change again and keep its times, so its content decides."""

_Stamp: TypeAlias = dict[str, tuple[Any, ...]]
"""The times, size and inode of each of a mod's files."""


@dataclasses.dataclass
class _Entry:
    """What is known of one file or folder in the mod folder."""

    found: Candidate | None = None
    stamp: _Stamp = dataclasses.field(default_factory=dict)
    is_old: bool = False
    pending: _Stamp | None = None
    """How it looked when it seemed half written."""
    pending_since: float = 0.0


class Scanner:
    """Reads the mods of a folder and of installed packages, again whenever their files change."""

    def __init__(self, folder: Path | None, limits: Limits, *, entry_points: bool) -> None:
        self.problem: ModError | None = None
        """Why the folder cannot be listed."""
        self.needs_polling = False
        """Whether something may change, or fall due, without a file system event."""
        self._folder = folder
        self._limits = limits
        self._entry_points = entry_points
        self._readers: dict[Path, Callable[[Path, Limits], Candidate | None]] = {}
        self._entries: dict[Path, _Entry] = {}

    def __iter__(self) -> Iterator[Candidate]:
        return (entry.found for entry in self._entries.values() if entry.found is not None)

    def scan(self, paths: Iterable[Path] = (), *, debounce: bool = False) -> bool:
        """Look at these paths, or else at everything, and tell whether any mod has changed.

        With `debounce`, what looks half written or half replaced is left for a later scan.
        """
        if not (paths := list(paths)):
            self.needs_polling = False
            paths = sorted({*self._list(), *self._entries})
        now = time.monotonic() if debounce else None
        known = {path for path, entry in self._entries.items() if entry.found is not None}
        changed = [path for path in paths if self._look(path, now)]
        if not known.issuperset(changed):
            # A new mod may be a missing one renamed, and the two must not run together.
            changed += [p for p in paths if self._entries[p].pending == {} and self._look(p, None)]
        for path in paths:
            if self._entries[path] == _Entry(is_old=True):
                del self._entries[path]
        return bool(changed)

    def _list(self) -> list[Path]:
        if self._entry_points:
            self._readers = {each.path: each.read for each in installed_mods()}
        paths, self.problem = list(self._readers), None
        try:
            paths += self._folder.iterdir() if self._folder is not None else ()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            message = f"the mod folder cannot be read: {error.strerror}."
            self.problem = ModError(message, where=str(self._folder))
        return paths

    def _look(self, path: Path, now: float | None) -> bool:
        """Read one path if need be, and tell whether its mod has changed."""
        entry = self._entries.setdefault(path, _Entry())
        stamp, read_at = _stamp(path, self._limits), time.time_ns()
        self.needs_polling |= _is_link(path)
        if stamp == entry.stamp and entry.is_old:
            entry.pending, entry.pending_since = None, 0.0
            return False
        progress = _progress(entry, stamp)
        is_still = now is not None and progress == entry.pending
        if is_still and now is not None and now - entry.pending_since < DEBOUNCE_SECONDS:
            self.needs_polling = True
            return False
        found = self._readers.get(path, mod_reader.read_mod)(path, self._limits)
        if isinstance(found, InvalidMod) and entry.found is not None:
            # The id in its manifest is out of reach, and it is still the same mod.
            found = dataclasses.replace(found, id=entry.found.id)
        has_changed = not _is_same(entry.found, found)
        if has_changed and now is not None and not is_still and _is_partial(entry, found, stamp):
            entry.pending, entry.pending_since, self.needs_polling = progress, now, True
            return False
        entry.stamp, entry.pending, entry.pending_since = stamp, None, 0.0
        times = (each for status in stamp.values() for each in status[:2])
        entry.is_old = all(abs(read_at - each) > _TIMESTAMP_GRAIN_NS for each in times)
        if has_changed:
            if isinstance(entry.found, ModSource) and isinstance(entry.found.code.files, Folder):
                entry.found.code.files.seen.is_superseded = True
            entry.found = found
        return has_changed


def _is_link(path: Path) -> bool:
    """Count a Windows junction too, which `is_symlink` does not."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True


def _stamp(path: Path, limits: Limits) -> _Stamp:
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


def _progress(entry: _Entry, stamp: _Stamp) -> _Stamp:
    """Return what must stop changing. A running mod may keep writing to a file of its own."""
    if not isinstance(entry.found, ModSource):
        return stamp
    counted = (".lua", ".py", mod_reader.MANIFEST)
    return {k: v for k, v in stamp.items() if not k or k.lower().endswith(counted)}


def _is_same(before: Candidate | None, after: Candidate | None) -> bool:
    if isinstance(before, InvalidMod) and isinstance(after, InvalidMod):
        return (before.where, before.message) == (after.where, after.message)
    if not (isinstance(before, ModSource) and isinstance(after, ModSource)):
        return before is after
    old, new = before.code, after.code
    if (old.entry, old.sources, before.manifest) != (new.entry, new.sources, after.manifest):
        return False
    if isinstance(old.files, Folder):
        # Only what the mod has read counts, or one that writes a file would reload for ever.
        return old.files == new.files and not old.files.has_changed()
    return getattr(old.files, "sha256", None) == getattr(new.files, "sha256", None)


def _is_partial(entry: _Entry, found: Candidate | None, stamp: _Stamp) -> bool:
    """Tell whether a change may be the start of a copy, a download or a save by rename."""
    if not isinstance(found, ModSource) or not found.code.sources[found.code.entry]:
        return True
    if not os.path.isdir(found.path):  # noqa: PTH112 - Path.is_dir can raise.
        return False
    # A folder arrives, or is replaced, one file at a time.
    is_new = not isinstance(entry.found, ModSource)
    return is_new or entry.pending is not None or stamp.keys() != entry.stamp.keys()
