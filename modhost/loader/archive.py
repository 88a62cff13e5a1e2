"""A zipped mod, read in place."""

import contextlib
import copy
import hashlib
import io
import posixpath
import unicodedata
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import Final, Self

from modhost.core.errors import ModError
from modhost.core.files import Files
from modhost.core.limits import Limits
from modhost.loader.names import is_litter

_DAMAGE: Final = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    OSError,
    OverflowError,
    NotImplementedError,
)
_DOWNLOAD_AGAIN: Final = "Download it again, and let the download finish."
_HAS_UTF8_NAME: Final = 0x800
_IS_ENCRYPTED: Final = 0x1
_LONGEST_NAME: Final = 1000
_UNMARKED_ENCODINGS: Final = ("utf-8", "gb2312")
"""What macOS and Chinese Windows write without saying so. Western names fit neither by chance."""


class Archive(Files):
    """Holds the zip's bytes, not the file, which Windows could not replace while it was open.

    So what runs is also exactly what was hashed.
    """

    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        self._limits = limits
        self._top = ""
        if path.stat().st_size > limits.zip_bytes:
            raise limits.exceeded("zip_bytes", "this zip is too large")
        data = path.read_bytes()
        self.sha256: Final = hashlib.sha256(data).hexdigest()
        # Counted by their signature, since listing millions of entries would itself take long.
        if data.count(b"PK\x01\x02") > limits.mod_files:
            raise limits.exceeded("mod_files", "this zip holds too many files")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            cause = "is cut short, or is no zip" if data else "is empty"
            raise ModError(f"this file {cause}. {_DOWNLOAD_AGAIN}") from None
        if sum(entry.file_size for entry in self._zip.infolist()) > limits.zip_bytes:
            raise limits.exceeded("zip_bytes", "this zip expands to too much")
        self._entries = {_safe_name(entry): entry for entry in self._zip.infolist()}
        self._has_unmarked_names = any(map(_is_unmarked, self._zip.infolist()))
        self.names: Final = [
            name
            for name, entry in self._entries.items()
            if not entry.filename.endswith(("/", "\\")) and not any(map(is_litter, name.split("/")))
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Archive) and (self._path, self._top) == (other._path, other._top)

    def __hash__(self) -> int:
        return hash((self._path, self._top))

    def below(self, folder: str) -> Self:
        inner = copy.copy(self)
        inner._top = folder
        return inner

    def show(self, name: str) -> str:
        return str(self._path / self._top / name)

    def read(self, name: str) -> bytes:
        entry = self._entries.get(unicodedata.normalize("NFC", posixpath.join(self._top, name)))
        if entry is None or entry.is_dir():
            cure = "Check its name and its folder. In a zip, upper and lower case differ."
            if not name.isascii() and self._has_unmarked_names:
                cure = "The zip's names may not be UTF-8. Unpack it into a folder here."
            raise ModError(f"there is no file {self.show(name)}. {cure}")
        if entry.file_size > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", f"{self.show(name)} is too large")
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)  # Never unbounded: the size may be a lie.
        except _DAMAGE:
            raise ModError(f"{self.show(name)} is damaged. {_DOWNLOAD_AGAIN}") from None


def _is_unmarked(entry: zipfile.ZipInfo) -> bool:
    return not (entry.flag_bits & _HAS_UTF8_NAME or entry.filename.isascii())


def _decoded_name(entry: zipfile.ZipInfo) -> str:
    if _is_unmarked(entry):
        for encoding in _UNMARKED_ENCODINGS:
            with contextlib.suppress(UnicodeError):
                return entry.filename.encode("cp437").decode(encoding)
    return entry.filename


def _safe_name(entry: zipfile.ZipInfo) -> str:
    if len(entry.filename) > _LONGEST_NAME:
        raise ModError(f"a path in this zip has over {_LONGEST_NAME:,} characters. Shorten it.")
    name = unicodedata.normalize("NFC", _decoded_name(entry)).replace("\\", "/")
    if PureWindowsPath(name).anchor or ".." in name.split("/"):
        raise ModError(
            f"its entry {name!r} leads out of the zip. Delete it: no honest mod does that."
        )
    if entry.flag_bits & _IS_ENCRYPTED:
        raise ModError("this zip has a password. Unpack it into a folder here.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ModError("this zip uses an unusual compression. Unpack it into a folder here.")
    return posixpath.normpath(name)
