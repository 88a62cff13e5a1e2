"""Brings the host's log, scripts' lines and the game's tips to a console."""

import logging
import textwrap
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

from modhost import Host
from modhost.cli.console.dialogue import spoken
from modhost.core.faults import as_logged
from modhost.host.game import HasTips, find_member


class Console(Protocol):
    def show(self, text: str, colour: str = "") -> None:
        """Shows lines as plain text. Mods' code calls this, so it never raises."""

    async def play(self, host: Host[object]) -> None:
        """Runs the player's commands until they leave."""


class _ConsoleHandler(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        colour = "cyan" if record.name == "modhost.mods" else "green"
        self._console.show(record.getMessage(), "red" if record.levelno > logging.INFO else colour)


class _Problems(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.told: deque[str] = deque(maxlen=100)

    def emit(self, record: logging.LogRecord) -> None:
        self.told.append(record.getMessage())


async def reply_to(host: Host[object], line: str) -> str:
    """Runs a line and gives its text, unless that is a mod's problem that the log just showed."""
    logger, problems = logging.getLogger("modhost"), _Problems()
    logger.addHandler(problems)
    try:
        reply = await host.command(line)
    finally:
        logger.removeHandler(problems)
    subject, _, cause = as_logged(reply).partition(": ")
    mod = subject.partition(" ")[0]
    is_told = cause and any(text.startswith(mod) and f": {cause}" in text for text in problems.told)
    return "" if is_told else reply


@contextmanager
def messages_to(console: Console, host: Host[object]) -> Iterator[None]:
    logger, handler = logging.getLogger("modhost"), _ConsoleHandler(console)
    with ExitStack() as undo:
        undo.callback(logger.setLevel, logger.level)
        undo.callback(logger.removeHandler, handler)
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        lines = host.scripts.on_line.add(lambda run: console.show(spoken(run.line)))
        undo.callback(lines.cancel)
        if (tips := find_member(host.game, HasTips)) is not None:
            # Each line is marked, so that a mod's tip cannot pass for the host's words.
            tips = tips.add(lambda tip: console.show(textwrap.indent(tip, "* ")))
            undo.callback(tips.cancel)
        yield
