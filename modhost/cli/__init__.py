"""The `modhost` command: its subcommands, the text consoles and the SDK generator."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from modhost.cli.commands import (
    bisect,
    check,
    init,
    list,
    new,
    pack,
    replay,
    run,
    sdk,
    store,
    test,
    trust,
)
from modhost.cli.help import Subcommand
from modhost.cli.output import discard, report_errors, say, warn

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"modhost {version('modhost')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Play and mod a game whose Lua and Python mods load, unload and reload as it runs."""


def _add(name: str, command: Callable[..., None], status: int = 1, **settings: bool) -> None:
    summary = (command.__doc__ or "").partition("\n")[0]  # typer's own would be cut short.
    add = app.command(name, cls=Subcommand, short_help=summary, context_settings=settings)
    add(report_errors(command, status))


_add("run", run.main)
_add("init", init.main)
_add("new", new.main)
_add("list", list.main)
_add("check", check.main)
_add("test", test.main, ignore_unknown_options=True)
_add("pack", pack.main)
_add("trust", trust.main)
for name in ("search", "install", "update", "remove", "lock", "sync", "index"):
    _add(name, getattr(store, name))
_add("sdk", sdk.main)
_add("replay", replay.main, status=2)
_add("bisect", bisect.main, status=2)


def main() -> None:
    try:
        app(prog_name="modhost")
    except OSError as error:  # From printing the help. The commands report their own.
        warn(str(error))
        sys.exit(1)
    finally:
        try:
            print(end="", flush=True)
        except OSError:
            discard(sys.stdout)  # Otherwise Python would report the failure again as it exits.
