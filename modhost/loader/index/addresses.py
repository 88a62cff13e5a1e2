"""Checking the addresses of an index, its redirects and its proxy. Any may hold a secret."""

import re
import urllib.request
from typing import Final

import httpx

from modhost.core.errors import ModError
from modhost.core.text import printable, shorten

_WEB: Final = ("http", "https")
_PROXIES: Final = (*_WEB, "socks5", "socks5h")
# In //name:12/34@example.org, a parser takes the name for the host and the rest for a path.
_UNESCAPED_PASSWORD: Final = re.compile(r"\w+://(?!localhost:)[^/?#.\[]*:[^/?#.]*[/?#].*@")
_ESCAPES: Final = "In a password, write / as %2F, ? as %3F and # as %23."


def index_url(address: str) -> httpx.URL:
    """Return the address that a player or a game has given, or raise `ModError`."""
    try:
        return _checked(address, _WEB)
    except ValueError as problem:
        cure = f"Write it as https://example.org/mods. {_ESCAPES * ('@' in address)}".strip()
        # Whichever way it was meant, a password ends before this part and a query begins after it.
        safe = re.split("[?#]", address)[0][address.rfind("@") + 1 :]
        raise ModError(
            f"this address of an index cannot be used: {problem}. {cure}",
            where=printable(shorten(safe, 200)),
        ) from None


def redirect_url(index: httpx.URL, source: httpx.URL, target: httpx.URL) -> httpx.URL:
    """Return the address to ask next. For another host, it lacks the query of `index`."""
    try:
        _checked(str(target), _WEB)
    except ValueError as problem:
        raise ModError(
            f"the server redirects to an address that cannot be used: {problem}."
            " Tell the index's keeper."
        ) from None
    if (source.scheme, target.scheme) == ("https", "http"):
        raise ModError(
            "the server redirects from https to http, where anyone on the way could change the"
            " mods. Tell the index's keeper."
        )
    if target.netloc == index.netloc:
        return target
    # The rest stays byte for byte, since it may be signed.
    private = set(index.params.multi_items())
    kept = [
        part
        for part in target.query.split(b"&")
        if private.isdisjoint(httpx.QueryParams(part).multi_items())
    ]
    return target.copy_with(query=b"&".join(kept) or None)


def proxy_url(url: httpx.URL) -> httpx.URL | None:
    """Return the proxy for an address. httpx's own choice fails on settings that do not apply."""
    proxies = urllib.request.getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    port = url.port or (443 if url.scheme == "https" else 80)
    if not (address := proxies.get(kind)) or urllib.request.proxy_bypass(f"{url.host}:{port}"):
        return None
    address = re.sub("^socks:", "socks5:", address) if "://" in address else f"http://{address}"
    try:
        return _checked(address, _PROXIES)
    except ValueError as problem:
        cure = f"Correct it or unset it. {_ESCAPES * ('@' in address)}".strip()
        raise ModError(
            f"the proxy in {kind.upper()}_PROXY cannot be used: {problem}. {cure}"
        ) from None


def show(url: httpx.URL) -> str:
    """Return an address without its user, password, query and fragment."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None))


def summarize(error: Exception) -> str:
    """Return the kind of a parser's error. What it quotes after that may be a secret."""
    return printable(re.split("[:,] ", str(error))[0].rstrip(".")) or type(error).__name__


def _checked(address: str, schemes: tuple[str, ...]) -> httpx.URL:
    if _UNESCAPED_PASSWORD.match(address):
        raise ValueError("it is not clear where its password ends")
    try:
        url = httpx.URL(address)
        has_host = url.host and url.raw_host.decode().encode("idna")
    except httpx.InvalidURL as error:
        raise ValueError(summarize(error)) from None
    except UnicodeError:
        raise ValueError("its host name or one of its characters is not valid") from None
    if url.scheme not in schemes:
        raise ValueError(f"it begins with none of {', '.join(f'{each}://' for each in schemes)}")
    if not has_host:
        raise ValueError("it names no host")
    if url.port is not None and not 0 < url.port < 2**16:
        raise ValueError("its port is not between 1 and 65535")
    return url
