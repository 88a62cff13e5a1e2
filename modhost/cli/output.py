"""How the commands print."""

import typer

from modhost import printable


def say(text: str, *, err: bool = False) -> None:
    """As plain text, since it may quote a mod."""
    typer.echo(printable(text), err=err)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
