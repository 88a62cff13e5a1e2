"""Running what a host is asked to do from outside: ticks, console lines and operations."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

import anyio
import anyio.lowlevel

from modhost.core.errors import ModError
from modhost.core.ownership.hosts import entered
from modhost.core.ownership.owner import current_owner
from modhost.core.scheduling.clock import checked_seconds
from modhost.core.scheduling.future import current_task
from modhost.core.scheduling.task import Task
from modhost.host.lifecycle.job_queue import Job
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.operations import Operation, UseSandbox
from modhost.host.saves.saves import Saves
from modhost.host.state import HostState

if TYPE_CHECKING:
    from modhost.host.recording.recorder import Recorder

STEP: Final = 1 / 60
"""The fixed time step of `run`, the console and the window."""

_IO_POLL_SECONDS: Final = 0.001
_HELD_POLL_SECONDS: Final = 0.003
"""Slows game time while a hook waits for real I/O, so that it gets over 10 real seconds."""


class Runner:
    """The single entrance to a running host, and so the place where input is recorded."""

    def __init__(self, host: HostState, lifecycle: Lifecycle) -> None:
        self.lifecycle: Final = lifecycle
        self.saves: Final = Saves(host.snapshots)
        self.recorder: Recorder | None = None
        self.is_open = False
        self._host = host

    async def tick(self, dt: float) -> None:
        self.require_open()
        await anyio.lowlevel.checkpoint()
        if self.lifecycle.rights.pending and self.lifecycle.rights.has_finished():
            await self.do(UseSandbox())
        outer_hosts = self._host.clock.host.begin_call()
        try:
            if self.recorder is not None:
                self.recorder.before_tick(checked_seconds(dt))
            await self._host.tick(dt)
        finally:
            if outer_hosts is not None:
                entered.set(outer_hosts)

    def start(self, fn: Callable[..., Any], *args: Any) -> Task[Any]:
        self.require_open()
        return self._host.clock.start(_call(fn, args))

    async def run(self, fn: Callable[..., Any], *args: Any) -> Any:
        if current_task() is not None:  # Something else is ticking.
            return await _call(fn, args)
        clock, task = self._host.clock, self.start(fn, *args)
        task.then(lambda: None)  # Claims its error, which would otherwise come out of a tick.
        try:
            await clock.run_pending()
            await clock.settle()
            while not task.done:
                if self._host.held_actions.waits_for_io(task):
                    await anyio.sleep(_HELD_POLL_SECONDS)
                elif clock.waits_for_io:
                    await anyio.sleep(_IO_POLL_SECONDS)
                if not task.done:
                    await self.tick(STEP)
        finally:
            task.cancel()
        self._host.persistent.collect_all()
        return task.result()

    async def command(self, line: str) -> str:
        commands = self._host.commands
        if (recorder := await self._recorder_between_ticks()) and commands.is_gameplay(line):
            return await recorder.command(line, lambda: commands.run(line))
        return await commands.run(line)

    async def do(self, operation: Operation, then: Callable[[], object] = lambda: None) -> Any:
        """Run an operation, and call `then` before anything else can run."""
        self.require_open()

        async def run() -> Any:
            try:
                return await operation.run(self.lifecycle, self.saves)
            finally:
                then()
                self._host.persistent.collect_all()

        job: Job = run
        recorder = await self._recorder_between_ticks()
        if not self._host.inputs.are_replayed:
            operation.check(self._host)
        if recorder:
            job = functools.partial(recorder.operation, operation, job)
        return await self.lifecycle.jobs.run(job)

    async def close(self) -> None:
        """End the recording, and then every mod, script and task."""
        host, self.is_open, self._host.is_closing = self._host, False, True
        try:
            await host.clock.run_pending()
            if self.recorder is not None:
                self.recorder.close()
        finally:
            await self.lifecycle.jobs.run(self.lifecycle.reconciler.stop_all)
            host.scripts.stop_all()
            await host.clock.close(host.limits.cancel_seconds)

    async def _recorder_between_ticks(self) -> "Recorder | None":
        """Wait for the tick to end and return the recorder.

        Return None for a mod's request, which the mod repeats on replay.
        """
        if current_owner().is_mod:
            return None
        await self._host.between_ticks()
        return self.recorder

    def require_open(self) -> None:
        if not self.is_open:
            raise ModError("the host is not running. Enter it first, with 'with' or 'async with'.")
        self._host.clock.check_loop()


async def _call(fn: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    if not callable(fn):
        if inspect.iscoroutine(fn):
            fn.close()
        raise ModError("pass the function and its arguments, without calling it: run(fn, *args).")
    result = fn(*args)
    return await result if inspect.isawaitable(result) else result
