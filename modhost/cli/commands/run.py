"""`modhost run`."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from modhost import Host, ModError
from modhost.cli.console.console import Console
from modhost.cli.console.front_ends import open_front_end
from modhost.cli.console.pipe import PipeConsole
from modhost.cli.debugging import open_debugger
from modhost.cli.last_run import keep_last_run
from modhost.cli.options import DEFAULT_MODS, Debug, Game, Mods, NoPython, Sandboxed, python_rule
from modhost.cli.output import say
from modhost.host.base import runner_of
from modhost.host.game import (
    DEFAULT_GAME,
    SupportsStartOn,
    default_indexes,
    find_member,
    host_options,
    make_game,
    starts_at_title,
)
from modhost.host.messages import forward_messages


def run(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
    headless: Annotated[
        bool, typer.Option("--headless", help="Play in the console, with no window.")
    ] = False,
    window: Annotated[
        bool, typer.Option("--window", help="Play in the window, even with no terminal.")
    ] = False,
    map: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Walk this Tiled map. Such a run is not recorded."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The game's and the mods' seed.")] = 0,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Record to this file. Only the log is then in the per-user folder."
        ),
    ] = None,
    debug: Debug = None,
) -> None:
    """Play the game. Mods that you add, edit or delete take effect at once."""
    if window and headless:
        raise ModError("--window and --headless contradict each other. Pass only one.")
    if map and record:
        raise ModError("a replay has no --map, so this run cannot be recorded. Leave one out.")
    root = make_game(game)
    if map:
        if not (start_on := find_member(root, SupportsStartOn)):
            raise ModError("this game cannot start on a map. Leave out --map.")
        start_on(map)
    with ExitStack() as stack:
        if (debugger := open_debugger(debug, stack)) and debugger.port:
            say(f"An editor can attach to port {debugger.port}.")
        console = open_front_end(root, stack, window=window, headless=headless)
        last_run = stack.enter_context(keep_last_run(is_recorded=not (record or map)))
        host = Host(
            root,
            mods or DEFAULT_MODS,
            watch=True,
            seed=seed,
            python=python_rule(no_python=no_python, sandbox=sandbox),
            record=record or last_run,
            in_game=not starts_at_title(root),
            index=default_indexes(root),
            debug=debugger,
            **host_options(root),
        )
        if isinstance(console, PipeConsole):  # Its lines would not wait for the mods.
            runner_of(host).lifecycle.rights.preparing = "first"
        asyncio.run(_play(host, console))


async def _play(host: Host[object], console: Console) -> None:
    with forward_messages(host, console.show):
        async with host:
            await console.play(host)
