"""What a script's thread can be waiting for."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

from modhost.core.expose import expose
from modhost.core.scheduling.task import Task
from modhost.scripts.action_context import ActionContext, Skip
from modhost.services.service import Handler

if TYPE_CHECKING:
    from modhost.core.scheduling.clock import Clock


class Waiting:
    def skip(self, *, forced: bool) -> None:
        """The player asks to skip."""

    def abort(self) -> None:
        """The script has gone on without it."""


@expose
@dataclass(frozen=True)
class Line:
    """What a script shows: a line or, if it has choices, a menu."""

    text: str
    """What is said or, in a menu, the prompt."""
    speaker: str = ""
    """Who says it, or "" for nobody."""
    choices: tuple[str, ...] = ()
    """A menu's choices, in the order that `choose` counts them from 1."""


@dataclass(eq=False)
class Showing(Waiting):
    line: Line
    go_on: Callable[[], None]

    def skip(self, *, forced: bool) -> None:
        if not self.line.choices:
            self.go_on()


class Sleeping(Waiting):
    def __init__(self, clock: Clock, seconds: float, go_on: Callable[[], None]) -> None:
        self._alarm = clock.sleep(seconds, go_on)
        self._go_on = go_on

    def skip(self, *, forced: bool) -> None:
        if not self._alarm.is_over:
            self._alarm.cancel()
            self._go_on()

    def abort(self) -> None:
        self._alarm.cancel()


class _HandlerTask(Task[Any]):
    on_cancel: Callable[[], None] | None = None

    def cancel(self) -> None:
        on_cancel, self.on_cancel = self.on_cancel, None
        if on_cancel is not None and not self.done:
            on_cancel()
        super().cancel()


class Handling(Waiting):
    """One run of a handler. Unless it is aborted, `ended` is told once, of its error or of None.

    `orphaned` is told before that if the handler's mod unloads.
    """

    def __init__(
        self,
        handler: Handler,
        skip: Skip,
        ended: Callable[[BaseException | None], None],
        orphaned: Callable[[], None],
    ) -> None:
        self.context: Final = ActionContext(skip, self._finish)
        self._handler = handler
        self._ended: Callable[[BaseException | None], None] | None = ended
        self._orphaned = orphaned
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
        self._task.then(self._task_ended)  # It claims the error, so a dying one goes unreported.
        if self._ended is None:  # It finished, or was aborted, before it began to wait.
            self._stop_task()

    def skip(self, *, forced: bool) -> None:
        self.context.skip.request(forced=forced)

    def abort(self) -> None:
        if self._ended is not None:
            self._ended = None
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
        self._orphaned()
        ended = self._ended
        self.abort()
        if ended is not None:
            ended(None)

    def _task_ended(self) -> None:
        self._end(self._task.error if self._task else None)

    def _end(self, error: BaseException | None) -> None:
        ended, self._ended = self._ended, None
        if ended is not None:
            self.context.close()
            ended(error)
