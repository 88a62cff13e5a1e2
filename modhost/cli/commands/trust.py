"""`modhost trust`."""

from typing import Annotated

import typer

from modhost.cli.mod_folder import survey_mods
from modhost.cli.options import DEFAULT_MODS, Game, Mods
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME, make_game


def main(
    id: Annotated[str, typer.Argument(metavar="ID", help="The mod, as modhost list names it.")],
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """Let the Python in a mod's zip run, with your full rights, until that file changes."""
    survey_mods(mods or DEFAULT_MODS, make_game(game), trust=id)
    say(f"{id} is trusted with your full rights, until its zip changes.")
