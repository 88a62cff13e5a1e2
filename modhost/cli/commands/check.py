"""`modhost check`."""

import os
import sys
import traceback
from typing import Annotated, Any

import typer

from modhost import STEP, Fault, ModError, SyncHost
from modhost.cli.mod_folder import existing
from modhost.cli.options import Game, Mods, NoPython, reporting
from modhost.cli.output import counted, say
from modhost.core.faults import summarize
from modhost.host.diagnostics.leaks import LeakDetector
from modhost.host.game import DEFAULT_GAME, SupportsProblems, find_member, host_options, make_game


def check(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    seconds: Annotated[
        int, typer.Option(metavar="N", min=0, max=86_400, help="Game time to let pass.")
    ] = 10,
) -> None:
    """Load, tick and unload every mod on a fresh game. Exits 1 on a fault or a leftover."""
    with reporting():
        root = make_game(game)
        host = SyncHost(root, existing(mods), python=not no_python, **host_options(root))
        faults: dict[Fault, None] = {}
        host.on_fault.add(faults.setdefault)
        with LeakDetector(host) as leftovers, host:
            loaded = sum(record.state == "loaded" for record in host.mods.values())
            count = len(host.mods)
            notes, left = [], []
            try:
                for _ in range(round(seconds / STEP)):
                    host.tick()
                notes = _notes(host)
                left = leftovers.unload_and_find()
            except Exception as error:
                faults[_fault_of_game(error)] = None
        for kind, found in (("fault", faults), ("leftover", left)):
            notes += [(kind, str(fault)) for fault in found]
        for kind, text in notes:
            say(f"{kind}: {text}".replace("\n", "\n    "))
        totals = f"{counted(len(faults), 'fault')}, {counted(len(left), 'leftover')}"
        say(f"{loaded} of {counted(count, 'mod')} loaded: {totals}.")
    if any(not thread.daemon for thread in leftovers.threads):
        sys.stdout.flush()
        os._exit(1)  # Python would wait for ever for that thread.
    raise typer.Exit(1 if faults or left else 0)


def _notes(host: SyncHost[Any]) -> list[tuple[str, str]]:
    records = host.mods.values()
    return [
        *(("disabled", each.id) for each in records if each.disabled),
        *(("waiting", f"{each.id}: {each.problem}") for each in records if each.state == "waiting"),
        *(
            ("conflict", problem)
            for problem in (find_member(host.game, SupportsProblems) or list)()
        ),
    ]


def _fault_of_game(error: Exception) -> Fault:
    """The game's own tasks can fail on what a mod did to it."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if isinstance(error, ModError) else f"{last.filename}:{last.lineno}"
    return Fault("", where, f"the game itself failed: {summarize(error)}")
