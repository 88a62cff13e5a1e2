"""`modhost trust`."""

from typing import Annotated

import typer

from modhost import printable, survey
from modhost.cli.options import DEFAULT_MODS, Mods, reporting


def trust(
    id: Annotated[str, typer.Argument(metavar="ID", help="The mod, as modhost list names it.")],
    mods: Mods = None,
) -> None:
    """Let the Python in a mod's zip run, with your full rights, until that file changes."""
    with reporting():
        survey(mods or DEFAULT_MODS, trust=id)
        typer.echo(printable(f"{id} is trusted with your full rights, until its zip changes."))
