"""The files that a mod may read, which are its own, in a folder or a zip."""

from __future__ import annotations

import contextlib
import hashlib
import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PureWindowsPath
from typing import Final, TypeVar

from modhost.core.errors import ModError
from modhost.core.fs.filenames import NameIndex, closest, compose, fold, is_junk
from modhost.core.limits import Limits

T = TypeVar("T")

UNPACKED_PYTHON: Final = "Any Python in it would then run at once, with your full rights."
"""The warning that follows each advice to take a mod out of its archive."""


class MissingFileError(ModError):
    """A mod has no file or folder of the name that was asked for."""

    @classmethod
    def at(cls, shown: str) -> MissingFileError:
        return cls(f"there is no file {shown}. Check its name and its folder.")


class Files(ABC):
    """A tree of files that no path can leave.

    Names in it are relative, with forward slashes, and are matched as `filenames` describes.
    """

    @abstractmethod
    def read(self, name: str) -> bytes:
        """Return a file's content or, for a name that ends in a slash, a folder's `listing`.

        A listing is read like a file so that it is watched and recorded like one.
        """

    def list_folder(self, name: str) -> list[str]:
        """Return the sorted names in a folder, with a slash after those of folders."""
        return self.read(f"{name}/").decode(errors="surrogateescape").split("\0")[:-1]

    def digest(self, name: str) -> bytes:
        """Return what tells one version of a file from another. It is watched, but not recorded."""
        return hashlib.sha256(self.read(name)).digest()

    def load(self, name: str, decode: Callable[[bytes], T]) -> T:
        return decode(self.read(name))

    def cache_key(self, name: str) -> Hashable:
        return self.show(name)

    def on_disk(self, name: str) -> Path:
        problem = f"the game needs {self.show(name)} as a file of its own."
        raise ModError(f"{problem} Unpack the mod. {UNPACKED_PYTHON}")

    @abstractmethod
    def show(self, name: str) -> str:
        """Return the file's name as messages show it."""

    def find(self, path: str, *, beside: str = "") -> Resource:
        """Return the file at `path`, which is relative to the root or to the file `beside`."""
        relative = path.replace("\\", "/")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(beside), relative))
        has_root = PureWindowsPath(relative).anchor or PureWindowsPath(name).anchor
        if has_root or name.split("/")[0] == ".." or "\0" in name:
            raise ModError(f"{path!r} is outside the mod. A mod can only use its own files.")
        return Resource(self, name)


def listing(names: Iterable[str]) -> bytes:
    """Encode the names in a folder for `Files.list_folder`."""
    kept = {compose(name) for name in names if not is_junk(name.removesuffix("/"))}
    return "".join(f"{name}\0" for name in sorted(kept)).encode(errors="surrogateescape")


@dataclass
class ReadCache:
    """What one version of a mod has read from its folder."""

    hashes: dict[str, bytes | None] = field(default_factory=dict)
    contents: dict[str, bytes] = field(default_factory=dict)
    size: int = 0
    is_superseded: bool = False
    """Whether the folder holds a newer edit. This version then reads its cached contents."""


