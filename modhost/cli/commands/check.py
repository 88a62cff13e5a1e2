"""`modhost check`."""

import functools
import os
import sys
import traceback
from typing import Annotated, Any, Final

import typer

from modhost import STEP, Assets, Fault, ModError, SyncHost
from modhost.cli.mod_folder import trial_host
from modhost.cli.options import Game, Mods, NoPython, Sandboxed, python_rule
from modhost.cli.output import pluralize, say
from modhost.cli.wav_files import report_truncated_wavs
from modhost.core.faults.fault import summarize
from modhost.host.base import state_of
from modhost.host.diagnostics.leaks import LeakDetector
from modhost.host.diagnostics.old_names import old_names_in
from modhost.host.diagnostics.restarts import restart_each
from modhost.host.game import (
    DEFAULT_GAME,
    SupportsAssetPaths,
    SupportsProblems,
    find_member,
)
from modhost.ui.keymap import describe_conflict

_IMAGES: Final = (".png", ".jpg", ".jpeg", ".gif", ".bmp")


def check(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
    seconds: Annotated[
        int, typer.Option(metavar="N", min=0, max=86_400, help="Seconds of game time to run.")
    ] = 10,
) -> None:
    """Load, tick, restart and unload each mod on a new game. Exits 1 on a fault or a leftover."""
    host = trial_host(mods, game, python=python_rule(no_python=no_python, sandbox=sandbox))
    faults: dict[Fault, None] = {}
    host.on_fault.add(faults.setdefault)
    state_of(host).fault_log.on_loss.add(faults.setdefault)
    with LeakDetector(host) as detector, host:
        notes, leaks, loaded, count = [], [], 0, len(host.mods)
        try:
            if not host.in_game:
                host.new_game()
            loaded = sum(record.state == "loaded" for record in host.mods.values())
            for _ in range(round(seconds / STEP)):
                host.tick()
            _decode_overrides(host.assets)
            for record in host.mods.values():
                if record.instance is not None:
                    report_truncated_wavs(record.instance.owner)
            for panel in host.ui.panels:
                host.run(functools.partial(panel.refresh, host.clock.now, if_due=False))
            notes = _notes(host)
            faults.update(dict.fromkeys(restart_each(host)))
            leaks = detector.unload_and_find()
        except Exception as error:
            faults[_fault_of_game(error)] = None
    for kind, found in (("fault", faults), ("leftover", leaks)):
        notes += [(kind, str(fault)) for fault in found]
    for kind, text in notes:
        say(f"{kind}: {text}".replace("\n", "\n    "))
    totals = f"{pluralize(len(faults), 'fault')}, {pluralize(len(leaks), 'leftover')}"
    say(f"{loaded} of {pluralize(count, 'mod')} loaded: {totals}.")
    if any(not thread.daemon for thread in detector.threads):
        sys.stdout.flush()
        os._exit(1)  # Python would wait forever for that thread.
    raise typer.Exit(1 if faults or leaks else 0)


def _decode_overrides(assets: Assets) -> None:
    """Report the images that a window would refuse, if pygame-ce is there to read them."""
    images = [path for path in assets.paths() if path.lower().endswith(_IMAGES)]
    if not images:
        return
    try:
        from modhost.pygame.media.images import decode_image
    except ImportError:
        return
    for path in images:
        assets.load(path, decode_image)


def _notes(host: SyncHost[Any]) -> list[tuple[str, str]]:
    records, problems = host.mods.values(), find_member(host.game, SupportsProblems) or list
    state = state_of(host)
    conflicts = [*problems(), *(line for each in state.registries for line in each.conflicts())]
    conflicts += map(describe_conflict, host.ui.key_conflicts.values())
    asset_paths = find_member(host.game, SupportsAssetPaths)
    unmatched = host.assets.unmatched(asset_paths()) if asset_paths else []
    running = [each.instance.source for each in records if each.instance]
    unmatched += host.assets.unmatched_in_mods({each.id: each.code.files for each in running})
    return [
        *(("unused", line) for line in unmatched),
        *(
            ("renamed", f"{each.id}: {line}")
            for each in running
            for line in old_names_in(each.code)
        ),
        *(("untranslated", line) for line in host.translations.check()),
        *(("disabled", each.id) for each in records if each.disabled),
        *(("waiting", f"{each.id}: {each.problem}") for each in records if each.state == "waiting"),
        *(("conflict", problem) for problem in dict.fromkeys(conflicts + state.assets.conflicts())),
    ]


def _fault_of_game(error: Exception) -> Fault:
    """Describe an error in one of the game's own tasks, which a mod's changes can cause."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if isinstance(error, ModError) else f"{last.filename}:{last.lineno}"
    return Fault("", where, f"the game itself failed: {summarize(error)}")
