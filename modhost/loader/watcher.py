"""Tells when something in the mod folder has changed."""

from collections.abc import AsyncGenerator, Callable
from pathlib import Path
from typing import Final

import anyio

_QUIET_MS: Final = 30
_LONGEST_BATCH_MS: Final = 1000
_FOLDER_POLL_SECONDS: Final = 0.25


async def changes(folder: Path, on_ready: Callable[[], object]) -> AsyncGenerator[None, None]:
    """Yields after each burst of changes. Which they were is for a comparison of content to say."""
    import watchfiles

    while True:
        if not folder.is_dir():
            on_ready()
            while not folder.is_dir():
                await anyio.sleep(_FOLDER_POLL_SECONDS)
            yield
        on_ready()  # awatch subscribes before it first suspends, so nothing falls between.
        async for _ in watchfiles.awatch(folder, step=_QUIET_MS, debounce=_LONGEST_BATCH_MS):
            yield
            if not folder.is_dir():
                break
