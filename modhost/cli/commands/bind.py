"""`modhost bind`."""

from typing import Annotated

import typer

from modhost.cli.mod_folder import trial_host
from modhost.cli.options import Game, Mods, NoPython, Sandboxed, python_rule
from modhost.cli.output import say
from modhost.host.game import DEFAULT_GAME


def bind(
    binding: Annotated[str, typer.Argument(metavar="[MOD:ID]", help="The binding.")] = "",
    key: Annotated[str, typer.Argument(metavar="[KEY]", help="Its new key, such as ctrl+g.")] = "",
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
) -> None:
    """List the mods' key bindings, or move one. The mods run, on a new game."""
    with trial_host(mods, game, python=python_rule(no_python=no_python, sandbox=sandbox)) as host:
        if not host.in_game:
            host.new_game()
        command = host.commands.find("host:bind")
        assert command is not None
        say(*host.run(command.function, binding, key).splitlines())
