"""`modhost bind`."""

from typing import Annotated

import typer

from modhost import SyncHost
from modhost.cli.mod_folder import existing_folder
from modhost.cli.options import Game, Mods, NoPython
from modhost.cli.output import say
from modhost.host.base import state_of
from modhost.host.game import DEFAULT_GAME, host_options, make_game, starts_at_title


def bind(
    binding: Annotated[str, typer.Argument(metavar="[MOD:ID]", help="The binding.")] = "",
    key: Annotated[str, typer.Argument(metavar="[KEY]", help="Its new key, such as ctrl+g.")] = "",
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
) -> None:
    """List the mods' key bindings, or move one. The mods run, on a new game."""
    root = make_game(game)
    host = SyncHost(
        root,
        existing_folder(mods),
        python=not no_python,
        in_game=not starts_at_title(root),
        **host_options(root),
    )
    state_of(host).is_trial = True
    with host:
        if not host.in_game:
            host.new_game()
        command = host.commands.find("host:bind")
        assert command is not None
        say(*host.run(command.function, binding, key).splitlines())
