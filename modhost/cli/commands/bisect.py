"""`modhost bisect`."""

import asyncio

import typer

from modhost import Trial, Verdict, bisect
from modhost.cli.last_run import last_recording
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, RecordingFile
from modhost.cli.output import pluralize, say
from modhost.host.game import DEFAULT_GAME, host_options, make_game


def main(
    file: RecordingFile = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
) -> None:
    """Find the fewest mods that cause a recording's first fault. Exits 1 if it has none."""
    search = bisect(
        file or last_recording(),
        lambda: make_game(game),
        mods or DEFAULT_MODS,
        python=not no_python,
        limits=host_options(make_game(game)).get("limits"),
        on_trial=_show_progress,
    )
    verdict = asyncio.run(search)
    say(_format_verdict(verdict))
    raise typer.Exit(0 if verdict.fault else 1)


def _show_progress(trial: Trial) -> None:
    mods = pluralize(trial.mods, "mod")
    typer.echo(f"replay {trial.number}, with {mods}: {'the' if trial.faults else 'no'} fault")


def _format_verdict(verdict: Verdict) -> str:
    if verdict.fault is None:
        return "The recording plays to its end without a fault, so there is nothing to search for."
    lines = [f"The first fault: {verdict.fault}"]
    if verdict.needed:
        lines.append(f"Loaded too, as dependencies: {', '.join(verdict.needed)}")
    guilty = f"Smallest set that causes it: {', '.join(verdict.guilty)}"
    return "\n".join([*lines, guilty if verdict.guilty else "It also occurs without any mods."])
