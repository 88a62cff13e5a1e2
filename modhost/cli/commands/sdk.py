"""`modhost sdk`, and the editor set-up that `init` and `new` write."""

from pathlib import Path
from typing import Annotated

import typer

from modhost import ModError
from modhost.cli.options import Game
from modhost.cli.output import say, warn
from modhost.cli.sdkgen.files import editor_files, is_user_file, sdk_files
from modhost.cli.sdkgen.reference import reference as reference_page
from modhost.cli.sdkgen.walk import api_of
from modhost.core.fs.atomic import write_atomically
from modhost.host.game import DEFAULT_GAME, game_class


def sdk(
    game: Game = DEFAULT_GAME,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("sdk"),
    reference: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", show_default="DIR/reference.md", help="Where the reference goes."
        ),
    ] = None,
) -> None:
    """Write a game's Lua definitions and API reference, and the schemas of its TOML files."""
    api = api_of(game_class(game))
    files = {**sdk_files(out, api), reference or out / "reference.md": reference_page(api)}
    for path in filter(is_user_file, files):
        problem = "modhost sdk did not write this, so it is kept. Move it, or write elsewhere."
        raise ModError(problem, where=str(path))
    for path in _write(files):
        say(f"wrote {path}")
    for problem in api.unresolved:
        warn(problem)


def write_editor_setup(folder: Path, game: type) -> list[Path]:
    """Set up completion for the mods in `folder`, and return the files written.

    Generated files are replaced, and any other file is kept.
    """
    files = editor_files(folder, api_of(game))
    return _write({path: text for path, text in files.items() if not is_user_file(path)})


def _write(files: dict[Path, str]) -> list[Path]:
    for path, text in files.items():
        write_atomically(path, text.encode())
    return list(files)
