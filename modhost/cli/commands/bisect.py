"""`modhost bisect`."""

import asyncio

import typer

from modhost import Replay, Trial, Verdict, bisect
from modhost.cli.last_run import last_recording, name_missing_mods
from modhost.cli.options import DEFAULT_MODS, AsRecorded, Game, Mods, NoPython, RecordingFile, Trust
from modhost.cli.output import pluralize, say
from modhost.host.game import DEFAULT_GAME, host_options, make_game


def main(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    as_recorded: AsRecorded = False,
    trust: Trust = False,
) -> None:
    """Find the fewest mods that cause a recording's first fault. Exits 1 if it has none."""
    file, root = file or last_recording(), make_game(game)
    limits = host_options(root).get("limits")
    if not as_recorded:
        name_missing_mods(Replay(file, root, mods or DEFAULT_MODS, limits=limits))
    search = bisect(
        file,
        lambda: make_game(game),
        mods or DEFAULT_MODS,
        python=not no_python,
        as_recorded=as_recorded,
        trust=trust,
        limits=limits,
        on_trial=_show_progress,
    )
    verdict = asyncio.run(search)
    say(*_format_verdict(verdict))
    raise typer.Exit(0 if verdict.fault else 1)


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
