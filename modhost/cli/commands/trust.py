"""`modhost trust`."""

from typing import Annotated

import typer

from modhost.cli.mod_folder import look
from modhost.cli.options import DEFAULT_MODS, Game, Mods, reporting
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, make_game


def trust(
    id: Annotated[str, typer.Argument(metavar="ID", help="The mod, as modhost list names it.")],
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """Let the Python in a mod's zip run, with your full rights, until that file changes."""
    with reporting():
        look(mods or DEFAULT_MODS, make_game(game), trust=id)
        say(f"{id} is trusted with your full rights, until its zip changes.")
