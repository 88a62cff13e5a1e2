"""Sending the host's log, scripts' lines and the game's tips to a console."""

import logging
import sys
import textwrap
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Protocol

from modhost import Host, Line
from modhost.core.faults import as_logged
from modhost.core.log_capture import capture_log
from modhost.core.watchdog import WATCHDOG_NAME
from modhost.host.game import HasTips, find_member


class Console(Protocol):
    """A front end of `modhost run`: a terminal, a pipe or the game's window."""

    def show(self, text: str, colour: str = "") -> None:
        """Show lines as plain text. Mods' code calls this, so it must not raise."""

    async def play(self, host: Host[object]) -> None:
        """Run the player's commands until they quit."""


async def run_command(host: Host[object], line: str) -> str:
    """Run a line and return its reply, or "" if that is a problem that the log has just shown."""
    problems: deque[str] = deque(maxlen=100)
    shown: deque[str] = deque(maxlen=100)

    def note(record: logging.LogRecord) -> None:
        shown.append(record.getMessage())
        if record.levelno >= logging.WARNING:
            problems.append(record.getMessage())

    with capture_log("modhost", note, logging.INFO):
        first, *rest = (await host.command(line)).split("\n")
    reply = "\n".join([first, *(each for each in rest if each not in shown)])
    subject, _, cause = as_logged(reply).partition(": ")
    mod = subject.partition(" ")[0]
    was_logged = cause and any(text.startswith(mod) and f": {cause}" in text for text in problems)
    return "" if was_logged else reply


@contextmanager
def forward_messages(console: Console, host: Host[object]) -> Iterator[None]:
    def show(record: logging.LogRecord) -> None:
        if record.threadName == WATCHDOG_NAME:  # The game's thread is stuck, and can draw nothing.
            with suppress(OSError):
                print(record.getMessage(), file=sys.__stderr__, flush=True)
            return
        colour = "cyan" if record.name == "modhost.mods" else "green"
        console.show(record.getMessage(), "red" if record.levelno > logging.INFO else colour)

    with capture_log("modhost", show, logging.INFO), ExitStack() as stack:
        lines = host.scripts.on_line.add(lambda run: console.show(format_line(run.line)))
        stack.callback(lines.cancel)
        if (tips := find_member(host.game, HasTips)) is not None:
            # Each line is marked, so that a mod's tip cannot be mistaken for the host's output.
            tips = tips.add(lambda tip: console.show(textwrap.indent(tip, "* ")))
            stack.callback(tips.cancel)
        yield


def format_line(line: Line) -> str:
    """Format a script's line or menu, marked so that it cannot be mistaken for host output."""
    choices = [f"  {n}. {choice}" for n, choice in enumerate(line.choices, 1)]
    text = f"{line.speaker}: {line.text}" if line.speaker else line.text
    return textwrap.indent("\n".join([text, *choices]), "| ", lambda _: True)
