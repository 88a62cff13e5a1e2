"""The console for piped input."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from typing import Final, TextIO

import typer

from modhost import Host, printable
from modhost.cli.console.console import run_command, skip_title
from modhost.cli.output import discard, warn

_READ_LENGTH: Final = 1_000_000
"""Longer than any line that the host accepts, so one that is cut here is still refused."""
_MAX_PAUSE_SECONDS: Final = 10.0


class PipeConsole:
    """A console that runs each input line to its end, on simulated time."""

    def __init__(self) -> None:
        self._broken: BrokenPipeError | None = None
        self._has_lost_output = False

    def show(self, text: str, colour: str = "") -> None:
        self._write(f"{printable(text)}\n")

    def _write(self, text: str) -> None:
        try:
            print(text, end="", flush=True)
        except BrokenPipeError as error:
            self._broken = error
        except OSError as error:
            self._has_lost_output = True
            discard(sys.stdout)
            warn(f"the output cannot be written: {error.strerror}. The game continues without it.")

    async def play(self, host: Host[object]) -> None:
        await skip_title(host)
        host.store.asks = False
        # Not sys.stdin, which Python cannot close at exit while a thread is still reading it.
        source = open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        while not (host.quit_requested or self._broken) and (line := await _next_line(source)):
            before = _script_lines(host)
            if reply := await run_command(host, line.rstrip("\n")):
                self.show(reply)
            if _script_lines(host) != before:
                await _play_to_next_line(host)
            self._write("")  # Flushes what a Python mod printed.
        if self._broken:
            raise self._broken
        if self._has_lost_output:
            raise typer.Exit(1)


def _script_lines(host: Host[object]) -> object:
    return [(run, run.line) for run in host.scripts.running.values()]


async def _play_to_next_line(host: Host[object]) -> None:
    """Tick through a script's pause, as part of the command that caused it."""
    deadline = host.clock.now + _MAX_PAUSE_SECONDS
    while (run := host.scripts.current) and run.state == "waiting" and host.clock.now < deadline:
        await host.tick()


async def _next_line(source: TextIO) -> str:
    """Read a line in a daemon thread. A pool's thread would block Ctrl-C on a silent pipe."""
    result: Future[str] = Future()
    result.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line = rest = source.readline(_READ_LENGTH)
            while rest and not rest.endswith("\n"):
                rest = source.readline(_READ_LENGTH)
            result.set_result(line)
        except OSError as error:
            result.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(result)
