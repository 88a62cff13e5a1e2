"""A mod's files as `importlib.resources` sees them."""

from __future__ import annotations

import contextlib
import errno
import importlib.resources
import io
import os
import posixpath
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable, TraversableResources
from pathlib import Path, PurePath
from typing import Any

from modhost.core.fs.files import Files, MissingFileError


@dataclass(frozen=True, order=True)
class ModPath(Traversable):
    """A file or folder of a mod. It reads through `Files`, so reads are watched and recorded."""

    _files: Files = field(repr=False)
    _path: str = "."
    _is_dir: bool | None = field(default=None, repr=False, compare=False)
    """Known without a read if this came from a listing."""

    def __str__(self) -> str:
        return self._files.show(self._path)

    @property
    def name(self) -> str:
        return PurePath(str(self)).name

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix

    def joinpath(self, *descendants: str | os.PathLike[str]) -> ModPath:
        path = posixpath.join(self._path, *descendants)
        return ModPath(self._files, self._files.find(path).name)

    def iterdir(self) -> Iterator[ModPath]:
        with self._as_os_error():
            names = self._files.list_folder(self._path)
        for name in names:
            yield ModPath(self._files, posixpath.normpath(f"{self._path}/{name}"), name[-1] == "/")

    def is_dir(self) -> bool:
        return self._can_read(f"{self._path}/") if self._is_dir is None else self._is_dir

    def is_file(self) -> bool:
        return self._can_read(self._path) if self._is_dir is None else not self._is_dir

    def exists(self) -> bool:
        return self.is_dir() or self.is_file()

    def read_bytes(self) -> bytes:
        with self._as_os_error():
            return self._files.read(self._path)

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        with self.open("r", encoding, errors) as file:
            return str(file.read())

    def open(self, mode: str = "r", encoding: str | None = None, *args: Any, **kwargs: Any) -> Any:
        """Open the file for reading. Text is UTF-8 by default, whatever the player's locale."""
        if mode not in ("r", "rt", "rb"):
            raise ValueError(f"a mod's files are read-only, so {mode!r} is not a valid mode.")
        file = io.BytesIO(self.read_bytes())
        if mode == "rb":
            return file
        return io.TextIOWrapper(file, encoding or "utf-8-sig", *args, **kwargs)

    def _can_read(self, name: str) -> bool:
        try:
            self._files.read(name)
        except MissingFileError:
            return False
        return True

    @contextlib.contextmanager
    def _as_os_error(self) -> Iterator[None]:
        try:
            yield
        except MissingFileError as error:
            raise FileNotFoundError(errno.ENOENT, error.message) from None


@dataclass
class ResourceReader(TraversableResources):
    """The resource reader of one of a mod's packages."""

    _folder: ModPath

    def files(self) -> ModPath:
        return self._folder


@contextlib.contextmanager
def _temporary_copy(source: ModPath) -> Iterator[Path]:
    """Implement `as_file`. The default changes a file's name, and on 3.11 cannot copy a folder."""
    with tempfile.TemporaryDirectory() as folder:
        yield _copy(source, Path(folder))


def _copy(source: ModPath, folder: Path) -> Path:
    target = folder / source.name
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            _copy(child, target)
    else:
        target.write_bytes(source.read_bytes())
    return target


importlib.resources.as_file.register(ModPath, _temporary_copy)  # type: ignore[attr-defined]
