"""`modhost index`, `search`, `install`, `update`, `remove`, `lock`, `sync` and `trust`."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

from modhost.cli.mod_folder import limits_of, survey_mods
from modhost.cli.options import DEFAULT_MODS, Game, ModId, Mods, NewMods
from modhost.cli.output import pluralize, say
from modhost.host.game import DEFAULT_GAME, default_indexes, game_version, host_options, make_game
from modhost.host.requests.store import format_matches, read_pins, write_lock
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.transaction import RETIRED

if TYPE_CHECKING:
    from modhost.loader.index.download import Download
    from modhost.loader.index.plans import Plan

Indexes = Annotated[
    list[str] | None,
    typer.Option(
        "--index", metavar="URL", help="An index's address or folder, in place of the usual."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]


class _Session:
    """One command's game, mod folder and indexes."""

    def __init__(self, mods: Path, game: str, index: list[str] | None = None) -> None:
        from modhost.loader.index.plans import Planner

        self._folder, self._game = mods, make_game(game)
        self.limits: Final = limits_of(self._game)
        self.planner: Final = Planner(
            mods,
            self.limits,
            game_version=game_version(self._game),
            addresses=index or (),
            default=default_indexes(self._game),
            entry_points=host_options(self._game).get("entry_points", False),
        )

    def carry_out(self, plan: Plan, *, yes: bool) -> None:
        from modhost.loader.index.download import Download

        for line in plan.lines():
            say(line)
        if not plan:
            say("There is nothing to change.")
            return
        if not yes and sys.stdin is not None and sys.stdin.isatty():
            typer.confirm("Go ahead?", default=True, abort=True)
        download = Download(plan, self._folder, self.limits)
        repository = FolderRepository(self._folder, self.limits)
        with _progress_bar(download), download.staged() as change:
            repository.scan()
            repository.apply(change)
        added = {each.id for each in plan.add}
        for record in survey_mods(self._folder, self._game).mods:
            if record.id in added and record.problem:
                problem = record.problem.replace("command: trust", "command: modhost trust")
                say(f"{record.id} is {record.state}: {problem}")
        kept = [path.name for path, is_kept in change.retire.items() if is_kept]
        say("Done." + f" {self._folder / RETIRED} keeps {', '.join(kept)}." * bool(kept))


def index(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="A folder of zips.")
    ],
    game: Game = DEFAULT_GAME,
) -> None:
    """Write DIR/index.json from the zips in DIR, for any static host to serve."""
    from modhost.loader.index.publish import write_index

    mods = write_index(folder, limits_of(make_game(game)))
    versions = pluralize(sum(map(len, mods.values())), "version")
    say(f"Wrote {folder / 'index.json'}: {pluralize(len(mods), 'mod')}, {versions}.")


def search(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="What to look for.")
    ] = None,
    index: Indexes = None,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """List the mods in the indexes that match, and which are installed."""
    found, count = _Session(mods, game, index).planner.search(" ".join(words or []).split())
    say(*format_matches(found, count).splitlines() or ["No mod matches."])


def install(
    specs: Annotated[
        list[str], typer.Argument(metavar="SPEC...", help='lava, "lava < 2" or a path.')
    ],
    index: Indexes = None,
    yes: Yes = False,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Install mods with all that they need."""
    session = _Session(mods, game, index)
    session.carry_out(session.planner.install(specs), yes=yes)


def update(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Only these mods.")
    ] = None,
    index: Indexes = None,
    yes: Yes = False,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Move these mods, or all, to the newest versions that fit together."""
    session = _Session(mods, game, index)
    session.carry_out(session.planner.update(ids or []), yes=yes)


def remove(
    id: ModId,
    yes: Yes = False,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Take a mod out, unless another needs it."""
    session = _Session(mods, game)
    session.carry_out(session.planner.remove(id), yes=yes)


def lock(
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write.")
    ] = Path("mods.lock"),
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Write the exact versions and hashes of the enabled mods: a mod pack."""
    say(*write_lock(_Session(mods, game).planner, out))


def sync(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A lock file or a save.")],
    index: Indexes = None,
    yes: Yes = False,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Install and enable exactly the mods of FILE, and disable the rest."""
    session = _Session(mods, game, index)
    session.carry_out(session.planner.sync(read_pins(file, session.limits)), yes=yes)


def trust(id: ModId, mods: Mods = None, game: Game = DEFAULT_GAME) -> None:
    """Give the Python in a mod's zip your full rights, until that file changes."""
    survey_mods(mods or DEFAULT_MODS, make_game(game), trust=id)
    say(f"{id} is trusted with your full rights, until its zip changes.")


def _progress_bar(download: Download) -> AbstractContextManager[object]:
    if not (download.size and sys.stderr.isatty()):
        return nullcontext()
    from rich.console import Console
    from rich.live import Live
    from rich.progress import BarColumn, DownloadColumn, Progress

    bar = Progress(BarColumn(), DownloadColumn())
    task = bar.add_task("", total=download.size)

    def updated() -> Progress:
        bar.update(task, completed=download.received)
        return bar

    console = Console(stderr=True)
    return Live(console=console, transient=True, refresh_per_second=10, get_renderable=updated)
