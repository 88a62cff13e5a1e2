"""`modhost sandbox`."""

import enum
from typing import Annotated

import typer

from modhost import ModError
from modhost.bridge.languages import Sandbox, languages
from modhost.cli.output import say


class SandboxAction(enum.Enum):
    """What `modhost sandbox` can do."""

    BUILD = "build"


def sandbox(action: Annotated[SandboxAction, typer.Argument(metavar="build")]) -> None:
    """Build the sandbox for Python now, so that no game has to on first use."""
    for each in (each.make_sandbox() for each in languages().values() if each.sandbox):
        if problem := build_with_progress(each):
            raise ModError(problem)
    say("The sandbox is ready.")


def build_with_progress(sandbox: Sandbox) -> str:
    """Get a sandbox ready, and return why it is not, or ""."""
    if missing := sandbox.missing():
        return missing
    preparation, stage = sandbox.prepare(), ""
    while not preparation.done.wait(0.2):
        if preparation.stage != stage:
            say(f"The sandbox: {(stage := preparation.stage)}...")
    return preparation.problem
