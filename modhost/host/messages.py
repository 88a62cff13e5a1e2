"""Sending the host's log, scripts' lines and the game's tips to a console."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from modhost.core.faults.log_capture import capture_log
from modhost.core.scheduling.watchdog import WATCHDOG_NAME
from modhost.core.text import mark_lines
from modhost.host.base import BaseHost
from modhost.host.game import HasTips, find_member
from modhost.scripts.waits import Line


@contextmanager
def forward_messages(host: BaseHost[Any], show: Callable[[str, str], None]) -> Iterator[None]:
    """Call `show(text, colour)` with whatever a console would print. Red is a problem."""

    def log(record: logging.LogRecord) -> None:
        if record.threadName == WATCHDOG_NAME:  # The game's thread is stuck, and can draw nothing.
            with suppress(OSError):
                print(record.getMessage(), file=sys.__stderr__, flush=True)
            return
        colour = "cyan" if record.name == "modhost.mods" else "green"
        show(record.getMessage(), "red" if record.levelno > logging.INFO else colour)

    with capture_log("modhost", log, logging.INFO, host=host), ExitStack() as stack:
        lines = host.scripts.on_line.add(lambda run: show(format_line(run.line), ""))
        stack.callback(lines.cancel)
        if (tips := find_member(host.game, HasTips)) is not None:
            tips = tips.add(lambda tip: show(mark_lines("* ", tip), ""))
            stack.callback(tips.cancel)
        yield


def format_line(line: Line) -> str:
    """Format a script's line or menu, marked so that it cannot be mistaken for host output."""
    choices = [f"  {n}. {choice}" for n, choice in enumerate(line.choices, 1)]
    text = f"{line.speaker}: {line.text}" if line.speaker else line.text
    return mark_lines("| ", "\n".join([text, *choices]))
