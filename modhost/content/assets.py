"""Mods' files that stand in for others: `overrides/PATH` replaces the game's `PATH`.

A picture or sound of another mod has the path `mods/ID/PATH`.
"""

import contextlib
import functools
import hashlib
import os
import posixpath
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final, TypeVar

from modhost.content.subscribers import Subscribers
from modhost.core.errors import ModError
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.filenames import fold
from modhost.core.fs.files import Files, MissingFileError, Resource
from modhost.core.ownership.names import renames_for
from modhost.core.ownership.owner import Owner
from modhost.core.text import did_you_mean, format_messages, printable

T = TypeVar("T")

FOLDER: Final = "overrides"
_MODS: Final = "mods"
_MEDIA: Final = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".wav", ".ogg", ".mp3")


@dataclass(eq=False)
class _Override:
    """One mod's file for one path."""

    owner: Owner
    path: str
    file: Resource
    digest: bytes
    is_damaged: bool = False


class Assets:
    """`host.assets`: which mod's file, if any, stands in for each of the game's."""

    def __init__(self) -> None:
        self.on_change: Final = Subscribers("on_change")
        """Its functions get each path whose override has come, gone or changed."""
        self._overrides: dict[str, list[_Override]] = {}
        self._announced: dict[str, tuple[str, bytes]] = {}
        self._touched: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._unpacked: tempfile.TemporaryDirectory[str] | None = None

    def find(self, path: str | os.PathLike[str]) -> Resource | None:
        """Return the file of the last mod in load order that overrides `path`, or None."""
        return next((each.file for each in self._usable(self._asked(path))), None)

    def load(self, path: str | os.PathLike[str], decode: Callable[[bytes], T]) -> T | None:
        """Return `decode` of the override's contents, or None if the game's own file must serve.

        If `decode` raises, that is a fault of the mod, whose file is passed over until it changes.
        """
        for each in self._usable(self._asked(path)):
            try:
                return decode(each.file.read_bytes())
            except Exception as error:
                each.is_damaged = True
                cause = error.message if isinstance(error, ModError) else f"it is damaged: {error}"
                each.owner.report(
                    ModError(f"this override is not used, as {cause}"), where=str(each.file)
                )
        return None

    def path(
        self, path: str | os.PathLike[str] | Resource, folder: str | os.PathLike[str] = "."
    ) -> Path | None:
        """Return a real file: the override, else the game's own if it has one, else None.

        `path` is in `folder`, which mods' overrides stand in for, or is a definition's file. One
        from a zip is unpacked until the host is left.
        """
        if isinstance(path, Resource):
            return self._on_disk(path)
        name = Path(path)
        if name.is_absolute():
            if not name.is_relative_to(root := Path(folder).absolute()):
                raise ModError(
                    f"no mod can override {name}, since it is outside {root}. "
                    "Pass the folder of the game's files too, as in assets.path(path, folder)."
                )
            name = name.relative_to(root)
        if file := self.find(name):
            return self._on_disk(file)
        return own if (own := Path(folder, path)).is_file() else None

    def _on_disk(self, file: Resource) -> Path:
        data = file.read_bytes()  # Also where it is on disk, so that a recording has it.
        with contextlib.suppress(ModError):
            if (real := file.on_disk()).is_file() and real.read_bytes() == data:
                return real
        self._unpacked = self._unpacked or tempfile.TemporaryDirectory(prefix="modhost-")
        ending = re.search(r"(\.[A-Za-z0-9]{1,10}){0,2}$", file.name)
        real = Path(
            self._unpacked.name,
            hashlib.sha256(data).hexdigest()[:32] + (ending[0] if ending else ""),
        )
        if not real.exists():
            write_atomically(real, data)
        return real

    def close(self) -> None:
        """Internal: delete the files that `path` has unpacked."""
        unpacked, self._unpacked = self._unpacked, None
        if unpacked is not None:
            with contextlib.suppress(OSError):  # Windows keeps a file that is still open.
                unpacked.cleanup()

    def version(self, path: str) -> tuple[str, bytes] | None:
        """Internal: return what differs whenever the override that serves does."""
        return next(((each.owner.id, each.digest) for each in self._usable(_key(path))), None)

    def why(self, path: str) -> str | None:
        """Return who overrides `path`, or None if nobody does."""
        if not (overrides := self._in_order(_key(path))):
            return None
        winner = next(self._usable(_key(path)), None)
        source = _split(overrides[0].path)[0] or "the game"
        lines = [f"{overrides[0].path} comes from {winner.owner.id if winner else source}"]
        for each in overrides:
            state = (
                "is damaged" if each.is_damaged else "wins" if each is winner else "loads earlier"
            )
            lines.append(f"  {each.owner.id} {state}: {each.file}")
        return format_messages(*lines)

    def paths(self) -> list[str]:
        """Return every path that a mod overrides."""
        return sorted(each[0].path for each in self._overrides.values())

    def conflicts(self) -> list[str]:
        """Return a line for each path that several mods override with different files."""
        disputed = [self._in_order(key) for key in sorted(self._overrides)]
        return [
            printable(f"mods disagree on {last.path}: {last.owner.id} replaces that of {losers}.")
            for last, *rest in disputed
            if (losers := ", ".join(each.owner.id for each in rest if each.digest != last.digest))
        ]

    def unmatched(self, paths: Iterable[str]) -> list[str]:
        """Return a line for each override that stands in for none of the game's `paths`."""
        known = {_key(path): path for path in paths}
        return [
            printable(
                f"{each.owner.id}: {each.file}: the game has no file '{each.path}' to override."
                + (did_you_mean(key, known.values()) or " Rename it, or move it out of overrides.")
            )
            for key in sorted(self._overrides.keys() - known.keys())
            for each in self._in_order(key)
            if not _split(each.path)[0]
        ]

    def unmatched_in_mods(self, files: Mapping[str, Files]) -> list[str]:
        """Internal: return a line for each override that fits no file of the mod that it names."""
        by_id, lines = {fold(id): each for id, each in files.items()}, []
        for each in (each for key in sorted(self._overrides) for each in self._in_order(key)):
            id, name = _split(each.path)
            if id and not mod_path(id, name):
                problem = "only another mod's pictures and sounds can be overridden. Remove it."
            elif fold(id) in by_id and not _has(by_id[fold(id)], name):
                problem = f"{id} has no file '{name}' to override. Rename it."
            else:
                continue
            lines.append(printable(f"{each.owner.id}: {each.file}: {problem}"))
        return lines

    def add_mod(self, owner: Owner) -> None:
        """Internal: add a starting mod's overrides, until it unloads."""
        assert owner.files is not None
        if not (added := list(_read_overrides(owner, owner.files))):
            return

        def remove() -> None:
            for each in added:
                self._touched[key := _key(each.path)] = each.path
                self._overrides[key].remove(each)
                if not self._overrides[key]:
                    del self._overrides[key]

        owner.defer(remove)
        for each in added:
            self._touched[_key(each.path)] = each.path
            self._overrides.setdefault(_key(each.path), []).append(each)

    def announce(self) -> None:
        """Internal: fire `on_change` for what differs now that mods have started and stopped."""
        disputed = {k: each[0].path for k, each in self._overrides.items() if len(each) > 1}
        touched, self._touched = self._touched | disputed, {}
        for key, path in sorted(touched.items()):
            before = self._announced.pop(key, None)
            if version := self.version(key):
                self._announced[key] = version
            if before != self._announced.get(key):
                self.on_change.fire(self._spellings.get(key, path))

    def _asked(self, path: str | os.PathLike[str]) -> str:
        self._spellings[key := _key(os.fspath(path))] = os.fspath(path)
        return key

    def _in_order(self, key: str) -> list[_Override]:
        return sorted(self._overrides.get(key, ()), key=lambda each: -each.owner.rank)

    def _usable(self, key: str) -> Iterator[_Override]:
        return (each for each in self._in_order(key) if not each.is_damaged)


