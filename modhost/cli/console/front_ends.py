"""Choosing between the game's window, a terminal and a pipe."""

import sys
from contextlib import ExitStack, closing

from modhost import ModError
from modhost.cli.console.console import Console
from modhost.cli.console.pipe import PipeConsole
from modhost.cli.output import warn
from modhost.host.game import SupportsWindow, find_member, open_window


def open_front_end(game: object, stack: ExitStack, *, window: bool, headless: bool) -> Console:
    """Return the game's window if it has one that opens, or else a text console."""
    is_piped = sys.stdin is not None and not sys.stdin.isatty()
    if window or (find_member(game, SupportsWindow) and not (headless or is_piped)):
        try:
            return stack.enter_context(closing(open_window(game)))
        except ModError as error:
            if window:
                raise
            warn(f"playing in the console, as {error}")
    if sys.stdin is None or sys.stdout is None:
        raise ModError("the console has no input or no output. Run it at a terminal or in a pipe.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return PipeConsole()
    from modhost.cli.console.terminal import TerminalConsole

    return TerminalConsole()
