"""A zipped mod, read in place."""

import copy
import hashlib
import io
import posixpath
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import Final, Self

from modhost.core.errors import ModError
from modhost.core.fs.filenames import NameIndex, closest, is_junk
from modhost.core.fs.files import UNPACKED_PYTHON, Files, MissingFileError, listing
from modhost.core.limits import FixedLimit, Limits
from modhost.loader.discovery.zip_encodings import entry_name, is_unmarked, misdecodings

ZIP_PATH_LENGTH: Final = FixedLimit(1_000, "characters in a path in a zip", "Shorten it.")

_READ_ERRORS: Final = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    OSError,
    OverflowError,
    NotImplementedError,
)
_DOWNLOAD_AGAIN: Final = "Download it again, and let the download finish."
UNPACK: Final = f"Unpack it into a folder here. {UNPACKED_PYTHON}"
_IS_ENCRYPTED: Final = 0x1


class ZipFiles(Files):
    """The files of a zipped mod.

    It holds the zip's bytes, since Windows cannot replace an open file. That also ensures that
    what runs is exactly what was hashed.
    """

    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        self._limits = limits
        self._top = ""
        limits.check("zip_bytes", path.stat().st_size, "this zip is too large")
        data = path.read_bytes()
        self.sha256: Final = hashlib.sha256(data).hexdigest()
        # Counted by their signature, since listing millions of entries would itself be slow.
        limits.check("mod_files", data.count(b"PK\x01\x02"), "this zip holds too many files")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _READ_ERRORS:
            cause = "is cut short, or is not a zip" if data else "is empty"
            raise ModError(f"this file {cause}. {_DOWNLOAD_AGAIN}") from None
        size = sum(entry.file_size for entry in self._zip.infolist())
        limits.check("zip_bytes", size, "this zip expands to too much")
        named = {_safe_name(entry): entry for entry in self._zip.infolist()}
        self._entries = {name: entry for name, entry in named.items() if not name.endswith("/")}
        self._has_unmarked_names = any(map(is_unmarked, self._zip.infolist()))
        self.names: Final = [
            name for name in self._entries if not any(map(is_junk, name.split("/")))
        ]
        self._paths = [name for name in named if name != "./"]
        """The files and the folders below `_top`, relative to it."""
        self._index = NameIndex(self._paths)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ZipFiles) and (self._path, self._top) == (other._path, other._top)

    def __hash__(self) -> int:
        return hash((self._path, self._top))

    def below(self, folder: str) -> Self:
        inner = copy.copy(self)
        prefix = posixpath.join(folder, "")
        inner._top = posixpath.join(self._top, folder)
        inner._paths = [path[len(prefix) :] for path in self._paths if path.startswith(prefix)]
        inner._index = NameIndex(inner._paths)
        return inner

    def show(self, name: str) -> str:
        return str(self._path / self._top / name)

    def read(self, name: str) -> bytes:
        read = self._list if name.endswith("/") else self._extract
        may_be_misread = self._has_unmarked_names and not name.isascii()
        for spelling in [name, *misdecodings(name)] if may_be_misread else [name]:
            if (data := read(spelling)) is not None:
                return data
        if may_be_misread:
            cure = f"The zip's names may not be UTF-8. {UNPACK}"
            raise MissingFileError(f"there is no file {self.show(name)}. {cure}")
        raise MissingFileError.at(self.show(name))

    def _list(self, folder: str) -> bytes | None:
        # A zip need not have entries for its folders, so they are taken from the paths.
        folder = folder.removeprefix("./")
        depth = folder.count("/")
        contents: dict[str, list[str]] = {}
        for path in self._index.starting_with(folder):
            rest = path.split("/", depth)[-1]
            name, slash, _ = rest.partition("/")
            contents.setdefault(path.removesuffix(rest), []).append(name + slash)
        return listing(filter(None, contents[closest(folder, contents)])) if contents else None

    def _extract(self, name: str) -> bytes | None:
        if (stored := self._index.find(name)) is None:
            return None
        entry = self._entries[posixpath.join(self._top, stored)]
        self._limits.check("file_bytes", entry.file_size, f"{self.show(name)} is too large")
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)  # Never unbounded: the size may be false.
        except _READ_ERRORS:
            raise ModError(f"{self.show(name)} is damaged. {_DOWNLOAD_AGAIN}") from None


def _safe_name(entry: zipfile.ZipInfo) -> str:
    """Return an entry's path, which ends in a slash for a folder, or refuse the zip."""
    name = entry_name(entry)
    ZIP_PATH_LENGTH.check(len(name))
    if PureWindowsPath(name).anchor or ".." in name.split("/"):
        raise ModError(f"its entry {name!r} leads out of the zip. Delete it: it is unsafe.")
    if entry.flag_bits & _IS_ENCRYPTED:
        raise ModError(f"this zip has a password. {UNPACK}")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ModError(f"this zip uses an unusual compression. {UNPACK}")
    return posixpath.normpath(name) + "/" * name.endswith("/")
