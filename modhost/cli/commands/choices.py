"""`modhost move`, `hold`, `release` and `preset`. No mod's code runs for them."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer

from modhost.cli.mod_folder import existing_folder
from modhost.cli.options import Game, ModId, Mods
from modhost.cli.output import say
from modhost.host.console.list_commands import ListCommands
from modhost.host.diagnostics.survey import dry_lifecycle
from modhost.host.game import DEFAULT_GAME, game_version, host_options, make_game
from modhost.host.operations import Operation
from modhost.host.requests.presets import Presets


def move(
    id: ModId,
    where: Annotated[str, typer.Argument(metavar="before|after", help="Which side of OTHER.")],
    other: Annotated[str, typer.Argument(metavar="OTHER", help="Another mod.")],
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """Load a mod before or after another. The later one wins a conflict."""
    _run(mods, game, lambda commands: commands.move(id, where, other))


def hold(id: ModId, mods: Mods = None, game: Game = DEFAULT_GAME) -> None:
    """Keep a mod at its version."""
    _run(mods, game, lambda commands: commands.hold(id))


def release(id: ModId, mods: Mods = None, game: Game = DEFAULT_GAME) -> None:
    """Let a held mod be updated again."""
    _run(mods, game, lambda commands: commands.release(id))


def preset(
    verb: Annotated[str, typer.Argument(metavar="[save|use|delete]", help="What to do.")] = "",
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="One plain word.")] = "",
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """List the saved sets of mods, or save, use or delete one."""
    _run(mods, game, lambda commands: commands.preset(verb, name))


def _run(
    mods: Path | None, game: str, command: Callable[[ListCommands], Coroutine[Any, Any, str]]
) -> None:
    folder, root = existing_folder(mods), make_game(game)
    lifecycle = dry_lifecycle(folder, game_version(root), **host_options(root))

    async def do(operation: Operation) -> Any:
        return await operation.run(lifecycle, None)  # type: ignore[arg-type]

    async def run() -> str:
        await lifecycle.start()
        return await command(ListCommands(lifecycle, Presets(lifecycle, folder, do), do))

    say(*asyncio.run(run()).split("\n"))
