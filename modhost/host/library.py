"""What a player does with the mod folder. Each coroutine is a job for `Turns`."""

from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.host.lifecycle import Lifecycle
from modhost.loader.source import ModSource, Unreadable


class Library:
    def __init__(self, lifecycle: Lifecycle) -> None:
        self._lifecycle: Final = lifecycle
        self._shelf: Final = lifecycle.shelf

    async def install(self, path: Path) -> str:
        id = self._shelf.install(path)
        self._lifecycle.mods.record(id).held = False
        await self._lifecycle.rescan()
        await self._lifecycle.retry(id)  # The same file may have been there, unloaded.
        return id

    async def switch(self, id: str, enabled: bool) -> None:
        lifecycle = self._lifecycle
        lifecycle.look(id)
        record = lifecycle.find(id)
        self._shelf.set_disabled(id, disabled=not enabled)
        record.held = False
        lifecycle.look(id)
        await lifecycle.retry(id)

    async def trust(self, id: str) -> None:
        """Trusts the file as the host last saw it, which is what the user was asked about."""
        if id not in self._lifecycle.mods:
            self._lifecycle.look(id)
        copies = self._lifecycle.find(id).copies
        for source in copies:
            if isinstance(source, ModSource) and source.unseen_python:
                self._shelf.trust(source)
                await self._lifecycle.retry(id)
                return
        if copies and isinstance(copies[0], Unreadable):
            raise ModError(copies[0].message, where=copies[0].where, mod=id)
        raise ModError("it is not Python in a zip, so it needs no trust.", mod=id)
