"""The `modhost` command: its subcommands, the text consoles and the SDK generator."""

import re
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from modhost.cli.commands import (
    bind,
    check,
    choices,
    create,
    pack,
    replay,
    run,
    sandbox,
    sdk,
    store,
    test,
)
from modhost.cli.commands.list import list_mods
from modhost.cli.output import discard, report_errors, say, warn

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class _Subcommand(TyperCommand):
    """A command whose help shows each `metavar` as it is written, and no Python type."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if isinstance(each, TyperArgument))
        return ["[OPTIONS]", *(str(each.metavar) for each in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for each in self.get_params(ctx):
            name, text = each.get_help_record(ctx) or ("", "")
            if isinstance(each, TyperArgument):
                sections.setdefault("Arguments", []).append((str(each.metavar), text))
            else:
                text = re.sub(r"\bx(?=[<>])", str(each.metavar), text)  # In a range, such as x>=1.
                sections.setdefault("Options", []).append((name, text))
        for title, rows in sorted(sections.items()):
            with formatter.section(title):
                formatter.write_dl(rows)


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
    add = app.command(name, cls=_Subcommand, short_help=summary, context_settings=settings)
    add(report_errors(command, status))


_add("run", run.run)
_add("init", create.init)
_add("new", create.new)
_add("list", list_mods)
_add("check", check.check)
_add("test", test.run_tests, ignore_unknown_options=True)
_add("pack", pack.pack)
_add("trust", store.trust)
for name in ("search", "install", "update", "remove", "lock", "sync", "index"):
    _add(name, getattr(store, name))
for name in ("move", "hold", "release", "preset"):
    _add(name, getattr(choices, name))
_add("bind", bind.bind)
_add("sandbox", sandbox.sandbox)
_add("sdk", sdk.sdk)
_add("replay", replay.replay, status=2)
_add("bisect", replay.bisect, status=2)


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
