"""Tells when something in the mod folder may have changed."""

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
    import watchfiles

    ready.set()  # awatch subscribes before it first suspends, so nothing falls between.
    while not stop.is_set():
        if (identity := _identity(folder)) is None:
            with anyio.move_on_after(_POLL_MS / 1000):
                await stop.wait()
            yield _identity(folder) is not None
            continue
        is_first = True
        async for burst in watchfiles.awatch(
            folder,
            watch_filter=None,
            step=_QUIET_MS,
            debounce=_LONGEST_BATCH_MS,
            rust_timeout=_POLL_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            is_replaced = _identity(folder) != identity
            yield bool(burst) or is_replaced or is_first
            is_first = False
            if is_replaced:
                break


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.is_dir() else None