@dataclass(frozen=True)
class Folder(Files):
    """A mod's folder on disk. A link that leads out of it is not followed."""

    root: Path
    limits: Limits
    only: str | None = None
    """The name of a one-file mod, which may not read the files beside it."""
    seen: ReadCache = field(default_factory=ReadCache, compare=False, repr=False)
    _indexes: dict[Path, tuple[int, NameIndex]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def read(self, name: str) -> bytes:
        if self.only is not None and name == "./":
            return listing([self.only])
        seen = self.seen
        if seen.is_superseded and name in seen.contents:
            return seen.contents[name]
        path = self.on_disk(name.removesuffix("/"))
        if len(seen.hashes) < self.limits.mod_files and len(name) < 1000:
            seen.hashes.setdefault(name, None)
        shown = self.show(name)
        is_folder = name.endswith("/")
        data = self._list(path, shown) if is_folder else read_limited(path, shown, self.limits)
        if seen.hashes.get(name) is None:
            seen.hashes[name] = hashlib.sha256(data).digest()
            if seen.size + len(data) <= self.limits.file_bytes:
                seen.contents[name], seen.size = data, seen.size + len(data)
        return data

    def has_changed(self) -> bool:
        """Return whether any file that was asked for has changed since it was first read."""
        now = Folder(self.root, self.limits, self.only)
        for name in self.seen.hashes:
            with contextlib.suppress(ModError):
                now.read(name)
        return now.seen.hashes != self.seen.hashes

    def on_disk(self, name: str) -> Path:
        if self.only is not None:
            if fold(name) != fold(self.only):
                raise MissingFileError(
                    f"a one-file mod has no other files, so no {name!r}. "
                    f"Make it a folder, with {self.only} as its main{Path(self.only).suffix}."
                )
            return self.root / self.only
        path = Path(os.path.realpath(self.root / self._stored_name(name)))
        if not path.is_relative_to(os.path.realpath(self.root)):
            raise ModError(f"{name!r} is a link that leaves the mod. Put the file itself there.")
        return path

    def show(self, name: str) -> str:
        return str(self.root / name)

    def _stored_name(self, name: str) -> str:
        """Return `name` as the disk spells it, as far as it exists."""
        if os.path.lexists(self.root / name):
            return name
        parts, depth, matches = name.split("/"), 0, [""]
        for part in parts:
            # By real path, or links that lead back up would multiply the matches at each level.
            folders = {os.path.realpath(self.root / each): each for each in matches}
            deeper = [
                posixpath.join(folder, match)
                for path, folder in folders.items()
                for match in self._index(Path(path)).matches(part)
            ]
            if not deeper:
                break
            depth, matches = depth + 1, deeper
        return posixpath.join(closest("/".join(parts[:depth]), matches), *parts[depth:])

    def _index(self, folder: Path) -> NameIndex:
        """Return the names in a folder, which is listed again only when it has changed."""
        try:
            modified = folder.stat().st_mtime_ns
            if folder not in self._indexes or self._indexes[folder][0] != modified:
                self._indexes[folder] = modified, NameIndex(each.name for each in folder.iterdir())
        except OSError:
            return NameIndex(())
        return self._indexes[folder][1]

    def _list(self, path: Path, shown: str) -> bytes:
        try:
            return listing(each.name + "/" * each.is_dir() for each in path.iterdir())
        except (FileNotFoundError, NotADirectoryError):
            raise MissingFileError.at(shown) from None
        except OSError as error:
            raise ModError(f"{shown} cannot be read: {error.strerror}.") from None


@dataclass(frozen=True)
class DiskFiles(Files):
    """The whole disk, which only the game may read."""

    def read(self, name: str) -> bytes:
        if name.endswith("/"):
            return listing(each.name + "/" * each.is_dir() for each in Path(name).glob("*"))
        return read_limited(Path(name), name, Limits())

    def on_disk(self, name: str) -> Path:
        return Path(name)

    def show(self, name: str) -> str:
        return name

    def find(self, path: str, *, beside: str = "") -> Resource:
        return Resource(self, os.path.normpath((Path(beside).parent / path).absolute()))


def read_limited(path: Path, shown: str, limits: Limits, setting: str = "file_bytes") -> bytes:
    try:
        if not path.is_file():  # Reading a pipe or a device might never end.
            if path.exists() and not path.is_dir():
                raise MissingFileError(f"{shown} is not a file. Check its name.")
            raise MissingFileError.at(shown)
        limits.check(setting, path.stat().st_size, f"{shown} is too large")
        return path.read_bytes()
    except OSError as error:
        raise ModError(f"{shown} cannot be read: {error.strerror}.") from None


@dataclass(frozen=True)
class Resource:
    """One file of a mod or of the game. Files that it refers to are found in the same tree."""

    __noun__ = "file"

    files: Files
    """Internal: the tree that holds it."""
    name: str
    """Its path in that tree."""

    def __str__(self) -> str:
        return self.files.show(self.name)

    def read_bytes(self) -> bytes:
        """Return its contents."""
        return self.files.read(self.name)

    def load(self, decode: Callable[[bytes], T]) -> T:
        """Return `decode` of its contents. An override that cannot be decoded is passed over."""
        return self.files.load(self.name, decode)

    @property
    def cache_key(self) -> Hashable:
        """What to keep its decoded form under. It changes whenever its override does."""
        return self.files.cache_key(self.name)

    def on_disk(self) -> Path:
        """Return a real path, for a library that must open it. Raise `ModError` inside a zip."""
        return self.files.on_disk(self.name)

    def read_text(self) -> str:
        """Return its contents as text, decoded from UTF-8."""
        return decode(self.read_bytes(), str(self))

    def sibling(self, path: str) -> Resource:
        """Return the file at `path`, relative to this one."""
        return self.files.find(path, beside=self.name)

    def sibling_names(self) -> list[str]:
        """Return the sorted names in its folder, with a slash after those of folders."""
        return self.files.list_folder(PurePath(self.name).parent.as_posix())


def decode(data: bytes, shown: str) -> str:
    """Decode a file as an editor shows it, with no BOM and plain newlines."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = "this file is not UTF-8. Save it again with the encoding UTF-8."
        raise ModError(message, where=f"{shown}:{line}") from None
