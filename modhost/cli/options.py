"""The options that commands share, and how each of them ends on a user's mistake."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Final

import typer

from modhost import ModError
from modhost.cli.output import warn

DEFAULT_MODS: Final = Path("mods")

Mods = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        file_okay=False,
        show_default="./mods",
        help="The folder of mods.",
    ),
]
NewMods = Annotated[
    Path,
    typer.Option("--mods", metavar="DIR", file_okay=False, help="The folder of mods, new or not."),
]
Game = Annotated[
    str, typer.Option(metavar="MODULE:FACTORY", help="The game: what to call to make a new one.")
]
RecordingFile = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="A recording. The default is the last run.")
]
NoPython = Annotated[bool, typer.Option("--no-python", help="Run no Python mod at all.")]


@contextmanager
def reporting(status: int = 1) -> Iterator[None]:
    """A mistake becomes one line and an exit status. The log shows only where a command asks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    logger, silence = logging.getLogger("modhost"), logging.NullHandler()
    logger.addHandler(silence)
    try:
        yield
    except BrokenPipeError:
        raise  # typer ends quietly.
    except (ModError, OSError) as error:
        warn(str(error))
        raise typer.Exit(status) from None
    finally:
        logger.removeHandler(silence)
