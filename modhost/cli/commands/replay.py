"""`modhost replay`."""

import asyncio
from contextlib import closing
from typing import Annotated

import typer

from modhost import Replay
from modhost.cli.console.messages import messages_to
from modhost.cli.last_run import last_recording
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, RecordingFile, reporting
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, GameWindow, host_options, make_game, open_window


def replay(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    as_recorded: Annotated[
        bool, typer.Option("--as-recorded", help="Run the recorded sources, not today's mods.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Let recorded Python run, with your full rights.")
    ] = False,
    speed: Annotated[
        float | None, typer.Option(metavar="X", min=0.01, help="Play at X times real time.")
    ] = None,
    window: Annotated[
        bool, typer.Option("--window", help="Watch it, with pause, step and speed.")
    ] = False,
) -> None:
    """Play a recording again. Exits 1 at the first step that differs or faults."""
    with reporting(status=2):
        root = make_game(game)
        played = Replay(
            file or last_recording(),
            root,
            mods or DEFAULT_MODS,
            as_recorded=as_recorded,
            trust=trust,
            python=not no_python,
            limits=host_options(root).get("limits"),
        )
        played.speed = speed
        if window:
            with closing(open_window(root)) as opened:
                asyncio.run(_watch(played, opened))
        else:
            asyncio.run(_play(played))
        for note in played.notes():
            say(f"note: {note}")
        number = played.current.number
        agreement = f"All {number} steps match." if played.done else f"Stopped at step {number}."
        typer.echo(played.mismatch or agreement)
    raise typer.Exit(1 if played.mismatch else 0)


async def _play(played: Replay) -> None:
    async with played:
        await played.play()


async def _watch(played: Replay, window: GameWindow) -> None:
    with messages_to(window, played.host):
        async with played:
            await window.watch(played)
