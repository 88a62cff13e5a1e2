"""Where faults and mods' log lines go."""

import logging
from time import monotonic
from typing import Final

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.faults import Fault, logger
from modhost.core.limits import Limits
from modhost.core.text import printable, shorten

mod_logger: Final = logging.getLogger("modhost.mods")

FAULTS_KEPT: Final = 200


class FaultLog:
    def __init__(self, limits: Limits) -> None:
        self.faults: Final[list[Fault]] = []
        self.on_fault: Final = CallbackList("on_fault")
        self._limits = limits
        self._rates: dict[str, tuple[float, int]] = {}

    def record(self, fault: Fault) -> None:
        self.faults.append(fault)
        del self.faults[:-FAULTS_KEPT]
        if self._admit(fault.mod, 1):
            logger.error("%s", fault, extra={"fault": fault})
        self.on_fault.fire(fault)

    def log(self, mod_id: str, text: str) -> None:
        lines = printable(shorten(text, self._limits.log_line_length)).split("\n")
        if self._admit(mod_id, len(lines)):
            # Each line has the prefix, so none can pass for the host's or another mod's.
            mod_logger.info("%s", "\n".join(f"[{printable(mod_id)}] {line}" for line in lines))

    def _admit(self, mod_id: str, lines: int) -> bool:
        now, limit = monotonic(), self._limits.log_lines
        began, before = self._rates.get(mod_id, (now, 0))
        if now - began >= 1:
            began, before = now, 0
        self._rates[mod_id] = began, before + lines
        if before <= limit < before + lines:
            problem = self._limits.exceeded("log_lines", "it logs too much, so lines are dropped")
            logger.warning("%s: %s", mod_id, problem)
        return before + lines <= limit
