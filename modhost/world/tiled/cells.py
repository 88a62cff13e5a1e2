"""Decodes a layer's cells, never to more bytes than its size allows, and puts them in place."""

from __future__ import annotations

import base64
import importlib
import zlib
from typing import Final

import numpy as np
from numpy.typing import NDArray

from modhost import ModError

_ZLIB_OR_GZIP: Final = 32 + zlib.MAX_WBITS
_ZSTD_MAGIC: Final = bytes.fromhex("28b52ffd")
_ZSTD_BLOCK_BYTES: Final = 128 * 1024
_ZSTD_SPARE_BLOCKS: Final = 16
_ZSTD_REPEATED_BYTE: Final = 1


def decode(
    data: str | list[int], encoding: str, compression: str, count: int
) -> NDArray[np.uint32] | None:
    """The gids with their flips, or none if there are not `count` of them."""
    if isinstance(data, str) and encoding == "base64":
        packed = _expanded(base64.b64decode(data), compression, count * 4)
        return np.frombuffer(packed, "<u4") if len(packed) == count * 4 else None
    if isinstance(data, str):
        if encoding != "csv":
            raise ModError(f"the encoding {encoding!r} is unknown. Save the map from Tiled again.")
        data = [*map(int, data.replace(",", " ").split(maxsplit=count))]
    cells = np.array(data, np.int64)
    # Some exporters write a flipped gid as a signed number.
    if cells.shape != (count,) or cells.min() < -(2**31) or cells.max() >= 2**32:
        return None
    return cells.astype(np.uint32)


def _expanded(data: bytes, compression: str, size: int) -> bytes:
    """Empty if it is cut short or would be over `size`."""
    if compression in ("zlib", "gzip"):
        stream = zlib.decompressobj(_ZLIB_OR_GZIP)
        expanded = stream.decompress(data, size + 1)
        return expanded if stream.eof else b""
    if compression == "zstd":
        zstd = importlib.import_module("zstd")
        try:
            return bytes(zstd.decompress(data)) if _zstd_is_within(data, size) else b""
        except zstd.Error as error:
            raise ValueError(error) from None
    if compression:
        raise ModError(f"the compression {compression!r} is unknown. Choose zlib in Tiled.")
    return data


def _zstd_is_within(data: bytes, size: int) -> bool:
    """Whether it is one frame of about `size` (RFC 8878). The library takes no limit."""
    if not data.startswith(_ZSTD_MAGIC):
        return False
    flags = data[4]
    is_one_segment, has_checksum = flags >> 5 & 1, flags >> 2 & 1
    at = 6 - is_one_segment + (0, 1, 2, 4)[flags & 3]
    width = (is_one_segment, 2, 4, 8)[flags >> 6]
    declared = int.from_bytes(data[at : at + width], "little") + (256 if width == 2 else 0)
    at, blocks, is_last = at + width, 0, 0
    while not is_last and at < len(data):
        header = int.from_bytes(data[at : at + 3], "little")
        at += 3 + (1 if header >> 1 & 3 == _ZSTD_REPEATED_BYTE else header >> 3)
        blocks, is_last = blocks + 1, header & 1
    fits = declared == size if width else blocks <= size // _ZSTD_BLOCK_BYTES + _ZSTD_SPARE_BLOCKS
    return fits and bool(is_last) and at + 4 * has_checksum == len(data)


def paste(target: NDArray[np.uint32], source: NDArray[np.uint32], x: int, y: int) -> None:
    """Copies what fits of `source`, with its top left cell at (x, y)."""
    source, target = source[max(0, -y) :, max(0, -x) :], target[max(0, y) :, max(0, x) :]
    height, width = map(min, source.shape, target.shape)
    target[:height, :width] = source[:height, :width]