def mod_path(id: str, name: str) -> str | None:
    """Return the path under which a mod's file is overridden, if it is a picture or a sound."""
    is_media = name.lower().endswith(_MEDIA) and not fold(name).startswith(f"{FOLDER}/")
    return f"{_MODS}/{id}/{name}" if is_media else None


def _split(path: str) -> tuple[str, str]:
    """Return the id of the mod whose file a path is, or "" for the game, and the path in that."""
    folder, id, name = (*path.split("/", 2), "", "")[:3]
    return (id, name) if name and fold(folder) == _MODS else ("", path)


def _has(files: Files, name: str) -> bool:
    try:
        return bool(files.digest(name))
    except ModError:
        return False


@functools.lru_cache(4096)
def _key(path: str) -> str:
    return fold(posixpath.normpath(path.replace("\\", "/")))


def _read_overrides(owner: Owner, files: Files) -> Iterator[_Override]:
    pending, count = [f"{FOLDER}/"], 0
    while pending:
        name = pending.pop()
        try:
            owner.limits.check("mod_files", count := count + 1, "it has too many overrides")
            if name.endswith("/"):
                pending += (name + each for each in reversed(files.list_folder(name[:-1])))
            else:
                id, path = _split(name.partition("/")[2])
                if id:
                    path = f"{_MODS}/{renames_for.get(owner, {}).get(id, id)}/{path}"
                yield _Override(owner, path, files.find(name), files.digest(name))
        except ModError as error:
            if count > 1 or not isinstance(error, MissingFileError):
                owner.report(error, where=files.show(name))
            if count > owner.limits.mod_files:
                return
