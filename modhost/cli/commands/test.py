"""`modhost test`."""

import glob
import importlib.util
import itertools
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Final

import typer

from modhost import ModError, Survey
from modhost.cli.mod_folder import existing_folder, find_mod, survey_mods
from modhost.cli.options import Debug, Game, Mods, Sandboxed
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.loader.discovery.id_from_filename import loose_key
from modhost.loader.discovery.mod_reader import is_test

_NO_TESTS: Final = 5


def run_tests(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]... [PYTEST ARGUMENTS]...", help="Only these mods' tests."),
    ] = None,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    sandbox: Sandboxed = False,
    debug: Debug = None,
) -> None:
    """Run the mods' tests, Python and Lua, through pytest. Exits as pytest does."""
    if importlib.util.find_spec("pytest") is None:
        raise ModError('tests need pytest. Install it with: pip install "modhost[test]"')
    folder, words = existing_folder(mods).absolute(), arguments or []
    found = survey_mods(folder, make_game(game), python="sandboxed" if sandbox else True)
    names = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
    # In a new process, because pytest must be the first to import its plugins.
    command = [
        *(sys.executable, "-P", "-m", "pytest", "-p", "modhost"),
        *("--import-mode=importlib", "--continue-on-collection-errors", "--rootdir=."),
        f"--override-ini=testpaths={shlex.quote(glob.escape(str(folder)))}",
        f"--modhost-mods={folder}",
        f"--modhost-game={game}",
        *["--modhost-sandbox"] * sandbox,
        *([] if debug is None else [f"--modhost-debug={debug}"]),
        *(path for name in names for path in _tests_of(name, found, folder)),
        *words[len(names) :],
    ]
    status = subprocess.run(command, check=False).returncode
    if status == _NO_TESTS:
        say("No test ran. Tests are test_*.lua and test_*.py files; modhost new writes one.")
    raise typer.Exit(status)


def _tests_of(name: str, found: Survey, folder: Path) -> list[str]:
    path = Path(name.partition("::")[0])
    if path.is_dir() or (path.exists() and is_test(path.name)):
        return [name]
    record = find_mod(found, name)
    beside = (each for each in sorted(folder.glob("test_*.*")) if is_test(each.name))
    places = [copy.path for copy in record.copies if copy.path.is_dir()]
    places += [each for each in beside if loose_key(each.stem) == loose_key(f"test_{record.id}")]
    if not places:
        raise ModError(
            f"{record.id} has no tests outside a zip. Put a test_{record.id}.lua or .py beside it."
        )
    return list(map(str, places))
