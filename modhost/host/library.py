"""What a player does with the mod folder. Each coroutine is a job for `Turns`."""

from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.host.lifecycle import Lifecycle
from modhost.loader import settings
from modhost.loader.install import install
from modhost.loader.source import ModSource, Unreadable
from modhost.loader.trust import record_trust


class Library:
    def __init__(self, lifecycle: Lifecycle, limits: Limits) -> None:
        self._lifecycle: Final = lifecycle
        self._limits: Final = limits

    async def install(self, path: Path) -> str:
        id = install(path, self._folder(), self._limits)
        self._lifecycle.mods.record(id).held = False
        await self._lifecycle.rescan()
        await self._lifecycle.retry(id)  # The same file may have been there, unloaded.
        return id

    async def switch(self, id: str, enabled: bool) -> None:
        lifecycle = self._lifecycle
        lifecycle.look(id)
        record = lifecycle.find(id)
        file = self._folder() / settings.FILE_NAME
        settings.write_disabled(file, id, self._limits, disabled=not enabled)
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
                record_trust(source.unseen_python, source.path.name)
                return await self._lifecycle.retry(id)
        if copies and isinstance(copies[0], Unreadable):
            raise ModError(copies[0].message, where=copies[0].where, mod=id)
        raise ModError("it is not Python in a zip, so it needs no trust.", mod=id)

    def _folder(self) -> Path:
        if (folder := self._lifecycle.shelf.folder) is None:
            raise ModError("this host has no mod folder.")
        return folder
