"""The host for a game with an event loop."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast, overload

from modhost.core.errors import ModError
from modhost.core.ownership.owner import current_owner
from modhost.host import operations
from modhost.host.base import BaseHost, GameT
from modhost.host.requests.runner import STEP
from modhost.host.saves.saves import RestoreResult
from modhost.host.saves.snapshot import Snapshot

T = TypeVar("T")


class Host(BaseHost[GameT]):
    """Runs a folder of mods against a game, on asyncio or trio. Enter it with `async with`."""

    if not TYPE_CHECKING:

        def __enter__(self, *_):
            raise ModError("a Host is entered with 'async with'. In plain code, use SyncHost.")

        __exit__ = __enter__

    async def __aenter__(self) -> Self:
        await self._open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._close()

    async def tick(self, dt: float = STEP) -> None:
        """Advance game time by `dt` seconds and run what is due."""
        await self._runner.tick(dt)
        if self._state.persistent.watched:
            self._state.persistent.collect_due()

    @overload
    async def run(self, fn: Callable[..., Awaitable[T]], *args: Any) -> T: ...
    @overload
    async def run(self, fn: Callable[..., T], *args: Any) -> T: ...
    async def run(self, fn: Callable[..., Awaitable[T] | T], *args: Any) -> T:
        """Run `fn(*args)`, tick until it is done, and return its result."""
        return cast(T, await self._runner.run(fn, *args))

    async def command(self, line: str) -> str:
        """Run a console line to its end, and return its text."""
        return cast(str, await self._runner.run(self._runner.command, line))

    async def load(self, id: str) -> None:
        """Load a mod, unless it is loaded. Raise `ModError` if that fails."""
        await self._runner.do(operations.Load(id))

    async def unload(self, id: str) -> None:
        """Unload a mod. It stays unloaded until it is loaded by name."""
        await self._runner.do(operations.Unload(id))

    async def reload(self, id: str) -> None:
        """Read a mod again and restart it. Raise `ModError` if that fails."""
        await self._runner.do(operations.Reload(id))

    async def rescan(self) -> None:
        """Apply what has changed in the folder. What fails is recorded as a fault."""
        await self._runner.do(operations.Rescan())

    async def install(self, path: str | os.PathLike[str]) -> str:
        """Copy a file, folder or zip into the mod folder, overwriting nothing. Return its id.

        A mod that holds any Python is packed into a zip, so it has no full rights until `trust`.
        """
        return cast(str, await _result_of(self, "install", operations.Install(Path(path))))

    async def enable(self, id: str) -> None:
        """Take a mod off the player's list of disabled mods, and load it."""
        await self._runner.do(operations.Enable(id))

    async def disable(self, id: str) -> None:
        """Unload a mod, in later runs too."""
        await self._runner.do(operations.Disable(id))

    async def trust(self, id: str) -> None:
        """Give the Python in a mod's zip full rights, for as long as that file is unchanged."""
        await self._runner.do(operations.Trust(id))

    async def new_game(
        self, setup: Callable[[], object] | None = None, seed: int | None = None
    ) -> None:
        """End any game, clear every mod's state, restart the mods, call `setup`, and begin.

        `setup` builds the game's world from the mods' content. With no `seed`, the host's is used.
        """
        await self._runner.do(operations.NewGame(setup, seed))

    async def end_game(self) -> None:
        """Return to the title. Mods keep running, without what they registered in the game."""
        await self._runner.do(operations.EndGame())

    async def save(self, path: str | os.PathLike[str]) -> list[str]:
        """Write the game and every mod's data to one file, atomically.

        Return a line for each value that could not be kept.
        """
        return cast(list[str], await _result_of(self, "save", operations.Save(Path(path))))

    async def snapshot(self) -> Snapshot:
        """Return what `save` would write, for the game to keep in a save of its own."""
        return cast(Snapshot, await _result_of(self, "snapshot", operations.take_snapshot()))

    async def restore(self, save: str | os.PathLike[str] | Snapshot) -> RestoreResult:
        """Return to a save file or a snapshot, restarting every mod.

        If that raises `ModError`, nothing changed.
        """
        self._runner.require_open()
        if isinstance(save, Snapshot):
            operation = operations.Restore(save, "the snapshot")
        else:
            operation = operations.Restore(self._runner.saves.read(Path(save)), os.fspath(save))
        return cast(RestoreResult, await _result_of(self, "restore", operation))


async def _result_of(host: Host[Any], name: str, operation: operations.Operation) -> Any:
    if current_owner().is_mod:  # Its request would only be queued.
        raise cannot_wait(name)
    return await host._runner.do(operation)


def cannot_wait(name: str) -> ModError:
    """Return the error for a call whose result cannot come before its caller has returned."""
    cure = f"host.start(host.{name}, ...), whose task has the result"
    cure = {"save": f"context.save(path), or {cure}", "run": "host.start"}.get(name, cure)
    return ModError(f"host.{name} cannot give its result inside a tick or a hook. Use {cure}.")
