"""`modhost replay` and `bisect`."""

import asyncio
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from modhost import Fault, Replay, Trial, Verdict
from modhost import bisect as find_guilty_mods
from modhost.cli.console.console import Console
from modhost.cli.console.front_ends import open_front_end
from modhost.cli.debugging import open_debugger
from modhost.cli.last_run import last_recording
from modhost.cli.mod_folder import limits_of
from modhost.cli.options import DEFAULT_MODS, Debug, Game, Mods, NoPython, Sandboxed, python_rule
from modhost.cli.output import pluralize, say
from modhost.host.game import DEFAULT_GAME, make_game, open_window
from modhost.host.messages import forward_messages
from modhost.replay.extract import extract as extract_mods
from modhost.replay.recording import Recording

RecordingFile = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="A recording. The default is the last run.")
]
AsRecorded = Annotated[
    bool, typer.Option("--as-recorded", help="Run the recorded sources, not current ones.")
]
Trust = Annotated[bool, typer.Option("--trust", help="Give recorded Python your full rights.")]


def replay(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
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
    debug: Debug = None,
) -> None:
    """Play a recording again. Exits 1 at the first step that differs or faults."""
    root = make_game(game)
    limits = limits_of(root)
    recording = Recording(file or last_recording(), root, limits)
    if extract is not None:
        say(*extract_mods(recording, extract, trust=trust))
        return

    def new_replay(root: object) -> Replay:
        made = Replay(
            recording,
            root,
            mods or DEFAULT_MODS,
            as_recorded=as_recorded,
            trust=trust,
            python=python_rule(no_python=no_python, sandbox=sandbox),
            limits=limits,
            replace=replace or (),
            debug=debugger,
        )
        made.speed = speed
        if as_recorded or replace:
            _show_faults(made, shown)
        return made

    shown: set[tuple[str, str]] = set()
    with ExitStack() as stack:
        debugger = open_debugger(debug, stack, can_rewind=until is None and not window)
        replay = new_replay(root)
        _name_missing_mods(replay)
        if debugger is not None:
            debugger.wait_for_editor(say)
        if until is not None:
            console = open_front_end(root, stack, window=window, headless=not window)
            asyncio.run(_hand_over(replay, until, console))
            return
        asyncio.run(_watch(replay, root) if window else _play(replay))
        while debugger is not None and debugger.controller.restart():
            asyncio.run(_play(replay := new_replay(make_game(game))))
    for note in replay.notes():
        say(f"note: {note}")
    if replay.first_difference:
        say(f"note: {replay.first_difference}")
    number = replay.current.number
    ending = "play with no fault" if replace else "match"
    ending += ", but a debugger may have changed the run" * bool(replay.debugged)
    outcome = f"All {number} steps {ending}." if replay.done else f"Stopped at step {number}."
    say(str(replay.mismatch or outcome))
    raise typer.Exit(1 if replay.mismatch else 0)


def bisect(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
    as_recorded: AsRecorded = False,
    trust: Trust = False,
) -> None:
    """Find the fewest mods that cause a recording's first fault. Exits 1 if it has none."""
    file, root = file or last_recording(), make_game(game)
    limits = limits_of(root)
    if not as_recorded:
        _name_missing_mods(Replay(file, root, mods or DEFAULT_MODS, limits=limits))
    search = find_guilty_mods(
        file,
        lambda: make_game(game),
        mods or DEFAULT_MODS,
        python=python_rule(no_python=no_python, sandbox=sandbox),
        as_recorded=as_recorded,
        trust=trust,
        limits=limits,
        on_trial=_show_progress,
    )
    verdict = asyncio.run(search)
    say(*_format_verdict(verdict))
    raise typer.Exit(0 if verdict.fault else 1)


def _name_missing_mods(replay: Replay) -> None:
    if replay.missing:
        cure = "Add --as-recorded to play the recorded ones."
        say(f"These recorded mods are missing here: {', '.join(replay.missing)}. {cure}")


def _show_faults(replay: Replay, shown: set[tuple[str, str]]) -> None:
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


def _show_progress(trial: Trial) -> None:
    mods = pluralize(trial.mods, "mod")
    typer.echo(f"replay {trial.number}, with {mods}: {'the' if trial.faults else 'no'} fault")


def _format_verdict(verdict: Verdict) -> list[str]:
    if verdict.fault is None:
        return [
            "The recording plays to its end without a fault, so there is nothing to search for."
        ]
    lines = [f"The first fault: {verdict.fault}"]
    if verdict.needed:
        lines.append(f"Loaded too, as dependencies: {', '.join(verdict.needed)}")
    guilty = f"Smallest set that causes it: {', '.join(verdict.guilty)}"
    return [*lines, guilty if verdict.guilty else "It also occurs without any mods."]
