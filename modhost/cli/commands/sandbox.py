"""`modhost sandbox`."""

import enum
from typing import Annotated

import typer

from modhost import ModError
from modhost.bridge.languages import languages
from modhost.cli.output import say


class SandboxAction(enum.Enum):
    """What `modhost sandbox` can do."""

    BUILD = "build"


def sandbox(action: Annotated[SandboxAction, typer.Argument(metavar="build")]) -> None:
    """Build the sandbox for Python now, so that no game has to on first use."""
    for each in (each.make_sandbox() for each in languages().values() if each.sandbox):
        if problem := each.missing():
            raise ModError(problem)
        preparation, stage = each.prepare(), ""
        while not preparation.done.wait(0.2):
            if preparation.stage != stage:
                say(f"{(stage := preparation.stage)}...")
        if preparation.problem:
            raise ModError(preparation.problem)
    say("The sandbox is ready.")
