"""Reading an index's files, from a folder or over HTTP."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Final
from urllib.parse import quote

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.loader.index.format import FILE_NAME
from modhost.loader.index.limits import REDIRECTS

if TYPE_CHECKING:
    import ssl

    import httpx

_CHUNK: Final = 64 * 1024
_SLOWEST: Final = 2_000
"""Bytes a second. A server that drips more slowly than this is given up."""


class Location:
    """Where one index is: a URL or a folder, with or without its `index.json`."""

    def __init__(self, address: str, limits: Limits) -> None:
        self._base: Final = address.removesuffix(FILE_NAME).rstrip("/\\") or "."
        self._is_url: Final = address.lower().startswith(("http://", "https://"))
        self._limits = limits

    def show(self, name: str) -> str:
        return f"{self._base}/{quote(name)}" if self._is_url else str(Path(self._base, name))

    def chunks(self, name: str) -> Iterator[bytes]:
        """Yield a file's contents, or raise `ModError` with the cause."""
        return self._download(self.show(name)) if self._is_url else self._read(self.show(name))

    def _read(self, shown: str) -> Iterator[bytes]:
        try:
            if not (path := Path(shown).expanduser()).is_file():
                raise ModError(
                    "there is no such file. A web address begins with https://.", where=shown
                )
            with path.open("rb") as file:
                yield from iter(functools.partial(file.read, _CHUNK), b"")
        except (OSError, ValueError, RuntimeError) as error:
            raise ModError(f"it cannot be read: {error}.", where=shown) from None

    def _download(self, url: str) -> Iterator[bytes]:
        import httpx

        seconds, began, size = self._limits.download_seconds, time.monotonic(), 0
        try:
            with self._response(url) as response:
                if (code := response.status_code) != httpx.codes.OK:
                    answer = f"{code} {httpx.codes.get_reason_phrase(code)}"
                    cure = "Check the index's address, or try again later."
                    raise ModError(f"the server answered {answer}. {cure}", where=url)
                for chunk in response.iter_raw():  # Never expanded, so its size is what is counted.
                    if time.monotonic() - began > seconds + (size := size + len(chunk)) / _SLOWEST:
                        raise httpx.ReadTimeout("too slow")
                    yield chunk
        except httpx.TimeoutException:
            error = self._limits.exceeded(
                "download_seconds", "the server has stalled", "Try again later."
            )
            raise ModError(error.message, where=url) from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            problem = f"the server cannot be reached: {error}. Check the address and your network."
            raise ModError(problem, where=url) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise ModError(f"this address cannot be used: {error}", where=url) from None
        except httpx.HTTPError as error:
            raise ModError(f"the connection was dropped: {error}. Try again.", where=url) from None

    @contextlib.contextmanager
    def _response(self, url: str) -> Iterator[httpx.Response]:
        """Follow redirects here, since httpx would read the whole body of each."""
        import httpx

        headers = {"Accept-Encoding": "identity"}
        timeout = self._limits.download_seconds
        with httpx.Client(headers=headers, timeout=timeout, verify=_certificates()) as client:
            request: httpx.Request | None = client.build_request("GET", url)
            for _ in range(REDIRECTS.value + 1):
                assert request is not None
                with contextlib.closing(client.send(request, stream=True)) as response:
                    if (request := response.next_request) is None:
                        yield response
                        return
        raise REDIRECTS.exceeded("the server redirects in a loop", where=url)


@functools.cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()
