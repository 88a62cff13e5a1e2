"""`modhost replay`."""

import asyncio
from contextlib import closing
from typing import Annotated

import typer

from modhost import Replay
from modhost.cli.last_run import last_recording
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, RecordingFile
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, host_options, make_game, open_window
from modhost.host.messages import forward_messages


def main(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    as_recorded: Annotated[
        bool, typer.Option("--as-recorded", help="Run the recorded sources, not current ones.")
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
    root = make_game(game)
    replay = Replay(
        file or last_recording(),
        root,
        mods or DEFAULT_MODS,
        as_recorded=as_recorded,
        trust=trust,
        python=not no_python,
        limits=host_options(root).get("limits"),
    )
    replay.speed = speed
    asyncio.run(_watch(replay, root) if window else _play(replay))
    for note in replay.notes():
        say(f"note: {note}")
    number = replay.current.number
    agreement = f"All {number} steps match." if replay.done else f"Stopped at step {number}."
    typer.echo(replay.mismatch or agreement)
    raise typer.Exit(1 if replay.mismatch else 0)


async def _play(replay: Replay) -> None:
    async with replay:
        await replay.play()


async def _watch(replay: Replay, game: object) -> None:
    with closing(open_window(game)) as window, forward_messages(replay.host, window.show):
        async with replay:
            await window.watch(replay)
