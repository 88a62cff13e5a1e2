"""How the commands print."""

import os
import sys
from typing import TextIO

import typer

from modhost import printable


def say(text: str, *, err: bool = False) -> None:
    """As plain text, since it may quote a mod."""
    typer.echo(printable(text), err=err)


def warn(text: str) -> None:
    """Print a line on standard error, unless that cannot be written."""
    try:
        say(f"modhost: {text}", err=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Point a stream that failed at the null device, so that no later write or flush fails."""
    with open(os.devnull, "wb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), stream.fileno())


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
