"""What a script's thread can wait for."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost.core.exposure.expose import expose
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future, PlayerInput, current_task
from modhost.core.scheduling.sleep import Sleep
from modhost.core.scheduling.task import Task
from modhost.scripts.action_context import ActionContext, SkipControl
from modhost.scripts.changes import ChangeTracker
from modhost.scripts.handlers import ActionHandler


class ThreadWait:
    """What a thread waits for. The base class serves for its turn, and for the end of a save."""

    def __init__(self, future: Future[Any] | None = None) -> None:
        self.future = future
        """What it depends on, if that is known."""

    def skip(self, *, forced: bool) -> None:
        """Handle a request to skip."""

    def abort(self) -> None:
        """Stop waiting, because the thread was cancelled."""


@expose
@dataclass(frozen=True)
class Line:
    """What a script shows: a line or, if it has choices, a menu."""

    text: str
    """What is said or, in a menu, the prompt."""
    speaker: str = ""
    """Who says it, or "" for no speaker."""
    choices: tuple[str, ...] = ()
    """A menu's choices, in the order that `choose` counts them from 1."""


class LineWait(ThreadWait):
    """Waits for the player to advance past a line, or to choose from a menu."""

    def __init__(self, line: Line, resume: Callable[[], None]) -> None:
        super().__init__(PlayerInput())
        self.line: Final = line
        self._resume = resume

    def skip(self, *, forced: bool) -> None:
        if not self.line.choices:
            self._resume()


class TimerWait(ThreadWait):
    """Waits for game time."""

    def __init__(self, clock: Clock, seconds: float, resume: Callable[[], None]) -> None:
        self._sleep = Sleep(clock, seconds, wake=resume)
        super().__init__(self._sleep)

    def skip(self, *, forced: bool) -> None:
        self._sleep.alarm.fire_early()

    def abort(self) -> None:
        self._sleep.alarm.cancel()


class _HandlerTask(Task[Any]):
    """A task that calls `on_cancel` when it is cancelled, as by its mod's unload."""

    on_cancel: Callable[[], None] | None = None
    changes: ChangeTracker

    @property
    def delegates(self) -> bool:
        """Whether it waits for another task, whose changes then count as its own."""
        needed = self.dependencies([self])
        return any(isinstance(each, Task) and each is not self for each in needed)

    def _step(self, advance: Callable[[Any], Any], value: Any) -> Any:
        if self.cancelled:
            return super()._step(advance, value)
        self.changes.start()
        request = super()._step(advance, value)
        if not (self.cancelled or self.delegates):
            self.changes.stop()
        return request

    def cancel(self) -> None:
        on_cancel, self.on_cancel = self.on_cancel, None
        if on_cancel is not None and not self.done:
            on_cancel()
        super().cancel()


class HandlerWait(ThreadWait):
    """Waits for a handler. Unless aborted, it calls `on_end` once, with the error or None.

    If the handler's mod unloads, it calls `on_unload` before that.
    """

    def __init__(
        self,
        handler: ActionHandler,
        skip: SkipControl,
        changes: ChangeTracker,
        on_end: Callable[[BaseException | None], None],
        on_unload: Callable[[], None],
    ) -> None:
        super().__init__()
        self.context: Final = ActionContext(skip, self._finish)
        self._handler = handler
        self._changes = changes
        self._on_end: Callable[[BaseException | None], None] | None = on_end
        self._on_unload = on_unload
        self.task: _HandlerTask | None = None
        """The task in which the handler waits, or None before its first wait."""

    @property
    def is_half_done(self) -> bool:
        """Whether it has changed something and has not ended, so that it cannot start again."""
        return self._on_end is not None and self._changes.has_changed()

    def start(self, args: tuple[Any, ...], clock: Clock) -> None:
        self._changes.start()
        if self._on_end is None:  # A service's `serialize` ended the script.
            return
        try:
            arguments, keywords = self._handler.bind(args)
            result = self._handler.invoke((self.context, *arguments), keywords)
            if inspect.isawaitable(result):
                self.future = self.task = _HandlerTask(result, self._handler, clock)
        except (Exception, SystemExit) as error:
            self._end(error)
            return
        if self.task is None:
            self._end(None)
            return
        self.task.on_cancel, self.task.changes = self._cancelled, self._changes
        self.task.then(self._task_ended)  # This claims errors, even those after an abort.
        if self._on_end is None:  # It finished, or was aborted, before it began to wait.
            self._stop_task()
        else:
            self._changes.stop()

    def skip(self, *, forced: bool) -> None:
        task = self.task
        if task is None or task is current_task() or task.delegates:  # It is tracking already.
            self.context.skip.request(forced=forced)
            return
        self._changes.start()
        self.context.skip.request(forced=forced)
        if self._on_end is not None:
            self._changes.stop()

    def abort(self) -> None:
        if self._on_end is not None:
            self._on_end = None
            self.context.signal.abort()
            self.context.close()
            self._stop_task()

    def _finish(self) -> None:
        self._stop_task()
        self._end(None)

    def _stop_task(self) -> None:
        if self.task is not None:
            self.task.on_cancel = None
            self.task.cancel()

    def _cancelled(self) -> None:
        self._on_unload()
        on_end = self._on_end
        self.abort()
        if on_end is not None:
            on_end(None)

    def _task_ended(self) -> None:
        self._end(self.task.error if self.task else None)

    def _end(self, error: BaseException | None) -> None:
        on_end, self._on_end = self._on_end, None
        if on_end is not None:
            self.context.close()
            on_end(error)
