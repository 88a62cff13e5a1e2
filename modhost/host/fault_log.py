"""Logging faults and mods' own lines."""

import contextlib
import logging
import math
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Final

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.faults.fault import Fault, logger
from modhost.core.limits import Limits
from modhost.core.ownership.hosts import HostScope
from modhost.core.ownership.quota import Quota
from modhost.core.text import format_messages, mark_lines, printable, shorten

mod_logger: Final = logging.getLogger("modhost.mods")

FAULTS_KEPT: Final = 200


class FaultLog:
    """Keeps the recent faults, and logs them and mods' lines at a limited rate."""

    def __init__(self, limits: Limits, scope: HostScope) -> None:
        self._scope = scope
        self.faults: Final[list[Fault]] = []
        self.on_fault: Final = CallbackList("on_fault")
        self.on_loss: Final = CallbackList("on_loss")
        self.echo: Callable[[str, bool], None] | None = None
        """A debugger's. It gets each fault and mod's line, and whether that is a problem."""
        self._limits = limits
        self._collecting: list[list[str]] = []
        self._second_began = -math.inf
        self._lines = Quota(self._current_second)

    def record(self, fault: Fault) -> None:
        self.faults.append(fault)
        del self.faults[:-FAULTS_KEPT]
        if self._admit(fault.mod, 1):
            logger.error("%s", fault, extra={"fault": fault, "host": self._scope.host})
            if self.echo:
                self.echo(str(fault), True)
        self.on_fault.fire(fault)

    def lose(self, mod_id: str, where: str, text: str) -> None:
        """Name something that a restart has lost. To a player that is no fault, but to a test."""
        self.notify(mod_id, f"{where}: {text}" if where else text)
        self.on_loss.fire(Fault(mod_id, where, text))

    def notify(self, mod_id: str, text: str) -> None:
        """Warn of something that is no fault, in the log and in the reply that is being made."""
        line = format_messages(shorten(f"{mod_id}: {text}", self._limits.log_line_length))
        if self._admit(mod_id, 1):
            logger.warning("%s", line, extra={"host": self._scope.host})
            for lines in self._collecting:
                lines.append(line)

    @contextlib.contextmanager
    def collecting(self) -> Iterator[list[str]]:
        """Yield a list that gets the lines of `notify`."""
        self._collecting.append(lines := list[str]())
        try:
            yield lines
        finally:
            self._collecting = [each for each in self._collecting if each is not lines]

    def log(self, mod_id: str, text: str) -> None:
        lines = mark_lines(f"[{printable(mod_id)}] ", shorten(text, self._limits.log_line_length))
        if self._admit(mod_id, lines.count("\n") + 1):
            mod_logger.info("%s", lines, extra={"host": self._scope.host})
            if self.echo:
                self.echo(lines, False)

    def _admit(self, mod_id: str, lines: int) -> bool:
        total, limit = self._lines.spend(lines, mod_id), self._limits.log_lines
        if total - lines <= limit < total:
            problem = self._limits.exceeded("log_lines", "it logs too much, so lines are dropped")
            logger.warning("%s: %s", mod_id, problem)
        return total <= limit

    def _current_second(self) -> float:
        """Return when this second began. It begins with a line, so that a burst counts whole."""
        if (now := monotonic()) - self._second_began >= 1:
            self._second_began = now
        return self._second_began
