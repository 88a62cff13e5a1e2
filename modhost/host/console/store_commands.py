"""The console's commands for installing mods."""

from __future__ import annotations

import os
from collections.abc import Awaitable
from pathlib import Path
from typing import TYPE_CHECKING, Final

from modhost.core.errors import ModError
from modhost.core.fs.atomic import checked_path
from modhost.core.text import format_messages
from modhost.host import operations
from modhost.host.console.commands import status_of
from modhost.host.requests.runner import Runner
from modhost.host.requests.store import Store, format_matches
from modhost.host.state import HostState

if TYPE_CHECKING:
    from modhost.loader.index.plans import Plan

_YES: Final = "--yes"


class StoreCommands:
    """Each public method is a command, and its docstring is its help."""

    def __init__(self, host: HostState, runner: Runner, store: Store) -> None:
        self._host, self._runner, self._store = host, runner, store
        self._offered: Plan | None = None
        for name in ("search", "install", "update", "remove", "lock", "sync", "fetch", "yes", "no"):
            command = host.commands.add(
                name, getattr(self, name), rest=True, fallback=name != "install"
            )
            command.is_gameplay = False

    async def search(self, words: str = "") -> str:
        """look for mods in the indexes"""
        found, count = await self._store.search(words)
        return format_matches(found, count) or "no mod matches"

    async def install(self, mod: str) -> str:
        """add a mod, from a path or from an index"""
        from modhost.loader.index.plans import is_path

        spec, is_sure = _split(mod)
        if not is_path(spec) and (self._store.has_index or not os.path.exists(spec)):  # noqa: PTH110
            return await self._offer(self._store.plan_install(spec), is_sure=is_sure)
        record = self._host.mods[await self._runner.do(operations.Install(Path(spec)))]
        can_fetch = self._store.has_index and "is missing" in record.problem
        return status_of(record) + f" Or type: install {record.id}" * can_fetch

    async def update(self, id: str = "") -> str:
        """move a mod, or all, to the newest versions that fit together"""
        id, is_sure = _split(id)
        return await self._offer(self._store.plan_update(*filter(None, [id])), is_sure=is_sure)

    async def remove(self, id: str) -> str:
        """take a mod out of the mod folder"""
        id, is_sure = _split(id)
        return await self._offer(self._store.plan_remove(id), is_sure=is_sure)

    async def lock(self, file: str = "mods.lock") -> str:
        """write the exact versions of the enabled mods"""
        return "\n".join(await self._store.lock(checked_path(file)))

    async def sync(self, file: str) -> str:
        """have exactly the mods of a lock file or a save"""
        file, is_sure = _split(file)
        return await self._offer(self._store.plan_sync(checked_path(file)), is_sure=is_sure)

    async def fetch(self, yes: str = "") -> str:
        """install the mods that the restored save had"""
        return await self._offer(self._store.plan_missing(), is_sure=yes == _YES)

    async def yes(self) -> str:
        """go ahead with the plan that was shown last"""
        if (plan := self._offered) is None:
            raise ModError("there is no plan to go ahead with.")
        self._offered = None
        await self._store.apply(plan)
        return "done"

    def no(self) -> str:
        """drop that plan"""
        self._offered = None
        return "nothing is changed"

    async def _offer(self, planning: Awaitable[Plan], *, is_sure: bool) -> str:
        self._offered = None
        if not (plan := await planning):
            return format_messages(*plan.lines(), "there is nothing to change")
        self._offered = plan
        ending = (
            await self.yes() if is_sure or not self._store.asks else "Type yes to go ahead, or no."
        )
        return format_messages(*plan.lines(), ending)


def _split(text: str) -> tuple[str, bool]:
    """Return a command's argument, and whether `--yes` follows it."""
    rest = text.removesuffix(_YES).strip()
    is_quoted = len(rest) > 1 and rest[0] == rest[-1] and rest[0] in "\"'"
    return rest[1:-1] if is_quoted else rest, text.endswith(_YES)
