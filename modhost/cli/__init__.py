"""The `modhost` command: its subcommands, the text consoles and the SDK generator."""

import sys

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
from modhost.cli.output import discard, report_errors, warn

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.info.help = "Play and mod a game whose Lua and Python mods load, unload and reload as it runs."
app.command("run")(report_errors(run.main))
app.command("init")(report_errors(init.main))
app.command("new")(report_errors(new.main))
app.command("list")(report_errors(list.main))
app.command("check")(report_errors(check.main))
app.command("test", context_settings={"ignore_unknown_options": True})(report_errors(test.main))
app.command("pack")(report_errors(pack.main))
app.command("trust")(report_errors(trust.main))
for command in (
    store.search,
    store.install,
    store.update,
    store.remove,
    store.lock,
    store.sync,
    store.index,
):
    app.command(command.__name__)(report_errors(command))
app.command("sdk")(report_errors(sdk.main))
app.command("replay")(report_errors(replay.main, status=2))
app.command("bisect")(report_errors(bisect.main, status=2))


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
