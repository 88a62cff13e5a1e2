"""Runs the watcher for as long as a host is open."""

import contextlib
from pathlib import Path

import anyio

from modhost.core.scheduling.clock import Clock
from modhost.host.operations import Rescan
from modhost.host.requests.runner import Runner
from modhost.loader.watching.watcher import watch_folder


class WatchTask:
    """Rescans the mod folder whenever the watcher reports a change."""

    def __init__(self, clock: Clock, runner: Runner, folder: Path) -> None:
        self._clock = clock
        self._runner = runner
        self._folder = folder
        self._stop = anyio.Event()
        self._ready = anyio.Event()
        self._ended = anyio.Event()

    async def start(self) -> None:
        self._clock.backend.start(self._watch)
        await self._ready.wait()

    async def stop(self) -> None:
        self._stop.set()
        await self._ended.wait()

    async def _watch(self) -> None:
        self._ready.set()  # The watcher subscribes before it first suspends, so it misses nothing.
        try:
            async with contextlib.aclosing(watch_folder(self._folder, self._stop)) as bursts:
                async for has_changed in bursts:
                    if has_changed or self._runner.lifecycle.repository.needs_polling:
                        await self._runner.do(Rescan(debounce=True))
        except Exception as error:
            self._clock.crash(error)
        finally:
            self._ended.set()
