"""`modhost run`."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import typer

from modhost import Host, ModError, printable
from modhost.cli.game import make_game
from modhost.cli.messages import Console, messages_to
from modhost.cli.pipe import Pipe


def run(
    mods: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            show_default="./mods",
            help="The folder of mods.",
        ),
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Play in the console, with no window.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the game and its mods.")] = 0,
) -> None:
    """Play, while mods that you add, edit or delete take effect at once."""
    try:
        host = Host(make_game(), mods or Path("mods"), watch=True, seed=seed)
        asyncio.run(_play(host, _console()))
    except BrokenPipeError:
        raise  # typer ends quietly.
    except (ModError, OSError) as error:
        typer.echo(printable(f"modhost: {error}"), err=True)
        raise typer.Exit(1) from None


def _console() -> Console:
    if sys.stdin is None or sys.stdout is None:
        raise ModError("the console has no input or no output. Run it at a terminal or in a pipe.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Pipe()
    from modhost.cli.terminal import Terminal

    return Terminal()


async def _play(host: Host[object], console: Console) -> None:
    with messages_to(console, host.game):
        async with host:
            await console.play(host)
