"""What a script's thread can wait for."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost.core.expose import expose
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.task import Task
from modhost.scripts.action_context import ActionContext, SkipControl
from modhost.scripts.handlers import ActionHandler


class ThreadWait:
    """What a thread waits for. The base class is used while it waits for its turn."""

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


@dataclass(eq=False)
class LineWait(ThreadWait):
    """Waits for the player to advance past a line, or to choose from a menu."""

    line: Line
    resume: Callable[[], None]

    def skip(self, *, forced: bool) -> None:
        if not self.line.choices:
            self.resume()


class TimerWait(ThreadWait):
    """Waits for game time."""

    def __init__(self, clock: Clock, seconds: float, resume: Callable[[], None]) -> None:
        self._alarm = clock.sleep(seconds, resume)
        self._resume = resume

    def skip(self, *, forced: bool) -> None:
        if not self._alarm.is_over:
            self._alarm.cancel()
            self._resume()

    def abort(self) -> None:
        self._alarm.cancel()


class _HandlerTask(Task[Any]):
    """A task that calls `on_cancel` when it is cancelled, as by its mod's unload."""

    on_cancel: Callable[[], None] | None = None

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
        on_end: Callable[[BaseException | None], None],
        on_unload: Callable[[], None],
    ) -> None:
        self.context: Final = ActionContext(skip, self._finish)
        self._handler = handler
        self._on_end: Callable[[BaseException | None], None] | None = on_end
        self._on_unload = on_unload
        self._task: _HandlerTask | None = None

    def start(self, args: tuple[Any, ...], clock: Clock) -> None:
        try:
            arguments, keywords = self._handler.bind(args)
            result = self._handler.invoke((self.context, *arguments), keywords)
            if inspect.isawaitable(result):
                self._task = _HandlerTask(result, self._handler, clock)
        except (Exception, SystemExit) as error:
            self._end(error)
            return
        if self._task is None:
            self._end(None)
            return
        self._task.on_cancel = self._cancelled
        self._task.then(self._task_ended)  # This claims errors, even those after an abort.
        if self._on_end is None:  # It finished, or was aborted, before it began to wait.
            self._stop_task()

    def skip(self, *, forced: bool) -> None:
        self.context.skip.request(forced=forced)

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
        if self._task is not None:
            self._task.on_cancel = None
            self._task.cancel()

    def _cancelled(self) -> None:
        self._on_unload()
        on_end = self._on_end
        self.abort()
        if on_end is not None:
            on_end(None)

    def _task_ended(self) -> None:
        self._end(self._task.error if self._task else None)

    def _end(self, error: BaseException | None) -> None:
        on_end, self._on_end = self._on_end, None
        if on_end is not None:
            self.context.close()
            on_end(error)
