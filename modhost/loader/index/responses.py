"""Reading a server's answer: its body, or when to ask again."""

import email.utils
import time
import zlib
from collections.abc import Iterator
from typing import Final

import httpx

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit

RETRIES: Final = FixedLimit(2, "retries of one download", "Try again later.")
RETRY_SECONDS: Final = FixedLimit(5, "seconds to wait before a retry")

_CHUNK: Final = 64 * 1024
_FIRST_PAUSE: Final = 0.25
_GZIP: Final = 16 + zlib.MAX_WBITS


class Decoder:
    """Expands a gzipped body in small pieces. httpx's decoder has no bound on a piece."""

    def __init__(self, response: httpx.Response) -> None:
        encoding = response.headers.get("Content-Encoding", "").lower()
        if encoding in ("br", "deflate", "zstd"):
            raise ModError(
                f"the server compresses it with {encoding}. Ask the index's keeper for gzip."
            )
        self._gzip = zlib.decompressobj(_GZIP) if "gzip" in encoding else None

    def decode(self, data: bytes) -> Iterator[bytes]:
        if self._gzip is None:
            yield data
            return
        while data:
            if self._gzip.eof:
                self._gzip = zlib.decompressobj(_GZIP)
            try:
                yield self._gzip.decompress(data, _CHUNK)
            except zlib.error:
                raise ModError("its gzip data is damaged. Tell the index's keeper.") from None
            data = self._gzip.unused_data or self._gzip.unconsumed_tail

    def finish(self) -> None:
        if self._gzip and not self._gzip.eof:
            raise ModError("its gzip data is cut short. Try again.")


def retry_pause(response: httpx.Response, retries: int) -> float:
    """Return the seconds to wait after a refusal, or raise `ModError` if it is final."""
    code, cure = response.status_code, "Check the index's address, or try again later."
    if code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        pause = max(_retry_after(response), _FIRST_PAUSE * 2**retries)
        if pause > RETRY_SECONDS.value:
            cure = f"Try again in {pause:,.0f} seconds."
        elif retries < RETRIES.value:
            return pause
        else:
            cure = RETRIES.cure
    elif code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
        cure = "Check the index's address, and any password or token in it."
    answer = f"{code} {httpx.codes.get_reason_phrase(code)}".strip()
    raise ModError(f"the server answered {answer}. {cure}")


def _retry_after(response: httpx.Response) -> float:
    text = response.headers.get("Retry-After", "0")
    try:
        if text.isdecimal():
            return float(int(text))
        return email.utils.parsedate_to_datetime(text).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
