"""Decodes the names in a zip, which many archivers write without stating their encoding."""

import contextlib
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Final

from modhost.core.fs.filenames import compose

_HAS_UTF8_NAME: Final = 0x800
_FIELD_HEADER: Final = struct.Struct("<HH")
_UNICODE_PATH_FIELD: Final = 0x7075
_CHINESE_CHARACTERS: Final = range(0x4E00, 0xA000)
_WINDOWS_ENCODINGS: Final = ("cp850", "cp437", "gbk")


def entry_name(entry: zipfile.ZipInfo) -> str:
    """Return an entry's name, composed and with forward slashes."""
    stored = entry.orig_filename  # Unlike `filename`, it is the same on every Python.
    raw = stored.encode("utf-8" if entry.flag_bits & _HAS_UTF8_NAME else "cp437")
    name = _unicode_path(entry.extra, raw) or (_decode_path(raw) if is_unmarked(entry) else stored)
    return compose(name.partition("\0")[0]).replace("\\", "/")


def is_unmarked(entry: zipfile.ZipInfo) -> bool:
    """Return whether an entry's name is neither ASCII nor marked as UTF-8."""
    return not (entry.flag_bits & _HAS_UTF8_NAME or entry.orig_filename.isascii())


def misdecodings(name: str) -> Iterator[str]:
    """Yield what `entry_name` would make of `name` if Windows had written it.

    Some bytes are a plausible name in two encodings. The name that a mod requests decides.
    """
    for encoding in _WINDOWS_ENCODINGS:
        with contextlib.suppress(UnicodeError):
            yield _decode_path(compose(name).encode(encoding))


def _unicode_path(extra: bytes, raw_name: bytes) -> str | None:
    """Return the name in Info-ZIP's field, unless the entry was renamed after it was written."""
    header, start = struct.pack("<BL", 1, zlib.crc32(raw_name)), 0
    while start + _FIELD_HEADER.size <= len(extra):
        kind, size = _FIELD_HEADER.unpack_from(extra, start)
        start += _FIELD_HEADER.size + size
        data = extra[start - size : start]
        if kind == _UNICODE_PATH_FIELD and data.startswith(header):
            return data.removeprefix(header).decode(errors="replace")
    return None


def _decode_path(raw: bytes) -> str:
    # Part by part, so that a folder has the same name in each path that passes through it.
    return "/".join(map(_decode, re.split(rb"[/\\]", raw)))


def _decode(raw: bytes) -> str:
    """Decode a name as macOS, Chinese Windows or Western Windows wrote it."""
    with contextlib.suppress(UnicodeError):
        return raw.decode()
    western = raw.decode("cp850")  # It has the accented letters of cp437, in the same places.
    with contextlib.suppress(UnicodeError):
        chinese = raw.decode("gb2312")
        # Two accented letters in a row, as in "compañía", are often a symbol in GB2312.
        is_words = all(each.isascii() or each.isalpha() for each in western)
        if any(ord(each) in _CHINESE_CHARACTERS for each in chinese) or not is_words:
            return chinese
    return western
