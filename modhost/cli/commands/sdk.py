"""`modhost sdk`, and the editor set-up that `init` and `new` write."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from modhost import ModError
from modhost.cli.options import Game
from modhost.cli.output import pluralize, say, warn
from modhost.cli.sdkgen.files import editor_files, is_user_file, sdk_files
from modhost.cli.sdkgen.model import GameApi
from modhost.cli.sdkgen.reference import reference as reference_page
from modhost.cli.sdkgen.walk import api_of
from modhost.core.fs.atomic import write_atomically
from modhost.host.game import DEFAULT_GAME, class_version, game_class


def sdk(
    game: Game = DEFAULT_GAME,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("sdk"),
    reference: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", show_default="DIR/reference.md", help="Where the reference goes."
        ),
    ] = None,
    compare: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write nothing, and compare with an earlier api.json. Exits 1 on a break.",
        ),
    ] = None,
) -> None:
    """Write a game's Lua definitions and API reference, and the schemas of its TOML files."""
    from modhost.cli.sdkgen.api_file import FILE_NAME, api_json

    api = api_of(cls := game_class(game))
    version = str(class_version(cls, game))
    for problem in api.unresolved:
        warn(problem)
    if compare is not None:
        raise typer.Exit(1 if _show_differences(compare, api, version) else 0)
    files = {
        **sdk_files(out, api),
        out / FILE_NAME: api_json(api, version),
        reference or out / "reference.md": reference_page(api),
    }
    for path in filter(is_user_file, files):
        problem = "modhost sdk did not write this, so it is kept. Move it, or write elsewhere."
        raise ModError(problem, where=str(path))
    for path in _write(files):
        say(f"wrote {path}")


def _show_differences(file: Path, api: GameApi, version: str) -> int:
    """Print how the API differs from that in a file, and return the number of breaks."""
    from modhost.cli.sdkgen.api_file import read_api
    from modhost.cli.sdkgen.compatibility.comparison import compare_apis

    old = read_api(file)
    differences = compare_apis(old.api, api)
    counts = Counter(each.kind for each in differences)
    totals = f"{pluralize(counts['added'], 'addition')}, {pluralize(counts['breaks'], 'break')}"
    say(
        *map(str, differences),
        f"From {old.api.game} {old.version} to {api.game} {version}: {totals}.",
    )
    return counts["breaks"]


def write_editor_setup(folder: Path, game: type, factory: str = DEFAULT_GAME) -> list[Path]:
    """Set up completion and debugging for the mods in `folder`, and return the files written.

    Generated files are replaced, and any other file is kept.
    """
    files = editor_files(folder, api_of(game), factory)
    return _write({path: text for path, text in files.items() if not is_user_file(path)})


def _write(files: dict[Path, str | bytes]) -> list[Path]:
    for path, text in files.items():
        write_atomically(path, text.encode() if isinstance(text, str) else text)
    return list(files)
