"""The help of a subcommand."""

import re
from typing import Any

from typer.core import TyperArgument, TyperCommand


class Subcommand(TyperCommand):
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
