"""The debugger of a command that is given `--debug`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from modhost.cli.output import warn
from modhost.core.faults.log_capture import capture_log

if TYPE_CHECKING:
    from modhost.debug.debugger import Debugger


def open_debugger(
    port: int | None, stack: ExitStack, *, can_rewind: bool = False
) -> Debugger | None:
    if port is None:
        return None
    from modhost.debug.debugger import Debugger

    with capture_log("modhost", lambda record: warn(record.getMessage())):
        return stack.enter_context(closing(Debugger(port, can_rewind=can_rewind)))
