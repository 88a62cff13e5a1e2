"""Reading an index's files, from a folder or over HTTP."""

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import Final, Protocol

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.loader.index.format import FILE_NAME

_CHUNK: Final = 64 * 1024
# A password or a query marks an address that lacks its scheme, which must not be shown as a path.
_WEB_ADDRESS: Final = re.compile(r"://|:[^/\\]*@|\?\w+=")


class Location(Protocol):
    """Where one index is."""

    def show(self, name: str) -> str:
        """Return a file's place for a message, without any password or query."""

    def read(self, name: str, write: Callable[[bytes], object], cancelled: Event) -> None:
        """Pass a file to `write` in pieces until it ends or is cancelled, or raise `ModError`."""


def locate(address: str, limits: Limits) -> Location:
    """Return the location of a URL or a folder, given with or without its `index.json`."""
    if not _WEB_ADDRESS.search(address):
        return _FolderLocation(address)
    from modhost.loader.index.web import WebLocation  # httpx is slow to import.

    return WebLocation(address, limits)


class _FolderLocation:
    """An index on this computer."""

    def __init__(self, address: str) -> None:
        self._folder: Final = address.removesuffix(FILE_NAME)

    def show(self, name: str) -> str:
        return str(Path(self._folder, name))

    def read(self, name: str, write: Callable[[bytes], object], cancelled: Event) -> None:
        for chunk in _chunks(self.show(name)):
            if cancelled.is_set():
                return
            write(chunk)


def _chunks(shown: str) -> Iterator[bytes]:
    try:
        if not (path := Path(shown).expanduser()).is_file():
            raise ModError(
                "there is no such file. A web address begins with https://.", where=shown
            )
        with path.open("rb") as file:
            yield from iter(functools.partial(file.read, _CHUNK), b"")
    except (OSError, ValueError, RuntimeError) as error:
        raise ModError(f"it cannot be read: {error}.", where=shown) from None
