"""One dispatch of an async hook: all start in order, run side by side, and the last ends it."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Coroutine, Generator, Iterator, Sequence
from typing import Any, Final

from modhost.core import runaway
from modhost.core.callbacks import Callback, CallbackList
from modhost.core.clock import ambient_clock
from modhost.core.future import Future
from modhost.core.running import this_thread
from modhost.core.task import Task


class Batch(Future[None], Coroutine[Any, Any, None]):
    """Started by the call. Awaiting it is optional; cancelling the waiter cancels the batch.

    Hooks run inline until one has to wait. That one gets a task, and the rest start behind it.
    It is a `Coroutine`, as the spec's `async def` promises, so it can be given to a task group.
    """

    def __init__(self, callbacks: Sequence[Callback], arguments: tuple[Any, ...]) -> None:
        super().__init__()
        self._callbacks = callbacks
        self._arguments = arguments
        self._unstarted: Iterator[Callback] = iter(callbacks)
        self._tasks: dict[Task[Any], None] = {}
        self._starting = True
        self._awaited = False
        self._game_error: BaseException | None = None
        self._steps: Coroutine[Any, Any, None] | None = None

    def cancel(self) -> None:
        self._unstarted = iter(())
        for task in list(self._tasks):
            task.cancel()

    def waits_for_caller(self) -> bool:
        return any(task.waits_for_caller() for task in self._tasks)

    async def wait(self) -> None:
        self._awaited = True
        try:
            await super().wait()
        finally:
            self.cancel()

    def __await__(self) -> Generator[Any, Any, None]:
        return self.wait().__await__()

    def send(self, value: Any) -> Any:
        if self.done and self._steps is None:
            raise StopIteration(self.result())
        self._steps = self._steps or self.wait()
        return self._steps.send(value)

    def throw(self, error: Any, *legacy: Any) -> Any:
        if self._steps is None:
            self.cancel()
            raise error
        return self._steps.throw(error)

    def close(self) -> None:
        if self._steps is not None:
            self._steps.close()

    def _start_more(self) -> None:
        """Starts hooks up to the first that waits."""
        running, arguments = this_thread.running, self._arguments
        caller, depth = running.caller, running.depth
        waiting = None
        running.depth = depth + 1
        try:
            for callback in self._unstarted:
                running.caller = callback
                try:
                    result = callback.fn(*arguments)
                except BaseException as error:
                    self._failed(callback, error)
                else:
                    if result is not None and inspect.isawaitable(result):
                        waiting = callback, result
                        break
        finally:
            running.caller, running.depth = caller, depth
        if waiting is not None:
            self._wait_for(*waiting)
        else:
            self._starting = False
            self._finish_if_idle()

    def _wait_for(self, callback: Callback, rest: Awaitable[Any]) -> None:
        if self.clock is None:
            clocks = (each.owner.clock for each in self._callbacks)
            self.clock = next(filter(None, clocks), None) or ambient_clock()
            if not self.clock.can_run:
                return asyncio.run(self._wait_with_no_loop(callback, rest))
        if inspect.iscoroutinefunction(callback.function):
            # Its body has not begun, and must not if it is removed before the clock gets to it.
            self.clock.soon(lambda: task.cancel() if task and not callback.active else None)
        if task := callback.resume(rest, self.clock):
            self._tasks[task] = None
            task.then(lambda: self._task_ended(task))
        return self.clock.soon(self._start_more)

    async def _wait_with_no_loop(self, callback: Callback, rest: Awaitable[Any]) -> None:
        """With no host and no event loop, nothing could run the batch later: run it now."""
        self._wait_for(callback, rest)
        await self.wait()

    def _task_ended(self, task: Task[Any]) -> None:
        del self._tasks[task]
        try:
            task.result()
        except BaseException as error:
            self._game_error = self._game_error or error
        self._finish_if_idle()

    def _failed(self, callback: Callback, error: BaseException) -> None:
        try:
            callback.failed(error)
        except BaseException:
            self._game_error = self._game_error or error

    def _finish_if_idle(self) -> None:
        if self._starting or self._tasks:
            return None
        self._arguments = self._callbacks = ()
        if self._game_error is None:
            return self.finish(None)
        if self.clock is not None and not self._awaited:
            self.clock.crash(self._game_error)
        return self.fail(self._game_error)


FINISHED: Final = Batch((), ())
"""What a dispatch with no hooks returns."""
FINISHED._start_more()


def start_batch(hooks: CallbackList, arguments: tuple[Any, ...]) -> Batch:
    callbacks: Sequence[Callback] = hooks.cached or hooks.sort()
    running = this_thread.running
    if not running.depth:
        running.dispatches += 1
    if running.depth >= running.guard_depth:
        callbacks = runaway.admit(running, callbacks)
    batch = Batch(callbacks, arguments)
    batch._start_more()
    if batch.done:
        batch.result()  # The game's own error reaches even a caller that does not await.
    return batch
