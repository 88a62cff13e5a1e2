"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Final

import typer

from modhost import ModError
from modhost.host.lifecycle.rights import PythonRule

DEFAULT_MODS: Final = Path("mods")

ModId = Annotated[str, typer.Argument(metavar="ID", help="The mod, as modhost list names it.")]
Mods = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        file_okay=False,
        show_default="./mods",
        help="The mod folder.",
    ),
]
NewMods = Annotated[
    Path,
    typer.Option("--mods", metavar="DIR", file_okay=False, help="The mod folder, new or existing."),
]
Game = Annotated[
    str, typer.Option(metavar="MODULE:FACTORY", help="The callable that creates the game.")
]
NoPython = Annotated[bool, typer.Option("--no-python", help="Do not run any Python mod.")]
Sandboxed = Annotated[bool, typer.Option("--sandbox", help="Run every Python mod in the sandbox.")]
Debug = Annotated[
    int | None,
    typer.Option(
        metavar="PORT", min=0, max=65535, help="Let an editor attach here, to debug Lua mods."
    ),
]


def python_rule(*, no_python: bool, sandbox: bool) -> PythonRule:
    if no_python and sandbox:
        raise ModError("--no-python and --sandbox contradict each other. Pass only one.")
    return "sandboxed" if sandbox else not no_python
