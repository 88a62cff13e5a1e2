"""Tells when something in the mod folder has changed."""

from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Final

import anyio

_QUIET_MS: Final = 30
_LONGEST_BATCH_MS: Final = 1000
_FOLDER_POLL_SECONDS: Final = 0.25


async def changes(
    folder: Path, ready: anyio.Event, stop: anyio.Event
) -> AsyncGenerator[None, None]:
    """Yields after each burst of changes. Which they were is for a comparison of content to say."""
    import watchfiles

    ready.set()  # awatch subscribes before it first suspends, so nothing falls between.
    while not stop.is_set():
        if not folder.is_dir():
            with anyio.move_on_after(_FOLDER_POLL_SECONDS):
                await stop.wait()
            if folder.is_dir():
                yield
            continue
        async for _ in watchfiles.awatch(
            folder, step=_QUIET_MS, debounce=_LONGEST_BATCH_MS, stop_event=stop
        ):
            yield
            if not folder.is_dir():
                break
