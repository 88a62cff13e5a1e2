import contextlib

import pytest

from tests.debug.editor import Editor, Game


@pytest.fixture
def launch(mods):
    """Runs a `modhost` command beside the mod folder."""
    with contextlib.ExitStack() as stack:

        def launch(*arguments):
            game = Game(mods / "..", *arguments)
            stack.enter_context(game.process)
            stack.callback(game.process.kill)
            return game

        yield launch


@pytest.fixture
def attach(launch):
    """Runs a command with `--debug`, and returns it and an editor that has been initialized."""
    with contextlib.ExitStack() as stack:

        def attach(*arguments):
            game = launch(*arguments or ["run"], "--debug", "0")
            game.port = int(game.wait_for(r"attach to port (\d+)")[1])
            editor = stack.enter_context(contextlib.closing(Editor(game.port)))
            editor.features = editor.ask("initialize", adapterID="modhost")
            editor.ask("attach")
            editor.ask("setExceptionBreakpoints", filters=["faults"])
            if not arguments or arguments[0] == "run":
                game.type("mods")
                game.wait_for("loaded")
            return game, editor

        yield attach
