"""Decoding a layer's cells, to no more bytes than its size allows, and pasting them."""

import base64
import sys
import zlib
from typing import Final

import numpy as np
from numpy.typing import NDArray

from modhost import ModError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    import backports.zstd as zstd

_ZLIB_OR_GZIP: Final = 32 + zlib.MAX_WBITS


def decode(
    data: str | list[int], encoding: str, compression: str, count: int
) -> NDArray[np.uint32] | None:
    """Return the gids with their flips, or None if there are not `count` of them."""
    if isinstance(data, str) and encoding == "base64":
        packed = _decompress(base64.b64decode(data), compression, count * 4)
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


def _decompress(data: bytes, compression: str, size: int) -> bytes:
    """Return the data, or nothing if it is truncated or exceeds `size` bytes."""
    if not compression:
        return data
    if compression not in ("zlib", "gzip", "zstd"):
        raise ModError(f"the compression {compression!r} is unknown. Choose zlib in Tiled.")
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        expanded = stream.decompress(data, size + 1)
    except (zlib.error, zstd.ZstdError) as error:
        raise ValueError(error) from None
    return expanded if stream.eof else b""


def paste(target: NDArray[np.uint32], source: NDArray[np.uint32], x: int, y: int) -> None:
    """Copy the part of `source` that fits, with its top left cell at (x, y)."""
    source, target = source[max(0, -y) :, max(0, -x) :], target[max(0, y) :, max(0, x) :]
    height, width = map(min, source.shape, target.shape)
    target[:height, :width] = source[:height, :width]
