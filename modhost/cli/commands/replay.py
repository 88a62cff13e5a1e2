"""`modhost replay`."""

import asyncio
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from modhost import Fault, Limits, Replay
from modhost.cli.console.console import Console
from modhost.cli.console.front_ends import open_front_end
from modhost.cli.last_run import last_recording, name_missing_mods
from modhost.cli.options import DEFAULT_MODS, AsRecorded, Game, Mods, NoPython, RecordingFile, Trust
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, host_options, make_game, open_window
from modhost.host.messages import forward_messages
from modhost.replay.extract import extract as extract_mods
from modhost.replay.recording import Recording


def main(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    as_recorded: AsRecorded = False,
    trust: Trust = False,
    replace: Annotated[
        list[Path] | None,
        typer.Option("--with", metavar="PATH", help="Run this mod in place of the recorded one."),
    ] = None,
    until: Annotated[
        int | None, typer.Option(metavar="STEP", min=1, help="Stop after this step, and play on.")
    ] = None,
    extract: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write out the recorded mods and settings.")
    ] = None,
    speed: Annotated[
        float | None, typer.Option(metavar="X", min=0.01, help="Play at X times real time.")
    ] = None,
    window: Annotated[
        bool, typer.Option("--window", help="Watch it, with pause, step and speed.")
    ] = False,
) -> None:
    """Play a recording again. Exits 1 at the first step that differs or faults."""
    root = make_game(game)
    limits = host_options(root).get("limits") or Limits()
    recording = Recording(file or last_recording(), root, limits)
    if extract is not None:
        say(*extract_mods(recording, extract, trust=trust))
        return
    replay = Replay(
        recording,
        root,
        mods or DEFAULT_MODS,
        as_recorded=as_recorded,
        trust=trust,
        python=not no_python,
        limits=limits,
        replace=replace or (),
    )
    replay.speed = speed
    name_missing_mods(replay)
    if as_recorded or replace:
        _show_faults(replay)
    if until is not None:
        with ExitStack() as stack:
            console = open_front_end(root, stack, window=window, headless=not window)
            asyncio.run(_hand_over(replay, until, console))
        return
    asyncio.run(_watch(replay, root) if window else _play(replay))
    for note in replay.notes():
        say(f"note: {note}")
    if replay.first_difference:
        say(f"note: {replay.first_difference}")
    number = replay.current.number
    ending = "play with no fault" if replace else "match"
    outcome = f"All {number} steps {ending}." if replay.done else f"Stopped at step {number}."
    say(str(replay.mismatch or outcome))
    raise typer.Exit(1 if replay.mismatch else 0)


def _show_faults(replay: Replay) -> None:
    shown: set[tuple[str, str]] = set()

    def show(fault: Fault) -> None:
        if (fault.where, fault.message) not in shown:
            shown.add((fault.where, fault.message))
            say("\n    ".join([f"{replay.current}: {fault}", *fault.trace.splitlines()]))

    replay.host.on_fault.add(show)


async def _play(replay: Replay) -> None:
    async with replay:
        await replay.play()


async def _watch(replay: Replay, game: object) -> None:
    with closing(open_window(game)) as window, forward_messages(replay.host, window.show):
        async with replay:
            await window.watch(replay)


async def _hand_over(replay: Replay, step: int, console: Console) -> None:
    async with replay:
        await replay.play_until(step)
        if replay.mismatch and not replay.mismatch.fault:
            console.show(str(replay.mismatch), "red")
        console.show(f"Stopped after {replay.current}. The game is yours.")
        with forward_messages(replay.host, console.show):
            await console.play(replay.host)
