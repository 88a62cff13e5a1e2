"""Tells when something in the mod folder may have changed."""

import contextlib
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Final

import anyio

_QUIET_MS: Final = 30
_LONGEST_BATCH_MS: Final = 1000
_POLL_MS: Final = 200


async def changes(
    folder: Path, ready: anyio.Event, stop: anyio.Event
) -> AsyncGenerator[bool, None]:
    """Yields True after each burst of changes, and False a few times a second in between.

    What changed is for a comparison of content to say: a save by rename looks like a deletion.
    """
    ready.set()  # awatch subscribes before it first suspends, so nothing falls between.
    while not stop.is_set():
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            async with contextlib.aclosing(_until_replaced(folder, stop)) as bursts:
                async for has_changed in bursts:
                    yield has_changed
        with anyio.move_on_after(_POLL_MS / 1000):
            await stop.wait()
            return
        yield True


async def _until_replaced(folder: Path, stop: anyio.Event) -> AsyncGenerator[bool, None]:
    import watchfiles

    inode, root = folder.stat().st_ino, str(folder.resolve())
    bursts = watchfiles.awatch(
        root,
        watch_filter=None,
        step=_QUIET_MS,
        debounce=_LONGEST_BATCH_MS,
        rust_timeout=_POLL_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    is_first = True
    async with contextlib.aclosing(bursts):
        async for burst in bursts:
            # A new folder may well get the inode of the one that was just deleted.
            if (watchfiles.Change.deleted, root) in burst or folder.stat().st_ino != inode:
                return
            yield bool(burst) or is_first
            is_first = False
