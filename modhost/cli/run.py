"""`modhost run`."""

import asyncio
import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from modhost import Host, ModError
from modhost.cli.game import DEFAULT_GAME, make_game
from modhost.cli.last_run import keeping_last_run
from modhost.cli.messages import Console, messages_to
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, reporting
from modhost.cli.pipe import Pipe


def run(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    headless: Annotated[
        bool, typer.Option("--headless", help="Play in the console, with no window.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the game and its mods.")] = 0,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Record to this file, not to the per-user folder."),
    ] = None,
) -> None:
    """Play, while mods that you add, edit or delete take effect at once."""
    with reporting():
        root, console = make_game(game), _console()
        with contextlib.nullcontext(record) if record else keeping_last_run() as recording:
            host = Host(
                root,
                mods or DEFAULT_MODS,
                watch=True,
                seed=seed,
                python=not no_python,
                record=recording,
            )
            asyncio.run(_play(host, console))


def _console() -> Console:
    if sys.stdin is None or sys.stdout is None:
        raise ModError("the console has no input or no output. Run it at a terminal or in a pipe.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Pipe()
    from modhost.cli.terminal import Terminal

    return Terminal()


async def _play(host: Host[object], console: Console) -> None:
    with messages_to(console, host):
        async with host:
            await console.play(host)
