"""`modhost run`."""

import asyncio
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from modhost import Host, ModError
from modhost.cli.console.messages import Console, messages_to
from modhost.cli.console.pipe import Pipe
from modhost.cli.last_run import keeping_last_run
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, reporting
from modhost.cli.output import warn
from modhost.host.game import (
    DEFAULT_GAME,
    SupportsStartOn,
    SupportsWindow,
    find_member,
    host_options,
    make_game,
    open_window,
)


def run(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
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
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the game and its mods.")] = 0,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Record to this file, not to the per-user folder."),
    ] = None,
) -> None:
    """Play, while mods that you add, edit or delete take effect at once."""
    with reporting():
        if window and headless:
            raise ModError("--window and --headless contradict each other. Give one of them.")
        if map and record:
            raise ModError("a replay has no --map, so this run cannot be recorded. Leave one out.")
        root = make_game(game)
        if map:
            if not (start_on := find_member(root, SupportsStartOn)):
                raise ModError("this game cannot start on a map. Leave out --map.")
            start_on(map)
        with (
            _front(root, window=window, headless=headless) as console,
            contextlib.nullcontext(record) if record or map else keeping_last_run() as recording,
        ):
            host = Host(
                root,
                mods or DEFAULT_MODS,
                watch=True,
                seed=seed,
                python=not no_python,
                record=recording,
                **host_options(root),
            )
            asyncio.run(_play(host, console))


@contextlib.contextmanager
def _front(game: object, *, window: bool, headless: bool) -> Iterator[Console]:
    """The game's window if it has one that opens, and else the console."""
    is_piped, opened = sys.stdin is not None and not sys.stdin.isatty(), None
    if window or (find_member(game, SupportsWindow) and not (headless or is_piped)):
        try:
            opened = open_window(game)
        except ModError as error:
            if window:
                raise
            warn(f"playing in the console, as {error}")
    if opened is None:
        yield _console()
    else:
        with contextlib.closing(opened):
            yield opened


def _console() -> Console:
    if sys.stdin is None or sys.stdout is None:
        raise ModError("the console has no input or no output. Run it at a terminal or in a pipe.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Pipe()
    from modhost.cli.console.terminal import Terminal

    return Terminal()


async def _play(host: Host[object], console: Console) -> None:
    with messages_to(console, host):
        async with host:
            await console.play(host)
