"""The mod folder, as the modder's commands see it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from modhost import ModError, ModRecord, Survey, did_you_mean, printable, survey
from modhost.cli.options import DEFAULT_MODS

NewMods = Annotated[
    Path,
    typer.Option("--mods", metavar="DIR", file_okay=False, help="The folder of mods, new or not."),
]


def host_options(game: object) -> dict[str, Any]:
    """What a game asks of its host, in an optional mapping `host_options`."""
    options = getattr(game, "host_options", {})
    return {name: options[name] for name in ("limits", "entry_points") if name in options}


def existing(mods: Path | None) -> Path:
    if mods is None and not DEFAULT_MODS.is_dir():
        raise ModError("there is no folder mods here. Run modhost init, or give --mods DIR.")
    return mods or DEFAULT_MODS


def look(folder: Path, game: object, **options: Any) -> Survey:
    return survey(folder, **host_options(game), **options)


def find(found: Survey, name: str) -> ModRecord:
    """The mod with this id, or at this path."""
    by_id = {record.id: record for record in found.mods}
    paths = {copy.path.absolute(): record for record in found.mods for copy in record.copies}
    by_name = {path.name: record for path, record in paths.items()}
    if record := by_id.get(name) or by_name.get(name) or paths.get(Path(name).absolute()):
        return record
    hint = did_you_mean(name, by_id) or " modhost list names them."
    raise ModError(f"there is no mod '{name}'.{hint}")


def say(text: object) -> None:
    typer.echo(printable(str(text)))
