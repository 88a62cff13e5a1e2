"""What the player asks of the host through the overlay. Each begins between two ticks."""

from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast

from modhost import Host, ModError, Task
from modhost.pygame.overlay.messages import Messages
from modhost.pygame.overlay.words import AnyHost, words_of

Job: TypeAlias = Callable[[], Awaitable[Any]]


class Requests:
    """Two queues: typed lines run one after another, and the rest start one a tick."""

    def __init__(self, host: AnyHost, messages: Messages) -> None:
        # A SyncHost's own methods would block, so those of Host are called on either kind.
        self._host = cast(Host[Any], host)
        self._messages, self._t = messages, words_of(host)
        self._due: deque[Job] = deque()
        self._typed: deque[Job] = deque()
        self._running: Task[Any] | None = None
        self._is_stopping = False
        self._started_at = -1

    def advance(self) -> None:
        """Start one request. With two in a tick, a replay might run them in another order."""
        host, running = self._host, self._running
        if self._started_at == host.clock.ticks:
            return
        if self._is_stopping and running:
            running.cancel()
        elif self._due:
            host.start(self._due.popleft())
        elif self._typed and (running is None or running.done):
            self._running = host.start(self._typed.popleft())
        else:
            self._is_stopping = False
            return
        self._started_at, self._is_stopping = host.clock.ticks, False

    def send(self, line: str, show: Callable[[str], object]) -> None:
        """Run a console line, and `show` its reply if it has one."""
        self._due.append(partial(self._command, line, show))

    def type(self, line: str) -> None:
        self._typed.append(partial(self._command, line, self._messages.add))

    def stop_typed(self) -> None:
        """Drop the typed lines that wait, and cancel the running one."""
        self._typed.clear()
        self._is_stopping = True

    def perform(self, operation: Callable[[], Awaitable[str | None]]) -> None:
        """Run an operation, and show its result or its error as a toast."""

        async def job() -> None:
            try:
                if news := await operation():
                    self._messages.toasts.add(news)
            except (ModError, OSError) as error:
                self._messages.toasts.add(str(error), "red")

        self._due.append(job)

    def switch(self, id: str, on: bool) -> None:
        self.perform(partial(Host.enable if on else Host.disable, self._host, id))

    def install(self, path: Path) -> None:
        self.perform(partial(self._install, path))

    async def _install(self, path: Path) -> str:
        record = self._host.mods[await Host.install(self._host, path)]
        if record.problem:
            state = self._t(f"state-{record.state}")
            text = self._t("installed-but", id=record.id, state=state, problem=record.problem)
            if record.awaits_build:
                return text
            raise ModError(text)
        has_full_rights = record.language == "python" and not record.sandboxed
        return self._t("installed-python" if has_full_rights else "installed", id=record.id)

    async def _command(self, line: str, show: Callable[[str], object]) -> None:
        if reply := await Host.command(self._host, line):
            show(reply)
