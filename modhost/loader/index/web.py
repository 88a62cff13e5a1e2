"""An index on a web server.

httpx's timeouts are for each read, and a SOCKS handshake has none. So each file is fetched in an
event loop of its own, where one cancel scope can end any wait.
"""

import asyncio
import email.utils
import functools
import logging
import ssl
import time
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import ContextVar
from http.cookiejar import CookieJar
from threading import Event
from typing import Any, Final
from urllib.parse import quote

import anyio
import httpx

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit, Limits
from modhost.core.text import printable
from modhost.loader.index import addresses
from modhost.loader.index.format import FILE_NAME

REDIRECTS: Final = FixedLimit(10, "redirects of one download", "Check the index's address.")
RETRIES: Final = FixedLimit(2, "retries of one download", "Try again later.")
RETRY_SECONDS: Final = FixedLimit(5, "seconds to wait before a retry")

_SLOWEST: Final = 2_000
"""Bytes a second. A server that drips more slowly than this is given up."""
_POLL_SECONDS: Final = 0.05
_CHUNK: Final = 64 * 1024
_FIRST_PAUSE: Final = 0.25
_GZIP: Final = 16 + zlib.MAX_WBITS

# These log addresses, headers and a proxy's password. The game's own requests are still logged.
_may_log: Final = ContextVar("may_log", default=True)
for _name in ("httpx", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_name).addFilter(lambda record: _may_log.get())


class WebLocation:
    """The `Location` of a URL. Its password and query go with each request to that host."""

    def __init__(self, address: str, limits: Limits) -> None:
        self._index: Final = addresses.index_url(address)
        self._limits = limits

    def show(self, name: str) -> str:
        return addresses.show(self._url(name))

    def read(self, name: str, write: Callable[[bytes], object], cancelled: Event) -> None:
        try:
            anyio.run(self._read, self._url(name), write, cancelled)
        except ModError as error:
            error.where = self.show(name)
            raise

    def _url(self, name: str) -> httpx.URL:
        path = self._index.raw_path.decode().partition("?")[0].removesuffix(f"/{FILE_NAME}")
        return self._index.copy_with(path=f"{path.rstrip('/')}/{quote(name)}", userinfo=b"")

    async def _read(
        self, url: httpx.URL, write: Callable[[bytes], object], cancelled: Event
    ) -> None:
        def poll() -> None:
            if cancelled.is_set():
                scope.cancel()
            asyncio.get_running_loop().call_later(_POLL_SECONDS, poll)

        _may_log.set(False)
        seconds = self._limits.download_seconds
        with anyio.move_on_after(seconds) as scope:
            poll()
            async with aclosing(self._chunks(url, scope)) as chunks:
                async for chunk in chunks:
                    write(chunk)
                    earned = scope.deadline + len(chunk) / _SLOWEST
                    scope.deadline = min(earned, anyio.current_time() + seconds)
        if scope.cancelled_caught and not cancelled.is_set():
            raise self._limits.exceeded(
                "download_seconds",
                "the server has stalled",
                "Check your network and any proxy, or try again later.",
            )

    async def _chunks(self, url: httpx.URL, scope: anyio.CancelScope) -> AsyncGenerator[bytes]:
        """Follow redirects here, since httpx would read the whole body of each, and any scheme."""
        redirects, retries, cookies = 0, 0, CookieJar()
        while True:
            async with self._response(url, cookies) as response:
                if response.status_code == httpx.codes.OK:
                    decoder = _Decoder(response)
                    async for data in response.aiter_raw():
                        for chunk in decoder.decode(data):
                            yield chunk
                    decoder.finish()
                    return
            if response.next_request:
                REDIRECTS.check(redirects := redirects + 1, "the server redirects in a loop")
                url = addresses.redirect_url(self._index, url, response.next_request.url)
            else:
                pause, retries = _retry_pause(response, retries), retries + 1
                scope.deadline += pause
                await anyio.sleep(pause)

    @asynccontextmanager
    async def _response(self, url: httpx.URL, cookies: CookieJar) -> AsyncIterator[httpx.Response]:
        async def trace(event: str, info: dict[str, Any]) -> None:
            # httpcore leaves the socket open if a handshake fails or is cancelled.
            if event.endswith("connect_tcp.complete"):
                stack.push_async_callback(info["return_value"].aclose)

        index, proxy = self._index, addresses.proxy_url(url)
        via = f" through the proxy {addresses.show(proxy)}" if proxy else ""
        is_private = index.userinfo and url.netloc == index.netloc
        try:
            async with (
                AsyncExitStack() as stack,
                httpx.AsyncClient(
                    auth=(index.username, index.password) if is_private else None,
                    headers={"Accept-Encoding": "gzip"},
                    cookies=cookies,
                    verify=url.scheme == "https" and self._certificates,
                    proxy=proxy,
                    trust_env=False,
                    timeout=None,
                ) as client,
                client.stream("GET", url, extensions={"trace": trace}) as response,
            ):
                yield response
        except ModError:
            raise
        except Exception as error:  # httpx lets errors of ssl, idna and socksio through.
            raise ModError(_explain(error, via)) from None

    @functools.cached_property
    def _certificates(self) -> ssl.SSLContext:
        try:
            return httpx.create_ssl_context()
        except OSError as error:
            raise ModError(
                f"https cannot be set up: {error}. Correct or unset SSL_CERT_FILE, SSL_CERT_DIR"
                " and SSLKEYLOGFILE."
            ) from None


class _Decoder:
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


def _retry_pause(response: httpx.Response, retries: int) -> float:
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


def _explain(error: Exception, via: str) -> str:
    cause = addresses.summarize(error)
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        cure = "Check the address and your network."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            cure = "Check the address and your clock, or name its authority in SSL_CERT_FILE."
        cause = printable(str(error).rstrip(".")) or cause
        return f"the server cannot be reached{via}: {cause}. {cure}"
    if isinstance(error, httpx.InvalidURL | UnicodeError) or "location header" in cause:
        return "the server redirects to an address that cannot be used. Tell the index's keeper."
    return f"the connection{via} was dropped: {cause}. Check your network, and try again."
