"""What the front ends of `modhost run` have in common."""

import logging
from collections import deque
from typing import Protocol

from modhost import Host
from modhost.core.faults.log_capture import capture_log
from modhost.core.text import format_messages, mark_lines
from modhost.host.game import SupportsView, find_member


class Console(Protocol):
    """A front end of `modhost run`: a terminal, a pipe or the game's window."""

    def show(self, text: str, colour: str = "") -> None:
        """Show lines as plain text. Mods' code calls this, so it must not raise."""

    async def play(self, host: Host[object]) -> None:
        """Run the player's commands until they quit."""


async def skip_title(host: Host[object]) -> None:
    """Begin a game if none is going, since a text console has no title screen."""
    if not host.in_game:
        await host.new_game()


def view_of(game: object) -> list[tuple[str, str]]:
    return list(view()) if (view := find_member(game, SupportsView)) else []


async def run_command(host: Host[object], line: str) -> str:
    """Run a line and return its reply, or "" if that is a problem that the log has just shown."""
    problems: deque[str] = deque(maxlen=100)
    shown: deque[str] = deque(maxlen=100)

    def note(record: logging.LogRecord) -> None:
        shown.append(record.getMessage())
        if record.levelno >= logging.WARNING:
            problems.append(record.getMessage())

    is_gameplay = host.commands.is_gameplay(line)
    with capture_log("modhost", note, logging.INFO, host=host):
        first, *rest = (await host.command(line)).split("\n")
    reply = "\n".join([first, *(each for each in rest if each not in shown)])
    subject, _, cause = format_messages(reply).partition(": ")
    mod = subject.partition(" ")[0]
    was_logged = cause and any(text.startswith(mod) and f": {cause}" in text for text in problems)
    if was_logged or not reply:
        return ""
    # Any part of a reply in play may be a mod's text. The host's other commands format their own.
    is_plain = reply[0].isalnum() and "\n" not in reply
    if not is_gameplay or is_plain or reply == "".join(text for _, text in view_of(host.game)):
        return reply
    return mark_lines("  ", reply)
