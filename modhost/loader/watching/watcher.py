"""Watches the mod folder for file system events, and polls it where that fails."""

import contextlib
import math
import os
import time
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Final

import anyio

from modhost.core.faults.fault import logger

_QUIET_MS: Final = 30
_LONGEST_BATCH_MS: Final = 1000
_POLL_MS: Final = 200
_LONGEST_POLL_SECONDS: Final = 2.0
_POLL_SHARE: Final = 0.1
"""The largest share of the game's time that polling a large folder may take."""
_RECHECK_SECONDS: Final = 1.1
"""Where watchfiles polls, as on WSL, it misses a second save within the same second."""


async def watch_folder(folder: Path, stop: anyio.Event) -> AsyncGenerator[bool, None]:
    """Yield True after each burst of changes, and False a few times a second in between.

    While the system cannot report changes, every yield is True. Only a comparison of content can
    show what changed: a save by rename looks like a deletion.
    """
    while not stop.is_set():
        try:
            async with contextlib.aclosing(_until_replaced(folder, stop)) as bursts:
                async for has_changed in bursts:
                    yield has_changed
        except Exception as error:  # From a file's name, a link loop, or a system limit.
            logger.debug("%s is polled, since it cannot be watched: %r", folder, error)
        if stop.is_set():
            return
        began = time.monotonic()
        yield True
        pause = min((time.monotonic() - began) / _POLL_SHARE, _LONGEST_POLL_SECONDS)
        with anyio.move_on_after(max(_POLL_MS / 1000, pause)):
            await stop.wait()


async def _until_replaced(folder: Path, stop: anyio.Event) -> AsyncGenerator[bool, None]:
    import watchfiles

    inode, root = folder.stat().st_ino, os.path.realpath(folder)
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
    is_first, recheck_at = True, math.inf
    async with contextlib.aclosing(bursts):
        async for burst in bursts:
            # A new folder may well get the inode of the one that was just deleted.
            if (watchfiles.Change.deleted, root) in burst or folder.stat().st_ino != inode:
                return
            now, has_changed = time.monotonic(), bool(burst) or is_first
            is_due, is_first = now >= recheck_at, False
            if has_changed or is_due:
                recheck_at = now + _RECHECK_SECONDS if has_changed else math.inf
            yield has_changed or is_due
