"""Dispatching an async hook: its functions start in order and run concurrently."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Iterator
from contextvars import copy_context
from typing import Any, Final, TypeAlias, cast

from modhost.core.dispatch.callbacks import Callback
from modhost.core.dispatch.codegen import define, make_loop
from modhost.core.ownership.owner import current_owner
from modhost.core.scheduling.backends import is_loop_running
from modhost.core.scheduling.clock import ambient_clock, clock_of
from modhost.core.scheduling.eager import BegunCall, begin
from modhost.core.scheduling.future import Future
from modhost.core.scheduling.task import Task

Interruption: TypeAlias = tuple[Callback, Awaitable[Any] | BaseException, Iterator[Callback]]
"""The hook at which inline dispatch stopped, its awaitable or error, and the hooks after it."""

_AT_ONCE: Final = """\
def hook({parameters}):
    _coroutine = _function({parameters})
    if _triggered or not _is_loop_running():
        return _coroutine
    if (_context := _copy_context()).run(_begin, _coroutine, _owner):
        return _BegunCall(_coroutine, _context)
    return _nothing() if _triggered else None
"""


class Batch(Future[None], Coroutine[Any, Any, None]):
    """One running dispatch of an async hook, which is done when all of its hooks are.

    The call starts it, so awaiting it is optional. Cancelling the waiter cancels the batch.
    Hooks run inline until one has to wait. That one gets a task, and the rest start after it.
    It is a `Coroutine`, as the spec's `async def` promises, so it can be passed to a task group.
    """

    def __init__(
        self, run_inline: Callable[..., Interruption | None], arguments: tuple[Any, ...]
    ) -> None:
        super().__init__()
        self.cached: tuple[Callback, ...] = ()
        """The hooks that have yet to start, under the name that the dispatch loop looks for."""
        self._run_inline = run_inline
        self._arguments = arguments
        self._tasks: dict[Task[Any], None] = {}
        self._starting = True
        self._awaited = False
        self._game_error: BaseException | None = None
        self._steps: Coroutine[Any, Any, None] | None = None

    def cancel(self) -> None:
        """Cancel the hooks that are running, and start no others."""
        self.cached = ()
        for task in list(self._tasks):
            task.cancel()

    def waits_for(self) -> Iterable[Future[Any]]:
        return self._tasks

    async def wait(self) -> None:
        self._awaited = True
        for task in self._tasks:
            task.holds_game = True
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

    def resume_from(self, stop: Interruption | None) -> None:
        """Continue from where the dispatch loop stopped."""
        if stop is None:
            self._starting = False
            self._finish_if_idle()
            return
        callback, outcome, unstarted = stop
        self.cached = tuple(unstarted)
        if isinstance(outcome, BaseException):
            self._game_error = self._game_error or outcome
            self._start_more()
        else:
            self._wait_for(callback, outcome)

    def _start_more(self) -> None:
        if (clock := self.clock) and not clock.unparked.isdisjoint(self._tasks):
            # With a step queued, the next hook gets a task, and the event loop's turn comes first.
            clock.soon(lambda: None)
        self.resume_from(self._run_inline(self, *self._arguments) if self.cached else None)

    def _wait_for(self, callback: Callback, rest: Awaitable[Any]) -> None:
        if self.clock is None:
            clocks = (clock_of(each.owner) for each in (callback, *self.cached))
            self.clock = next(filter(None, clocks), None) or ambient_clock()
            if not self.clock.can_run:
                asyncio.run(self._wait_with_no_loop(callback, rest))
                return

        def cancel_if_removed() -> None:
            if task and not callback.active:
                task.cancel()

        if callback.is_async and inspect.iscoroutine(rest):
            # Its body has not begun, and must not if it is removed before its task starts.
            self.clock.soon(cancel_if_removed)
        if task := callback.resume(rest, self.clock):
            self._tasks[task], task.holds_game = None, self._awaited
            task.then(lambda: self._task_ended(task))
        self.clock.soon(self._start_more)

    async def _wait_with_no_loop(self, callback: Callback, rest: Awaitable[Any]) -> None:
        """Run the batch now, since with no host and no event loop nothing could run it later."""
        self._wait_for(callback, rest)
        await self.wait()

    def _task_ended(self, task: Task[Any]) -> None:
        del self._tasks[task]
        try:
            task.result()
        except BaseException as error:
            self._game_error = self._game_error or error
        self._finish_if_idle()

    def _finish_if_idle(self) -> None:
        if self._starting or self._tasks:
            return
        self._arguments = ()
        if self._game_error is None:
            self.finish(None)
            return
        if self.clock is not None and not self._awaited:
            self.clock.crash(self._game_error)
        self.fail(self._game_error)


_NOTHING: Final = cast(Generator[Any, Any, None], iter(()))


class _Finished(Batch):
    """What a dispatch returns if no hook had to wait."""

    def __await__(self) -> Generator[Any, Any, None]:
        return _NOTHING


FINISHED: Final = _Finished(lambda: None, ())
FINISHED.finish(None)


def beginning_at_once(function: Callable[..., Any], parameters: str) -> Callable[..., Any]:
    """Return a hook that runs a mod's `async def` without a task, until it needs one.

    It has a context of its own, as in a task. It keeps a task's place in the order too: while
    steps are queued before it or by it, it leaves the rest of its batch to the clock.
    """
    if (clock := clock_of(owner := current_owner())) is None or owner.uses_event_loop:
        return function

    return define(
        "hook",
        _AT_ONCE.format(parameters=parameters),
        _function=function,
        _triggered=clock.triggered,
        _is_loop_running=is_loop_running,
        _copy_context=copy_context,
        _begin=begin,
        _owner=owner,
        _BegunCall=BegunCall,
        _nothing=_nothing,
    )


async def _nothing() -> None:
    pass


def inline_loop(name: str, parameters: str) -> Callable[..., Interruption | None]:
    """Return a loop that runs hooks until one waits, or one of the game's raises."""
    return make_loop(
        name,
        parameters,
        "if (_rest := _fn({arguments})) is not None and _is_awaitable(_rest): "
        "return _callback, _rest, _callbacks",
        before="_callbacks = iter(_callbacks)",
        on_error="if _is_game_error(_callback, _error): return _callback, _error, _callbacks",
        names={"_is_awaitable": inspect.isawaitable, "_is_game_error": _is_game_error},
    )


def _is_game_error(callback: Callback, error: BaseException) -> bool:
    """Report a mod's error as a fault, and return whether it is the game's instead."""
    if callback.owner.is_mod:
        callback.failed(error)
    return not callback.owner.is_mod
