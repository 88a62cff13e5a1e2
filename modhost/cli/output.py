"""Printing messages and errors."""

import functools
import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

import typer

from modhost import ModError
from modhost.cli.mod_prints import mark_mods_prints
from modhost.core.faults.log_capture import capture_log
from modhost.core.text import format_messages


def say(*messages: str, err: bool = False) -> None:
    """Print messages, which may quote a mod, each from the start of a line."""
    typer.echo(format_messages(*messages), err=err)


def warn(text: str) -> None:
    """Print a line on standard error, unless that cannot be written."""
    try:
        say(f"modhost: {text}", err=True)
    except OSError:
        discard(sys.stderr)


def report_errors(command: Callable[..., None], status: int = 1) -> Callable[..., None]:
    """Wrap a command so that a user's mistake prints one line and exits with `status`."""

    @functools.wraps(command)
    @capture_log("modhost", lambda record: None)  # The log is shown only if the command shows it.
    def run(**arguments: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            with mark_mods_prints():
                command(**arguments)
        except BrokenPipeError:
            raise  # typer exits quietly.
        except (ModError, OSError) as error:
            warn(str(error))
            raise typer.Exit(status) from None

    return run


def discard(stream: TextIO) -> None:
    """Point a stream that failed at the null device, so that no later write or flush fails."""
    with open(os.devnull, "wb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), stream.fileno())


def pluralize(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
