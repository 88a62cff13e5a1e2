"""Everything that could be loaded: the folder, installed packages, and the player's choices."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Final, TypeAlias

from packaging.version import Version

from modhost.core.errors import ModError
from modhost.core.files import Folder
from modhost.core.limits import Limits
from modhost.loader import discovery, settings
from modhost.loader.install import install
from modhost.loader.installed import installed_mods
from modhost.loader.names import loosely, name_of
from modhost.loader.settings import Choices
from modhost.loader.source import Found, ModSource, Unreadable
from modhost.loader.supply import Supply
from modhost.loader.trust import is_trusted, record_trust

_Stamp: TypeAlias = tuple[tuple[Any, ...], ...]

_CLOCK_GRAIN_NS: Final = 3 * 10**9
"""A file changed this recently can change again and keep its times, so its content decides."""
_PATIENCE_SECONDS: Final = 0.4


@dataclasses.dataclass
class _Place:
    stamp: _Stamp = ()
    is_old: bool = False
    found: Found | None = None
    doubt: tuple[_Stamp, float] | None = None
    """How it looked when it seemed to be half written, and since when."""


class Shelf(Supply):
    """`overrides` go before the player's settings. With `only`, other mods are not seen."""

    def __init__(
        self,
        folder: Path | None,
        limits: Limits,
        *,
        entry_points: bool = False,
        overrides: Mapping[str, Mapping[str, Any]] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self.folder: Final = folder
        self.choices = Choices()
        self._emptied_at: float | None = None
        self._unreadable: ModError | None = None
        self._loose_ids: dict[str, str] = {}
        self._limits = limits
        self._entry_points = entry_points
        self._overrides = overrides or {}
        self._only = only
        self._readers: dict[Path, Callable[[Path, Limits], Found | None]] = {}
        self._places: dict[Path, _Place] = {}
        self._by_id: dict[str, dict[Path, Found]] = {}

    def copies(self, id: str) -> list[Found]:
        return sorted(self._by_id.get(id, {}).values(), key=_preference, reverse=True)

    def is_disabled(self, id: str) -> bool:
        return self.choices.disables(id)

    def set_disabled(self, id: str, *, disabled: bool) -> None:
        file = self._own_folder() / settings.FILE_NAME
        settings.write_disabled(file, id, self._limits, disabled=disabled)

    def is_trusted(self, source: ModSource) -> bool:
        return source.unseen_python is None or is_trusted(source.unseen_python)

    def trust(self, source: ModSource) -> None:
        if source.unseen_python is not None:
            record_trust(source.unseen_python, source.path.name)

    def install(self, path: Path) -> str:
        return install(path, self._own_folder(), self._limits)

    def scan(self, id: str | None = None, *, patient: bool = False) -> set[str]:
        """Looks at one mod or at everything, and gives the ids for which something changed.

        With `patient`, what looks half written or half replaced is left for a later scan.
        """
        changed = self._read_choices(patient=patient)
        paths = list(self._by_id.get(id, ())) if id is not None else []
        if not paths:
            self.needs_polling = bool(self._emptied_at and self.choices.text)
            paths = sorted({*self._list(), *self._places})
        for path in paths:
            place = self._places.setdefault(path, _Place())
            before = place.found
            self._look(path, place, patient=patient)
            if place.found is not before:
                changed |= self._shelve(path, before, place.found)
            if not place.stamp and place.found is None:
                del self._places[path]
        if id is not None and id in changed and id not in self._by_id:
            changed |= self.scan()  # It may only have moved.
        problem = self._unreadable or self.choices.misnamed(self._meant_by)
        if str(problem) != str(self.problem):
            self.problem = problem
        return changed

    def _meant_by(self, id: str) -> str | None:
        other = None if id in self._by_id else self._loose_ids.get(loosely(id))
        return other if other in self._by_id else None

    def _own_folder(self) -> Path:
        if self.folder is None:
            raise ModError("this host has no mod folder.")
        return self.folder

    def _list(self) -> Iterable[Path]:
        if self._entry_points:
            self._readers = {each.path: each.read for each in installed_mods()}
        yield from self._readers
        if self.folder is not None and self.folder.is_dir():
            yield from self.folder.iterdir()

    def _look(self, path: Path, place: _Place, *, patient: bool) -> None:
        stamp, now = _stamp(path, self._limits), time.time_ns()
        self.needs_polling |= _is_link(path)
        if stamp == place.stamp and place.is_old and place.found is not None:
            return
        found = self._readers.get(path, discovery.read)(path, self._limits)
        if isinstance(found, Unreadable) and place.found is not None:
            # The id in its manifest is out of reach, and it is still the same mod.
            found = dataclasses.replace(found, id=place.found.id)
        if found is not None and self._only is not None and found.id not in self._only:
            found = None
        is_new = not _same(place.found, found)
        if is_new and patient and _looks_unfinished(place.found, found):
            if place.doubt is None or place.doubt[0] != stamp:
                place.doubt = stamp, time.monotonic()
            if time.monotonic() - place.doubt[1] < _PATIENCE_SECONDS:
                self.needs_polling = True
                return
        place.stamp, place.doubt = stamp, None
        place.is_old = all(now - changed > _CLOCK_GRAIN_NS for _, changed, *_ in stamp)
        if is_new:
            if isinstance(place.found, ModSource) and isinstance(place.found.code.files, Folder):
                place.found.code.files.seen.is_superseded = True
            place.found = self._with_settings(found) if isinstance(found, ModSource) else found

    def _shelve(self, path: Path, before: Found | None, after: Found | None) -> set[str]:
        if before is not None:
            del self._by_id[before.id][path]
            if not self._by_id[before.id]:
                del self._by_id[before.id]
        if after is not None:
            self._by_id.setdefault(after.id, {})[path] = after
            self._loose_ids[loosely(after.id)] = after.id
        return {each.id for each in (before, after) if each is not None}

    def _with_settings(self, source: ModSource) -> ModSource:
        values, problems = self.choices.apply(source.manifest, self._overrides.get(source.id, {}))
        return dataclasses.replace(source, settings=values, setting_problems=tuple(problems))

    def _is_between_saves(self, text: str) -> bool:
        """An editor empties or moves the file for a moment, which must enable no mod."""
        if text or not self.choices.text:
            self._emptied_at = None
            return False
        self._emptied_at = self._emptied_at or time.monotonic()
        return time.monotonic() - self._emptied_at < _PATIENCE_SECONDS

    def _read_choices(self, *, patient: bool) -> set[str]:
        if self.folder is None:
            return set()
        path, before = self.folder / settings.FILE_NAME, self.choices
        try:
            text = settings.read_text(path, self._limits)
            if patient and self._is_between_saves(text):
                return set()
            if text != before.text:
                self.choices = Choices(text, str(path))
            self._unreadable = None
        except ModError as error:
            self._unreadable = error
            if not before.text:
                self.choices = settings.only_disabled(path, self._limits)
        if self.choices is before:
            return set()
        ids = {*before.disabled, *self.choices.disabled, *self._by_id}
        changed = {id for id in ids if before.disables(id) != self.choices.disables(id)}
        for path, place in self._places.items():
            source = place.found
            if isinstance(source, ModSource) and (
                repr(before.by_mod.get(source.id)) != repr(self.choices.by_mod.get(source.id))
            ):
                place.found = self._with_settings(source)
                changed |= self._shelve(path, source, place.found)
        return changed


def _is_link(path: Path) -> bool:
    """A Windows junction too, which `is_symlink` passes over."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True


def _stamp(path: Path, limits: Limits) -> _Stamp:
    files = [path]
    if path.is_dir():
        with contextlib.suppress(ModError):
            files += [path / name for name in discovery.list_files(path, limits)]
    stamp = []
    for file in files:
        with contextlib.suppress(OSError):
            status = file.stat() if file.exists() else file.lstat()
            changed = max(status.st_mtime_ns, status.st_ctime_ns)
            stamp.append((str(file), changed, status.st_mtime_ns, status.st_size, status.st_ino))
    return tuple(stamp)


def _same(before: Found | None, after: Found | None) -> bool:
    if isinstance(before, Unreadable) and isinstance(after, Unreadable):
        return (before.where, before.message) == (after.where, after.message)
    if not (isinstance(before, ModSource) and isinstance(after, ModSource)):
        return before is after
    old, new = before.code, after.code
    if (old.entry, old.sources, before.manifest) != (new.entry, new.sources, after.manifest):
        return False
    if isinstance(old.files, Folder):
        # Only what the mod has read counts, or one that writes a file would reload for ever.
        return not old.files.has_changed()
    return getattr(old.files, "sha256", None) == getattr(new.files, "sha256", None)


def _looks_unfinished(before: Found | None, found: Found | None) -> bool:
    if not isinstance(found, ModSource) or not found.code.sources[found.code.entry]:
        return True
    # A folder arrives file by file, and its entry file may come before its manifest.
    return not isinstance(before, ModSource) and found.path.is_dir()


def _preference(found: Found) -> tuple[Any, ...]:
    name = name_of(found.path)
    version = found.manifest.version if isinstance(found, ModSource) else Version(name.version)
    # Among equals, a later download; and what the user unpacked, so that their edits count.
    return version, name.copy, found.path.suffix.lower() != ".zip", found.path.name
