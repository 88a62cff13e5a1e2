"""The `modhost` command. Each subcommand has a file, and imports what is heavy when it runs."""

import sys

import typer

from modhost.cli.commands.bisect import find_guilty_mods
from modhost.cli.commands.check import check
from modhost.cli.commands.init import init
from modhost.cli.commands.list import list_mods
from modhost.cli.commands.new import new
from modhost.cli.commands.pack import pack
from modhost.cli.commands.replay import replay
from modhost.cli.commands.run import run
from modhost.cli.commands.sdk import sdk
from modhost.cli.commands.test import PASS_ON, run_tests
from modhost.cli.commands.trust import trust
from modhost.cli.output import discard, warn

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(run)
app.command()(init)
app.command()(new)
app.command("list")(list_mods)
app.command()(check)
app.command("test", context_settings=PASS_ON)(run_tests)
app.command()(pack)
app.command()(trust)
app.command()(sdk)
app.command()(replay)
app.command("bisect")(find_guilty_mods)


@app.callback()
def _modhost() -> None:
    """Play and mod a game whose Lua and Python mods load, unload and reload while it runs."""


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
            discard(sys.stdout)  # Or Python would report the failure again as it exits.
